/* Ranges by rank, by score and by member, the set's two ends, and iterators. */
#include "input.h"
#include "options.h"
#include "output.h"

enum { EXCLUDE = ZSET_EXCLUDE_MIN | ZSET_EXCLUDE_MAX };

static int return_count(lua_State *L, const set_box *box, zset_range range, uint32_t flags,
                        bool removes) {
    if (removes) zset_remove_range(box->set, range, flags & ZSET_REVERSE, NULL);
    push_size(L, range.count);
    return 1;
}

static int return_entry(lua_State *L, int arguments, set_box *box, size_t rank, uint32_t flags,
                        bool pops) {
    reader from = start_reading(box);
    zset_range range = {rank, 1};
    zset_entry entry;
    size_t count;
    zset_read(box->set, range, flags, &entry, 1, &count);
    if (!count) return push_nil(L);
    if (!push_member(L, &from, entry.member)) return retry_call(L, arguments);
    push_score(L, box, entry.score);
    if (pops) zset_remove_range(box->set, range, flags, NULL);
    return 2;
}

/* ---- By rank ---- */

/* Returns a rank that counts from 0, and may lie outside the set. Lua's rank 0 is just before it.
 */
static int64_t from_zero(int64_t rank, const set_box *box) {
    return rank >= 0 ? rank - 1 : (int64_t)zset_size(box->set) + rank;
}

static int64_t check_rank(lua_State *L, int index, const set_box *box) {
    int64_t rank = check_whole(L, index, "a rank");
    if (rank == 0) raise_error(L, "there is no rank 0: ranks start at 1, or at -1 from the end");
    return from_zero(rank, box);
}

/* The last rank may be 0, so that 1 to #z is all of an empty set too. */
static zset_range check_ranks(lua_State *L, const set_box *box, bool optional) {
    int64_t size = (int64_t)zset_size(box->set);
    int64_t first = optional && lua_isnoneornil(L, 2) ? 0 : check_rank(L, 2, box);
    int64_t last =
        optional && lua_isnoneornil(L, 3) ? size - 1 : from_zero(check_whole(L, 3, "a rank"), box);
    if (first < 0) first = 0;
    if (last >= size) last = size - 1;
    return first > last ? (zset_range){0, 0}
                        : (zset_range){(size_t)first, (size_t)(last - first + 1)};
}

static int set_at(lua_State *L) {
    int arguments = lua_gettop(L);
    set_box *box = check_set(L, 1);
    int64_t rank = check_rank(L, 2, box);
    uint32_t flags = check_flags(L, 3, ZSET_REVERSE);
    if (rank < 0 || rank >= ZSET_MAX_MEMBERS) return push_nil(L);
    return return_entry(L, arguments, box, (size_t)rank, flags, false);
}

static int set_range(lua_State *L) {
    set_box *box = check_set(L, 1);
    shift_options(L, 4);
    int arguments = lua_gettop(L);
    zset_range range = check_ranks(L, box, true);
    return return_range(L, arguments, box, range, check_flags(L, 4, ZSET_REVERSE), false);
}

static int set_remove_range(lua_State *L) {
    const set_box *box = check_set(L, 1);
    zset_range range = check_ranks(L, box, false);
    return return_count(L, box, range, check_flags(L, 4, ZSET_REVERSE), true);
}

static int pop_end(lua_State *L, zset_status (*find)(const zset *, zset_range *)) {
    set_box *box = check_set(L, 1);
    check_no_options(L, 2);
    zset_range range;
    if (find(box->set, &range) != ZSET_OK) return push_nil(L);
    return return_entry(L, 1, box, range.first, 0, true);
}

static int set_pop_min(lua_State *L) {
    return pop_end(L, zset_find_min);
}

static int set_pop_max(lua_State *L) {
    return pop_end(L, zset_find_max);
}

/* ---- Iterators ---- */

enum { READ_AHEAD = 16 };

typedef struct {
    userdata_header header;
    reader from;
    zset_range left;
    uint32_t flags;
    bool ranked, finished;
    size_t next, count;
    zset_entry read[READ_AHEAD]; /* borrowed, for as long as the set is unchanged */
} iterator;

