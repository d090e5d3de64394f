/* The userdata: its life, its options, and what it is as a whole. */
#include <stdarg.h>

#include "input.h"
#include "output.h"

static const char *const score_kinds[] = {"float", "integer", NULL};
static const char *const member_kinds[] = {"string", "bytes", "integer", NULL};
static const char *const tie_kinds[] = {"member", "arrival", NULL};

void raise_error(lua_State *L, const char *format, ...) {
    va_list values;
    va_start(values, format);
    const char *message = lua_pushvfstring(L, format, values);
    va_end(values);
    luaL_error(L, "zset: %s", message);
    __builtin_unreachable();
}

void raise_status(lua_State *L, zset_status status) {
    raise_error(L, "%s", zset_strerror(status));
}

void raise_not_open(lua_State *L, int index) {
    if (to_box(L, index)) raise_error(L, "attempt to use a closed set");
    raise_error(L, "expected a set, not %s%s", luaL_typename(L, index),
                index == 1 ? " (call a method with ':')" : "");
}

static zset_options options_of(const zset *set) {
    zset_options settings = {.size = sizeof settings};
    zset_get_options(set, &settings);
    return settings;
}

set_box *push_box(lua_State *L) {
    set_box *box = lua_newuserdata(L, sizeof *box);
    *box = (set_box){&set_type_tag, .ledger = lua_touserdata(L, lua_upvalueindex(UP_LEDGER))};
    lua_pushvalue(L, lua_upvalueindex(UP_METATABLE));
    lua_setmetatable(L, -2);
    return box;
}

int open_box(lua_State *L, set_box *box, zset_status status) {
    check_status(L, status);
    zset_options settings = options_of(box->set);
    box->integers = settings.scores == ZSET_INTEGER_SCORES;
    box->integer_members = settings.members == ZSET_INTEGER_MEMBERS;
    check_growth(L, box);
    return 1;
}

static int32_t check_listpack_limit(lua_State *L, int index, const char *name) {
    if (!index) return 0;
    size_t limit = check_size(L, index, name);
    if (limit > INT32_MAX) raise_error(L, "%s must be below 2^31", name);
    return limit ? (int32_t)limit : ZSET_LIMIT_ZERO;
}

static int module_new(lua_State *L) {
    options given = check_options(L, 1,
                                  TAKES(scores) | TAKES(members) | TAKES(descending) | TAKES(ties) |
                                      TAKES(listpack_entries) | TAKES(listpack_value));
    zset_options settings = {.size = sizeof settings};
    int at;
    if ((at = OPTION(given, scores))) settings.scores = check_choice(L, at, "scores", score_kinds);
    if ((at = OPTION(given, members)))
        settings.members = check_choice(L, at, "members", member_kinds);
    if ((at = OPTION(given, ties))) settings.ties = check_choice(L, at, "ties", tie_kinds);
    if ((at = OPTION(given, descending))) {
        check_type(L, at, LUA_TBOOLEAN, "descending");
        settings.descending = lua_toboolean(L, at);
    }
    settings.listpack_entries =
        check_listpack_limit(L, OPTION(given, listpack_entries), "listpack_entries");
    settings.listpack_value =
        check_listpack_limit(L, OPTION(given, listpack_value), "listpack_value");

    set_box *box = push_box(L);
    settings.allocator = &box->ledger->allocator;
    return open_box(L, box, zset_new(&settings, &box->set));
}

static int set_copy(lua_State *L) {
    check_set(L, 1);
    check_no_options(L, 2);
    set_box *copy = push_box(L);
    return open_box(L, copy, zset_copy(check_set(L, 1)->set, &copy->set));
}

/* Closing twice is harmless, as <close> and the collector come after an explicit close. */
static int set_close(lua_State *L) {
    set_box *box = to_box(L, 1);
    if (!box) raise_not_open(L, 1);
    zset_free(box->set);
    box->set = NULL;
    return 0;
}

static int set_clear(lua_State *L) {
    zset_clear(check_set(L, 1)->set);
    return 0;
}

static int set_options(lua_State *L) {
    zset_options settings = options_of(check_set(L, 1)->set);
    lua_createtable(L, 0, 6);
    lua_pushstring(L, score_kinds[settings.scores]);
    lua_setfield(L, -2, "scores");
    lua_pushstring(L, member_kinds[settings.members]);
    lua_setfield(L, -2, "members");
    lua_pushboolean(L, settings.descending);
    lua_setfield(L, -2, "descending");
    lua_pushstring(L, tie_kinds[settings.ties]);
    lua_setfield(L, -2, "ties");
    lua_pushinteger(L,
                    settings.listpack_entries == ZSET_LIMIT_ZERO ? 0 : settings.listpack_entries);
    lua_setfield(L, -2, "listpack_entries");
    lua_pushinteger(L, settings.listpack_value == ZSET_LIMIT_ZERO ? 0 : settings.listpack_value);
    lua_setfield(L, -2, "listpack_value");
    return 1;
}

static int set_encoding(lua_State *L) {
    lua_pushstring(L, zset_encoding(check_set(L, 1)->set));
    return 1;
}

static int set_memory_usage(lua_State *L) {
    push_size(L, zset_memory_usage(check_set(L, 1)->set));
    return 1;
}

static int set_check(lua_State *L) {
    const char *problem;
    if (zset_check(check_set(L, 1)->set, &problem) != ZSET_OK)
        raise_error(L, "%s: %s", zset_strerror(ZSET_CORRUPT), problem);
    lua_pushboolean(L, true);
    return 1;
}

static int set_length(lua_State *L) {
    push_size(L, zset_size(check_set(L, 1)->set));
    return 1;
}

static int set_equal(lua_State *L) {
    lua_pushboolean(L, to_box(L, 1) && to_box(L, 2) &&
                           zset_equal(check_set(L, 1)->set, check_set(L, 2)->set));
    return 1;
}

static int set_tostring(lua_State *L) {
    const set_box *box = to_box(L, 1);
    if (box && !box->set) {
        lua_pushliteral(L, "zset (closed)");
    } else {
        int size = (int)zset_size(check_set(L, 1)->set);
        lua_pushfstring(L, "zset (%d member%s): %p", size, size == 1 ? "" : "s", (void *)box);
    }
    return 1;
}

static int set_newindex(lua_State *L) {
    raise_error(L, "a set has no fields to assign: use set:add(member, score)");
}

INTERNAL const luaL_Reg set_functions[] = {{"new", module_new}, {0}};

INTERNAL const luaL_Reg set_methods[] = {
    {"copy", set_copy},         {"close", set_close},
    {"clear", set_clear},       {"options", set_options},
    {"encoding", set_encoding}, {"memory_usage", set_memory_usage},
    {"check", set_check},       {0},
};

INTERNAL const luaL_Reg set_metamethods[] = {
    {"__len", set_length},        {"__eq", set_equal},
    {"__tostring", set_tostring}, {"__newindex", set_newindex},
    {"__gc", set_close},          {"__close", set_close},
    {"__pairs", set_pairs},       {0},
};
