#include "dict.h"

#include "../simd/simd.h"

enum {
    /* A lone segment doubles from the first size to the second; after that segments split. */
    FIRST_BUCKETS = IF_TINY(1, 12),
    SEGMENT_BUCKETS = IF_TINY(4, 64 * FIRST_BUCKETS),
    MOST_DEPTH = 22,
    MERGED_MOST = SEGMENT_BUCKETS * BUCKET_SLOTS / IF_TINY(4, 16),
    SLOT_MASK = (1 << BUCKET_SLOTS) - 1,
    STUCK = IF_TINY(3, UINT8_MAX), /* a count that reaches this no longer moves */
};

INLINE uint8_t tag_of(uint64_t hash) {
    uint8_t tag = (uint8_t)(hash >> 56);
    return tag + !tag;
}

INLINE unsigned counter_of(uint64_t hash) {
    return hash >> MOST_DEPTH & 3;
}

INLINE segment *segment_of(const dict *table, uint64_t hash) {
    return &table->directory[hash & table->mask];
}

INLINE segment *keeper_of(const dict *table, uint64_t hash) {
    return &table->directory[hash & low_mask(segment_of(table, hash)->depth)];
}

INLINE bucket *home_of(const segment *part, uint64_t hash) {
    return &part->buckets[(uint64_t)(uint32_t)(hash >> 24) * part->bucket_count >> 32];
}

INLINE bucket *bucket_after(const segment *part, bucket *here) {
    return here + 1 == part->buckets + part->bucket_count ? part->buckets : here + 1;
}

INLINE unsigned slots_tagged(const bucket *here, uint8_t tag) {
    return bytes_matching(here, tag) & SLOT_MASK;
}

INLINE size_t room_in(size_t bucket_count) {
    return bucket_count * BUCKET_SLOTS * 7 / 8;
}

#define EACH_SLOT(slot, bits)                                                                      \
    for (unsigned left_ = (bits), slot; left_ && ((slot) = __builtin_ctz(left_), 1);               \
         left_ &= left_ - 1)

/* ---- Within a segment ---- */

ALWAYS_INLINE handle dict_find(const dict *table, zset_member member, uint64_t hash,
                               dict_place *place) {
    const segment *part = segment_of(table, hash);
    bucket *home = home_of(part, hash), *here = home;
    do {
        EACH_SLOT(slot, slots_tagged(here, tag_of(hash))) {
            handle record = here->records[slot];
            if (LIKELY(member_equal(record_member(table->store, record), member))) {
                *place = (dict_place){here, slot};
                return record;
            }
        }
    } while (UNLIKELY(here->passed[counter_of(hash)]) && (here = bucket_after(part, here)) != home);
    return NO_HANDLE;
}

ALWAYS_INLINE dict_place dict_locate(const dict *table, handle record, uint64_t hash) {
    const segment *part = segment_of(table, hash);
    for (bucket *here = home_of(part, hash);; here = bucket_after(part, here)) {
        EACH_SLOT(slot, slots_tagged(here, tag_of(hash))) {
            if (LIKELY(here->records[slot] == record)) return (dict_place){here, slot};
        }
    }
}

/* Counts an entry that passes a bucket, or no longer does, and gives the next bucket. */
INLINE bucket *pass_by(const segment *part, bucket *here, uint64_t hash, int change) {
    uint8_t *passed = &here->passed[counter_of(hash)];
    if (*passed != STUCK) *passed = (uint8_t)(*passed + change);
    return bucket_after(part, here);
}

INLINE void occupy(dict_place place, handle record, uint64_t hash) {
    place.bucket->records[place.slot] = record;
    place.bucket->tags[place.slot] = tag_of(hash);
}

INLINE size_t segment_bytes(size_t bucket_count) {
    return bucket_count * sizeof(bucket) + CACHE_LINE - 8;
}

static bool segment_new(const dict *table, unsigned bucket_count, unsigned depth, segment *part) {
    uint8_t *memory = account_allocate(table->store->pool.owner, segment_bytes(bucket_count));
    if (!memory) return false;
    uint8_t padding = -(uintptr_t)memory % CACHE_LINE;
    void *buckets = memset(memory + padding, 0, bucket_count * sizeof(bucket));
    *part = (segment){buckets, (uint16_t)bucket_count, (uint8_t)depth, padding, 0};
    return true;
}

static void segment_free(const dict *table, const segment *part) {
    account_release(table->store->pool.owner, (uint8_t *)part->buckets - part->padding,
                    segment_bytes(part->bucket_count));
}

