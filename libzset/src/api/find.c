/* Queries, each of which becomes a range of ranks. */
#include "../set/set.h"

enum { BOUND_FLAGS = ZSET_EXCLUDE_MIN | ZSET_EXCLUDE_MAX | ZSET_REVERSE };

INLINE zset_range range_of_indexes(const zset *set, uint32_t flags, size_t low, size_t high) {
    size_t count = high > low ? high - low : 0;
    return (zset_range){set_mirror(set, set_downward(set, flags), low, count), count};
}

zset_range zset_slice(zset_range range, size_t offset, size_t limit) {
    offset = MIN(offset, MIN(range.count, SIZE_MAX - range.first));
    return (zset_range){range.first + offset, MIN(range.count - offset, limit)};
}

zset_status zset_find_scores(const zset *set, zset_score min, zset_score max, uint32_t flags,
                             zset_range *range) {
    key_cut low, high;
    TRY(allow_flags(flags, BOUND_FLAGS));
    TRY(key_cut_at(set->integers, min, flags & ZSET_EXCLUDE_MIN, &low));
    TRY(key_cut_at(set->integers, max, !(flags & ZSET_EXCLUDE_MAX), &high));
    *range = range_of_indexes(set, flags, set_index_of_cut(set, low), set_index_of_cut(set, high));
    return ZSET_OK;
}

/* The one key that a set must have for its members to be in order. */
static zset_status lex_key(const zset *set, uint64_t *key) {
    if (set->arrival) return ZSET_LEX_ARRIVAL_TIES;
    size_t size = set_size(set);
    *key = size ? set_item_at(set, 0).key : 0;
    return size && set_item_at(set, size - 1).key != *key ? ZSET_LEX_UNEQUAL_SCORES : ZSET_OK;
}

static size_t index_of_member(const zset *set, uint64_t key, zset_member member, bound_kind kind) {
    return set_index_of_gap(set, &(search_key){{key, NULL, member}, kind});
}

zset_status zset_find_lex(const zset *set, const zset_member *min, const zset_member *max,
                          uint32_t flags, zset_range *range) {
    uint64_t key;
    TRY(allow_flags(flags, BOUND_FLAGS));
    if (min) TRY(set_check_member(set, *min));
    if (max) TRY(set_check_member(set, *max));
    TRY(lex_key(set, &key));
    size_t low = 0, high = set_size(set);
    if (min)
        low = index_of_member(set, key, *min, flags & ZSET_EXCLUDE_MIN ? AFTER_ITEM : BEFORE_ITEM);
    if (max)
        high = index_of_member(set, key, *max, flags & ZSET_EXCLUDE_MAX ? BEFORE_ITEM : AFTER_ITEM);
    *range = range_of_indexes(set, flags, low, high);
    return ZSET_OK;
}

zset_status zset_find_prefix(const zset *set, zset_member prefix, uint32_t flags,
                             zset_range *range) {
    uint64_t key;
    TRY(allow_flags(flags, ZSET_REVERSE));
    if (set->members == ZSET_INTEGER_MEMBERS) return ZSET_WRONG_MEMBER_KIND;
    TRY(set_check_member(set, prefix));
    TRY(lex_key(set, &key));
    *range = range_of_indexes(set, flags, index_of_member(set, key, prefix, BEFORE_ITEM),
                              index_of_member(set, key, prefix, AFTER_PREFIX));
    return ZSET_OK;
}

zset_status zset_find_members(const zset *set, const zset_member *min, const zset_member *max,
                              const zset_member *prefix, uint32_t flags, zset_range *range) {
    if (!prefix) return zset_find_lex(set, min, max, flags, range);
    return min || max ? ZSET_CLASHING_BOUNDS : zset_find_prefix(set, *prefix, flags, range);
}

static zset_status find_end(const zset *set, bool highest, zset_range *range) {
    size_t size = set_size(set);
    if (!size) return ZSET_NOT_FOUND;
    bool is_last = highest != set->descending;
    *range = (zset_range){is_last ? size - 1 : 0, 1};
    if (is_last && set->arrival) {
        uint64_t key = set_item_at(set, highest ? size - 1 : 0).key;
        range->first = set_shared_rank(set, set->descending, key);
    }
    return ZSET_OK;
}

zset_status zset_find_min(const zset *set, zset_range *range) {
    return find_end(set, false, range);
}

zset_status zset_find_max(const zset *set, zset_range *range) {
    return find_end(set, true, range);
}

zset_status zset_find_around(const zset *set, zset_member member, size_t each_side, uint32_t flags,
                             zset_range *range) {
    size_t rank, size = set_size(set);
    TRY(allow_flags(flags, ZSET_REVERSE));
    TRY(zset_rank(set, member, flags, &rank));
    size_t count = each_side >= size / 2 ? size : 2 * each_side + 1;
    *range = (zset_range){MIN(rank - MIN(rank, each_side), size - count), count};
    return ZSET_OK;
}
