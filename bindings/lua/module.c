/* require "zset". */
#include "binding.h"

#ifndef ZSET_LUA_ONE_UNIT
extern const luaL_Reg settings_functions[], settings_methods[], set_methods[], set_metamethods[],
    member_methods[], batch_methods[], lookup_methods[], range_methods[], leaderboard_methods[],
    geo_methods[], algebra_functions[], snapshot_functions[], snapshot_methods[],
    durable_functions[], durable_methods[], job_set_methods[];
#endif

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

/* Adds functions to the table on top, with the upvalues that lie from `upvalues`. */
static void add_functions(lua_State *L, int upvalues, const luaL_Reg *functions) {
    for (int i = 0; i < UPVALUES; i++) lua_pushvalue(L, upvalues + i);
    luaL_setfuncs(L, functions, UPVALUES);
}

EXPORTED int luaopen_zset(lua_State *L) {
    const luaL_Reg *const methods[] = {settings_methods,    set_methods,     member_methods,
                                       batch_methods,       lookup_methods,  range_methods,
                                       leaderboard_methods, geo_methods,     snapshot_methods,
                                       durable_methods,     job_set_methods, NULL};

    /* First, since even LUA_REGISTRYINDEX differs between versions. */
    luaL_checkversion(L);
    register_job_type(L);
    int upvalues = lua_gettop(L) + 1;
    push_state(L);
    luaL_newmetatable(L, "zset");
    lua_pushliteral(L, "added");
    lua_pushliteral(L, "updated");

    lua_pushvalue(L, upvalues + UP_METATABLE - 1);
    add_functions(L, upvalues, set_metamethods);
    lua_newtable(L);
    for (size_t i = 0; methods[i]; i++) add_functions(L, upvalues, methods[i]);
    lua_setfield(L, -2, "__index");

    lua_newtable(L);
    add_functions(L, upvalues, settings_functions);
    add_functions(L, upvalues, algebra_functions);
    add_functions(L, upvalues, snapshot_functions);
    add_functions(L, upvalues, durable_functions);
    lua_pushstring(L, zset_version());
    lua_setfield(L, -2, "_VERSION");
    return 1;
}