/* Its upvalues are the iterator and, to keep it alive, the set. */
static int iterator_next(lua_State *L) {
    iterator *it = lua_touserdata(L, lua_upvalueindex(1));
    if (it->finished) return push_nil(L);
    if (is_unchanged(&it->from)) {
        if (it->next == it->count) {
            zset_read(it->from.set, it->left, it->flags, it->read, READ_AHEAD, &it->count);
            it->left = zset_slice(it->left, it->count, ZSET_ALL);
            it->next = 0;
            if ((it->finished = !it->count)) return push_nil(L);
        }
        zset_entry entry = it->read[it->next++];
        if (it->ranked) push_size(L, it->left.first - it->count + it->next);
        if (push_member(L, &it->from, entry.member)) {
            push_score(L, it->from.box, entry.score);
            return 2 + it->ranked;
        }
    }
    check_set(L, lua_upvalueindex(2));
    raise_error(L, "the set changed during iteration");
}

static int push_iterator(lua_State *L, set_box *box, zset_range range, uint32_t flags,
                         bool ranked) {
    reader from = start_reading(box);
    iterator *it = push_userdata(L, sizeof *it);
    it->from = from;
    it->left = range;
    it->flags = flags;
    it->ranked = ranked;
    it->finished = false;
    it->next = it->count = 0;
    lua_pushvalue(L, 1);
    lua_pushcclosure(L, iterator_next, 2);
    return 1;
}

static int set_iter(lua_State *L) {
    set_box *box = check_set(L, 1);
    shift_options(L, 4);
    zset_range range = check_ranks(L, box, true);
    return push_iterator(L, box, range, check_flags(L, 4, ZSET_REVERSE), true);
}

int set_pairs(lua_State *L) {
    set_box *box = check_set(L, 1);
    return push_iterator(L, box, all_ranks(box), 0, false);
}

/* ---- By score and by member ---- */

typedef zset_range (*finder)(lua_State *L, const set_box *box, option_mask allowed, options *given);

static zset_range find_scores(lua_State *L, const set_box *box, option_mask allowed,
                              options *given) {
    zset_range range;
    zset_score min = check_score(L, 2, "min"), max = check_score(L, 3, "max");
    *given = check_options(L, 4, allowed | EXCLUDE);
    check_status(L, zset_find_scores(box->set, min, max, given->flags, &range));
    return range;
}

static zset_range find_lex(lua_State *L, const set_box *box, option_mask allowed, options *given) {
    *given = check_options(L, 2, allowed | EXCLUDE | TAKES(min) | TAKES(max) | TAKES(prefix));
    int min = OPTION(*given, min), max = OPTION(*given, max), prefix = OPTION(*given, prefix);

    packed_integer packed[3];
    zset_member low, high, start;
    if (min) low = check_member(L, min, box, &packed[0]);
    if (max) high = check_member(L, max, box, &packed[1]);
    if (prefix) start = check_member(L, prefix, box, &packed[2]);

    zset_range range;
    zset_status status = zset_find_members(box->set, min ? &low : NULL, max ? &high : NULL,
                                           prefix ? &start : NULL, given->flags, &range);
    if (status == ZSET_WRONG_MEMBER_KIND)
        raise_error(L, "integer members have no prefix: use min and max");
    check_status(L, status);
    return range;
}

static int read_found(lua_State *L, finder find, bool pops) {
    int arguments = lua_gettop(L);
    set_box *box = check_set(L, 1);
    options given;
    zset_range range =
        find(L, box, ZSET_REVERSE | TAKES(limit) | (pops ? 0 : TAKES(offset)), &given);
    return return_range(L, arguments, box, slice_by_options(L, &given, range), given.flags, pops);
}

static int count_found(lua_State *L, finder find, bool removes) {
    const set_box *box = check_set(L, 1);
    options given;
    return return_count(L, box, find(L, box, 0, &given), 0, removes);
}

static int set_range_by_score(lua_State *L) {
    return read_found(L, find_scores, false);
}

static int set_pop_by_score(lua_State *L) {
    return read_found(L, find_scores, true);
}

static int set_count_by_score(lua_State *L) {
    return count_found(L, find_scores, false);
}

static int set_remove_by_score(lua_State *L) {
    return count_found(L, find_scores, true);
}

static int set_range_by_lex(lua_State *L) {
    return read_found(L, find_lex, false);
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
    {"remove_range", set_remove_range},
    {"pop_min", set_pop_min},
    {"pop_max", set_pop_max},
    {"iter", set_iter},
    {"range_by_score", set_range_by_score},
    {"pop_by_score", set_pop_by_score},
    {"count_by_score", set_count_by_score},
    {"remove_by_score", set_remove_by_score},
    {"range_by_lex", set_range_by_lex},
    {"count_by_lex", set_count_by_lex},
    {"remove_by_lex", set_remove_by_lex},
    {0},
};
