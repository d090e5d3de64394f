/* Ranking, reading and removing an array of members. */
#include "batch.h"
#include "rank.h"

typedef struct {
    size_t first, count;
    zset_member members[CHUNK];
    uint8_t packed[CHUNK][8];
} member_chunk;

/* Looks up the next members, if there are any. With `for_ranks`, it starts loading their leaves. */
static bool find_next(const zset *set, const zset_member_array *members, bool for_ranks,
                      member_chunk *some, lookup *found) {
    some->first += some->count;
    some->count = MIN(members->count - some->first, CHUNK);
    for (size_t i = 0; i < some->count; i++)
        some->members[i] = array_member(members, some->first + i, some->packed[i]);
    (for_ranks ? set_find_with_leaves : set_find_many)(set, some->members, some->count, found);
    return some->count;
}

#define EACH_CHUNK(some, found, set, members, for_ranks)                                           \
    for ((some).first = (some).count = 0; find_next(set, members, for_ranks, &(some), found);)

zset_status zset_rank_many(const zset *set, const zset_member_array *members, uint32_t flags,
                           int64_t *ranks) {
    member_chunk some;
    lookup found[CHUNK];
    TRY(check_rank_flags(set, flags));
    TRY(check_member_array(set, members));
    EACH_CHUNK(some, found, set, members, true) {
        for (size_t i = 0; i < some.count; i++)
            ranks[some.first + i] =
                found[i].entry ? (int64_t)rank_of_found(set, &found[i], flags) : -1;
    }
    return ZSET_OK;
}

zset_status zset_get_reals(const zset *set, const zset_member_array *members, double *reals,
                           size_t *invalid) {
    member_chunk some;
    lookup found[CHUNK];
    if (set->layout.field_bytes) return ZSET_WRONG_FIELD_COUNT;
    TRY(check_member_array(set, members));
    EACH_CHUNK(some, found, set, members, false) {
        for (size_t i = 0; i < some.count; i++) {
            const uint8_t *entry = found[i].entry;
            zset_score score =
                entry ? score_of_key(set_integers(set), entry_key(entry)) : zset_real(NAN);
            double real = reals[some.first + i] = score.real + (double)score.integer;
            if (LIKELY(!score.integer || (real < 0x1p63 && (int64_t)real == score.integer)))
                continue;
            if (invalid) *invalid = some.first + i;
            return ZSET_INEXACT;
        }
    }
    return ZSET_OK;
}

static void log_present(const zset *set, const zset_member_array *members) {
    member_chunk some;
    lookup found[CHUNK];
    EACH_CHUNK(some, found, set, members, false) {
        for (size_t i = 0; i < some.count; i++)
            log_change(journal_of(set), set, &(set_change){.found = &found[i]});
    }
}

/* Each removal spoils the lookups, so these only load what the next will read. */
static zset_status remove_present(zset *set, const zset_member_array *members) {
    member_chunk some;
    lookup found[CHUNK];
    if (set->has_file) log_present(set, members);
    TRY(append_logged(set, ZSET_OK));
    EACH_CHUNK(some, found, set, members, true) {
        for (size_t i = 0; i < some.count; i++)
            if (found[i].entry) set_remove_member(set, some.members[i]);
    }
    return ZSET_OK;
}

zset_status zset_remove_many(zset *set, const zset_member_array *members, size_t *removed) {
    const size_t size = set_size(set);
    TRY(check_member_array(set, members));
    TRY(begin_write(set));
    TRY(end_write(set, remove_present(set, members)));
    if (removed) *removed = size - set_size(set);
    return ZSET_OK;
}
