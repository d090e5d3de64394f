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

const char *check_text(lua_State *L, int index, const char *name) {
    size_t size;
    check_type(L, index, LUA_TSTRING, name);
    const char *text = lua_tolstring(L, index, &size);
    if (strlen(text) != size) raise_error(L, "%s must not hold a zero byte", name);
    return text;
}

int64_t check_integer(lua_State *L, int index, const char *name) {
    check_whole(L, index, name);
    zset_score value = to_score(L, index);
    if (value.real < -0x1p63 || value.real >= 0x1p63) raise_status(L, name, ZSET_OVERFLOW);
    return value.integer + (int64_t)value.real;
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
void check_metatable_lacks(lua_State *L, const char *method, const char *name) {
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
        if (lua_type(L, -2) == LUA_TSTRING && !strcmp(lua_tostring(L, -2), method))
            raise_error(L, "%s must be a plain table, not one with %s", name, method);
    lua_pop(L, 1);
}

bool has_more_keys(lua_State *L, int index, size_t count) {
    lua_pushnil(L);
    for (size_t keys = 0; lua_next(L, index); lua_pop(L, 1)) {
        if (++keys <= count) continue;
        lua_pop(L, 2);
        return true;
    }
    return false;
}

size_t measure_array(lua_State *L, int index, const char *name, bool *has_other_keys) {
    check_type(L, index, LUA_TTABLE, name);
    size_t count = lua_rawlen(L, index);
    if (count > ZSET_MAX_MEMBERS) raise_error(L, "%s is too long", name);
    if (!count) check_no_metamethod(L, index, "__len", name);
    *has_other_keys = has_more_keys(L, index, count);
    if (!*has_other_keys) return count;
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

void read_members(lua_State *L, int index, size_t first, size_t count, const set_box *box,
                  zset_member *members, packed_integer *packed) {
    enum { VALUES_PER_POP = 4 }; /* a call into Lua is most of an element's cost */
    for (size_t i = 0; i < count; i++) {
        if (!to_member(L, -1, push_raw(L, index, first + i), box, &packed[i], &members[i]))
            raise_bad_member(L, element_name(L, "members", first + i), -2, box);
        if ((i + 1) % VALUES_PER_POP == 0) lua_pop(L, VALUES_PER_POP);
    }
    lua_pop(L, (int)(count % VALUES_PER_POP));
}

const zset_member *push_members(lua_State *L, int index, size_t count) {
    zset_member *members =
        push_scratch(L, state_of(L), count, sizeof *members + sizeof(packed_integer));
    read_members(L, index, 0, count, check_set(L, 1), members, (packed_integer *)(members + count));
    return members;
}
