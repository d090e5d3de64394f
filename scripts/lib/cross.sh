# Shared by the scripts that build for other systems.
# shellcheck shell=bash

# private_apt FOLDER ARGUMENT...: apt-get, with its state in FOLDER, so the system's is untouched.
private_apt() {
    mkdir -p "$1/lists/partial"
    env -C "$1" apt-get -qq -o APT::Sandbox::User="$(id -un)" -o Dir::State="$1" \
        -o Dir::State::status=/dev/null -o Dir::Cache="$1" "${@:2}"
}

# need_source PACKAGE: unpacks Debian's source of it into $BUILD/sources/PACKAGE.
need_source() {
    local state=$BUILD/sources/apt
    local options=(-o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=-)
    [ -d "$BUILD/sources/$1" ] && return
    need_apt dpkg-dev
    mkdir -p "$state"
    # shellcheck disable=SC2016 # these are apt's variables
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Label: Debian' |
        sort -u >"$state/sources.list"
    private_apt "$state" "${options[@]}" update || true # one unreachable source is no reason to stop
    private_apt "$state" "${options[@]}" source "$1" >/dev/null
    mv "$state/$1"-*/ "$BUILD/sources/$1"
}

# build_cmocka FOLDER COMPILER: puts cmocka.o there, with the headers that the C suite needs.
build_cmocka() {
    local source=$BUILD/sources/cmocka
    need_apt libxxhash-dev
    need_source cmocka
    mkdir -p "$1"
    cp -p "$source/include/cmocka.h" /usr/include/xxhash.h "$1"
    "$2" -O1 -c -w -D_UINTPTR_T -DHAVE_{INTTYPES,SIGNAL,STRINGS}_H -I"$source/include" "$source/src/cmocka.c" \
        -o "$1/cmocka.o"
}

# Installs the zig that pyproject.toml names, and sets $ZIG to it.
need_zig() {
    need_pip "$(grep -o 'ziglang[^;]*' pyproject.toml)"
    ZIG=$(python -c 'import ziglang; print(ziglang.__path__[0])')/zig
    export ZIG_GLOBAL_CACHE_DIR=$BUILD/zig/cache ZIG_LOCAL_CACHE_DIR=$BUILD/zig/cache
}

# Sets up a Windows 10 in $BUILD/windows, and puts wine64 on the path. The 32-bit wine is not needed.
need_wine() {
    need_apt wine64
    mkdir -p "$BUILD/windows/bin"
    ln -sf "$(dpkg -L wine64 | grep -E '^/usr/lib/wine/wine(64)?$')" "$BUILD/windows/bin/wine64"
    export PATH=$BUILD/windows/bin:$PATH WINEPREFIX=$BUILD/windows/wine WINEDEBUG=-all
    export WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe=' LC_ALL=C.UTF-8
    # Started by a test, wine's services would keep its output open, and ctest would wait for them.
    mkdir -p "$WINEPREFIX"
    /usr/lib/wine/wineserver -p600 >/dev/null 2>&1 || true # it may be running
    wine64 winecfg -v win10 >/dev/null 2>&1
}

# Makes a venv that has nothing but pip, for windows_python. Under wine 8, CPython 3.12 and later
# crash when they ask for the system's version.
need_windows_python() {
    need_wine
    need_zig
    CONDA_OVERRIDE_WIN=10 need_conda win-64 --platform win-64 python=3.11
    [ -d "$BUILD/windows/venv" ] ||
        wine64 "$BUILD/conda/win-64/python.exe" -m venv "Z:$BUILD/windows/venv" </dev/null 2>&1 | cat
    pip_for_windows download --dest "$BUILD/windows/downloads" setuptools

    local stand_in=$BUILD/windows/ziglang
    mkdir -p "$stand_in"
    cp tests/install/ziglang.py "$stand_in"
    printf '[project]\nname = "ziglang"\nversion = "%s"\n' "$("$ZIG" version)" >"$stand_in/pyproject.toml"
    pip wheel --quiet --wheel-dir "$BUILD/windows/downloads" "$stand_in"
    export LINUX_ZIG=$ZIG
}

# pip_for_windows ARGUMENT...: this system's pip, which is many times as quick as that under wine.
pip_for_windows() {
    pip --quiet "$@" --only-binary :all: --platform win_amd64 --python-version 3.11
}

# Installs test packages apart from the venv, and puts them on its path.
need_windows_pip() {
    local folder=$BUILD/windows/packages package missing=()
    for package; do
        compgen -G "$folder/$package-*.dist-info" >/dev/null || missing+=("$package")
    done
    [ ${#missing[@]} = 0 ] || pip_for_windows install --no-compile --target "$folder" "${missing[@]}"
    export WINDOWS_PYTHONPATH=Z:$folder
}

# CPython needs handles for its standard streams, which wine makes of pipes but not of all files. It
# uses conda-forge's copy of Microsoft's C library, as wine's lacks what NumPy needs.
windows_python() {
    : | WINEDLLOVERRIDES="$WINEDLLOVERRIDES;ucrtbase=n,b" PYTHONPATH=${WINDOWS_PYTHONPATH:-} \
        PIP_NO_INDEX=1 PIP_FIND_LINKS=Z:$BUILD/windows/downloads \
        wine64 "$BUILD/windows/venv/Scripts/python.exe" "$@" 2>&1 | cat
}

# zig_for TARGET: prints the path of a C compiler for that target, whose name is one word.
zig_for() {
    mkdir -p "$BUILD/zig"
    printf '#!/bin/sh\nexec "%s" cc -target %s "$@"\n' "$ZIG" "$1" >"$BUILD/zig/$1-cc"
    chmod +x "$BUILD/zig/$1-cc"
    echo "$BUILD/zig/$1-cc"
}
