# Shared by the scripts, which run from the project's root and keep what they make in $BUILD.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
BUILD=${BUILD:-$PWD/build}
PREFIX=$BUILD/prefix
VENV=$BUILD/venv
mkdir -p "$BUILD"

step() { printf '\n== %s\n' "$*"; }

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# find_sources PATTERN PATH...: the files under those paths that match, but for build output.
find_sources() {
    find "${@:2}" -type d \( -name build -o -name '.?*' -o -samefile "$BUILD" \) -prune \
        -o -type f -name "$1" -print | sort
}

# Installs those of the Debian packages that are missing.
need_apt() {
    local missing=() package
    for package; do
        [[ $(dpkg-query -Wf '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    [ ${#missing[@]} = 0 ] && return
    step "Installing ${missing[*]}"
    as_root apt-get update -qq || true # one unreachable source is no reason to stop
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 \
        install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs Python packages into $VENV, and puts that on the path.
need_pip() {
    need_apt build-essential python3-dev python3-venv
    [ -x "$VENV/bin/pip" ] || /usr/bin/python3 -m venv "$VENV"
    PATH=$VENV/bin:$PATH
    pip install --quiet "$@"
}

# need_conda NAME PACKAGE...: installs from conda-forge into $BUILD/conda/NAME.
need_conda() {
    local folder=$BUILD/conda/$1
    shift
    command -v micromamba >/dev/null || {
        echo "$0 needs micromamba, to install $* from conda-forge" >&2
        exit 1
    }
    [ -d "$folder/conda-meta" ] || micromamba create --quiet --yes --prefix "$folder" -c conda-forge "$@"
}

# Builds libzset and the Lua module into $PREFIX, and the Python package into $VENV. The arguments
# go to CMake.
build_all() {
    need_apt build-essential cmake pkg-config lua5.4 liblua5.4-dev
    step "Building"
    cmake -S . -B "$BUILD/cmake" --log-level=WARNING \
        -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib "$@" >/dev/null
    cmake --build "$BUILD/cmake" --parallel "$(nproc)" --target zset zset_static zset_lua >/dev/null
    cmake --install "$BUILD/cmake" >/dev/null
    need_pip .
    export ZSET_PREFIX=$PREFIX PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig
    export LUA_CPATH_5_4="$PREFIX/lib/lua/5.4/?.so;;"
}
