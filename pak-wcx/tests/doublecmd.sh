#!/usr/bin/env bash
# Drives the plugin in the real Double Commander, on a display and with settings of its own, and
# checks each result with `pak`.
# Debian: doublecmd-gtk xvfb openbox xdotool imagemagick fonts-dejavu-core.
#
#   pak-wcx/tests/doublecmd.sh [SCREENSHOT.png]
set -euo pipefail
screenshot=${1:+$(realpath "$1")}
cd "$(dirname "$0")/../.."

for program in doublecmd Xvfb openbox xdotool import; do
    command -v $program >/dev/null || { echo "error: $program is not installed" >&2; exit 1; }
done
cargo build --locked --package pak-wcx --package pak-cli
built=$(realpath "${CARGO_TARGET_DIR:-target}/debug")
pak() { "$built/pak" "$@"; }

work=$(mktemp --directory --tmpdir wcx.XXX)
host='' display=''
finish() {
    if (($?)) && [[ $host ]]; then
        import -window root "$built/doublecmd-failure.png"
        echo "error: the screen is in $built/doublecmd-failure.png, and the host logged:" >&2
        cat "$work/log" >&2
    fi
    stop
    [[ -z $display ]] || kill "$display"
    rm -rf "$work"
}
trap finish EXIT
cd "$work"

# --- Driving the host ------------------------------------------------------------------------------

# Waits up to half a minute for a command to succeed.
await() {
    local deadline=$((SECONDS + 30))
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || { echo "error: timed out on: $*" >&2; return 1; }
        sleep 0.3
    done
}

window() { xdotool search --onlyvisible --name "$1"; }
no_window() { ! window "$1"; }
logged() { await grep --fixed-strings "$1" log; }

# send WINDOW KEY..
send() {
    xdotool windowactivate --sync "$1" sleep 0.3
    for key in "${@:2}"; do
        if [[ $key == *+* ]]; then
            # The host looks at the modifiers only when it gets round to the key.
            xdotool keydown "${key%+*}" sleep 0.2 key "${key##*+}" sleep 0.8 keyup "${key%+*}"
        else
            xdotool key "$key" sleep 0.4
        fi
    done
}

# press TITLE KEY..
press() {
    await window "$1"
    sleep 0.5
    send "$(window "$1" | tail -1)" "${@:2}"
}

# start LEFT RIGHT
# Starts the host on two folders, with the left one active. The title then names the active folder.
start() {
    stop
    : >log
    cat >config/doublecmd.xml <<XML
<doublecmd DCVersion="1.0.10" ConfigVersion="13">
  <Plugins><WcxPlugins><WcxPlugin Enabled="True">
    <ArchiveExt>pak</ArchiveExt><Path>$work/bstpak.wcx</Path><Flags>207</Flags>
  </WcxPlugin></WcxPlugins></Plugins>
  <Behaviours><ShowCurDirTitleBar>True</ShowCurDirTitleBar></Behaviours>
  <Icons><ShowMode>1</ShowMode><Size>16</Size></Icons>
  <Log Enabled="True"><FileName>$work/log</FileName></Log>
</doublecmd>
XML
    HOME=$work doublecmd --no-splash --config-dir="$work/config" -L "$work/$1" -R "$work/$2" &>out &
    host=$!
    await window "$1.*Double Commander"
    main=$(window "$1.*Double Commander")
    xdotool windowactivate --sync "$main" sleep 1 mousemove 200 340 click 1 sleep 0.5
}

stop() {
    [[ $host ]] || return 0
    kill -KILL "$host"
    wait "$host" 2>/dev/null || true
    host=
}

keys() { send "$main" "$@"; }

# enter KEY
# Goes into the last file of the left panel.
enter() { keys End "$1" && sleep 1; }

# --- What is checked -------------------------------------------------------------------------------

holds() {
    pak verify "$1" >/dev/null
    rm -rf check && pak extract "$1" -C check >/dev/null
    diff --recursive check "$2"
}

mkdir -p config packs extracted extra/levels/one other damaged assets/{textures,sounds,empty}
cp "$built/libpak_wcx.so" bstpak.wcx
seq 200000 >assets/textures/wall.tga
seq 30000 >'assets/sounds/café 壁 🧱.ogg'
seq 400 >assets/credits.txt
printf '\xef\xbb\xbfHello\r\n' >assets/hello.txt
printf '#!/bin/sh\n' >assets/run.sh && chmod +x assets/run.sh
seq 900 >extra/levels/one/map.txt
cp -r assets expected

Xvfb -displayfd 3 -nolisten tcp -screen 0 1120x460x24 3>display &>/dev/null &
display=$!
await test -s display
DISPLAY=:$(<display)
export DISPLAY LC_ALL=C.UTF-8 DBUS_SESSION_BUS_ADDRESS=disabled: NO_AT_BRIDGE=1
# Without a window manager, the host spends many seconds at each start waiting for a frame.
# It ends with the display.
HOME=$work openbox --sm-disable &>/dev/null &
await xdotool get_num_desktops

echo "create: the bytes that \`pak create\` gives"
start assets packs
keys ctrl+a alt+F5
press 'Pack files' Return
logged 'Done: Pack to file'
pak create reference.pak assets >/dev/null
cmp packs/assets.pak reference.pak

echo "browse and test"
start packs extracted
enter Return
keys ctrl+a alt+shift+F9
logged "Done: Test file integrity $work/packs/assets.pak/textures/wall.tga"
[[ $(grep --count 'Done: Test' log) == 5 ]]

echo "extract"
await no_window Testing
keys ctrl+a F5
press 'Copy file' Return
logged 'extracted/textures/wall.tga'
diff --recursive extracted assets
[[ -x extracted/run.sh && ! -x extracted/hello.txt ]]

echo "add a folder"
start packs extra
enter Return
keys Tab End F5
press 'Copy file' Return
logged 'Done: Pack to file'
cp -r extra/levels expected
holds packs/assets.pak expected
await no_window Packing
keys Tab End
[[ -z $screenshot ]] || { sleep 1 && import -window "$main" -colors 64 -strip "PNG8:$screenshot"; }

echo "delete a folder and a file"
keys Insert Home Down Down Insert F8
press '^Double Commander$' Return
logged 'Done: Delete'
rm -r expected/levels expected/run.sh
holds packs/assets.pak expected

echo "a name that cannot be stored: the reason is shown, and nothing changes"
cp packs/assets.pak before.pak
touch 'extra/back\slash'
start packs extra
enter Return
keys Tab End F5
press 'Copy file' Return
press '^BSTPAK$' Return
logged 'Error: Pack to file'
cmp packs/assets.pak before.pak

echo "progress and cancel"
truncate --size 8G extra/vast.bin
start packs extra
enter Return
keys Tab End F5
press 'Copy file' Return
await window '^[1-9][0-9]?% Packing'
press Packing alt+c
await no_window Packing
cmp packs/assets.pak before.pak

echo "recognition by content"
cp reference.pak other/unknown.dat
rm -r extracted/*
start other extracted
enter ctrl+Next
keys ctrl+a F5
press 'Copy file' Return
logged 'extracted/textures/wall.tga'
diff --recursive extracted assets

echo "a damaged file is named"
sed 's/Hello/Jello/' reference.pak >damaged/assets.pak
start damaged extracted
enter Return
keys ctrl+a alt+shift+F9
logged "Error: Test file integrity $work/damaged/assets.pak/hello.txt"

[[ ! -e config/doublecmd.err ]] || { cat config/doublecmd.err; exit 1; }
echo "all passed in $(grep --only-matching --max-count 1 'Double Commander [0-9.]\+' out)"
