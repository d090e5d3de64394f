/* Making segments, and growing, splitting, shrinking and merging them. */
#include "segment.h"

/* Sizes are in buckets; with its header, each is a size of the pool's. A lone segment doubles up to
 * SMALL_SEGMENT, which splits in two. Once there are many, each first grows to LARGE_SEGMENT: that
 * step costs time, but a growing dict is then never under 58% full. */
#define BUCKETS_IN(lines) ((lines) - 1 - POOL_HEADROOM / CACHE_LINE)
enum {
    MIN_SEGMENT = IF_TINY(1, BUCKETS_IN(8)),
    SMALL_SEGMENT = IF_TINY(3, BUCKETS_IN(256)),
    LARGE_SEGMENT = IF_TINY(5, BUCKETS_IN(384)),
    MANY_DEPTH = IF_TINY(1, 4),
};

static unsigned size_after(unsigned buckets) {
    return buckets < SMALL_SEGMENT ? MIN(2 * buckets + 3, SMALL_SEGMENT) : LARGE_SEGMENT;
}

static size_t max_count_in(unsigned buckets) {
    return buckets * BUCKET_SLOTS * 7 / 8;
}

/* The smallest size that holds `count` with a sixteenth to spare, or else the largest. */
static unsigned size_for(size_t count) {
    unsigned buckets = MIN_SEGMENT;
    while (buckets < LARGE_SEGMENT && max_count_in(buckets) < count + count / 16)
        buckets = size_after(buckets);
    return buckets;
}

static segment *segment_new(dict *members, unsigned buckets, unsigned depth, uint32_t suffix) {
    segment *fresh = pool_allocate(members->pool, segment_size(buckets));
    if (!fresh) return NULL;
    uint32_t max_count = (uint32_t)max_count_in(buckets);
    *fresh =
        (segment){KIND_SEGMENT, (uint8_t)depth, suffix, buckets, 0, max_count * 5 / 16, max_count};
    memset(fresh->buckets, 0, buckets * sizeof(bucket));
    return fresh;
}

static void segment_free(dict *members, segment *part) {
    if (part) pool_free(members->pool, part, segment_size(part->bucket_count));
}

/* ---- Moving a segment's handles to others ---- */

/* Lists the handles in some buckets, and starts loading their entries. */
INLINE unsigned list_entries(const dict *members, bucket *here, const bucket *end, handle *handles,
                             const uint8_t **entries) {
    unsigned count = 0;
    for (; here < end; here++) {
        for (unsigned slot = 0; slot < BUCKET_SLOTS; slot++) {
            handles[count] = slot_handle((dict_slot){here, slot});
            count += here->tags[slot] != 0;
        }
    }
    for (unsigned i = 0; i < count; i++)
        entry_prefetch(entries[i] = table_entry(&members->table, handles[i]), members->entry_size);
    return count;
}

/* Hashes the members again, into empty segments of one size. Those whose hash has `bit` go to the
 * second. False if one of them fills up. */
static bool rehash(const dict *members, segment *from, segment *const to[2], uint64_t bit) {
    enum { BATCH = 16 };
    const dict steady = *members; /* which the bytes written cannot alias */
    const size_t bucket_count = to[0]->bucket_count;

    /* Counting each bucket's entries aside is quicker than reading back tags just written. */
    uint8_t filled[2][LARGE_SEGMENT] = {{0}};
    for (size_t first = 0; first < from->bucket_count; first += BATCH) {
        handle handles[BATCH * BUCKET_SLOTS];
        const uint8_t *entries[BATCH * BUCKET_SLOTS];
        uint64_t hashes[BATCH * BUCKET_SLOTS];
        const bucket *end = from->buckets + MIN(first + BATCH, from->bucket_count);
        unsigned count = list_entries(&steady, from->buckets + first, end, handles, entries);
        for (unsigned i = 0; i < count; i++)
            hashes[i] = dict_stored_hash(&steady, entry_member(entries[i]));

        for (unsigned i = 0; i < count; i++) {
            bool side = hashes[i] & bit;
            segment *part = to[side];
            if (UNLIKELY(part->count++ == part->max_count)) return false;
            bucket *here = home_bucket((directory_entry){part, bucket_count}, hashes[i]);
            while (UNLIKELY(filled[side][here - part->buckets] == BUCKET_SLOTS))
                here = pass_bucket(part, here, tag_of(hashes[i]), 1);
            slot_fill((dict_slot){here, filled[side][here - part->buckets]++}, tag_of(hashes[i]),
                      handles[i]);
        }
    }
    return true;
}

/* In segments of one size a member has the same home bucket. So its handle can go straight across,
 * along with the overflow counts that lead to it, and no entry is read. */
static void transfer_buckets(const segment *from, segment *to) {
    for (unsigned index = 0; index < from->bucket_count; index++) {
        bucket *source = (bucket *)&from->buckets[index], *target = &to->buckets[index];
        for (unsigned i = 0; i < OVERFLOW_COUNTS; i++)
            target->overflows[i] =
                (uint8_t)MIN(target->overflows[i] + source->overflows[i], SATURATED);
        unsigned vacant = slots_tagged(target, 0);
        EACH_SLOT(slot, slots_taken(source)) {
            handle entry = slot_handle((dict_slot){source, slot});
            if (LIKELY(vacant))
                slot_fill((dict_slot){target, (unsigned)__builtin_ctz(vacant)}, source->tags[slot],
                          entry);
            else
                segment_insert(to, target, source->tags[slot], entry);
            vacant &= vacant - 1;
        }
    }
}