/* Lists a segment's records. `listed` has room for one more. */
static size_t segment_list(const segment *part, handle *listed) {
    size_t count = 0;
    for (const bucket *here = part->buckets; here < part->buckets + part->bucket_count; here++) {
        for (unsigned slot = 0; slot < BUCKET_SLOTS; slot++) {
            listed[count] = here->records[slot];
            count += here->tags[slot] != 0;
        }
    }
    return count;
}

/* Empties a segment and fills it with `listed`; those whose hash has `bit` go to a second, empty
 * one. Counting each bucket's entries aside is quicker than reading back tags just written. */
static void segments_refill(const dict *table, segment parts[], uint64_t bit, const handle *listed,
                            size_t count) {
    enum { AHEAD = 24 };
    uint8_t filled[2][SEGMENT_BUCKETS] = {{0}};
    memset(parts[0].buckets, 0, parts[0].bucket_count * sizeof(bucket));
    parts[0].count = 0;
    for (size_t i = 0; i < count; i++) {
        record_prefetch(table->store, listed[MIN(i + AHEAD, count - 1)]);
        uint64_t hash = dict_hash_of_record(table, listed[i]);
        bool side = hash & bit;
        segment *part = &parts[side];
        bucket *here = home_of(part, hash);
        while (UNLIKELY(filled[side][here - part->buckets] == BUCKET_SLOTS))
            here = pass_by(part, here, hash, 1);
        occupy((dict_place){here, filled[side][here - part->buckets]++}, listed[i], hash);
        part->count++;
    }
}

/* ---- The directory ---- */

INLINE size_t directory_bytes(const dict *table) {
    return ((size_t)table->mask + 1) * sizeof(segment);
}

INLINE bool keeps_count(const dict *table, size_t index) {
    return index >> table->directory[index].depth == 0;
}

static void list_segment(dict *table, segment part, uint64_t hash) {
    for (size_t at = hash & low_mask(part.depth); at <= table->mask; at += (size_t)1 << part.depth)
        table->directory[at] = part;
}

static bool double_directory(dict *table) {
    size_t size = directory_bytes(table);
    uint8_t *doubled = account_allocate(table->store->pool.owner, 2 * size);
    if (!doubled) return false;
    memcpy(doubled, table->directory, size);
    memcpy(doubled + size, table->directory, size);
    account_release(table->store->pool.owner, table->directory, size);
    table->directory = (segment *)doubled;
    table->mask = 2 * table->mask + 1;
    return true;
}

/* Doubles a lone segment that is still small, or splits one. */
static bool regrow_segment(dict *table, uint64_t hash, handle *listed) {
    segment old = *keeper_of(table, hash), parts[2] = {old};
    size_t count = segment_list(&old, listed);
    if (old.bucket_count < SEGMENT_BUCKETS) {
        if (!segment_new(table, 2 * old.bucket_count, 0, &parts[0])) return false;
        segment_free(table, &old);
        segments_refill(table, parts, 0, listed, count);
        list_segment(table, parts[0], 0);
        return true;
    }
    uint64_t bit = (uint64_t)1 << parts[0].depth++;
    if (old.depth == MOST_DEPTH || (bit > table->mask && !double_directory(table)) ||
        !segment_new(table, SEGMENT_BUCKETS, parts[0].depth, &parts[1]))
        return false;
    segments_refill(table, parts, bit, listed, count);
    list_segment(table, parts[0], hash & ~bit);
    list_segment(table, parts[1], hash | bit);
    return true;
}

NOINLINE bool grow_segment(dict *table, uint64_t hash) {
    const zset_allocator *allocator = table->store->pool.owner->allocator;
    size_t room = keeper_of(table, hash)->count + 1U;
    handle *listed = scratch_allocate(allocator, room, sizeof *listed);
    bool grown = listed && regrow_segment(table, hash, listed);
    scratch_release(allocator, listed, room, sizeof *listed);
    return grown;
}

NOINLINE void merge_segment(dict *table, uint64_t hash) {
    segment part = *keeper_of(table, hash);
    segment twin = *keeper_of(table, hash ^ (uint64_t)1 << (part.depth - 1));
    if (twin.depth != part.depth || part.count + twin.count > MERGED_MOST) return;
    handle listed[MERGED_MOST + 1];
    size_t count = segment_list(&part, listed);
    count += segment_list(&twin, listed + count);
    segment_free(table, &twin);
    part.depth--;
    segments_refill(table, &part, 0, listed, count);
    list_segment(table, part, hash);
}

ALWAYS_INLINE bool dict_make_room(dict *table, uint64_t hash) {
    for (;;) {
        const segment *part = keeper_of(table, hash);
        if (LIKELY(part->count < room_in(part->bucket_count))) return true;
        if (!grow_segment(table, hash)) return false;
    }
}

