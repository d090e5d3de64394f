/* Copying, inspecting and closing a set, and its metamethods. */
#include "clock.h"
#include "options.h"
#include "output.h"

static int set_copy(lua_State *L) {
    current_set(L);
    check_no_options(L, 2);
    set_box *copy = push_box(L);
    share_clock(L, lua_gettop(L), 1);
    zset_status status = zset_copy(check_set(L, 1)->set, &copy->set);
    return status == ZSET_OK ? open_box(L, copy) : retry_or_raise(L, 1, NULL, status);
}

/* Closing twice is harmless, as <close> may come after an explicit close. */
static int set_close(lua_State *L) {
    set_box *box = to_box(L, 1);
    if (!box) raise_not_open(L, NULL, 1);
    if (!box->set) return 0;
    path_copy path;
    const char *subject = copy_path(box->set, &path);
    zset_status status = close_box(box);
    if (status != ZSET_OK) raise_status(L, subject, status);
    return 0;
}

static int set_clear(lua_State *L) {
    const set_box *box = check_set(L, 1);
    check_write(L, box, zset_remove_all(box->set));
    return 0;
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
    push_size(L, zset_size(current_set(L)->set));
    return 1;
}

static int set_equal(lua_State *L) {
    const set_box *a = to_box(L, 1), *b = to_box(L, 2);
    if (a && b && (a->expires || b->expires)) {
        lua_createtable(L, 2, 0);
        for (int i = 1; i <= 2; i++) {
            lua_pushvalue(L, i);
            lua_rawseti(L, -2, i);
        }
        expire_sets(L, lua_gettop(L), 2);
    }
    lua_pushboolean(L, a && b && zset_equal(check_set(L, 1)->set, check_set(L, 2)->set));
    return 1;
}

static int set_tostring(lua_State *L) {
    const set_box *box = to_box(L, 1);
    if (box && !box->set) {
        lua_pushliteral(L, "zset (closed)");
    } else {
        int size = (int)zset_size(current_set(L)->set);
        lua_pushfstring(L, "zset (%d member%s): %p", size, size == 1 ? "" : "s", (void *)box);
    }
    return 1;
}

static int set_newindex(lua_State *L) {
    raise_error(L, "a set has no fields to assign: use set:add(member, score)");
}

INTERNAL const luaL_Reg set_methods[] = {
    {"copy", set_copy},
    {"close", set_close},
    {"clear", set_clear},
    {"encoding", set_encoding},
    {"memory_usage", set_memory_usage},
    {"check", set_check},
    {0},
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
