/* Members' scores and ranks, one at a time and in batches. */
#include "input.h"
#include "output.h"

enum { WRITE_FLAGS = ZSET_NX | ZSET_XX | ZSET_GT | ZSET_LT };

static inline zset_score check_new_score(lua_State *L, int index, const set_box *box,
                                         const char *name) {
    zset_score score = check_score(L, index, name);
    if (!HAS_INTEGERS && box->integers) check_not_rounded(L, score.real);
    return score;
}

static int set_add(lua_State *L) {
    packed_integer packed;
    zset_outcome outcome;
    set_box *box = check_set(L, 1);
    zset_member member = check_member(L, 2, box, &packed);
    zset_score score = check_new_score(L, 3, box, "the score");
    check_status(L, zset_add(box->set, member, score, check_flags(L, 4, WRITE_FLAGS), &outcome));
    check_growth(L, box);
    return push_outcome(L, outcome);
}

/* Without integers, a whole number stands for one, so that a count cannot stall at 2^53. */
static zset_score check_increment(lua_State *L, int index, const set_box *box) {
    if (lua_isnoneornil(L, index)) return zset_integer(1);
    zset_score by = check_new_score(L, index, box, "the increment");
    return !HAS_INTEGERS && is_safe_integer(by.real) ? zset_integer((int64_t)by.real) : by;
}

/* Without integers, a sum that no number can hold must raise before it is stored. */
static void expect_exact_sum(lua_State *L, const set_box *box, zset_member member, double by) {
    zset_score score;
    int64_t sum;
    if (by >= -0x1p63 && by < 0x1p63 && zset_get(box->set, member, &score) == ZSET_OK &&
        !__builtin_add_overflow(score.integer, (int64_t)by, &sum))
        push_integer(L, sum);
}

static int set_incr(lua_State *L) {
    packed_integer packed;
    zset_score sum;
    set_box *box = check_set(L, 1);
    zset_member member = check_member(L, 2, box, &packed);
    shift_options(L, 4);
    zset_score by = check_increment(L, 3, box);
    uint32_t flags = check_flags(L, 4, WRITE_FLAGS);
    if (!HAS_INTEGERS && box->integers && !(flags & ZSET_NX))
        expect_exact_sum(L, box, member, by.real + (double)by.integer);

    zset_status status = zset_incr(box->set, member, by, flags, &sum);
    if (status == ZSET_SKIPPED) return push_nil(L);
    check_status(L, status);
    push_score(L, box, sum);
    check_growth(L, box);
    return 1;
}

static int set_score(lua_State *L) {
    packed_integer packed;
    zset_score score;
    const set_box *box = check_set(L, 1);
    check_no_options(L, 3);
    if (!check_found(L, zset_get(box->set, check_member(L, 2, box, &packed), &score)))
        return push_nil(L);
    push_score(L, box, score);
    return 1;
}

static int set_rank(lua_State *L) {
    packed_integer packed;
    size_t rank;
    const set_box *box = check_set(L, 1);
    zset_member member = check_member(L, 2, box, &packed);
    uint32_t flags = check_flags(L, 3, ZSET_REVERSE | ZSET_SHARED);
    if (!check_found(L, zset_rank(box->set, member, flags, &rank))) return push_nil(L);
    push_size(L, rank + 1);
    return 1;
}

static int set_remove(lua_State *L) {
    packed_integer packed;
    const set_box *box = check_set(L, 1);
    check_no_options(L, 3);
    lua_pushboolean(L, check_found(L, zset_remove(box->set, check_member(L, 2, box, &packed))));
    return 1;
}

static int set_add_many(lua_State *L) {
    set_box *box = check_set(L, 1);
    size_t count = check_array(L, 2, "the members"), added, updated;
    if (check_array(L, 3, "the scores") != count)
        raise_error(L, "the arrays of members and scores differ in length");
    uint32_t flags = check_flags(L, 4, WRITE_FLAGS);

    zset_entry *entries = push_members(L, 2, count, sizeof *entries);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, 3, (int)i + 1);
        entries[i].score = check_new_score(L, -1, box, "a score");
        lua_pop(L, 1);
    }
    check_status(L, zset_add_many(box->set, entries, count, flags, &added, &updated));
    check_growth(L, box);
    push_size(L, added);
    push_size(L, updated);
    return 2;
}

static int set_scores(lua_State *L) {
    enum { CHUNK_SIZE = 256 };
    const set_box *box = check_set(L, 1);
    check_no_options(L, 3);
    size_t count = check_array(L, 2, "the members");
    lua_createtable(L, (int)count, 0);
    int result = lua_gettop(L);
    const zset_member *members = push_members(L, 2, count, sizeof *members);
    for (size_t done = 0; done < count;) {
        zset_score scores[CHUNK_SIZE];
        uint8_t found[CHUNK_SIZE];
        size_t chunk = count - done < CHUNK_SIZE ? count - done : CHUNK_SIZE;
        check_status(L, zset_get_many(box->set, members + done, chunk, scores, found));
        for (size_t i = 0; i < chunk; i++) {
            if (found[i])
                push_score(L, box, scores[i]);
            else
                lua_pushboolean(L, false);
            lua_rawseti(L, result, (int)++done);
        }
    }
    lua_settop(L, result);
    return 1;
}

INTERNAL const luaL_Reg member_methods[] = {
    {"add", set_add},       {"incr", set_incr},         {"score", set_score},   {"rank", set_rank},
    {"remove", set_remove}, {"add_many", set_add_many}, {"scores", set_scores}, {0},
};
