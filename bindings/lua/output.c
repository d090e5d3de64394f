#include "output.h"

void raise_inexact(lua_State *L, const char *subject) {
    raise_about(L, subject, "this Lua has no integers, and a number cannot hold the value exactly");
}

void fill_fields(lua_State *L, const set_box *box, const zset_score *score) {
    for (int i = 0; i < box->field_count; i++) {
        push_field(L, box, (size_t)i, score[i]);
        lua_rawseti(L, -2, i + 1);
    }
}

int push_outcome(lua_State *L, zset_outcome outcome) {
    if (outcome == ZSET_UNCHANGED)
        lua_pushboolean(L, false);
    else
        lua_pushvalue(L, lua_upvalueindex(outcome == ZSET_ADDED ? UP_ADDED : UP_UPDATED));
    return 1;
}

void push_array(lua_State *L, module_state *state, size_t count) {
    reserve_memory(L, state, count * VALUE_SIZE);
    lua_createtable(L, (int)count, 0);
}

void push_string(lua_State *L, module_state *state, const char *bytes, size_t size) {
    reserve_memory(L, state, STRING_OVERHEAD + size);
    lua_pushlstring(L, bytes, size);
}

bool look_up(lua_State *L, const set_box *box, zset_member member, const zset_columns *columns) {
    uint8_t found;
    check_status(L, zset_get_columns(box->set, &member, 1, columns, &found));
    return found;
}

/* ---- Borrowed values ---- */

#if LUA_VERSION_NUM < 504
/* Here finalizers run before the bytes are copied, so they must not be the set's. */
bool push_reserved_string(lua_State *L, const reader *from, zset_member bytes) {
    char on_stack[256];
    char *copy =
        bytes.size > sizeof on_stack ? push_scratch(L, from->box->state, bytes.size, 1) : on_stack;
    if (copy != on_stack && !is_unchanged(from)) return false;
    lua_pushlstring(L, memcpy(copy, bytes.data, bytes.size), bytes.size);
    if (copy != on_stack) lua_remove(L, -2);
    return is_unchanged(from);
}
#else
bool push_reserved_string(lua_State *L, const reader *from, zset_member bytes) {
    lua_pushlstring(L, bytes.data, bytes.size);
    return is_unchanged(from);
}
#endif

bool push_member(lua_State *L, const reader *from, zset_member member) {
    if (!from->box->integer_members) return push_borrowed_string(L, from, member);
    push_integer(L, zset_unpack_integer(member));
    return true;
}

bool push_borrowed_string(lua_State *L, const reader *from, zset_member bytes) {
    return reserve_result(L, from, bytes.size) && push_reserved_string(L, from, bytes);
}

bool push_payload(lua_State *L, const reader *from, zset_member payload) {
    return payload.data ? push_borrowed_string(L, from, payload) : push_nil(L);
}
