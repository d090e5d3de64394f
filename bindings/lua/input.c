#include "input.h"

#include <math.h>

void check_type(lua_State *L, int index, int type, const char *name) {
    if (lua_type(L, index) != type)
        raise_error(L, "%s must be a %s, not %s", name, lua_typename(L, type),
                    luaL_typename(L, index));
}

void check_not_rounded(lua_State *L, double value) {
    if (!HAS_INTEGERS && fabs(value) > 0x1p53 && fabs(value) < 0x1p63)
        raise_error(
            L, "this Lua has no integers, and past 2^53 a number may not be exactly the one meant");
}

zset_member check_any_member(lua_State *L, int index, const set_box *box, packed_integer *packed) {
    if (!box->integer_members || lua_type(L, index) != LUA_TNUMBER)
        raise_error(L, "%s: it takes %s, not %s", zset_strerror(ZSET_WRONG_MEMBER_KIND),
                    box->integer_members ? "integers" : "strings", luaL_typename(L, index));
    zset_score value = check_score(L, index, "a member");
    if (value.real != floor(value.real))
        raise_error(L, "%s: it takes integers, not %f", zset_strerror(ZSET_WRONG_MEMBER_KIND),
                    value.real);
    if (value.real < -0x1p63 || value.real >= 0x1p63) raise_status(L, ZSET_OVERFLOW);
    check_not_rounded(L, value.real);
    return zset_pack_integer(value.integer + (int64_t)value.real, packed->bytes);
}

double check_double(lua_State *L, int index, const char *name) {
    check_type(L, index, LUA_TNUMBER, name);
    return lua_tonumber(L, index);
}

const char *check_text(lua_State *L, int index, const char *name) {
    size_t size;
    check_type(L, index, LUA_TSTRING, name);
    const char *text = lua_tolstring(L, index, &size);
    if (strlen(text) != size) raise_error(L, "%s must not hold a zero byte", name);
    return text;
}

static double check_whole_double(lua_State *L, int index, const char *name) {
    double value = check_double(L, index, name);
    if (value != floor(value)) raise_error(L, "%s must be a whole number, not %f", name, value);
    return value;
}

int64_t check_whole(lua_State *L, int index, const char *name) {
    double value = check_whole_double(L, index, name);
    return value > 0x1p32    ? (int64_t)1 << 32
           : value < -0x1p32 ? -((int64_t)1 << 32)
                             : (int64_t)value;
}

size_t check_size(lua_State *L, int index, const char *name) {
    double value = check_whole_double(L, index, name);
    if (value < 0) raise_error(L, "%s must not be negative", name);
    return value > ZSET_MAX_MEMBERS ? ZSET_ALL : (size_t)value;
}

int32_t check_choice(lua_State *L, int index, const char *name, const char *const *choices) {
    const char *text = check_text(L, index, name);
    for (int32_t i = 0; choices[i]; i++)
        if (!strcmp(text, choices[i])) return i;
    lua_pushfstring(L, "\"%s\"", choices[0]);
    while (*++choices) lua_pushfstring(L, "%s, \"%s\"", lua_tostring(L, -1), *choices);
    raise_error(L, "%s must be one of %s, not \"%s\"", name, lua_tostring(L, -1), text);
}

/* Tables are read raw, so one that keeps its contents behind a metamethod would look empty.
 * luaL_getmetafield would allocate. */
static void check_no_metamethod(lua_State *L, int index, const char *method, const char *name) {
    if (!lua_getmetatable(L, index)) return;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
        if (lua_type(L, -2) == LUA_TSTRING && !strcmp(lua_tostring(L, -2), method))
            raise_error(L, "%s must be a plain table, not one with %s", name, method);
    lua_pop(L, 1);
}

size_t check_array(lua_State *L, int index, const char *name) {
    check_type(L, index, LUA_TTABLE, name);
    size_t count = lua_rawlen(L, index);
    if (count > ZSET_MAX_MEMBERS) raise_error(L, "%s is too long", name);
    if (!count) check_no_metamethod(L, index, "__len", name);
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1))
        if (!count || (lua_type(L, -2) == LUA_TNUMBER && lua_tonumber(L, -2) > (double)count))
            raise_error(L, "%s must be an array, with no holes", name);
    return count;
}

void *push_scratch(lua_State *L, size_t count, size_t size) {
    if (count > SIZE_MAX / 2 / size) raise_status(L, ZSET_NO_MEMORY);
    return lua_newuserdata(L, count * size);
}

void *push_members(lua_State *L, int index, size_t count, size_t stride) {
    char *slots = push_scratch(L, count, stride + sizeof(packed_integer));
    packed_integer *packed = (packed_integer *)(slots + count * stride);
    const set_box *box = check_set(L, 1);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, index, (int)i + 1);
        *(zset_member *)(slots + i * stride) = check_member(L, -1, box, &packed[i]);
        lua_pop(L, 1);
    }
    return slots;
}

/* ---- The options table ---- */

_Static_assert(ZSET_NX == TAKES(nx) && ZSET_REVERSE == TAKES(reverse) &&
                   ZSET_REPLACE == TAKES(replace),
               "flag options are numbered by their bits");

#define OPTION_NAME(name) {#name, sizeof #name - 1},
static const zset_member option_names[] = {OPTIONS(OPTION_NAME)};

static int check_option_key(lua_State *L, uint32_t allowed) {
    size_t size;
    if (lua_type(L, -2) == LUA_TNUMBER)
        raise_error(L, "an option's name must be a string, not number: to pass just one of a "
                       "call's two arrays, put the call in parentheses");
    check_type(L, -2, LUA_TSTRING, "an option's name");
    const char *key = lua_tolstring(L, -2, &size);
    for (; allowed; allowed &= allowed - 1) {
        int option = __builtin_ctz(allowed);
        if (option_names[option].size == size && !memcmp(option_names[option].data, key, size))
            return option;
    }
    raise_error(L, "this call takes no option '%s'", key);
}

options read_options(lua_State *L, int index, uint32_t allowed) {
    options given = {0};
    if (lua_gettop(L) > index) raise_error(L, "too many arguments: options go in one last table");
    if (lua_isnil(L, index)) return given;
    check_type(L, index, LUA_TTABLE, "the options");
    luaL_checkstack(L, 2 * LUA_MINSTACK, NULL);
    check_no_metamethod(L, index, "__index", "the options");
    for (lua_pushnil(L); lua_next(L, index);) {
        int option = check_option_key(L, allowed);
        if (option <= OPTION_replace) {
            check_type(L, -1, LUA_TBOOLEAN, option_names[option].data);
            given.flags |= (uint32_t)lua_toboolean(L, -1) << option;
            lua_pop(L, 1);
        } else {
            lua_insert(L, -2);
            given.at[option] = (uint8_t)(lua_gettop(L) - 1);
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
