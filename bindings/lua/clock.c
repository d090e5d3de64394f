#include "clock.h"

#include <sys/time.h>

#include "input.h"

/* A clock that uses its own set is called again. LuaJIT would let that overflow the C stack. */
enum { MAX_CLOCK_DEPTH = 32 };

/* ---- Where a clock is kept ----
 * It is in the userdata's user value, where the collector sees it, so a clock that refers to its
 * set keeps neither alive. That value is an array of one, since LuaJIT allows only a table. */

set_box *push_box_with_clock(lua_State *L, int clock) {
    if (!clock) return push_box(L);
    check_type(L, clock, LUA_TFUNCTION, "clock");
    set_box *box = push_box(L);
    lua_createtable(L, 1, 0);
    lua_pushvalue(L, clock);
    lua_rawseti(L, -2, 1);
    lua_setuservalue(L, -2);
    box->has_clock = true;
    return box;
}

void share_clock(lua_State *L, int index, int source) {
    if (!to_box(L, source)->has_clock) return;
    lua_getuservalue(L, source);
    lua_setuservalue(L, index);
    to_box(L, index)->has_clock = true;
}

void push_clock(lua_State *L, int index) {
    if (to_box(L, index)->has_clock) {
        lua_getuservalue(L, index);
        lua_rawgeti(L, -1, 1);
        lua_replace(L, -2);
    } else {
        lua_pushboolean(L, false);
    }
}

/* ---- Reading it ---- */

static double read_system_clock(void) {
    struct timeval now;
    gettimeofday(&now, NULL); /* MinGW lacks timespec_get */
    return (double)now.tv_sec + (double)now.tv_usec * 1e-6;
}

static double read_own_clock(lua_State *L, int index, module_state *state) {
    if (state->clock_depth == MAX_CLOCK_DEPTH)
        raise_error(L, "the clock keeps calling itself, through a set that reads it");
    push_clock(L, index);
    state->clock_depth++;
    int failure = lua_pcall(L, 0, 1, 0);
    state->clock_depth--;
    if (failure) lua_error(L);

    if (lua_type(L, -1) != LUA_TNUMBER)
        raise_error(L, "the clock must return a number, not %s", luaL_typename(L, -1));
    double now = lua_tonumber(L, -1);
    if (!isfinite(now)) raise_status(L, "the clock", ZSET_BAD_TIME);
    lua_pop(L, 1);
    return now;
}

double read_clock(lua_State *L, int index, const set_box *box) {
    return box->has_clock ? read_own_clock(L, index, box->state) : read_system_clock();
}

void expire_set(lua_State *L, int index, set_box *box) {
    if (box->state->retrying) return;
    double now = read_clock(L, index, box);
    if (!box->set) raise_not_open(L, NULL, index);
    check_status(L, zset_expire(box->set, now, ZSET_ALL, NULL));
}

/* The time on that set's clock, from the table at `times` if it has been read before. */
static double read_clock_once(lua_State *L, int index, const set_box *box, int times) {
    push_clock(L, index);
    lua_pushvalue(L, -1);
    lua_rawget(L, times);
    double now = lua_isnil(L, -1) ? read_clock(L, index, box) : lua_tonumber(L, -1);
    lua_pop(L, 1);
    lua_pushnumber(L, now);
    lua_rawset(L, times);
    return now;
}

void expire_sets(lua_State *L, int array, size_t count) {
    if (state_of(L)->retrying) return;
    lua_newtable(L);
    int times = lua_gettop(L), input = times + 1;
    for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
        push_raw(L, array, i);
        const set_box *box = to_box(L, input);
        if (!box || !box->set || !box->expires) continue;
        double now = read_clock_once(L, input, box, times);
        if (box->set) check_status(L, zset_expire(box->set, now, ZSET_ALL, NULL));
    }
    lua_pop(L, 1);
}

double check_deadline(lua_State *L, int index, const set_box *box) {
    if (!box->expires) raise_status(L, NULL, ZSET_NO_EXPIRY);
    double deadline = 0;
    zset_status status = zset_deadline_after(box->set, check_double(L, index, "ttl"), &deadline);
    if (status != ZSET_OK) raise_status(L, "ttl", status);
    return deadline;
}
