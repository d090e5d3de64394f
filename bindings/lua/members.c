/* Members' scores and ranks, one at a time and in batches. */
#include "input.h"
#include "options.h"
#include "output.h"

enum { WRITE_FLAGS = ZSET_NX | ZSET_XX | ZSET_GT | ZSET_LT };

static inline zset_score check_new_score(lua_State *L, int index, const set_box *box,
                                         const char *name) {
    zset_score score = check_score(L, index, name);
    if (may_be_rounded(score.real) && box->integers) raise_rounded(L, name);
    return score;
}

static int set_add(lua_State *L) {
    packed_integer packed;
    zset_outcome outcome;
    set_box *box = check_set(L, 1);
    zset_member member = check_member(L, 2, box, &packed);
    zset_score score = check_new_score(L, 3, box, "the score");
    zset_status status =
        zset_add(box->set, member, score, check_flags(L, 4, WRITE_FLAGS), &outcome);
    if (status != ZSET_OK) return retry_or_raise(L, 4, NULL, status);
    check_growth(L, box->state);
    return push_outcome(L, outcome);
}

/* Without integers, a whole number stands for one, so that a count cannot stall at 2^53. */
static zset_score check_increment(lua_State *L, int index, const set_box *box) {
    if (lua_isnoneornil(L, index)) return zset_integer(1);
    zset_score by = check_new_score(L, index, box, "the increment");
    return !HAS_INTEGERS && is_safe_integer(by.real) ? zset_integer((int64_t)by.real) : by;
}

static int set_incr(lua_State *L) {
    packed_integer packed;
    zset_score sum;
    set_box *box = check_set(L, 1);
    zset_member member = check_member(L, 2, box, &packed);
    shift_options(L, 4);
    zset_score by = check_increment(L, 3, box);
    uint32_t flags = check_flags(L, 4, WRITE_FLAGS);

    /* Without integers, a sum that no number can hold must raise before it is stored. */
    if (!HAS_INTEGERS && box->integers &&
        zset_incr_preview(box->set, member, by, flags, &sum) == ZSET_OK)
        check_exact(L, sum.integer);

    zset_status status = zset_incr(box->set, member, by, flags, &sum);
    if (status == ZSET_SKIPPED) return push_nil(L);
    if (status != ZSET_OK) return retry_or_raise(L, 4, NULL, status);
    push_score(L, box, sum);
    check_growth(L, box->state);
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

/* Reads the arrays at 2 and 3 into `entries`, from element `first` on. */
static void read_entries(lua_State *L, const set_box *box, size_t first, size_t count,
                         zset_entry *entries) {
    packed_integer *packed = (packed_integer *)(entries + count);
    for (size_t i = first; i < count; i++) {
        entries[i].member = check_member_element(L, 2, i, box, &packed[i]);
        push_element(L, 3, i, LUA_TNUMBER, "scores");
        entries[i].score = to_score(L, -1);
        if (may_be_rounded(entries[i].score.real) && box->integers)
            raise_rounded(L, element_name(L, "scores", i));
        lua_pop(L, 1);
    }
}

/* Names the first invalid entry from `first` on, if one was the cause. */
static _Noreturn void raise_batch_error(lua_State *L, const set_box *box, size_t first,
                                        size_t count, const zset_entry *entries,
                                        zset_status status) {
    size_t i;
    if (zset_validate_entries(box->set, entries + first, count - first, &i) != status)
        raise_status(L, NULL, status);
    const char *array = status == ZSET_MEMBER_TOO_LONG ? "members" : "scores";
    raise_status(L, element_name(L, array, first + i), status);
}

/* Running out of memory can leave a batch part applied, so this resumes instead of retrying. */
static int set_add_many(lua_State *L) {
    module_state *state = check_set(L, 1)->state;
    size_t count = check_array(L, 2, "members"), score_count = check_array(L, 3, "scores");
    if (score_count != count)
        raise_error(L, "the arrays of members and scores differ in length: %d and %d", (int)count,
                    (int)score_count);
    uint32_t flags = check_flags(L, 4, WRITE_FLAGS);
    zset_entry *entries = push_scratch(L, state, count, sizeof *entries + sizeof(packed_integer));

    size_t first = 0, total_added = 0, total_updated = 0;
    for (bool has_collected = false;; has_collected = true) {
        const set_box *box = check_set(L, 1);
        size_t added = 0, updated = 0, done = 0;
        read_entries(L, box, first, count, entries);
        zset_status status = zset_add_batch(box->set, entries + first, count - first, flags, &added,
                                            &updated, &done);
        total_added += added;
        total_updated += updated;
        if (status == ZSET_OK) break;
        if (status != ZSET_NO_MEMORY || has_collected)
            raise_batch_error(L, box, first, count, entries, status);
        first += done;
        collect_garbage(L, state);
    }
    check_growth(L, state);
    push_size(L, total_added);
    push_size(L, total_updated);
    return 2;
}

static int set_scores(lua_State *L) {
    enum { CHUNK_SIZE = 256 };
    const set_box *box = check_set(L, 1);
    check_no_options(L, 3);
    size_t count = check_array(L, 2, "members");
    push_array(L, box->state, count);
    int result = lua_gettop(L);
    const zset_member *members = push_members(L, 2, count);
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
