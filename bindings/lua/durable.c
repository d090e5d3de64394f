/* Durable sets: zset.open, and the calls that concern a set's file. */
#include "clock.h"
#include "input.h"
#include "output.h"
#include "settings.h"

static uint32_t check_open_flags(lua_State *L, const options *given) {
    int sync = OPTION(*given, sync);
    if (sync) check_type(L, sync, LUA_TBOOLEAN, "sync");
    return (sync && !lua_toboolean(L, sync) ? ZSET_NO_SYNC : 0) |
           (OPTION(*given, scores) ? ZSET_GIVEN_SCORES : 0) |
           (OPTION(*given, members) ? ZSET_GIVEN_MEMBERS : 0) |
           (OPTION(*given, descending) ? ZSET_GIVEN_DESCENDING : 0) |
           (OPTION(*given, ties) ? ZSET_GIVEN_TIES : 0) |
           (OPTION(*given, listpack_entries) ? ZSET_GIVEN_LISTPACK_ENTRIES : 0) |
           (OPTION(*given, listpack_value) ? ZSET_GIVEN_LISTPACK_VALUE : 0) |
           (OPTION(*given, ttl) ? ZSET_GIVEN_TTL : 0) |
           (OPTION(*given, max_size) ? ZSET_GIVEN_MAX_SIZE : 0) |
           (OPTION(*given, payloads) ? ZSET_GIVEN_PAYLOADS : 0);
}

/* The fields' kinds may be left to the file, so their directions alone can say how many there are.
 */
static size_t count_directions(lua_State *L, const options *given) {
    int at = OPTION(*given, descending);
    return at && !OPTION(*given, scores) && lua_istable(L, at)
               ? check_field_count(L, at, "descending")
               : 1;
}

static int module_open(lua_State *L) {
    const char *path = check_text(L, 1, "the path");
    options given;
    check_options(L, 2, SETTINGS | TAKES(sync), &given);
    zset_options settings = check_settings(L, &given, count_directions(L, &given));
    uint32_t flags = check_open_flags(L, &given);
    check_can_start_thread(L, path);

    set_box *box = push_box_with_clock(L, OPTION(given, clock));
    double now = read_clock(L, lua_gettop(L), box);
    settings.own_clock = box->has_clock; /* even with no ttl here, since the file may have one */
    settings.allocator = &box->state->allocator;

    /* Not by retry_or_raise, which would read the clock again. */
    zset_status status = zset_open(path, &settings, flags, &now, &box->set);
    if (collect_to_retry(L, box->state, status))
        status = zset_open(path, &settings, flags, &now, &box->set);
    if (status != ZSET_OK) raise_status(L, path, status);
    return open_box(L, box);
}

static int set_sync(lua_State *L) {
    const set_box *box = check_set(L, 1);
    check_no_options(L, 2);
    check_write(L, box, zset_sync(box->set));
    lua_pushboolean(L, true);
    return 1;
}

static int set_path(lua_State *L) {
    reader from = start_reading(check_set(L, 1));
    const char *path = zset_path(from.set);
    if (!path) return push_nil(L);
    return push_borrowed_string(L, &from, zset_text(path)) ? 1 : retry_call(L, 1);
}

INTERNAL const luaL_Reg durable_functions[] = {{"open", module_open}, {0}};
INTERNAL const luaL_Reg durable_methods[] = {{"sync", set_sync}, {"path", set_path}, {0}};
