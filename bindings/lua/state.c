/* The module's data in one Lua state, from `require` to lua_close. The sets that remain then are
 * freed by its finalizer, which runs after that of any object made since `require`. */
#include "binding.h"

#define STATE_KEY "zset.state"
#define THREAD_KEY "zset.thread"
#define RECENT_KEY "zset.recent"

module_state *registered_state(lua_State *L) {
    lua_getfield(L, LUA_REGISTRYINDEX, STATE_KEY);
    module_state *state = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return state;
}

void check_can_start_thread(lua_State *L, const char *path) {
    if (state_of(L)->is_finalized)
        raise_about(
            L, path,
            "lua_close has finalized the module: require it before making this finalizer's object");
}

void push_finalizer_metatable(lua_State *L, lua_CFunction finalizer) {
    lua_createtable(L, 0, 1);
    lua_pushcfunction(L, finalizer);
    lua_setfield(L, -2, "__gc");
}

static int finalize_state(lua_State *L) {
    module_state *state = lua_touserdata(L, 1);
    state->is_finalized = true;
    free_all_nodes(state);
    hold_hits(state, NULL);

    /* LuaJIT would run it, for a sentinel made during lua_close, after unloading its code. */
    luaL_getmetatable(L, SENTINEL_METATABLE);
    lua_pushnil(L);
    lua_setfield(L, -2, "__gc");
    return 0;
}

/* The state is registered, and given its finalizer, only once nothing else can fail. */
static void make_state(lua_State *L) {
    module_state *state = push_userdata(L, sizeof *state);
    *state = (module_state){.allocator = counting_allocator(state)};
    state->thread = lua_newthread(L);
    lua_setfield(L, LUA_REGISTRYINDEX, THREAD_KEY);
    lua_createtable(L, RECENT_MEMBERS, 0);
    lua_setfield(L, LUA_REGISTRYINDEX, RECENT_KEY);
    start_tracking(L, state);

    push_finalizer_metatable(L, finalize_state);
    lua_pushvalue(L, -2);
    lua_setfield(L, LUA_REGISTRYINDEX, STATE_KEY);
    lua_setmetatable(L, -2);
    lua_pop(L, 1);
}

void push_state(lua_State *L) {
    if (!registered_state(L)) make_state(L);
    lua_getfield(L, LUA_REGISTRYINDEX, STATE_KEY);
    lua_getfield(L, LUA_REGISTRYINDEX, RECENT_KEY);
}
