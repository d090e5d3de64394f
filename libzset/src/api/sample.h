/* What uniform and weighted samples share. */
#ifndef ZSET_SAMPLE_H
#define ZSET_SAMPLE_H

#include "../set/set.h"

INLINE zset_entry sampled_entry(const zset *set, size_t index) {
    item entry = set_item_at(set, index);
    return (zset_entry){entry.member, score_of_key(set_integers(set), entry.key)};
}

/* Lowers `count` to how many it draws. */
INTERNAL zset_status sample_by_weight(const zset *set, size_t *count, bool replace, uint64_t *state,
                                      zset_entry *entries);

#endif
