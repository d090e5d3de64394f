#include "output.h"

#include "record.h"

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

/* For these two, the caller has reserved the memory. */
static inline bool push_reserved_string(lua_State *L, const reader *from, zset_member bytes) {
#if LUA_VERSION_NUM >= 504
    lua_pushlstring(L, bytes.data, bytes.size);
#else
    /* Here finalizers run before the bytes are copied, so they must not be the set's. */
    char on_stack[256];
    char *copy =
        bytes.size > sizeof on_stack ? push_scratch(L, from->box->state, bytes.size, 1) : on_stack;
    if (copy != on_stack && !is_unchanged(from)) return false;
    lua_pushlstring(L, memcpy(copy, bytes.data, bytes.size), bytes.size);
    if (copy != on_stack) lua_remove(L, -2);
#endif
    return is_unchanged(from);
}

static inline bool push_reserved_member(lua_State *L, const reader *from, zset_member member) {
    if (!from->box->integer_members) return push_reserved_string(L, from, member);
    push_integer(L, zset_unpack_integer(member));
    return true;
}

bool push_member(lua_State *L, const reader *from, zset_member member) {
    return reserve_result(L, from, member.size) && push_reserved_member(L, from, member);
}

bool push_borrowed_string(lua_State *L, const reader *from, zset_member bytes) {
    return reserve_result(L, from, bytes.size) && push_reserved_string(L, from, bytes);
}

bool push_payload(lua_State *L, const reader *from, zset_member payload) {
    return payload.data ? push_borrowed_string(L, from, payload) : push_nil(L);
}

/* ---- Arrays of members and scores ---- */

enum { ROWS_PER_READ = 64 };

bool push_arrays(lua_State *L, const reader *from, size_t count) {
    reserve_memory(L, from->box->state, 2 * count * VALUE_SIZE);
    lua_createtable(L, (int)count, 0);
    lua_createtable(L, (int)count, 0);
    return is_unchanged(from);
}

/* Stores element `i`, counted from 0, in the two arrays on top. */
static inline bool store_entry(lua_State *L, const reader *from, size_t i, zset_member member,
                               const zset_score *score) {
    if (!push_reserved_member(L, from, member)) return false;
    lua_rawseti(L, -3, (int)i + 1);
    if (!push_borrowed_score(L, from, score)) return false;
    lua_rawseti(L, -2, (int)i + 1);
    return true;
}

bool fill_arrays(lua_State *L, const reader *from, size_t done, const zset_entry *entries,
                 size_t count) {
    bool has_fields = from->box->field_count > 1; /* an entry holds only the first */
    size_t size = count * (STRING_OVERHEAD + score_size(from->box));
    for (size_t i = 0; i < count; i++) size += entries[i].member.size;
    if (!reserve_result(L, from, size)) return false;
    for (size_t i = 0; !has_fields && i < count; i++)
        if (!store_entry(L, from, done + i, entries[i].member, &entries[i].score)) return false;
    for (size_t i = 0; has_fields && i < count; i++) {
        zset_score score[ZSET_MAX_FIELDS];
        look_up(L, from->box, entries[i].member, &(zset_columns){.scores = score});
        if (!store_entry(L, from, done + i, entries[i].member, score)) return false;
    }
    return true;
}

static size_t string_sizes(const zset_member *strings, size_t count) {
    size_t size = count * STRING_OVERHEAD;
    for (size_t i = 0; i < count; i++) size += strings[i].size;
    return size;
}

/* These two store up to ROWS_PER_READ of `rows` in the arrays, after their first `done`. */
static bool fill_from_entries(lua_State *L, const reader *from, size_t done, zset_range rows,
                              uint32_t flags) {
    zset_entry entries[ROWS_PER_READ];
    size_t count;
    zset_read(from->set, rows, flags, entries, ROWS_PER_READ, &count);
    return fill_arrays(L, from, done, entries, count);
}

static bool fill_from_columns(lua_State *L, const reader *from, size_t done, zset_range rows,
                              uint32_t flags) {
    zset_member members[ROWS_PER_READ];
    zset_score scores[ROWS_PER_READ * ZSET_MAX_FIELDS];
    size_t count;
    zset_read_columns(from->set, rows, flags, &(zset_columns){members, .scores = scores},
                      ROWS_PER_READ, &count);
    if (!reserve_result(L, from, string_sizes(members, count) + count * score_size(from->box)))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!store_entry(L, from, done + i, members[i], scores + i * from->box->field_count))
            return false;
    return true;
}

bool push_range(lua_State *L, const reader *from, zset_range range, uint32_t flags) {
    if (!push_arrays(L, from, range.count)) return false;
    for (size_t done = 0; done < range.count; done += ROWS_PER_READ) {
        zset_range rows = {range.first + done, range.count - done};
        if (!(from->box->field_count == 1 ? fill_from_entries : fill_from_columns)(
                L, from, done, rows, flags & ZSET_REVERSE))
            return false;
    }
    return true;
}

/* ---- Arrays of payloads ---- */

static bool push_payload_array(lua_State *L, const reader *from, size_t count) {
    check_has_payloads(L, from->box);
    push_array(L, from->box->state, count);
    return is_unchanged(from);
}

static bool fill_payloads(lua_State *L, const reader *from, size_t done,
                          const zset_member *payloads, size_t count) {
    if (!reserve_result(L, from, string_sizes(payloads, count))) return false;
    for (size_t i = 0; i < count; i++) {
        if (!payloads[i].data)
            lua_pushboolean(L, false);
        else if (!push_reserved_string(L, from, payloads[i]))
            return false;
        lua_rawseti(L, -2, (int)(done + i + 1));
    }
    return true;
}

bool push_range_payloads(lua_State *L, const reader *from, zset_range range, uint32_t flags) {
    if (!(flags & WITH_PAYLOADS)) return true;
    if (!push_payload_array(L, from, range.count)) return false;
    for (size_t done = 0, count; done < range.count; done += count) {
        zset_member payloads[ROWS_PER_READ];
        zset_read_columns(from->set, zset_slice(range, done, ROWS_PER_READ), flags & ZSET_REVERSE,
                          &(zset_columns){.payloads = payloads}, ROWS_PER_READ, &count);
        if (!fill_payloads(L, from, done, payloads, count)) return false;
    }
    return true;
}

bool push_member_payloads(lua_State *L, const reader *from, const zset_member *members,
                          size_t stride, size_t count, uint32_t flags) {
    if (!(flags & WITH_PAYLOADS)) return true;
    if (!push_payload_array(L, from, count)) return false;
    for (size_t done = 0; done < count;) {
        zset_member payloads[ROWS_PER_READ];
        size_t chunk = count - done < ROWS_PER_READ ? count - done : ROWS_PER_READ;
        for (size_t i = 0; i < chunk; i++)
            look_up(L, from->box,
                    *(const zset_member *)((const char *)members + (done + i) * stride),
                    &(zset_columns){.payloads = &payloads[i]});
        if (!fill_payloads(L, from, done, payloads, chunk)) return false;
        done += chunk;
    }
    return true;
}

int return_range(lua_State *L, int arguments, set_box *box, zset_range range, uint32_t flags,
                 bool pops) {
    reader from = start_reading(box);
    if (!push_range(L, &from, range, flags) || !push_range_payloads(L, &from, range, flags))
        return retry_call(L, arguments);
    if (pops) check_write(L, box, zset_remove_range(box->set, range, flags & ZSET_REVERSE, NULL));
    return result_count(2, flags);
}
