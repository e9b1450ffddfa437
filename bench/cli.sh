#!/usr/bin/env bash
# Times `pak` beside tar, zip and cp, and prints the tables in docs/performance.md.
#
#   bench/cli.sh FOLDER..
#
# RUNS sets the number of rounds (5), TMPDIR the disk that is written to, and PAK a built command.
# Needs GNU tar, GNU time, zip and unzip.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

(($#)) || { echo "usage: $0 FOLDER.." >&2; exit 2; }
for tool in tar zip unzip /usr/bin/time; do
    command -v $tool >/dev/null || { echo "error: $tool is not installed" >&2; exit 1; }
done
if [[ -z ${PAK:-} ]]; then
    root=$(realpath "$(dirname "$0")/..")
    cargo build --quiet --release --package pak-cli --manifest-path "$root/Cargo.toml"
    PAK=${CARGO_TARGET_DIR:-$root/target}/release/pak
fi
work=$(realpath "$(mktemp --directory)")
trap 'rm -rf "$work"' EXIT

# `pak` follows links and syncs the archive that it writes, so the others do too.
create_pak() { "$PAK" create "$work/a.pak" "$folder"; }
create_tar() { tar -chf "$work/a.tar" --hard-dereference -C "$folder" . && sync "$work/a.tar"; }
create_zip() { (cd "$folder" && zip -0qr "$work/a.zip" .) && sync "$work/a.zip"; }
extract_pak() { "$PAK" extract "$work/a.pak" -C "$out"; }
extract_tar() { tar -xf "$work/a.tar" --no-same-owner --touch -C "$out"; }
extract_zip() { unzip -qDD "$work/a.zip" -d "$out"; }
add_pak() { "$PAK" add "$work/a.pak" -C "$work" small.txt; }
# The command itself stands in for a game's program.
fuse_pak() { "$PAK" fuse "$PAK" "$work/a.pak" -o "$work/fused/game"; }
fuse_cp() { cp "$PAK" "$work/a.pak" "$work/fused"; }
# An output that replaces a file is synced, so there `cp` is followed by a sync too.
replace_pak() { fuse_pak; }
replace_cp() { fuse_cp && sync "$work/fused"/*; }

# Runs a step, with no writes of earlier steps pending, and logs its microseconds.
timed() {
    sync --file-system "$work"
    local start=${EPOCHREALTIME/./}
    "$1"
    echo $((${EPOCHREALTIME/./} - start)) >>"$work/log/$1"
}

median() { sort -n "$work/log/$1" | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'; }
ms() { awk -v us="$(median "$1")" 'BEGIN { printf us < 10000 ? "%.1f ms" : "%.0f ms", us / 1000 }'; }
ratio() { awk -v a="$(median "$1")" -v b="$(median "$2")" 'BEGIN { printf "%.2f", a / b }'; }
against_cp() { echo "$(ms "$1_pak") | $(ms "$1_cp") | $(ratio "$1_pak" "$1_cp")"; }

peak() {
    /usr/bin/time --format %M --output "$work/peak" "$PAK" "$@"
    awk '{ printf "%.1f MiB", $1 / 1024 }' "$work/peak"
}

echo "| Tree | Task | \`pak\` | \`tar\` | \`zip\` | Peak memory of \`pak\` |"
echo "|---|---|--:|--:|--:|--:|"
fuse_rows=()
for folder; do
    rm -rf "${work:?}"/*
    mkdir "$work/log" "$work/out"
    # This also brings the tree into the page cache.
    create_peak=$(peak create "$work/a.pak" "$folder")
    tree=$("$PAK" list -l "$work/a.pak" | awk -v name="$(basename "$folder")" \
        '{ bytes += $1 } END { printf "%s: %d files, %.0f MB", name, NR, bytes / 1e6 }')

    ways=(pak cp)
    for ((round = 0; round < ${RUNS:-5}; round++)); do
        for way in "${ways[@]}"; do
            rm -rf "$work/fused"
            mkdir "$work/fused"
            timed "fuse_$way"
            timed "replace_$way"
        done
        ways=("${ways[1]}" "${ways[0]}")
    done
    fuse_peak=$(peak fuse "$PAK" "$work/a.pak" -o "$work/fused/game")
    fuse_rows+=("| $tree | a new file | $(against_cp fuse) | $fuse_peak |")
    fuse_rows+=("| | replaced, and synced | $(against_cp replace) | |")

    # The tools take turns, and turns at going first, so that a slow spell hits them alike.
    tools=(pak tar zip)
    for ((round = 0; round < ${RUNS:-5}; round++)); do
        for tool in "${tools[@]}"; do
            rm -f "$work/a.$tool"
            timed "create_$tool"
            # Deleted only at the end: ext4 is slow to create files just after many were deleted.
            out=$work/out/$tool-$round
            mkdir "$out"
            timed "extract_$tool"
        done
        echo "round $round" >"$work/small.txt"
        timed add_pak
        tools=("${tools[@]:1}" "${tools[0]}")
    done
    diff --recursive "$work/out/pak-0" "$work/out/tar-0" >&2 ||
        echo "warning: pak left out clutter that tar packed, so the trees differ" >&2

    extract_peak=$(peak extract "$work/a.pak" -C "$work/out/peak")
    echo "one more" >"$work/small.txt"
    add_peak=$(peak add "$work/a.pak" -C "$work" small.txt)
    gain=$(($(median create_pak) / $(median add_pak)))
    echo "| $tree | create | $(ms create_pak) | $(ms create_tar) | $(ms create_zip) | $create_peak |"
    echo "| | extract | $(ms extract_pak) | $(ms extract_tar) | $(ms extract_zip) | $extract_peak |"
    echo "| | add a small file | $(ms add_pak) (1/$gain of create) | | | $add_peak |"
done

echo
echo "| Pack | Output | \`pak fuse\` | \`cp\` of both files | Ratio | Peak memory of \`pak\` |"
echo "|---|---|--:|--:|--:|--:|"
printf '%s\n' "${fuse_rows[@]}"
