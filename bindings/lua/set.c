/* Making and closing a set, its options, and its metamethods. */
#include "input.h"
#include "options.h"
#include "output.h"

static const char *const score_kinds[] = {"float", "integer", NULL};
static const char *const member_kinds[] = {"string", "bytes", "integer", NULL};
static const char *const tie_kinds[] = {"member", "arrival", NULL};

static int32_t check_listpack_limit(lua_State *L, int index, const char *name) {
    if (!index) return 0;
    size_t limit = check_size(L, index, name);
    if (limit > INT32_MAX) raise_error(L, "%s must be below 2^31", name);
    return limit ? (int32_t)limit : ZSET_LIMIT_ZERO;
}

static int module_new(lua_State *L) {
    int arguments = lua_gettop(L);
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
    settings.allocator = &box->state->allocator;
    zset_status status = zset_new(&settings, &box->set);
    return status == ZSET_OK ? open_box(L, box) : retry_or_raise(L, arguments, NULL, status);
}

static int set_copy(lua_State *L) {
    check_set(L, 1);
    check_no_options(L, 2);
    set_box *copy = push_box(L);
    zset_status status = zset_copy(check_set(L, 1)->set, &copy->set);
    return status == ZSET_OK ? open_box(L, copy) : retry_or_raise(L, 1, NULL, status);
}

/* Closing twice is harmless, as <close> may come after an explicit close. */
static int set_close(lua_State *L) {
    set_box *box = to_box(L, 1);
    if (!box) raise_not_open(L, NULL, 1);
    close_box(box);
    return 0;
}

static int set_clear(lua_State *L) {
    zset_clear(check_set(L, 1)->set);
    return 0;
}

static int set_options(lua_State *L) {
    zset_options settings = {.size = sizeof settings};
    zset_get_options(check_set(L, 1)->set, &settings);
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
    zset_status status = zset_check(check_set(L, 1)->set, &problem);
    if (status == ZSET_CORRUPT) raise_error(L, "%s: %s", zset_strerror(status), problem);
    if (status != ZSET_OK) return retry_or_raise(L, 1, NULL, status);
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
    {"__len", set_length},
    {"__eq", set_equal},
    {"__tostring", set_tostring},
    {"__newindex", set_newindex},
    {"__close", set_close},
    {"__pairs", set_pairs},
    {0},
};
