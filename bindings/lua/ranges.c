/* Ranges by rank, by score and by member, their sums, and the set's two ends. */
#include "clock.h"
#include "record.h"
#include "rows.h"

enum { EXCLUDE = ZSET_EXCLUDE_MIN | ZSET_EXCLUDE_MAX };

static int return_count(lua_State *L, const set_box *box, zset_range range, uint32_t flags,
                        bool removes) {
    if (removes)
        check_write(L, box, zset_remove_range(box->set, range, flags & ZSET_REVERSE, NULL));
    push_size(L, range.count);
    return 1;
}

static int return_sum(lua_State *L, const set_box *box, zset_range range, uint32_t flags) {
    zset_score sums[ZSET_MAX_FIELDS];
    zset_status status = zset_sum(box->set, range, flags, sums);
    if (start_totals(box, &status)) status = zset_sum(box->set, range, flags, sums);
    if (status != ZSET_OK) return retry_or_raise(L, 4, NULL, status);
    push_score(L, box, sums);
    return 1;
}

/* These two push the row at `rank`, and set `count` to 0 if there is none. */
static inline bool push_entry_at(lua_State *L, const reader *from, zset_range rank, uint32_t flags,
                                 size_t *count) {
    zset_entry entry;
    zset_read(from->set, rank, flags, &entry, 1, count);
    return !*count || push_row(L, from, entry.member, &entry.score, NULL);
}

static bool push_columns_at(lua_State *L, const reader *from, zset_range rank, uint32_t flags,
                            size_t *count) {
    zset_member member, payload;
    zset_score score[ZSET_MAX_FIELDS];
    zset_columns columns = {&member, score, .payloads = flags & WITH_PAYLOADS ? &payload : NULL};
    check_status(L, zset_read_columns(from->set, rank, flags & ZSET_REVERSE, &columns, 1, count));
    return !*count || push_row(L, from, member, score, columns.payloads);
}

static int return_entry(lua_State *L, int arguments, set_box *box, size_t rank, uint32_t flags,
                        bool pops) {
    reader from = start_reading(box);
    zset_range range = {rank, 1};
    size_t count;
    bool pushed = reads_entries(box, flags) ? push_entry_at(L, &from, range, flags, &count)
                                            : push_columns_at(L, &from, range, flags, &count);
    if (!pushed) return retry_call(L, arguments);
    if (!count) return push_nil(L);
    if (pops) check_write(L, box, zset_remove_range(box->set, range, flags & ZSET_REVERSE, NULL));
    return result_count(flags);
}

/* ---- By rank ---- */

/* Returns a rank that counts from 0, and may lie outside the set. Lua's rank 0 is just before it.
 */
static int64_t from_zero(int64_t rank, int64_t size) {
    return rank >= 0 ? rank - 1 : size + rank;
}

/* The value has that `type`. */
ALWAYS_INLINE int64_t check_rank(lua_State *L, int index, int type) {
    if (type != LUA_TNUMBER) raise_type(L, index, LUA_TNUMBER, "a rank");
    return to_whole(L, lua_tonumber(L, index), "a rank");
}

ALWAYS_INLINE int64_t check_first_rank(lua_State *L, int index, int type) {
    int64_t rank = check_rank(L, index, type);
    if (rank == 0) raise_error(L, "there is no rank 0: ranks start at 1, or at -1 from the end");
    return rank;
}

/* The last rank may be 0, so that 1 to #z is all of an empty set too. */
static zset_range check_ranks(lua_State *L, const set_box *box, bool optional) {
    int64_t size = (int64_t)zset_size(box->set), first = 0, last = size - 1;
    int type = lua_type(L, 2);
    if (!optional || type > LUA_TNIL) first = from_zero(check_first_rank(L, 2, type), size);
    type = lua_type(L, 3);
    if (!optional || type > LUA_TNIL) last = from_zero(check_rank(L, 3, type), size);
    if (first < 0) first = 0;
    if (last >= size) last = size - 1;
    return first > last ? (zset_range){0, 0}
                        : (zset_range){(size_t)first, (size_t)(last - first + 1)};
}

static int set_at(lua_State *L) {
    int arguments = lua_gettop(L);
    set_box *box = current_set(L);
    int64_t rank = from_zero(check_first_rank(L, 2, lua_type(L, 2)), (int64_t)zset_size(box->set));
    uint32_t flags = check_flags(L, 3, ROW_FLAGS);
    if (rank < 0 || rank > ZSET_MAX_MEMBERS) rank = ZSET_MAX_MEMBERS;
    return return_entry(L, arguments, box, (size_t)rank, flags, false);
}

/* `columns` are the flags that choose those. */
static int read_ranks(lua_State *L, option_mask allowed, uint32_t columns) {
    set_box *box = current_set(L);
    int arguments = shift_options(L, 4);
    zset_range range = check_ranks(L, box, true);
    options given;
    check_options(L, 4, allowed | TAKES(into), &given);
    given.flags |= columns;
    return return_range(L, arguments, box, range, &given);
}

static int set_range(lua_State *L) {
    return read_ranks(L, ROW_FLAGS, 0);
}

static int set_members(lua_State *L) {
    return read_ranks(L, ZSET_REVERSE, WITHOUT_SCORES);
}

static int set_remove_range(lua_State *L) {
    const set_box *box = current_set(L);
    zset_range range = check_ranks(L, box, false);
    return return_count(L, box, range, check_flags(L, 4, ZSET_REVERSE), true);
}

static int pop_end(lua_State *L, zset_status (*find)(const zset *, zset_range *)) {
    set_box *box = current_set(L);
    bool has_options = lua_gettop(L) > 1 && lua_istable(L, 2);
    uint32_t flags = has_options ? check_flags(L, 2, WITH_PAYLOADS) : 0;
    zset_range range = {0, 0}; /* stays so for an empty set, where nothing has that rank */
    find(box->set, &range);
    return return_entry(L, 1 + has_options, box, range.first, flags, true);
}

