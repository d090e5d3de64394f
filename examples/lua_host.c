/* A host that runs a Lua script with zset linked in, so that it loads no module from a file:
 *
 *     cc examples/lua_host.c libzset/zset.c bindings/lua/zset_lua.c -Ilibzset/include \
 *         $(pkg-config --cflags --libs lua5.4) -lm */
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>

int luaopen_zset(lua_State *L);

int main(int argc, char **argv) {
    lua_State *L = luaL_newstate();
    if (!L) return EXIT_FAILURE;
    luaL_openlibs(L);

    lua_getglobal(L, "package");
    lua_getfield(L, -1, "preload");
    lua_pushcfunction(L, luaopen_zset);
    lua_setfield(L, -2, "zset");
    lua_pop(L, 2);

    int failed = luaL_dofile(L, argc > 1 ? argv[1] : NULL); /* NULL is standard input */
    if (failed) fprintf(stderr, "%s\n", lua_tostring(L, -1));
    lua_close(L);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
