/* What the dict's files share: the parts of a hash, and probing within a segment. */
#ifndef ZSET_SEGMENT_H
#define ZSET_SEGMENT_H

#include "dict.h"

enum {
    MAX_DEPTH = 24,
    SATURATED = IF_TINY(3, UINT8_MAX), /* an overflow count that reaches this no longer moves */
};

#define EACH_SLOT(slot, bits)                                                                      \
    for (unsigned left_ = (bits), slot; left_ && ((slot) = __builtin_ctz(left_), 1);               \
         left_ &= left_ - 1)

INLINE uint8_t tag_of(uint64_t hash) {
    uint8_t tag = (uint8_t)(hash >> 56);
    return tag + !tag;
}

INLINE directory_entry directory_entry_of(const dict *members, uint64_t hash) {
    return members->directory[hash & members->mask];
}

INLINE bucket *home_bucket(directory_entry listed, uint64_t hash) {
    uint64_t fraction = (uint32_t)(hash >> MAX_DEPTH);
    return &listed.part->buckets[fraction * listed.bucket_count >> 32];
}

INLINE bucket *next_bucket(segment *part, bucket *here) {
    return here + 1 == part->buckets + part->bucket_count ? part->buckets : here + 1;
}

INLINE unsigned slots_tagged(const bucket *here, uint8_t tag) {
    return (unsigned)(equal_16x8((const uint8_t *)here, tag) & low_mask(BUCKET_SLOTS));
}

INLINE unsigned slots_taken(const bucket *here) {
    return slots_tagged(here, 0) ^ low_mask(BUCKET_SLOTS);
}

/* Counts an entry that passes a bucket, or no longer does, and returns the next bucket. */
INLINE bucket *pass_bucket(segment *part, bucket *here, uint8_t tag, int change) {
    uint8_t *overflow = &here->overflows[tag % OVERFLOW_COUNTS];
    if (*overflow != SATURATED) *overflow = (uint8_t)(*overflow + change);
    return next_bucket(part, here);
}

INLINE void slot_fill(dict_slot at, uint8_t tag, handle entry) {
    at.in->tags[at.slot] = tag;
    slot_set_handle(at, entry);
}

/* Stores a handle in the first free slot from `here` on. */
INLINE void segment_insert(segment *part, bucket *here, uint8_t tag, handle entry) {
    unsigned vacant;
    while (UNLIKELY(!(vacant = slots_tagged(here, 0)))) here = pass_bucket(part, here, tag, 1);
    slot_fill((dict_slot){here, (unsigned)__builtin_ctz(vacant)}, tag, entry);
}

INLINE size_t segment_size(size_t bucket_count) {
    return sizeof(segment) + bucket_count * sizeof(bucket);
}

INLINE size_t directory_size(const dict *members) {
    return ((size_t)members->mask + 1) * sizeof(directory_entry);
}

/* The segment at an index, if that is the first to list it; else NULL. */
INLINE segment *first_listed(const dict *members, size_t index) {
    segment *part = members->directory[index].part;
    return part && part->suffix == index ? part : NULL;
}

/* Gives the members with this hash more room. */
INTERNAL bool segment_grow(dict *members, uint64_t hash);

/* Merges or shrinks a sparse segment, if that can be done. */
INTERNAL void segment_shrink(dict *members, segment *part);

#endif