static int set_pop_min(lua_State *L) {
    return pop_end(L, zset_find_min);
}

static int set_pop_max(lua_State *L) {
    return pop_end(L, zset_find_max);
}

static int set_iter(lua_State *L) {
    set_box *box = current_set(L);
    int arguments = shift_options(L, 4);
    zset_range range = check_ranks(L, box, true);
    return return_iterator(L, arguments, box, range, check_flags(L, 4, ROW_FLAGS), true);
}

static int set_sum(lua_State *L) {
    const set_box *box = current_set(L);
    shift_options(L, 4);
    zset_range range = check_ranks(L, box, true);
    return return_sum(L, box, range, check_flags(L, 4, ZSET_REVERSE));
}

/* ---- By score and by member ---- */

typedef zset_range (*finder)(lua_State *L, const set_box *box, option_mask allowed, options *given);

/* Reads a number, or an array of a score's first fields, and returns how many there are. */
static size_t check_bound(lua_State *L, int index, const set_box *box, const char *name,
                          zset_score *bound) {
    if (lua_istable(L, index)) return check_bound_fields(L, index, box, name, bound);
    bound[0] = check_score(L, index, name);
    return 1;
}

static zset_range find_fields(lua_State *L, const set_box *box, option_mask allowed,
                              options *given) {
    zset_range range;
    zset_score min[ZSET_MAX_FIELDS], max[ZSET_MAX_FIELDS];
    size_t min_count = check_bound(L, 2, box, "min", min);
    size_t max_count = check_bound(L, 3, box, "max", max);
    check_options(L, 4, allowed | EXCLUDE, given);
    check_status(L, zset_find_fields(box->set, min, min_count, max, max_count,
                                     given->flags & ~WITH_PAYLOADS, &range));
    return range;
}

static zset_range find_scores(lua_State *L, const set_box *box, option_mask allowed,
                              options *given) {
    if (box->field_count > 1) return find_fields(L, box, allowed, given);
    zset_range range;
    zset_score min = check_score(L, 2, "min"), max = check_score(L, 3, "max");
    check_options(L, 4, allowed | EXCLUDE, given);
    check_status(L, zset_find_scores(box->set, min, max, given->flags & ~WITH_PAYLOADS, &range));
    return range;
}

static zset_range find_lex(lua_State *L, const set_box *box, option_mask allowed, options *given) {
    check_options(L, 2, allowed | EXCLUDE | TAKES(min) | TAKES(max) | TAKES(prefix), given);
    int min = OPTION(*given, min), max = OPTION(*given, max), prefix = OPTION(*given, prefix);

    packed_integer packed[3];
    zset_member low, high, start;
    if (min) low = check_member(L, min, box, &packed[0]);
    if (max) high = check_member(L, max, box, &packed[1]);
    if (prefix) start = check_member(L, prefix, box, &packed[2]);

    zset_range range;
    zset_status status =
        zset_find_members(box->set, min ? &low : NULL, max ? &high : NULL, prefix ? &start : NULL,
                          given->flags & ~WITH_PAYLOADS, &range);
    if (status == ZSET_WRONG_MEMBER_KIND)
        raise_error(L, "integer members have no prefix: use min and max");
    check_status(L, status);
    return range;
}

static int read_found(lua_State *L, finder find, option_mask allowed, bool pops) {
    int arguments = lua_gettop(L);
    set_box *box = current_set(L);
    options given;
    zset_range range = find(L, box, allowed | ROW_FLAGS | TAKES(limit), &given);
    range = slice_by_options(L, &given, range);
    return pops ? pop_range(L, arguments, box, range, given.flags)
                : return_range(L, arguments, box, range, &given);
}

static int count_found(lua_State *L, finder find, bool removes) {
    const set_box *box = current_set(L);
    options given;
    return return_count(L, box, find(L, box, 0, &given), 0, removes);
}

static int set_range_by_score(lua_State *L) {
    return read_found(L, find_scores, TAKES(offset) | TAKES(into), false);
}

static int set_pop_by_score(lua_State *L) {
    return read_found(L, find_scores, 0, true);
}

static int set_count_by_score(lua_State *L) {
    return count_found(L, find_scores, false);
}

static int set_remove_by_score(lua_State *L) {
    return count_found(L, find_scores, true);
}

static int set_sum_by_score(lua_State *L) {
    const set_box *box = current_set(L);
    options given;
    return return_sum(L, box, find_scores(L, box, 0, &given), 0);
}

static int set_range_by_lex(lua_State *L) {
    return read_found(L, find_lex, TAKES(offset), false);
}

static int set_count_by_lex(lua_State *L) {
    return count_found(L, find_lex, false);
}

static int set_remove_by_lex(lua_State *L) {
    return count_found(L, find_lex, true);
}

INTERNAL const luaL_Reg range_methods[] = {
    {"at", set_at},
    {"range", set_range},
    {"members", set_members},
    {"remove_range", set_remove_range},
    {"pop_min", set_pop_min},
    {"pop_max", set_pop_max},
    {"iter", set_iter},
    {"sum", set_sum},
    {"range_by_score", set_range_by_score},
    {"pop_by_score", set_pop_by_score},
    {"count_by_score", set_count_by_score},
    {"remove_by_score", set_remove_by_score},
    {"sum_by_score", set_sum_by_score},
    {"range_by_lex", set_range_by_lex},
    {"count_by_lex", set_count_by_lex},
    {"remove_by_lex", set_remove_by_lex},
    {0},
};
