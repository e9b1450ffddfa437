# Sourced by the scripts that install Debian's packages.

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

# need COMMAND_OR_FILE:PACKAGE..
need() {
    local missing=() as_root=()
    for pair; do
        [[ -e ${pair%:*} ]] || command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
    done
    ((${#missing[@]})) || return 0
    command -v apt-get >/dev/null || fail "install what Debian calls ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}"
}
