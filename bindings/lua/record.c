#include "record.h"

/* These two allocate, so they are only for an error. */
static const char *spell_name(lua_State *L, value_name name) {
    return name.element == SIZE_MAX ? name.name : element_name(L, name.name, name.element);
}

static const char *field_name(lua_State *L, value_name name, size_t field) {
    return lua_pushfstring(L, "field %d of %s", (int)field + 1, spell_name(L, name));
}

static _Noreturn void raise_field_count(lua_State *L, int index, const set_box *box,
                                        value_name name) {
    const char *type = luaL_typename(L, index);
    bool is_table = lua_istable(L, index);
    const char *subject = spell_name(L, name);
    raise_error(L, "%s must be an array of %d fields, not %s", subject, box->field_count,
                is_table ? lua_pushfstring(L, "%d", (int)check_array(L, index, subject)) : type);
}

static void read_fields(lua_State *L, int index, size_t count, value_name name, zset_score *score) {
    for (size_t i = 0; i < count; i++) {
        int type = push_raw(L, index, i);
        if (type != LUA_TNUMBER)
            raise_error(L, "%s must be a number, not %s", field_name(L, name, i),
                        lua_typename(L, type));
        score[i] = to_score(L, -1);
    }
    lua_pop(L, (int)count);

    /* Any other key is most likely an option in the wrong table. */
    if (has_more_keys(L, index, count))
        raise_error(L, "%s must hold only its fields: options go in a table of their own",
                    spell_name(L, name));
}

size_t check_fields(lua_State *L, int index, const set_box *box, value_name name,
                    zset_score *score) {
    size_t count = box->field_count;
    if (!lua_istable(L, index) || lua_rawlen(L, index) != count)
        raise_field_count(L, index, box, name);
    read_fields(L, index, count, name, score);
    for (size_t i = 0; i < count; i++)
        if (may_be_rounded(score[i].real) && is_integer_field(box, i))
            raise_rounded(L, field_name(L, name, i));
    return count;
}

size_t check_bound_fields(lua_State *L, int index, const set_box *box, const char *name,
                          zset_score *score) {
    size_t count = check_array(L, index, name);
    if (count > box->field_count)
        raise_error(L, "%s must have at most %d fields, not %d", name, box->field_count,
                    (int)count);
    read_fields(L, index, count, NAMED(name), score);
    return count;
}

zset_member check_payload(lua_State *L, int index, const set_box *box) {
    zset_member payload;
    check_has_payloads(L, box);
    check_type(L, index, LUA_TSTRING, "the payload");
    payload.data = lua_tolstring(L, index, &payload.size);
    return payload;
}