/* ---- The directory ---- */

INTERNAL void dict_list_segment(dict *members, segment *part) {
    for (size_t index = part->suffix; index <= members->mask; index += (size_t)1 << part->depth)
        members->directory[index] = (directory_entry){part, part->bucket_count};
}

/* New entries are zeros. */
static bool resize_directory(dict *members, uint32_t mask) {
    size_t old_size = members->directory ? directory_size(members) : 0;
    size_t size = ((size_t)mask + 1) * sizeof(directory_entry);
    uint8_t *resized = counted_resize(&members->pool->memory, members->directory, old_size, size);
    if (!resized) return false;
    if (size > old_size) memset(resized + old_size, 0, size - old_size);
    members->directory = (directory_entry *)resized;
    members->mask = mask;
    return true;
}

static bool double_directory(dict *members) {
    size_t count = (size_t)members->mask + 1;
    if (count >> MAX_DEPTH || !resize_directory(members, 2 * members->mask + 1)) return false;
    memcpy(members->directory + count, members->directory, count * sizeof(directory_entry));
    return true;
}

static void try_to_halve_directory(dict *members) {
    const directory_entry *upper = members->directory + members->mask / 2 + 1;
    if (!memcmp(members->directory, upper, directory_size(members) / 2))
        resize_directory(members, members->mask / 2);
}

/* ---- Growing and shrinking ---- */

static bool resize_segment(dict *members, segment *old, unsigned buckets) {
    segment *fresh = segment_new(members, buckets, old->depth, old->suffix);
    if (!fresh) return false;
    rehash(members, old, (segment *[]){fresh, fresh}, 0);
    dict_list_segment(members, fresh);
    segment_free(members, old);
    return true;
}

static bool split_segment(dict *members, segment *old, unsigned buckets) {
    uint32_t bit = (uint32_t)1 << old->depth;
    if (bit > members->mask && !double_directory(members)) return false;
    segment *halves[2];
    for (unsigned i = 0; i < 2; i++)
        halves[i] = segment_new(members, buckets, old->depth + 1U, old->suffix | i * bit);
    bool allocated = halves[0] && halves[1];
    if (allocated && rehash(members, old, halves, bit)) {
        dict_list_segment(members, halves[0]);
        dict_list_segment(members, halves[1]);
        segment_free(members, old);
        return true;
    }
    segment_free(members, halves[0]);
    segment_free(members, halves[1]);
    /* However unevenly the hashes fell, they fit in halves of the old size. */
    return allocated && split_segment(members, old, LARGE_SEGMENT);
}

INTERNAL bool segment_grow(dict *members, uint64_t hash) {
    segment *full = directory_entry_of(members, hash).part;
    unsigned buckets = full->bucket_count;
    if (buckets == LARGE_SEGMENT || (buckets == SMALL_SEGMENT && full->depth < MANY_DEPTH))
        return split_segment(members, full, SMALL_SEGMENT);
    return resize_segment(members, full, size_after(buckets));
}

INTERNAL void segment_shrink(dict *members, segment *part) {
    if (!part->depth) {
        unsigned buckets = size_for(part->count + part->count / 8);
        if (buckets >= part->bucket_count || !resize_segment(members, part, buckets))
            part->min_count /= 2;
        return;
    }
    uint32_t bit = (uint32_t)1 << (part->depth - 1);
    segment *twin = members->directory[part->suffix ^ bit].part;
    if (twin->depth != part->depth || part->count + twin->count > 2 * part->min_count) return;

    if (twin->bucket_count != part->bucket_count) {
        segment *larger = twin->bucket_count > part->bucket_count ? twin : part;
        resize_segment(members, larger, MIN(twin->bucket_count, part->bucket_count));
        return;
    }
    transfer_buckets(twin, part);
    part->count += twin->count;
    part->depth--;
    part->suffix &= ~bit;
    dict_list_segment(members, part);
    segment_free(members, twin);
    try_to_halve_directory(members);
}

/* ---- The whole dict ---- */

INTERNAL bool dict_reserve(dict *members, size_t count) {
    unsigned depth = 0;
    while ((count + count / 16) >> depth > max_count_in(LARGE_SEGMENT)) depth++;
    if (!resize_directory(members, (uint32_t)low_mask(depth))) return false;
    for (uint32_t suffix = 0; suffix <= members->mask; suffix++) {
        segment *part = segment_new(members, size_for(count >> depth), depth, suffix);
        if (!part) return false;
        dict_list_segment(members, part);
    }
    return true;
}

INTERNAL bool dict_copy(dict *members, const dict *from) {
    if (!table_copy(&members->table, &members->pool->memory, &from->table) ||
        !resize_directory(members, from->mask))
        return false;
    for (size_t index = 0; index <= from->mask; index++) {
        const segment *part = first_listed(from, index);
        if (!part) continue;
        segment *copy = pool_allocate(members->pool, segment_size(part->bucket_count));
        if (!copy) return false;
        dict_list_segment(members, memcpy(copy, part, segment_size(part->bucket_count)));
    }
    return true;
}

INTERNAL void dict_clear(dict *members) {
    table_clear(&members->table, &members->pool->memory);
    if (!members->directory) return;
    /* Backwards, since a segment's header is read at each index that lists it. */
    for (size_t index = (size_t)members->mask + 1; index-- > 0;)
        segment_free(members, first_listed(members, index));
    counted_release(&members->pool->memory, members->directory, directory_size(members));
    members->directory = NULL;
}
