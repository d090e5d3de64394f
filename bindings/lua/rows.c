#include "rows.h"

#include "record.h"

enum { MAX_RESULT_ARRAYS = 4 };

/* ---- The arrays ---- */

/* Pushes a table for each of the `count` results: its own, or else a new one of that `length`. */
static void push_given_arrays(lua_State *L, int into, int count, size_t length) {
    const void *tables[MAX_RESULT_ARRAYS];
    int types[MAX_RESULT_ARRAYS], given = 0;
    check_type(L, into, LUA_TTABLE, "into");
    for (int i = 0; i < count; i++) {
        types[i] = push_raw(L, into, (size_t)i);
        if (types[i] == LUA_TNIL) continue;
        if (types[i] != LUA_TTABLE)
            raise_type(L, -2, LUA_TTABLE, element_name(L, "into", (size_t)i));
        check_no_metamethod(L, -1, "__newindex", "each table of into");
        tables[given] = lua_topointer(L, -1);
        for (int earlier = 0; earlier < given; earlier++)
            if (tables[earlier] == tables[given])
                raise_about(L, element_name(L, "into", (size_t)i),
                            "each result needs a table of its own");
        given++;
    }
    if (!given) raise_error(L, "into must hold a table for each result, as in into = {{}, {}}");
    for (int i = 0; given < count && i < count; i++) {
        if (types[i] != LUA_TNIL) continue;
        lua_createtable(L, (int)length, 0);
        lua_replace(L, i - count - 1);
    }
}

bool push_result(lua_State *L, result_arrays *result, size_t count, uint32_t flags, int into) {
    int arrays = result_count(flags), last = lua_gettop(L);
    if (flags & WITH_PAYLOADS) check_has_payloads(L, result->from.box);
    reserve_memory(L, result->from.box->state, (size_t)arrays * count * VALUE_SIZE);
    if (into)
        push_given_arrays(L, into, arrays, count);
    else
        for (int i = 0; i < arrays; i++) lua_createtable(L, (int)count, 0);
    result->members = ++last;
    result->scores = flags & WITHOUT_SCORES ? 0 : ++last;
    result->ranks = flags & WITH_RANKS ? ++last : 0;
    result->payloads = flags & WITH_PAYLOADS ? ++last : 0;
    result->is_refill = into;
    return is_unchanged(&result->from);
}

/* It asks for the length each time, since an array with holes has several. */
static void clear_leftovers(lua_State *L, int array, size_t count) {
    for (size_t length; (length = lua_rawlen(L, array)) > count;) {
        lua_pushnil(L);
        set_raw(L, array, length - 1);
    }
}

/* ---- Strings ---- */

/* Most members are short enough that a call of memcmp would cost more than this. */
ALWAYS_INLINE bool is_same_string(zset_member a, zset_member b) {
    const char *left = a.data, *right = b.data;
    if (a.size != b.size) return false;
    if (a.size < 8 || a.size > 16) return !memcmp(left, right, a.size);
    return !memcmp(left, right, 8) && !memcmp(left + a.size - 8, right + a.size - 8, 8);
}

/* Lua hashes each string that it is given, which is most of the cost of a row. A leaderboard shows
 * the same rows frame after frame, so the module keeps the strings of a few, in slots chosen by
 * rank. A member is kept once it is met twice at one address, so that rows that are read only once
 * cost next to nothing more. Its bytes are always compared, since an address can be used again. */
ALWAYS_INLINE bool push_recent_member(lua_State *L, const reader *from, recent_member *slots,
                                      size_t slot, zset_member member) {
    recent_member *recent = &slots[slot];
    bool was_met = recent->address == member.data;
    recent->address = member.data;
    if (was_met && recent->string.data && is_same_string(recent->string, member)) {
        lua_rawgeti(L, lua_upvalueindex(UP_RECENT), (int)slot + 1);
        return true;
    }
    if (!push_reserved_string(L, from, member)) return false;
    if (was_met && member.size <= MAX_RECENT_SIZE) {
        lua_pushvalue(L, -1);
        lua_rawseti(L, lua_upvalueindex(UP_RECENT), (int)slot + 1);
        recent->string = (zset_member){lua_tostring(L, -1), member.size};
    }
    return true;
}

