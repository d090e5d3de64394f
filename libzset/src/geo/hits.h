/* The best `limit` hits of a search. They are appended until there are that many, and from
 * then on form a heap with the worst on top. */
#ifndef ZSET_GEO_HITS_H
#define ZSET_GEO_HITS_H

#include "../util/alloc.h"

typedef struct {
    const zset_allocator *allocator;
    size_t limit;
    bool farthest;
    zset_geo_hit *hits;
    size_t count, capacity;
} hit_list;

ALWAYS_INLINE zset_status hits_offer(hit_list *list, zset_geo_hit hit);

/* Best first. Afterwards only zset_geo_free applies. */
INTERNAL void hits_sort(hit_list *list);

/* The hit that a new one must beat, or NULL while there is room. */
INLINE const zset_geo_hit *hits_worst(const hit_list *list) {
    return list->count == list->limit ? list->hits : NULL;
}

#endif
