# Shared by the scripts that need release 1.0.
# shellcheck shell=bash
RELEASE_SOURCE=$BUILD/release-1.0/source

unpack_release() {
    local commit=7d5d31a
    need_apt git
    git cat-file -e $commit || {
        echo "$0 needs commit $commit; in a shallow clone, run git fetch --unshallow" >&2
        exit 1
    }
    mkdir -p "$RELEASE_SOURCE"
    git archive $commit | tar -xC "$RELEASE_SOURCE"
}
