/* The options that make a set: zset.new reads them, and z:options() returns them. */
#include "settings.h"

#include "clock.h"
#include "input.h"
#include "output.h"

static const char *const score_kinds[] = {"float", "integer", NULL};
static const char *const member_kinds[] = {"string", "bytes", "integer", NULL};
static const char *const tie_kinds[] = {"member", "arrival", NULL};
static const char *const payload_kinds[] = {"string", "bytes", NULL}; /* from 1 in zset.h */

/* ---- Reading them ---- */

size_t check_field_count(lua_State *L, int index, const char *name) {
    size_t count = check_array(L, index, name);
    if (count < 2 || count > ZSET_MAX_FIELDS)
        raise_error(L, "%s must have 2 to %d fields, not %d", name, ZSET_MAX_FIELDS, (int)count);
    return count;
}

/* Reads `scores`, and returns how many fields there are. */
static size_t check_kinds(lua_State *L, int index, zset_field *fields) {
    if (!lua_istable(L, index)) {
        fields[0].scores = check_choice(L, index, "scores", score_kinds);
        return 1;
    }
    size_t count = check_field_count(L, index, "scores");
    for (size_t i = 0; i < count; i++) {
        push_raw(L, index, i);
        fields[i].scores = check_choice(L, -1, "each field of scores", score_kinds);
        lua_pop(L, 1);
    }
    return count;
}

static void check_directions(lua_State *L, int index, zset_field *fields, size_t count) {
    bool is_array = count > 1 && lua_istable(L, index);
    if (!is_array)
        check_type(L, index, LUA_TBOOLEAN, "descending");
    else if (check_array(L, index, "descending") != count)
        raise_error(L, "descending must be one boolean, or one for each of the %d fields",
                    (int)count);
    for (size_t i = 0; i < count; i++) {
        if (is_array)
            push_element(L, index, i, LUA_TBOOLEAN, "descending");
        else
            lua_pushvalue(L, index);
        fields[i].descending = lua_toboolean(L, -1);
        lua_pop(L, 1);
    }
}

static void check_score_fields(lua_State *L, const options *given, size_t count,
                               zset_options *settings) {
    zset_field fields[ZSET_MAX_FIELDS] = {0};
    int kinds = OPTION(*given, scores), directions = OPTION(*given, descending);
    if (kinds) count = check_kinds(L, kinds, fields);
    if (directions) check_directions(L, directions, fields, count);
    settings->scores = fields[0].scores;
    settings->descending = fields[0].descending;
    settings->more_field_count = (int64_t)count - 1;
    memcpy(settings->more_fields, fields + 1, sizeof settings->more_fields);
}

static int32_t check_listpack_limit(lua_State *L, int index, const char *name) {
    size_t limit = check_size(L, index, name);
    if (limit > INT32_MAX) raise_error(L, "%s must be below 2^31", name);
    return limit ? (int32_t)limit : ZSET_LIMIT_ZERO;
}

static double check_default_ttl(lua_State *L, int index) {
    double ttl = check_double(L, index, "ttl");
    if (!(ttl > 0)) raise_error(L, "ttl must be above 0, not %f", ttl);
    return ttl;
}

/* math.huge is no cap, as it is no limit elsewhere. */
static int64_t check_max_size(lua_State *L, int index) {
    if (check_whole(L, index, "max_size") < 1) raise_error(L, "max_size must be at least 1");
    return isinf(lua_tonumber(L, index)) ? 0 : check_integer(L, index, "max_size");
}

zset_options check_settings(lua_State *L, const options *given, size_t field_count) {
    zset_options settings = {.size = sizeof settings};
    int at;
    check_score_fields(L, given, field_count, &settings);
    if ((at = OPTION(*given, members)))
        settings.members = check_choice(L, at, "members", member_kinds);
    if ((at = OPTION(*given, ties))) settings.ties = check_choice(L, at, "ties", tie_kinds);
    if ((at = OPTION(*given, listpack_entries)))
        settings.listpack_entries = check_listpack_limit(L, at, "listpack_entries");
    if ((at = OPTION(*given, listpack_value)))
        settings.listpack_value = check_listpack_limit(L, at, "listpack_value");
    if ((at = OPTION(*given, payloads)))
        settings.payloads = ZSET_STRING_PAYLOADS + check_choice(L, at, "payloads", payload_kinds);
    if ((at = OPTION(*given, ttl))) settings.ttl = check_default_ttl(L, at);
    if ((at = OPTION(*given, max_size))) settings.max_size = check_max_size(L, at);
    settings.own_clock = settings.ttl > 0 && OPTION(*given, clock);
    return settings;
}

static int module_new(lua_State *L) {
    int arguments = lua_gettop(L);
    options given;
    check_options(L, 1, SETTINGS, &given);
    zset_options settings = check_settings(L, &given, 1);
    set_box *box = push_box_with_clock(L, OPTION(given, clock));
    settings.allocator = &box->state->allocator;
    zset_status status = zset_new(&settings, &box->set);
    return status == ZSET_OK ? open_box(L, box) : retry_or_raise(L, arguments, NULL, status);
}

/* ---- Returning them ---- */

/* Pushes `scores` and `descending`. */
static void push_score_fields(lua_State *L, const zset_options *settings) {
    int count = (int)settings->more_field_count + 1;
    if (count == 1) {
        lua_pushstring(L, score_kinds[settings->scores]);
        lua_pushboolean(L, settings->descending);
        return;
    }
    lua_createtable(L, count, 0);
    lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) {
        zset_field field =
            i ? settings->more_fields[i - 1] : (zset_field){settings->scores, settings->descending};
        lua_pushstring(L, score_kinds[field.scores]);
        lua_rawseti(L, -3, i + 1);
        lua_pushboolean(L, field.descending);
        lua_rawseti(L, -2, i + 1);
    }
}

static int set_options(lua_State *L) {
    zset_options settings = {.size = sizeof settings};
    const set_box *box = check_set(L, 1);
    zset_get_options(box->set, &settings);
    lua_createtable(L, 0, 6);
    push_score_fields(L, &settings);
    lua_setfield(L, -3, "descending");
    lua_setfield(L, -2, "scores");
    lua_pushstring(L, member_kinds[settings.members]);
    lua_setfield(L, -2, "members");
    lua_pushstring(L, tie_kinds[settings.ties]);
    lua_setfield(L, -2, "ties");
    lua_pushinteger(L,
                    settings.listpack_entries == ZSET_LIMIT_ZERO ? 0 : settings.listpack_entries);
    lua_setfield(L, -2, "listpack_entries");
    lua_pushinteger(L, settings.listpack_value == ZSET_LIMIT_ZERO ? 0 : settings.listpack_value);
    lua_setfield(L, -2, "listpack_value");
    if (settings.payloads) {
        lua_pushstring(L, payload_kinds[settings.payloads - ZSET_STRING_PAYLOADS]);
        lua_setfield(L, -2, "payloads");
    }
    if (settings.ttl > 0) {
        push_real(L, settings.ttl);
        lua_setfield(L, -2, "ttl");
    }
    if (settings.max_size) {
        lua_pushinteger(L, (lua_Integer)settings.max_size);
        lua_setfield(L, -2, "max_size");
    }
    if (box->has_clock) {
        push_clock(L, 1);
        lua_setfield(L, -2, "clock");
    }
    return 1;
}

INTERNAL const luaL_Reg settings_functions[] = {{"new", module_new}, {0}};
INTERNAL const luaL_Reg settings_methods[] = {{"options", set_options}, {0}};
