/* Lua 5.4's API on the other versions. LuaJIT has Lua 5.1's, and only doubles for numbers. Modules
 * for it are often built against Lua 5.1's own headers, which lack its additions. */
#ifndef ZSET_LUA_COMPAT_H
#define ZSET_LUA_COMPAT_H

#include <lauxlib.h>
#include <lua.h>
#include <stdio.h>

#define HAS_INTEGERS (LUA_VERSION_NUM >= 503)

/* Lua interns strings up to this size. LuaJIT interns all. */
enum { MAX_INTERNED_SIZE = 40 };

#if LUA_VERSION_NUM == 501
#define lua_rawlen lua_objlen
#define luaL_setfuncs(L, functions, upvalues) luaL_openlib(L, NULL, functions, upvalues)
#define lua_getuservalue lua_getfenv
#define lua_setuservalue lua_setfenv
#define LUA_GCISRUNNING 9

/* No check is needed: later versions lack luaL_openlib or lua_pcall, so the module cannot load. */
#define luaL_checkversion(L) ((void)(L))
#endif

/* Pushes an array's element `i`, counted from 0, and returns its type. */
static inline int push_raw(lua_State *L, int index, size_t i) {
#if LUA_VERSION_NUM >= 503
    return lua_rawgeti(L, index, (lua_Integer)i + 1);
#else
    lua_rawgeti(L, index, (int)i + 1);
    return lua_type(L, -1);
#endif
}

/* Pops a value into an array's element `i`, counted from 0. */
static inline void set_raw(lua_State *L, int index, size_t i) {
#if LUA_VERSION_NUM >= 503
    lua_rawseti(L, index, (lua_Integer)i + 1);
#else
    lua_rawseti(L, index, (int)i + 1);
#endif
}

/* Before Lua 5.4 there are no warnings, so this writes to stderr. */
static inline void emit_warning(lua_State *L, const char *message) {
#if LUA_VERSION_NUM >= 504
    lua_warning(L, message, 0);
#else
    (void)L;
    fprintf(stderr, "%s\n", message);
#endif
}

/* Calls a function with no results, and turns its error into a warning, unless it ran out of
 * memory. */
static inline void call_protected(lua_State *L, lua_CFunction function) {
#if LUA_VERSION_NUM == 501
    int failure = lua_cpcall(L, function, NULL);
#else
    lua_pushcfunction(L, function);
    int failure = lua_pcall(L, 0, 0, 0);
#endif
    if (failure && failure != LUA_ERRMEM && lua_type(L, -1) == LUA_TSTRING)
        emit_warning(L, lua_tostring(L, -1));
    if (failure) lua_pop(L, 1);
}

#endif