/* Lua would make a long string anew, even if there is an equal one. */
static inline bool holds_long_string(lua_State *L, int array, size_t i, zset_member bytes) {
    if (bytes.size <= MAX_INTERNED_SIZE) return false;
    zset_member old = {0};
    if (push_raw(L, array, i) == LUA_TSTRING) old.data = lua_tolstring(L, -1, &old.size);
    lua_pop(L, 1);
    return old.data && is_same_string(old, bytes);
}

/* ---- Columns: each stores `rows.count` values, after the array's first `rows.first` ---- */

/* `rank` is the first one's. */
static bool store_member_column(lua_State *L, const result_arrays *result, zset_range rows,
                                const zset_member *members, size_t rank) {
    const set_box *box = result->from.box;
    const int array = result->members;
    if (box->integer_members) {
        for (size_t i = 0; i < rows.count; i++) {
            push_integer(L, zset_unpack_integer(members[i]));
            set_raw(L, array, rows.first + i);
        }
        return true;
    }

    recent_member *slots = box->state->recent;
    size_t first_slot = rank + (uintptr_t)box / sizeof(userdata_header); /* sets start apart */
    for (size_t i = 0; i < rows.count; i++) {
        if (result->is_refill && holds_long_string(L, array, rows.first + i, members[i])) continue;
        if (!push_recent_member(L, &result->from, slots, (first_slot + i) % RECENT_MEMBERS,
                                members[i]))
            return false;
        set_raw(L, array, rows.first + i);
    }
    return true;
}

/* Pushes element `i` of the scores. True if it is an array with as many fields as a score. */
static bool push_old_score(lua_State *L, const result_arrays *result, size_t i) {
    return push_raw(L, result->scores, i) == LUA_TTABLE &&
           lua_rawlen(L, -1) == result->from.box->field_count;
}

/* One array may be in several slots, but can hold only one row's score. So each is first marked as
 * free, by a first field of false, which the row that takes it overwrites. */
static void mark_old_scores(lua_State *L, const result_arrays *result, size_t count) {
    for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
        if (!push_old_score(L, result, i)) continue;
        lua_pushboolean(L, false);
        set_raw(L, -2, 0);
    }
}

/* Refills element `i` of the scores, if it is a free array. */
static bool refill_fields(lua_State *L, const result_arrays *result, size_t i,
                          const zset_score *score) {
    bool is_free = push_old_score(L, result, i);
    if (is_free) {
        is_free = push_raw(L, -1, 0) == LUA_TBOOLEAN;
        lua_pop(L, 1);
    }
    if (is_free) fill_fields(L, result->from.box, score);
    lua_pop(L, 1);
    return is_free;
}

static bool store_score_column(lua_State *L, const result_arrays *result, zset_range rows,
                               const zset_score *scores) {
    const set_box *box = result->from.box;
    if (box->field_count == 1) {
        for (size_t i = 0; i < rows.count; i++) {
            push_field(L, box, 0, scores[i]);
            set_raw(L, result->scores, rows.first + i);
        }
        return true;
    }
    for (size_t i = rows.first; i < rows.first + rows.count; i++, scores += box->field_count) {
        if (result->is_refill && refill_fields(L, result, i, scores)) continue;
        if (!push_borrowed_score(L, &result->from, scores)) return false;
        set_raw(L, result->scores, i);
    }
    return true;
}

static bool store_payload_column(lua_State *L, const result_arrays *result, zset_range rows,
                                 const zset_member *payloads) {
    for (size_t i = 0; i < rows.count; i++) {
        if (!payloads[i].data)
            lua_pushboolean(L, false);
        else if (result->is_refill &&
                 holds_long_string(L, result->payloads, rows.first + i, payloads[i]))
            continue;
        else if (!push_reserved_string(L, &result->from, payloads[i]))
            return false;
        set_raw(L, result->payloads, rows.first + i);
    }
    return true;
}

static size_t string_sizes(const zset_member *strings, size_t count) {
    size_t size = 0;
    for (size_t i = 0; strings && i < count; i++) size += STRING_OVERHEAD + strings[i].size;
    return size;
}

