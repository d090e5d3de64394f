/* Reading scores, ranks and entries. */
#include "../set/walk.h"
#include "rank.h"

zset_status zset_get(const zset *set, zset_member member, zset_score *score) {
    lookup found;
    TRY(set_find_present(set, member, &found));
    *score = score_of_key(set_integers(set), entry_key(found.entry));
    return ZSET_OK;
}

zset_status zset_get_many(const zset *set, const zset_member *members, size_t count,
                          zset_score *scores, uint8_t *found) {
    for (size_t i = 0; i < count; i++) TRY(set_check_member(set, members[i]));
    for (size_t done = 0; done < count;) {
        lookup some[CHUNK];
        size_t size = MIN(count - done, CHUNK);
        set_find_many(set, members + done, size, some);
        for (size_t i = 0; i < size; i++, done++) {
            found[done] = some[i].entry != NULL;
            scores[done] = score_of_key(set_integers(set),
                                        found[done] ? entry_key(some[i].entry) : KEY_OF_ZERO);
        }
    }
    return ZSET_OK;
}

/* Most scores are not tied, which the entry just ahead shows without a search. */
INTERNAL size_t tied_rank(const zset *set, uint32_t flags, position at, size_t index) {
    const bool downward = set_downward(set, flags);
    if (flags & ZSET_DENSE) return set_dense_rank(set, downward, index);
    const unsigned ahead = downward ? at.index + 1 : at.index - 1;
    if (ahead < at.in->count && set_scores_differ(set, at, ahead))
        return set_mirror(set, downward, index, 1);
    const item entry = block_item(at.in, at.index);
    return set_shared_rank(set, downward, &entry);
}

zset_status zset_rank(const zset *set, zset_member member, uint32_t flags, size_t *rank) {
    lookup found;
    TRY(check_rank_flags(set, flags));
    TRY(set_find_present(set, member, &found));
    *rank = rank_of_found(set, &found, flags);
    return ZSET_OK;
}

/* `integers` is a constant at each call, so that the loop does not test it. */
INLINE void convert_slice(bool integers, block_slice slice, zset_entry *to) {
    for (const zset_entry *end = to + slice.count; to < end; to++, slice.offsets += slice.step) {
        const uint8_t *entry = block_at(slice.in, *slice.offsets);
        uint64_t key = entry_key(entry);
        to->member = entry_member(entry);
        /* In order, the sign changes once at most, so a branch on it is cheaper than none. */
        if (__builtin_expect_with_probability(key < KEY_OF_ZERO, 0, 1))
            to->score = score_of_key(integers, key);
        else
            to->score = score_of_key(integers, key | KEY_OF_ZERO);
    }
}

INLINE void read_slice(const zset *set, block_slice slice, zset_entry *to) {
    if (set_integers(set))
        convert_slice(true, slice, to);
    else
        convert_slice(false, slice, to);
}

NOINLINE void read_walk(const zset *set, position first, size_t count, bool downward,
                        zset_entry *to) {
    for (walk over = walk_at(set, first, count, downward); over.left;) {
        block_slice slice = walk_slice(&over, ZSET_ALL);
        read_slice(set, slice, to);
        to += slice.count;
    }
}

zset_status zset_read(const zset *set, zset_range range, uint32_t flags, zset_entry *entries,
                      size_t capacity, size_t *count) {
    TRY(allow_flags(flags, ZSET_REVERSE));
    size_t size = *count = set_clamp(set, (zset_range){range.first, MIN(range.count, capacity)});
    if (!size) return ZSET_OK;
    bool downward = set_downward(set, flags);
    position first = set_seek(set, set_mirror(set, downward, range.first, 1));
    block_slice slice = block_slice_from(first, downward);
    if (size > MIN(slice.count, LONG_WALK)) {
        read_walk(set, first, size, downward, entries);
    } else {
        slice.count = size;
        read_slice(set, slice, entries);
    }
    return ZSET_OK;
}

zset_status zset_read_ranks(const zset *set, zset_range range, uint32_t flags, size_t *ranks,
                            size_t capacity, size_t *count) {
    TRY(check_rank_flags(set, flags));
    range.count = *count = set_clamp(set, (zset_range){range.first, MIN(range.count, capacity)});
    for (size_t i = 0; i < range.count; i++) ranks[i] = range.first + i;
    if (!(flags & TIED_RANKS)) return ZSET_OK;

    item items[CHUNK], before = {0};
    walk over = walk_range(set, range, flags);
    const size_t first = set_mirror(set, set_downward(set, flags), range.first, 1);
    for (size_t done = 0, some; (some = walk_next(&over, items));) {
        for (size_t i = 0; i < some; before = items[i++], done++) {
            if (done == 0)
                ranks[0] = tied_rank(set, flags, set_seek(set, first), first);
            else if (!score_compare(set->layout, &before, &items[i]))
                ranks[done] = ranks[done - 1];
            else if (flags & ZSET_DENSE)
                ranks[done] = ranks[done - 1] + 1;
        }
    }
    return ZSET_OK;
}

zset_status zset_each(const zset *set, zset_range range, uint32_t flags, zset_visitor visit,
                      void *context) {
    for (size_t count;; range = zset_slice(range, count, ZSET_ALL)) {
        zset_entry entries[CHUNK];
        TRY(zset_read(set, range, flags, entries, CHUNK, &count));
        for (size_t i = 0; i < count; i++) TRY(visit(context, &entries[i]));
        if (count < CHUNK) return ZSET_OK;
    }
}