ALWAYS_INLINE void dict_insert(dict *table, handle record, uint64_t hash) {
    const segment *part = segment_of(table, hash);
    bucket *here = home_of(part, hash);
    unsigned vacant;
    keeper_of(table, hash)->count++;
    while (UNLIKELY(!(vacant = slots_tagged(here, 0)))) here = pass_by(part, here, hash, 1);
    occupy((dict_place){here, (unsigned)__builtin_ctz(vacant)}, record, hash);
}

ALWAYS_INLINE void dict_remove(dict *table, dict_place place, uint64_t hash) {
    const segment *part = segment_of(table, hash);
    bucket *here = home_of(part, hash);
    bool sparse = --keeper_of(table, hash)->count <= MERGED_MOST / 2 && part->depth;
    while (UNLIKELY(here != place.bucket)) here = pass_by(part, here, hash, -1);
    here->tags[place.slot] = 0;
    if (UNLIKELY(sparse)) merge_segment(table, hash);
}

INTERNAL bool dict_reserve(dict *table, size_t count) {
    unsigned bucket_count = FIRST_BUCKETS, depth = 0;
    while (room_in(bucket_count) < count && bucket_count < SEGMENT_BUCKETS) bucket_count *= 2;
    while (count >> depth > room_in(bucket_count)) depth++;

    table->mask = (uint32_t)low_mask(depth);
    table->directory = account_allocate(table->store->pool.owner, directory_bytes(table));
    if (!table->directory) return false;
    memset(table->directory, 0, directory_bytes(table));
    for (size_t index = 0; index <= table->mask; index++) {
        if (!segment_new(table, bucket_count, depth, &table->directory[index])) {
            dict_clear(table);
            return false;
        }
    }
    return true;
}

INTERNAL void dict_clear(dict *table) {
    if (!table->directory) return;
    for (size_t index = 0; index <= table->mask; index++)
        if (table->directory[index].buckets && keeps_count(table, index))
            segment_free(table, &table->directory[index]);
    account_release(table->store->pool.owner, table->directory, directory_bytes(table));
    table->directory = NULL;
}

ALWAYS_INLINE void dict_prefetch_bucket(const dict *table, uint64_t hash) {
    prefetch(home_of(segment_of(table, hash), hash));
}

ALWAYS_INLINE void dict_prefetch_record(const dict *table, uint64_t hash) {
    const segment *part = segment_of(table, hash);
    bucket *home = home_of(part, hash);
    unsigned matches = slots_tagged(home, tag_of(hash));
    if (matches)
        record_prefetch(table->store, home->records[__builtin_ctz(matches)]);
    else if (home->passed[counter_of(hash)])
        prefetch(bucket_after(part, home));
}

static bool overflow_counts_are_right(const dict *table, const segment *part) {
    uint16_t expected[SEGMENT_BUCKETS][4] = {{0}};
    for (bucket *here = part->buckets; here < part->buckets + part->bucket_count; here++) {
        EACH_SLOT(slot, ~slots_tagged(here, 0) & SLOT_MASK) {
            uint64_t hash = dict_hash_of_record(table, here->records[slot]);
            for (bucket *full = home_of(part, hash); full != here; full = bucket_after(part, full))
                expected[full - part->buckets][counter_of(hash)]++;
        }
    }
    for (unsigned i = 0; i < part->bucket_count * 4U; i++) {
        uint8_t passed = part->buckets[i / 4].passed[i % 4];
        if (passed != STUCK && passed != expected[i / 4][i % 4]) return false;
    }
    return true;
}

INTERNAL const char *dict_check(const dict *table, size_t count, size_t *bytes) {
    size_t total = 0;
    if (table->directory) *bytes += directory_bytes(table);
    for (size_t index = 0; table->directory && index <= table->mask; index++) {
        const segment *part = &table->directory[index];
        if (part->buckets != keeper_of(table, index)->buckets)
            return "the dict's directory is torn";
        if (!keeps_count(table, index)) continue;
        size_t taken = 0;
        for (unsigned i = 0; i < part->bucket_count; i++)
            taken += BUCKET_SLOTS - (size_t)__builtin_popcount(slots_tagged(&part->buckets[i], 0));
        if (taken != part->count) return "a segment of the dict miscounts its entries";
        if (!overflow_counts_are_right(table, part)) return "a bucket's overflow count is wrong";
        total += taken;
        *bytes += segment_bytes(part->bucket_count);
    }
    return total == count ? NULL : "the dict and the skiplist differ in size";
}
