#include "segment.h"

/* Counts the overflows afresh, from where each handle lies and where its home is. */
static const char *check_segment(const dict *members, const segment *part) {
    enum { MAX_BUCKETS = 512 };
    uint16_t passed[MAX_BUCKETS][OVERFLOW_COUNTS];
    ASSERT(part->bucket_count <= MAX_BUCKETS);
    memset(passed, 0, part->bucket_count * sizeof *passed);
    directory_entry listed = members->directory[part->suffix];
    size_t count = 0;
    for (bucket *here = listed.part->buckets; here < part->buckets + part->bucket_count; here++) {
        EACH_SLOT(slot, slots_taken(here)) {
            const uint8_t *entry =
                table_entry(&members->table, slot_handle((dict_slot){here, slot}));
            uint64_t hash = dict_stored_hash(members, entry_member(entry));
            for (bucket *on = home_bucket(listed, hash); on != here;
                 on = next_bucket(listed.part, on))
                passed[on - part->buckets][tag_of(hash) % OVERFLOW_COUNTS]++;
            count++;
        }
    }
    if (count != part->count) return "a segment of the dict miscounts its entries";
    for (unsigned index = 0; index < part->bucket_count; index++) {
        for (unsigned i = 0; i < OVERFLOW_COUNTS; i++) {
            uint8_t overflow = part->buckets[index].overflows[i];
            if (overflow != passed[index][i] && overflow != SATURATED)
                return "an overflow count is wrong";
        }
    }
    return NULL;
}

INTERNAL const char *dict_check(const dict *members, size_t count, byte_count *bytes) {
    bytes->other += directory_size(members) + table_size(members->table.capacity);
    for (size_t index = 0; index <= members->mask; index++) {
        directory_entry listed = members->directory[index];
        const segment *part = listed.part;
        if ((index & low_mask(part->depth)) != part->suffix ||
            members->directory[part->suffix].part != part ||
            listed.bucket_count != part->bucket_count)
            return "the dict's directory is wrong";
        if (index != part->suffix) continue;
        const char *problem = check_segment(members, part);
        if (problem) return problem;
        count -= part->count;
        bytes->pooled += pool_round_up(segment_size(part->bucket_count));
    }
    return count ? "the dict and the skiplist differ in size" : NULL;
}
