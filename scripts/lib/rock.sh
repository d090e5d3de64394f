# Shared by the scripts that test the rock.
# shellcheck shell=bash
need_apt build-essential lua-busted luarocks
# It would override the LUA_CPATH that names the module under test.
unset LUA_CPATH_5_4

# make_rock TREE VERSION HEADERS [VARIABLE=VALUE...]: installs the rock for that Lua, and checks what
# it exports, and that its copy of the checkout is as it was.
make_rock() {
    mkdir -p "$1/source"
    cp -r ./*.rockspec bindings libzset lua "$1/source"
    find "$1/source" >"$1/before"
    env -C "$1/source" luarocks --lua-version "$2" --tree "$1" make LUA_INCDIR="$3" "${@:4}" >/dev/null
    find "$1/source" | diff "$1/before" -
    nm --dynamic --defined-only --just-symbols "$1/lib/lua/$2/zset.so" | diff - <(echo luaopen_zset)
}

# assert_wrong_version LUA MODULE WORDS: requiring that file from that Lua raises, with those words.
assert_wrong_version() {
    LUA_CPATH=$2 "$1" -e "local ok, message = pcall(require, 'zset')
        assert(not ok and message:find('$3'), tostring(message))"
}
