#include "options.h"

#include "input.h"

_Static_assert(ZSET_NX == TAKES(nx) && ZSET_REVERSE == TAKES(reverse) &&
                   ZSET_WEIGHTED == TAKES(weighted),
               "flag options are numbered by their bits");

#define OPTION_NAME(name) {#name, sizeof #name - 1},
static const zset_member option_names[] = {OPTIONS(OPTION_NAME)};

/* `key` is on the stack below its value, and has become a string if it was a number. */
static _Noreturn void raise_bad_key(lua_State *L, int index, const char *key) {
    if (!key) raise_type(L, -2, LUA_TSTRING, "an option's name");
    lua_pushvalue(L, -2);
    lua_rawget(L, index);
    if (!lua_isnil(L, -1)) raise_error(L, "this call takes no option '%s'", key);
    raise_error(L, "an option's name must be a string, not number: to pass just one of a call's "
                   "two arrays, put the call in parentheses");
}

/* Names are too short for a call of memcmp to pay. */
static inline bool is_option_name(int option, const char *key, size_t size) {
    const char *name = option_names[option].data;
    if (option_names[option].size != size) return false;
    while (size && name[size - 1] == key[size - 1]) size--;
    return !size;
}

/* OPTION_COUNT if the key names none of them. */
static inline int find_option(option_mask allowed, const char *key, size_t size) {
    for (; allowed; allowed &= allowed - 1)
        if (is_option_name(__builtin_ctzll(allowed), key, size)) return __builtin_ctzll(allowed);
    return OPTION_COUNT;
}

/* It skips asking for the key's type. lua_tolstring then turns a number into a string, which may
 * run finalizers, but no such string names an option, so the call raises. */
static inline int check_option_key(lua_State *L, int index, option_mask allowed) {
    size_t size; /* 0 for a key of any other type */
    const char *key = lua_tolstring(L, -2, &size);
    int option = find_option(allowed, key, size);
    if (option == OPTION_COUNT) raise_bad_key(L, index, key);
    return option;
}

/* A table's owner may change it between calls, and Lua's API cannot say whether it has, so each
 * call reads every key. The cost is that of the calls into Lua, so this makes as few as it can. */
uint32_t read_options(lua_State *L, int index, int top, option_mask allowed, uint8_t *at) {
    if (top > index) raise_error(L, "too many arguments: options go in one last table");
    int type = lua_type(L, index);
    if (type == LUA_TNIL) return 0;
    if (type != LUA_TTABLE) raise_type(L, index, LUA_TTABLE, "the options");
    check_no_metamethod(L, index, "__index", "the options");

    uint32_t flags = 0;
    for (lua_pushnil(L); lua_next(L, index);) {
        int option = check_option_key(L, index, allowed);
        if (option <= OPTION_with_payloads) {
            check_type(L, -1, LUA_TBOOLEAN, option_names[option].data);
            flags |= (uint32_t)lua_toboolean(L, -1) << option;
            lua_pop(L, 1);
        } else {
            /* The key stays below its value, which is quicker than moving it. A C function's stack
             * has room to spare for two such pairs. */
            if (top == index + 4)
                luaL_checkstack(L, 2 * OPTION_COUNT + LUA_MINSTACK, "not enough memory");
            at[option] = (uint8_t)(top += 2);
            lua_pushvalue(L, -2);
        }
    }
    return flags;
}

size_t check_array_argument(lua_State *L, int index, const char *name, option_mask allowed) {
    bool has_other_keys;
    size_t count = measure_array(L, index, name, &has_other_keys);
    if (!has_other_keys || index != lua_gettop(L)) return count;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING) continue;
        size_t size;
        const char *key = lua_tolstring(L, -2, &size);
        if (find_option(allowed, key, size) != OPTION_COUNT)
            raise_error(L, "'%s' is inside the array of %s: options go in a table of their own",
                        key, name);
    }
    return count;
}

int shift_options(lua_State *L, int index) {
    int top = lua_gettop(L);
    if (top >= index || !lua_istable(L, top)) return top;
    for (int missing = index - top; missing > 0; missing--) {
        lua_pushnil(L);
        lua_insert(L, top);
    }
    return index;
}

size_t check_limit(lua_State *L, const options *given) {
    return OPTION(*given, limit) ? check_size(L, OPTION(*given, limit), "limit") : ZSET_ALL;
}

zset_range slice_by_options(lua_State *L, const options *given, zset_range range) {
    size_t offset = OPTION(*given, offset) ? check_size(L, OPTION(*given, offset), "offset") : 0;
    return zset_slice(range, offset, check_limit(L, given));
}
