#include "output.h"

#include "input.h"

void check_exact(lua_State *L, int64_t value) {
    double number = (double)value;
    if (number >= 0x1p63 || (int64_t)number != value)
        raise_error(L, "this Lua has no integers, and a number cannot hold the value exactly");
}

void push_integer(lua_State *L, int64_t value) {
#if HAS_INTEGERS
    lua_pushinteger(L, value);
#else
    check_exact(L, value);
    lua_pushnumber(L, (double)value);
#endif
}

void push_size(lua_State *L, size_t size) {
    lua_pushinteger(L, (lua_Integer)size);
}

void push_score(lua_State *L, const set_box *box, zset_score score) {
    double real = score.real;
    if (box->integers)
        push_integer(L, score.integer);
    else if (HAS_INTEGERS && is_safe_integer(real))
        lua_pushinteger(L, (lua_Integer)real);
    else
        lua_pushnumber(L, real);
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

/* The caller has reserved the memory. */
static inline bool push_reserved_member(lua_State *L, const reader *from, zset_member member) {
    if (from->box->integer_members) {
        push_integer(L, zset_unpack_integer(member));
        return true;
    }
#if LUA_VERSION_NUM >= 504
    lua_pushlstring(L, member.data, member.size);
#else
    /* Here finalizers run before the bytes are copied, so they must not be the set's. */
    char on_stack[256];
    char *copy = member.size > sizeof on_stack ? push_scratch(L, from->box->state, member.size, 1)
                                               : on_stack;
    if (copy != on_stack && !is_unchanged(from)) return false;
    lua_pushlstring(L, memcpy(copy, member.data, member.size), member.size);
    if (copy != on_stack) lua_remove(L, -2);
#endif
    return is_unchanged(from);
}

bool push_member(lua_State *L, const reader *from, zset_member member) {
    return reserve_result(L, from, member.size) && push_reserved_member(L, from, member);
}

bool push_arrays(lua_State *L, const reader *from, size_t count) {
    reserve_memory(L, from->box->state, 2 * count * VALUE_SIZE);
    lua_createtable(L, (int)count, 0);
    lua_createtable(L, (int)count, 0);
    return is_unchanged(from);
}

bool fill_arrays(lua_State *L, const reader *from, size_t done, const zset_entry *entries,
                 size_t count) {
    size_t size = count * STRING_OVERHEAD;
    for (size_t i = 0; i < count; i++) size += entries[i].member.size;
    if (!reserve_result(L, from, size)) return false;
    for (size_t i = 0; i < count; i++) {
        if (!push_reserved_member(L, from, entries[i].member)) return false;
        lua_rawseti(L, -3, (int)(done + i + 1));
        push_score(L, from->box, entries[i].score);
        lua_rawseti(L, -2, (int)(done + i + 1));
    }
    return true;
}

bool push_range(lua_State *L, const reader *from, zset_range range, uint32_t flags) {
    enum { CHUNK_SIZE = 64 };
    if (!push_arrays(L, from, range.count)) return false;
    for (size_t done = 0, count; done < range.count; done += count) {
        zset_entry entries[CHUNK_SIZE];
        zset_read(from->set, zset_slice(range, done, CHUNK_SIZE), flags & ZSET_REVERSE, entries,
                  CHUNK_SIZE, &count);
        if (!fill_arrays(L, from, done, entries, count)) return false;
    }
    return true;
}

int return_range(lua_State *L, int arguments, set_box *box, zset_range range, uint32_t flags,
                 bool pops) {
    reader from = start_reading(box);
    if (!push_range(L, &from, range, flags)) return retry_call(L, arguments);
    if (pops) zset_remove_range(box->set, range, flags & ZSET_REVERSE, NULL);
    return 2;
}
