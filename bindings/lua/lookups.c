/* Looking up arrays of members: scores and ranks. */
#include "clock.h"
#include "input.h"
#include "output.h"

enum { LOOKUPS_PER_CALL = 256 };

/* Some elements of the array of members at index 2. */
typedef struct {
    size_t count;
    zset_member members[LOOKUPS_PER_CALL];
    packed_integer packed[LOOKUPS_PER_CALL];
} member_chunk;

static void read_chunk(lua_State *L, const set_box *box, size_t first, size_t total,
                       member_chunk *some) {
    some->count = total - first < LOOKUPS_PER_CALL ? total - first : LOOKUPS_PER_CALL;
    read_members(L, 2, first, some->count, box, some->members, some->packed);
}

/* ---- scores ---- */

static void store_found_scores(lua_State *L, int result, const set_box *box, size_t done,
                               const zset_score *scores, const uint8_t *found, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (found[i])
            push_score(L, box, scores + i * box->field_count);
        else
            lua_pushboolean(L, false);
        lua_rawseti(L, result, (int)(done + i + 1));
    }
}

static void fill_with_numbers(lua_State *L, int result, const set_box *box, size_t count) {
    member_chunk some;
    check_set(L, 1);
    for (size_t done = 0; done < count; done += some.count) {
        zset_score scores[LOOKUPS_PER_CALL];
        uint8_t found[LOOKUPS_PER_CALL];
        read_chunk(L, box, done, count, &some);
        check_status(L, zset_get_many(box->set, some.members, some.count, scores, found));
        store_found_scores(L, result, box, done, scores, found, some.count);
    }
}

/* Making an array can run finalizers, so every score is looked up before the first is made. */
static void fill_with_arrays(lua_State *L, int result, const set_box *box, size_t count) {
    zset_score *scores = push_scratch(L, box->state, count, box->field_count * sizeof *scores + 1);
    uint8_t *found = (uint8_t *)(scores + count * box->field_count);
    const zset_member *members = push_members(L, 2, count);
    check_status(
        L, zset_get_columns(box->set, members, count, &(zset_columns){.scores = scores}, found));
    reserve_memory(L, box->state, count * score_size(box));
    store_found_scores(L, result, box, 0, scores, found, count);
}

static int set_scores(lua_State *L) {
    const set_box *box = current_set(L);
    check_no_options(L, 3);
    size_t count = check_array(L, 2, "members");
    push_array(L, box->state, count);
    int result = lua_gettop(L);
    (box->field_count == 1 ? fill_with_numbers : fill_with_arrays)(L, result, box, count);
    lua_settop(L, result);
    return 1;
}

/* ---- ranks ---- */

static int set_ranks(lua_State *L) {
    int arguments = lua_gettop(L);
    const set_box *box = current_set(L);
    size_t count = check_array_argument(L, 2, "members", RANK_FLAGS), done = 0;
    uint32_t flags = check_flags(L, 3, RANK_FLAGS);
    push_array(L, box->state, count);
    check_set(L, 1);
    do { /* even for no members, so that the library checks the flags */
        member_chunk some;
        int64_t ranks[LOOKUPS_PER_CALL];
        read_chunk(L, box, done, count, &some);
        zset_member_array members = {some.count, .members = some.members};
        zset_status status = zset_rank_many(box->set, &members, flags, ranks);
        if (start_totals(box, &status)) status = zset_rank_many(box->set, &members, flags, ranks);
        if (status != ZSET_OK) return retry_or_raise(L, arguments, NULL, status);
        for (size_t i = 0; i < some.count; i++) {
            if (ranks[i] < 0)
                lua_pushboolean(L, false);
            else
                push_size(L, (size_t)ranks[i] + 1);
            lua_rawseti(L, -2, (int)++done);
        }
    } while (done < count);
    return 1;
}

INTERNAL const luaL_Reg lookup_methods[] = {{"scores", set_scores}, {"ranks", set_ranks}, {0}};
