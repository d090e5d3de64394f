#include "hits.h"

#include "../util/bytes.h"

/* The array records its allocator, so that it can outlive its set. */
typedef struct {
    const zset_allocator *allocator;
    size_t size;
    zset_geo_hit hits[];
} hit_array;

void zset_geo_free(zset_geo_hit *hits) {
    if (!hits) return;
    hit_array *array = (hit_array *)((char *)hits - offsetof(hit_array, hits));
    scratch_release(array->allocator, array, array->size, 1);
}

NOINLINE zset_status grow_hits(hit_list *list) {
    size_t capacity = MIN(MAX(2 * list->capacity, 32), list->limit);
    if (capacity > SIZE_MAX / 2 / sizeof(zset_geo_hit)) return ZSET_NO_MEMORY;
    size_t size = sizeof(hit_array) + capacity * sizeof(zset_geo_hit);
    hit_array *array = scratch_allocate(list->allocator, size, 1);
    if (!array) return ZSET_NO_MEMORY;
    array->allocator = list->allocator;
    array->size = size;
    if (list->hits) memcpy(array->hits, list->hits, list->count * sizeof(zset_geo_hit));
    zset_geo_free(list->hits);
    list->hits = array->hits;
    list->capacity = capacity;
    return ZSET_OK;
}

INLINE bool is_better(const hit_list *list, const zset_geo_hit *a, const zset_geo_hit *b) {
    bool nearer = UNLIKELY(a->distance == b->distance) ? member_compare(a->member, b->member) < 0
                                                       : a->distance < b->distance;
    return nearer != list->farthest;
}

/* Puts `hit` in the slot `at` of a heap of `count`, or below it. */
static void sift_down(const hit_list *list, size_t count, size_t at, zset_geo_hit hit) {
    zset_geo_hit *heap = list->hits;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count) child += is_better(list, &heap[child], &heap[child + 1]);
        if (!is_better(list, &hit, &heap[child])) break;
        heap[at] = heap[child];
    }
    heap[at] = hit;
}

static void make_heap(const hit_list *list) {
    for (size_t at = list->count / 2; at-- > 0;) sift_down(list, list->count, at, list->hits[at]);
}

ALWAYS_INLINE zset_status hits_offer(hit_list *list, zset_geo_hit hit) {
    const zset_geo_hit *worst = hits_worst(list);
    if (worst) {
        if (is_better(list, &hit, worst)) sift_down(list, list->count, 0, hit);
        return ZSET_OK;
    }
    if (!list->hits || list->count == list->capacity) TRY(grow_hits(list));
    list->hits[list->count++] = hit;
    if (list->count == list->limit) make_heap(list);
    return ZSET_OK;
}

INTERNAL void hits_sort(hit_list *list) {
    if (list->count < list->limit) make_heap(list);
    for (size_t last = list->count; last-- > 1;) {
        zset_geo_hit displaced = list->hits[last];
        list->hits[last] = list->hits[0];
        sift_down(list, last, 0, displaced);
    }
}
