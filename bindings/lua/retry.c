/* Running a call again, after a finalizer has changed its set, or dropped sets held the memory or
 * the file that it needs. Starting over reads and checks every argument anew, which is needed after
 * any finalizer. */
#include "binding.h"

int retry_call(lua_State *L, int arguments) {
    module_state *state = state_of(L);
    lua_Debug current;
    lua_settop(L, arguments);
    lua_getstack(L, 0, &current);
    lua_getinfo(L, "f", &current);
    lua_insert(L, 1);

    bool was_running = lua_gc(L, LUA_GCISRUNNING, 0) != 0, was_retrying = state->retrying;
    lua_gc(L, LUA_GCSTOP, 0);
    state->retrying = true;
    int failure = lua_pcall(L, arguments, LUA_MULTRET, 0);
    state->retrying = was_retrying;
    if (was_running) lua_gc(L, LUA_GCRESTART, 0);
    if (!failure) return lua_gettop(L);

    /* The second call's caller was this C function, so its message names no line yet. */
    if (failure == LUA_ERRRUN && lua_isstring(L, -1)) {
        luaL_where(L, 1);
        lua_insert(L, -2);
        lua_concat(L, 2);
    }
    return lua_error(L);
}

static bool can_retry(const module_state *state, zset_status status) {
    return !state->retrying &&
           (status == ZSET_NO_MEMORY || (status == ZSET_LOCKED && has_durable_sets(state)));
}

bool collect_to_retry(lua_State *L, module_state *state, zset_status status) {
    if (!can_retry(state, status)) return false;
    collect_garbage(L, state);
    return true;
}

int retry_or_raise(lua_State *L, int arguments, const char *subject, zset_status status) {
    module_state *state = state_of(L);
    if (!can_retry(state, status)) raise_status(L, subject, status);
    lua_settop(L, arguments); /* so that the first try's scratch memory is garbage too */
    collect_garbage(L, state);
    return retry_call(L, arguments);
}

int retry_write(lua_State *L, int arguments, const set_box *box, zset_status status) {
    if (status != ZSET_NO_MEMORY) raise_write_error(L, box, status);
    return retry_or_raise(L, arguments, NULL, status);
}