/* Stores the members, and the scores and payloads unless those columns are NULL. */
ALWAYS_INLINE bool store_columns(lua_State *L, const result_arrays *result, zset_range rows,
                                 const zset_columns *columns, size_t rank) {
    size_t size = string_sizes(columns->members, rows.count) +
                  string_sizes(columns->payloads, rows.count) +
                  rows.count * score_size(result->from.box);
    return reserve_result(L, &result->from, size) &&
           store_member_column(L, result, rows, columns->members, rank) &&
           (!columns->scores || store_score_column(L, result, rows, columns->scores)) &&
           (!columns->payloads || store_payload_column(L, result, rows, columns->payloads));
}

typedef struct {
    zset_member members[FEW_ROWS], payloads[FEW_ROWS];
    zset_score scores[FEW_ROWS * ZSET_MAX_FIELDS];
} row_buffer;

/* ---- Ranges ---- */

static void store_ranks(lua_State *L, const result_arrays *result, size_t done, zset_range range,
                        uint32_t flags) {
    size_t ranks[FEW_ROWS], count;
    check_status(
        L, zset_read_ranks(result->from.set, range, flags & RANK_FLAGS, ranks, FEW_ROWS, &count));
    for (size_t i = 0; i < count; i++) {
        push_size(L, ranks[i] + 1);
        set_raw(L, result->ranks, done + i);
    }
}

bool push_range(lua_State *L, const reader *from, zset_range range, uint32_t flags, int into) {
    result_arrays result = {.from = *from};
    if (!push_result(L, &result, range.count, flags, into)) return false;
    if (into && result.scores && from->box->field_count > 1)
        mark_old_scores(L, &result, range.count);

    row_buffer buffer;
    zset_columns columns = {buffer.members, result.scores ? buffer.scores : NULL,
                            .payloads = result.payloads ? buffer.payloads : NULL};
    for (zset_range rows = {0, 0}; rows.first < range.count; rows.first += rows.count) {
        zset_range left = {range.first + rows.first, range.count - rows.first};
        zset_read_columns(from->set, left, flags & ZSET_REVERSE, &columns, FEW_ROWS, &rows.count);
        if (!store_columns(L, &result, rows, &columns, left.first)) return false;
        if (result.ranks) store_ranks(L, &result, rows.first, left, flags);
    }
    for (int i = 0; into && i < result_count(flags); i++)
        clear_leftovers(L, result.members + i, range.count);
    return true;
}

int return_range(lua_State *L, int arguments, set_box *box, zset_range range,
                 const options *given) {
    reader from = start_reading(box);
    return push_range(L, &from, range, given->flags, OPTION(*given, into))
               ? result_count(given->flags)
               : retry_call(L, arguments);
}

int pop_range(lua_State *L, int arguments, set_box *box, zset_range range, uint32_t flags) {
    reader from = start_reading(box);
    if (!push_range(L, &from, range, flags, 0)) return retry_call(L, arguments);
    check_write(L, box, zset_remove_range(box->set, range, flags & ZSET_REVERSE, NULL));
    return result_count(flags);
}

/* ---- Members from anywhere in the set ---- */

bool store_members(lua_State *L, const result_arrays *result, const void *first, size_t stride,
                   size_t count, bool looks_up_scores) {
    row_buffer buffer;
    zset_columns columns = {buffer.members, looks_up_scores ? buffer.scores : NULL,
                            .payloads = result->payloads ? buffer.payloads : NULL};
    for (zset_range rows = {0, 0}; rows.first < count; rows.first += rows.count) {
        zset_member members[FEW_ROWS];
        uint8_t found[FEW_ROWS];
        rows.count = count - rows.first < FEW_ROWS ? count - rows.first : FEW_ROWS;
        for (size_t i = 0; i < rows.count; i++)
            members[i] = buffer.members[i] =
                *(const zset_member *)((const char *)first + (rows.first + i) * stride);
        if (columns.scores || columns.payloads)
            zset_get_columns(result->from.set, members, rows.count, &columns, found);
        if (!store_columns(L, result, rows, &columns, rows.first)) return false;
    }
    return true;
}
