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
    TRY(key_cut_at(set_integers(set), min, flags & ZSET_EXCLUDE_MIN, &low));
    TRY(key_cut_at(set_integers(set), max, !(flags & ZSET_EXCLUDE_MAX), &high));
    *range = range_of_indexes(set, flags, set_index_of_cut(set, low), set_index_of_cut(set, high));
    return ZSET_OK;
}

/* How many entries precede the scores that start with a bound's fields, or are among them if
 * `past`. Fields that equal a key become tie bytes. The first that does not, or the last, makes the
 * cut, and the rest of the tie bytes are all zeros or all ones. */
static zset_status index_of_bound(const zset *set, const zset_score *bound, size_t count, bool past,
                                  size_t *index) {
    const entry_layout layout = set->layout;
    key_cut before[ZSET_MAX_FIELDS], after[ZSET_MAX_FIELDS];
    for (unsigned i = 0; i < count; i++) {
        TRY(key_cut_at(is_integer_field(layout, i), bound[i], false, &before[i]));
        TRY(key_cut_at(is_integer_field(layout, i), bound[i], true, &after[i]));
    }
    uint8_t ties[MAX_TIE_SIZE];
    unsigned last = 0;
    for (; last + 1 < count && !before[last].past_all &&
           (after[last].past_all || after[last].key != before[last].key);
         last++)
        if (last)
            store64_big(ties + 8 * (last - 1), before[last].key ^ field_inversion(layout, last));
    bool inverted = field_inversion(layout, last);
    key_cut cut = past != inverted ? after[last] : before[last];
    if (!last) {
        *index = set_index_of_cut(set, cut);
        return ZSET_OK;
    }
    /* In an inverted field, the keys from the cut up are the ones that come first. */
    bool ones = cut.past_all != inverted;
    uint8_t *rest = ties + 8 * (last - 1);
    memset(rest, ones ? UINT8_MAX : 0, (size_t)(ties + sizeof ties - rest));
    if (!cut.past_all) store64_big(rest, cut.key ^ field_inversion(layout, last));
    *index = set_index_of_gap(
        set, &(search_key){{before[0].key, ties, {"", 0}}, ones ? AFTER_PREFIX : BEFORE_ITEM});
    return ZSET_OK;
}

zset_status zset_find_fields(const zset *set, const zset_score *min, size_t min_count,
                             const zset_score *max, size_t max_count, uint32_t flags,
                             zset_range *range) {
    size_t low = 0, high = set_size(set);
    TRY(allow_flags(flags, BOUND_FLAGS));
    if (MAX(min_count, max_count) > field_count(set->layout)) return ZSET_WRONG_FIELD_COUNT;
    if (min_count) TRY(index_of_bound(set, min, min_count, flags & ZSET_EXCLUDE_MIN, &low));
    if (max_count) TRY(index_of_bound(set, max, max_count, !(flags & ZSET_EXCLUDE_MAX), &high));
    *range = range_of_indexes(set, flags, low, high);
    return ZSET_OK;
}

/* An entry with the one score that a set must have for its members to be in order. */
static zset_status lex_score(const zset *set, item *any) {
    if (set->arrival) return ZSET_LEX_ARRIVAL_TIES;
    size_t size = set_size(set);
    *any = size ? set_item_at(set, 0) : (item){0};
    if (!size) return ZSET_OK;
    item last = set_item_at(set, size - 1);
    return score_compare(set->layout, any, &last) ? ZSET_LEX_UNEQUAL_SCORES : ZSET_OK;
}

static size_t index_of_member(const zset *set, item score, zset_member member, bound_kind kind) {
    return set_index_of_gap(set, &(search_key){{score.key, score.extras, member}, kind});
}

zset_status zset_find_lex(const zset *set, const zset_member *min, const zset_member *max,
                          uint32_t flags, zset_range *range) {
    item score;
    TRY(allow_flags(flags, BOUND_FLAGS));
    if (min) TRY(set_check_member(set, *min));
    if (max) TRY(set_check_member(set, *max));
    TRY(lex_score(set, &score));
    size_t low = 0, high = set_size(set);
    if (min)
        low =
            index_of_member(set, score, *min, flags & ZSET_EXCLUDE_MIN ? AFTER_ITEM : BEFORE_ITEM);
    if (max)
        high =
            index_of_member(set, score, *max, flags & ZSET_EXCLUDE_MAX ? BEFORE_ITEM : AFTER_ITEM);
    *range = range_of_indexes(set, flags, low, high);
    return ZSET_OK;
}

zset_status zset_find_prefix(const zset *set, zset_member prefix, uint32_t flags,
                             zset_range *range) {
    item score;
    TRY(allow_flags(flags, ZSET_REVERSE));
    if (set->members == ZSET_INTEGER_MEMBERS) return ZSET_WRONG_MEMBER_KIND;
    TRY(set_check_member(set, prefix));
    TRY(lex_score(set, &score));
    *range = range_of_indexes(set, flags, index_of_member(set, score, prefix, BEFORE_ITEM),
                              index_of_member(set, score, prefix, AFTER_PREFIX));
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
        item end = set_item_at(set, highest ? size - 1 : 0);
        range->first = set_shared_rank(set, set->descending, &end);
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
