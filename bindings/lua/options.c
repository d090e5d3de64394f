#include "options.h"

#include "input.h"

_Static_assert(ZSET_NX == TAKES(nx) && ZSET_REVERSE == TAKES(reverse) &&
                   ZSET_WEIGHTED == TAKES(weighted),
               "flag options are numbered by their bits");

#define OPTION_NAME(name) {#name, sizeof #name - 1},
static const zset_member option_names[] = {OPTIONS(OPTION_NAME)};

static int check_option_key(lua_State *L, option_mask allowed) {
    size_t size;
    int type = lua_type(L, -2);
    if (type == LUA_TNUMBER)
        raise_error(L, "an option's name must be a string, not number: to pass just one of a "
                       "call's two arrays, put the call in parentheses");
    if (type != LUA_TSTRING) raise_type(L, -2, LUA_TSTRING, "an option's name");
    const char *key = lua_tolstring(L, -2, &size);
    for (; allowed; allowed &= allowed - 1) {
        int option = __builtin_ctzll(allowed);
        if (option_names[option].size == size && !memcmp(option_names[option].data, key, size))
            return option;
    }
    raise_error(L, "this call takes no option '%s'", key);
}

options read_options(lua_State *L, int index, option_mask allowed) {
    options given = {0};
    if (lua_gettop(L) > index) raise_error(L, "too many arguments: options go in one last table");
    int type = lua_type(L, index), top = index;
    if (type == LUA_TNIL) return given;
    if (type != LUA_TTABLE) raise_type(L, index, LUA_TTABLE, "the options");
    check_no_metamethod(L, index, "__index", "the options");
    for (lua_pushnil(L); lua_next(L, index);) {
        int option = check_option_key(L, allowed);
        if (option <= OPTION_with_payloads) {
            check_type(L, -1, LUA_TBOOLEAN, option_names[option].data);
            given.flags |= (uint32_t)lua_toboolean(L, -1) << option;
            lua_pop(L, 1);
        } else {
            /* The key stays below its value, which is quicker than moving it. A C function's stack
             * has room to spare for one such pair. */
            if (top == index + 2) luaL_checkstack(L, 2 * OPTION_COUNT + LUA_MINSTACK, NULL);
            given.at[option] = (uint8_t)(top += 2);
            lua_pushvalue(L, -2);
        }
    }
    return given;
}

void shift_options(lua_State *L, int index) {
    int top = lua_gettop(L);
    for (int missing = lua_istable(L, top) ? index - top : 0; missing > 0; missing--) {
        lua_pushnil(L);
        lua_insert(L, top);
    }
}

size_t check_limit(lua_State *L, const options *given) {
    return OPTION(*given, limit) ? check_size(L, OPTION(*given, limit), "limit") : ZSET_ALL;
}

zset_range slice_by_options(lua_State *L, const options *given, zset_range range) {
    size_t offset = OPTION(*given, offset) ? check_size(L, OPTION(*given, offset), "offset") : 0;
    return zset_slice(range, offset, check_limit(L, given));
}
