/* Finding members, indexes and gaps, in either encoding. */
#include "set.h"

ALWAYS_INLINE void set_find_in_dict(const skiplist *list, zset_member member, uint64_t hash,
                                    lookup *found) {
    dict_match match = dict_find(&list->dict, member, hash);
    found->hash = hash;
    found->entry = found->match.entry = match.entry;
    found->match.in = match.in;
    found->match.slot.in = match.slot.in;
    found->match.slot.slot = match.slot.slot;
    found->index = 0;
    found->target = NULL;
}

ALWAYS_INLINE void set_find(const zset *set, zset_member member, lookup *found) {
    if (set->has_lanes) {
        set_find_in_dict(set->list, member, dict_hash(&set->list->dict, member), found);
        return;
    }
    *found = (lookup){.hash = listpack_digest(member)};
    if (listpack_find(set->pack, member, (uint16_t)found->hash, &found->index))
        found->entry = block_entry(set->pack, found->index);
}

/* A pipeline of three stages, each some members behind the last. A processor drops the prefetches
 * that it has no room for, so they are spread among the loads and not issued all at once. */
INLINE void find_many(const zset *set, const zset_member *members, size_t count, lookup *found,
                      bool with_leaves) {
    ASSERT(count <= CHUNK);
    if (!set->has_lanes || count == 1) {
        for (size_t i = 0; i < count; i++) set_find(set, members[i], &found[i]);
        return;
    }
    const dict *index = &set->list->dict;
    const size_t lag = MIN(count, CHUNK / 4);
    for (size_t first = 0; first < count + 2 * lag; first++) {
        const size_t second = first - lag, third = second - lag; /* they wrap at first */
        if (first < count)
            dict_prefetch_bucket(index, found[first].hash = dict_hash(index, members[first]));
        if (second < count) dict_prefetch_entry(index, found[second].hash);
        if (third >= count) continue;
        set_find_in_dict(set->list, members[third], found[third].hash, &found[third]);
        if (with_leaves && found[third].entry) skiplist_prefetch_leaf_of(found[third].match);
    }
}

INTERNAL void set_find_many(const zset *set, const zset_member *members, size_t count,
                            lookup *found) {
    find_many(set, members, count, found, false);
}

INTERNAL void set_find_with_leaves(const zset *set, const zset_member *members, size_t count,
                                   lookup *found) {
    find_many(set, members, count, found, set->has_lanes && skiplist_exceeds_cache(set->list));
}

ALWAYS_INLINE position set_seek(const zset *set, size_t index) {
    ASSERT(index < set_size(set));
    return set->has_lanes ? skiplist_seek(set->list, index)
                          : (position){set->pack, (unsigned)index};
}

ALWAYS_INLINE size_t set_index_of(const zset *set, const lookup *found) {
    return set->has_lanes ? skiplist_rank_of_entry(set->list, found->match) : found->index;
}

ALWAYS_INLINE position set_position_of(const zset *set, const lookup *found) {
    return set->has_lanes ? skiplist_position_of(found->match)
                          : (position){set->pack, found->index};
}

INTERNAL item set_item_at(const zset *set, size_t index) {
    position at = set_seek(set, index);
    ASSERT(at.in);
    return block_item(at.in, at.index);
}

INLINE size_t index_of_gap(const zset *set, const search_key *gap) {
    return set->has_lanes ? skiplist_rank_of_gap(set->list, gap)
                          : listpack_search(set->layout, set->pack, gap);
}

INTERNAL size_t set_index_of_gap(const zset *set, const search_key *gap) {
    return index_of_gap(set, gap);
}

INTERNAL size_t set_index_of_key(const zset *set, uint64_t key) {
    /* Many ranges start at the lowest score. */
    if (!set_size(set) || key <= entry_key(block_entry(set_seek(set, 0).in, 0))) return 0;
    return index_of_gap(set, &(search_key){{.key = key}, BEFORE_KEY});
}

ALWAYS_INLINE bool set_scores_differ(const zset *set, position at, unsigned other) {
    if (set->has_lanes && skiplist_keys_look_unequal(at, other)) return true;
    const item a = block_item(at.in, at.index), b = block_item(at.in, other);
    return score_compare(set->layout, &a, &b);
}

INTERNAL size_t set_shared_rank(const zset *set, bool downward, const item *entry) {
    size_t index, size = set->layout.field_bytes;
    if (size) {
        uint8_t ties[MAX_TIE_SIZE];
        memcpy(memset(ties, downward ? UINT8_MAX : 0, sizeof ties), entry->extras, size);
        index = set_index_of_gap(
            set, &(search_key){{entry->key, ties, {"", 0}}, downward ? AFTER_PREFIX : BEFORE_ITEM});
    } else {
        index = set_index_of_cut(set, cut_beside(entry->key, downward));
    }
    return set_mirror(set, downward, index, 0);
}
