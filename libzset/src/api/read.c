/* Reading scores, ranks and entries. */
#include "../set/walk.h"

zset_status zset_get(const zset *set, zset_member member, zset_score *score) {
    lookup found;
    TRY(set_find_present(set, member, &found));
    *score = score_of_key(set->integers, found.key);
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
            found[done] = some[i].present;
            scores[done] = score_of_key(set->integers, some[i].present ? some[i].key : KEY_OF_ZERO);
        }
    }
    return ZSET_OK;
}

zset_status zset_rank(const zset *set, zset_member member, uint32_t flags, size_t *rank) {
    lookup found;
    TRY(allow_flags(flags, ZSET_REVERSE | ZSET_SHARED));
    TRY(set_find_present(set, member, &found));
    bool downward = set_downward(set, flags);
    *rank = flags & ZSET_SHARED ? set_shared_rank(set, downward, found.key)
                                : set_mirror(set, downward, set_index_of(set, &found), 1);
    return ZSET_OK;
}

zset_status zset_read(const zset *set, zset_range range, uint32_t flags, zset_entry *entries,
                      size_t capacity, size_t *count) {
    TRY(allow_flags(flags, ZSET_REVERSE));
    size_t size = set_clamp(set, (zset_range){range.first, MIN(range.count, capacity)});
    bool downward = set_downward(set, flags);
    *count = size;
    if (size)
        set_read(set, &(reading){set_mirror(set, downward, range.first, 1), size, downward,
                                 set->integers, entries, NULL});
    return ZSET_OK;
}

zset_status zset_read_ranks(const zset *set, zset_range range, uint32_t flags, size_t *ranks,
                            size_t capacity, size_t *count) {
    TRY(allow_flags(flags, ZSET_REVERSE | ZSET_SHARED));
    range.count = *count = set_clamp(set, (zset_range){range.first, MIN(range.count, capacity)});
    for (size_t i = 0; i < range.count; i++) ranks[i] = range.first + i;
    if (!(flags & ZSET_SHARED)) return ZSET_OK;

    chunk some;
    size_t done = 0;
    uint64_t key = 0;
    for (walk over = walk_range(set, range, flags); walk_next(&over, &some);) {
        for (size_t i = 0; i < some.count; key = some.keys[i++], done++) {
            if (done == 0)
                ranks[0] = set_shared_rank(set, over.downward, some.keys[0]);
            else if (some.keys[i] == key)
                ranks[done] = ranks[done - 1];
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
