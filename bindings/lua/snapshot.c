/* Snapshots. */
#include <errno.h>

#include "clock.h"
#include "input.h"
#include "options.h"
#include "output.h"

static int set_serialize(lua_State *L) {
    reader from = start_reading(current_set(L));
    check_no_options(L, 2);
    size_t size;
    zset_serialize(from.set, NULL, 0, &size);
    char *bytes = push_scratch(L, from.box->state, size, 1);
    if (!is_unchanged(&from)) return retry_call(L, 1);
    zset_status status = zset_serialize(from.set, bytes, size, &size);
    if (status != ZSET_OK) return retry_or_raise(L, 1, NULL, status);
    push_string(L, from.box->state, bytes, size);
    return 1;
}

/* Opens a set that was read from a snapshot, on the clock that its box was given. */
static int open_loaded(lua_State *L, set_box *box, const char *subject) {
    zset_options settings = {.size = sizeof settings};
    zset_get_options(box->set, &settings);
    if (settings.own_clock && !box->has_clock) {
        close_box(box);
        raise_about(
            L, subject,
            "the snapshot's deadlines are not on the system's clock: pass the clock option");
    }
    zset_set_own_clock(box->set, box->has_clock);
    return open_box(L, box);
}

/* Pushes the box for a snapshot's set. 1.0 ignored extra arguments, but a clock must not be. */
static set_box *push_box_to_load(lua_State *L) {
    if (lua_isfunction(L, 2)) raise_error(L, "a clock is an option: pass {clock = f}");
    options given = {0};
    if (lua_istable(L, 2)) check_options(L, 2, TAKES(clock), &given);
    return push_box_with_clock(L, OPTION(given, clock));
}

static int module_deserialize(lua_State *L) {
    int arguments = lua_gettop(L);
    size_t size;
    check_type(L, 1, LUA_TSTRING, "a snapshot");
    const char *bytes = lua_tolstring(L, 1, &size);
    set_box *box = push_box_to_load(L);
    zset_status status = zset_deserialize(bytes, size, &box->state->allocator, &box->set);
    return status == ZSET_OK ? open_loaded(L, box, NULL)
                             : retry_or_raise(L, arguments, NULL, status);
}

static int set_save(lua_State *L) {
    const set_box *box = current_set(L);
    check_no_options(L, 3);
    const char *path = check_text(L, 2, "the path");
    zset_status status = zset_save(box->set, path);
    if (status != ZSET_OK) return retry_or_raise(L, 2, path, status);
    lua_pushboolean(L, true);
    return 1;
}

static int module_load(lua_State *L) {
    int arguments = lua_gettop(L);
    const char *path = check_text(L, 1, "the path");
    set_box *box = push_box_to_load(L);
    zset_status status = zset_load(path, &box->state->allocator, &box->set);
    if (status == ZSET_SYSTEM && errno == ENOENT) {
        lua_pushnil(L);
        lua_pushfstring(L, "%s: %s", path, strerror(ENOENT));
        return 2;
    }
    return status == ZSET_OK ? open_loaded(L, box, path)
                             : retry_or_raise(L, arguments, path, status);
}

INTERNAL const luaL_Reg snapshot_functions[] = {
    {"deserialize", module_deserialize}, {"load", module_load}, {0}};
INTERNAL const luaL_Reg snapshot_methods[] = {
    {"serialize", set_serialize}, {"save", set_save}, {0}};
