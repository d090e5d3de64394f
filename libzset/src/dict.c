#include "dict.h"

#include "simd.h"

enum {
    /* A lone segment doubles from the first size to the second; after that segments split. */
    FIRST_BUCKETS = SIZED(13, 1),
    SEGMENT_BUCKETS = SIZED(13 * 64, 4),
    MOST_DEPTH = 22,
    MERGED_MOST = SEGMENT_BUCKETS * BUCKET_SLOTS / 4,
    SLOT_MASK = (1 << BUCKET_SLOTS) - 1,
    STUCK = SIZED(UINT8_MAX, 3), /* a count that reaches this no longer moves */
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

INLINE unsigned slots_taken(const bucket *here) {
    return slots_tagged(here, 0) ^ SLOT_MASK;
}

INLINE size_t room_in(size_t bucket_count) {
    return bucket_count * BUCKET_SLOTS * 7 / 8;
}

#define EACH_SLOT(slot, bits)                                                                      \
    for (unsigned left_ = (bits), slot; left_ && ((slot) = __builtin_ctz(left_), 1);               \
         left_ &= left_ - 1)

/* ---- Within a segment ---- */

HOT handle dict_find(const dict *table, zset_member member, uint64_t hash, dict_place *place) {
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

HOT dict_place dict_locate(const dict *table, handle record, uint64_t hash) {
    const segment *part = segment_of(table, hash);
    for (bucket *here = home_of(part, hash);; here = bucket_after(part, here)) {
        EACH_SLOT(slot, slots_tagged(here, tag_of(hash))) {
            if (LIKELY(here->records[slot] == record)) return (dict_place){here, slot};
        }
    }
}

INLINE void segment_put(segment *part, handle record, uint64_t hash) {
    bucket *here = home_of(part, hash);
    unsigned vacant;
    while (UNLIKELY(!(vacant = slots_tagged(here, 0)))) {
        here->passed[counter_of(hash)] += here->passed[counter_of(hash)] != STUCK;
        here = bucket_after(part, here);
    }
    unsigned slot = (unsigned)__builtin_ctz(vacant);
    part->count++;
    here->records[slot] = record;
    here->tags[slot] = tag_of(hash);
}

INLINE void segment_erase(segment *part, dict_place place, uint64_t hash) {
    for (bucket *here = home_of(part, hash); UNLIKELY(here != place.bucket);
         here = bucket_after(part, here))
        here->passed[counter_of(hash)] -= here->passed[counter_of(hash)] != STUCK;
    part->count--;
    place.bucket->tags[place.slot] = 0;
}

INLINE size_t segment_bytes(size_t bucket_count) {
    return bucket_count * sizeof(bucket) + CACHE_LINE - 8;
}

static bool segment_new(const dict *table, unsigned bucket_count, unsigned depth, segment *part) {
    uint8_t *memory = account_allocate(table->store->pool.owner, segment_bytes(bucket_count));
    if (!memory) return false;
    uint8_t padding = -(uintptr_t)memory % CACHE_LINE;
    void *buckets = memset(memory + padding, 0, bucket_count * sizeof(bucket));
    *part = (segment){buckets, (uint16_t)bucket_count, 0, (uint8_t)depth, padding};
    return true;
}

static void segment_free(const dict *table, const segment *part) {
    account_release(table->store->pool.owner, (uint8_t *)part->buckets - part->padding,
                    segment_bytes(part->bucket_count));
}

/* Moves to `to` each entry whose hash has all of `bits`. The others are put back too, so that
 * those that were displaced go home. */
static void segment_move(const dict *table, segment *from, segment *to, uint64_t bits) {
    enum { BUCKETS_AHEAD = 3 };
    bucket *end = from->buckets + from->bucket_count;
    for (bucket *here = from->buckets; here < end; here++) {
        if (end - here > BUCKETS_AHEAD) {
            const bucket *soon = here + BUCKETS_AHEAD;
            EACH_SLOT(slot, slots_taken(soon)) record_prefetch(table->store, soon->records[slot]);
        }
        handle taken[BUCKET_SLOTS];
        uint64_t hashes[BUCKET_SLOTS];
        unsigned count = 0;
        EACH_SLOT(slot, slots_taken(here)) {
            taken[count] = here->records[slot];
            hashes[count] = dict_hash(table, record_member(table->store, taken[count]));
            segment_erase(from, (dict_place){here, slot}, hashes[count++]);
        }
        for (unsigned i = 0; i < count; i++)
            segment_put((hashes[i] & bits) == bits ? to : from, taken[i], hashes[i]);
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

static bool enlarge_segment(dict *table, segment part) {
    segment larger;
    if (!segment_new(table, 2 * part.bucket_count, 0, &larger)) return false;
    segment_move(table, &part, &larger, 0);
    segment_free(table, &part);
    list_segment(table, larger, 0);
    return true;
}

static bool split_segment(dict *table, segment part, uint64_t hash) {
    uint64_t bit = (uint64_t)1 << part.depth++;
    segment twin;
    if (part.depth > MOST_DEPTH || (bit > table->mask && !double_directory(table))) return false;
    if (!segment_new(table, SEGMENT_BUCKETS, part.depth, &twin)) return false;
    segment_move(table, &part, &twin, bit);
    list_segment(table, part, hash & ~bit);
    list_segment(table, twin, hash | bit);
    return true;
}

OUTLINE void merge_segment(dict *table, uint64_t hash) {
    segment part = *keeper_of(table, hash);
    segment twin = *keeper_of(table, hash ^ (uint64_t)1 << (part.depth - 1));
    if (twin.depth != part.depth || part.count + twin.count > MERGED_MOST) return;
    segment_move(table, &part, &twin, 0);
    segment_free(table, &part);
    twin.depth--;
    list_segment(table, twin, hash);
}

HOT bool dict_make_room(dict *table, uint64_t hash) {
    for (;;) {
        const segment *part = keeper_of(table, hash);
        if (LIKELY(part->count < room_in(part->bucket_count))) return true;
        bool small = part->bucket_count < SEGMENT_BUCKETS;
        if (!(small ? enlarge_segment(table, *part) : split_segment(table, *part, hash)))
            return false;
    }
}

HOT void dict_insert(dict *table, handle record, uint64_t hash) {
    segment_put(keeper_of(table, hash), record, hash);
}

HOT void dict_remove(dict *table, dict_place place, uint64_t hash) {
    segment *part = keeper_of(table, hash);
    segment_erase(part, place, hash);
    if (UNLIKELY(part->count <= MERGED_MOST / 2) && part->depth) merge_segment(table, hash);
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

HOT void dict_prefetch_bucket(const dict *table, uint64_t hash) {
    prefetch(home_of(segment_of(table, hash), hash));
}

HOT void dict_prefetch_record(const dict *table, uint64_t hash) {
    const segment *part = segment_of(table, hash);
    bucket *home = home_of(part, hash);
    unsigned matches = slots_tagged(home, tag_of(hash));
    if (matches)
        record_prefetch(table->store, home->records[__builtin_ctz(matches)]);
    else if (home->passed[counter_of(hash)])
        prefetch(bucket_after(part, home));
}

INTERNAL const char *dict_check(const dict *table, size_t count) {
    size_t total = 0;
    for (size_t index = 0; table->directory && index <= table->mask; index++) {
        const segment *part = &table->directory[index];
        if (part->buckets != keeper_of(table, index)->buckets)
            return "the dict's directory is torn";
        if (!keeps_count(table, index)) continue;
        size_t taken = 0;
        for (unsigned i = 0; i < part->bucket_count; i++)
            taken += (size_t)__builtin_popcount(slots_taken(&part->buckets[i]));
        if (taken != part->count) return "a segment of the dict miscounts its entries";
        total += taken;
    }
    return total == count ? NULL : "the dict and the skiplist differ in size";
}
