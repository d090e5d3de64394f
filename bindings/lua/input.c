#include "input.h"

void raise_type(lua_State *L, int index, int type, const char *name) {
    raise_error(L, "%s must be a %s, not %s", name, lua_typename(L, type), luaL_typename(L, index));
}

void raise_rounded(lua_State *L, const char *subject) {
    raise_about(
        L, subject,
        "this Lua has no integers, and past 2^53 a number may not be exactly the one meant");
}

/* ---- Members ---- */

bool to_integer_member(lua_State *L, int index, packed_integer *packed, zset_member *member) {
    zset_score value = to_score(L, index);
    if (value.real != floor(value.real) || value.real < -0x1p63 || value.real >= 0x1p63 ||
        may_be_rounded(value.real))
        return false;
    *member = zset_pack_integer(value.integer + (int64_t)value.real, packed->bytes);
    return true;
}

void raise_bad_member(lua_State *L, const char *subject, int index, const set_box *box) {
    const char *cause = zset_strerror(ZSET_WRONG_MEMBER_KIND), *type = luaL_typename(L, index);
    if (!box->integer_members)
        raise_about(L, subject, "%s: it takes strings, not %s%s", cause, type,
                    lua_type(L, index) == LUA_TNUMBER
                        ? ": use tostring, or make the set with members = \"integer\""
                        : "");
    if (lua_type(L, index) != LUA_TNUMBER)
        raise_about(L, subject, "%s: it takes integers, not %s%s", cause, type,
                    lua_type(L, index) == LUA_TSTRING
                        ? ": use tonumber, or make the set with members = \"string\""
                        : "");
    double value = lua_tonumber(L, index);
    if (value != floor(value))
        raise_about(L, subject, "%s: it takes integers, not %f", cause, value);
    if (may_be_rounded(value)) raise_rounded(L, subject);
    raise_status(L, subject, ZSET_OVERFLOW);
}

/* ---- Numbers and strings ---- */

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

int64_t check_integer(lua_State *L, int index, const char *name) {
    check_whole_double(L, index, name);
    zset_score value = to_score(L, index);
    if (value.real < -0x1p63 || value.real >= 0x1p63) raise_status(L, name, ZSET_OVERFLOW);
    return value.integer + (int64_t)value.real;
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

/* ---- Tables ---- */

/* luaL_getmetafield would allocate. */
void check_no_metamethod(lua_State *L, int index, const char *method, const char *name) {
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
            raise_error(L, "%s must be an array, with no holes, but %s is nil", name,
                        element_name(L, name, count));
    return count;
}

void *push_scratch(lua_State *L, module_state *state, size_t count, size_t size) {
    if (count > SIZE_MAX / 2 / size) raise_status(L, NULL, ZSET_NO_MEMORY);
    size_t total = sizeof(userdata_header) + count * size;
    reserve_memory(L, state, total);
    return (userdata_header *)push_userdata(L, total) + 1;
}

const zset_member *push_members(lua_State *L, int index, size_t count) {
    zset_member *members =
        push_scratch(L, state_of(L), count, sizeof *members + sizeof(packed_integer));
    packed_integer *packed = (packed_integer *)(members + count);
    const set_box *box = check_set(L, 1);
    for (size_t i = 0; i < count; i++)
        members[i] = check_member_element(L, index, i, box, &packed[i]);
    return members;
}
