/* Finding, inserting and removing handles. */
#include "segment.h"

ALWAYS_INLINE dict_match dict_find(const dict *members, zset_member member, uint64_t hash) {
    directory_entry listed = directory_entry_of(members, hash);
    bucket *home = home_bucket(listed, hash), *here = home;
    uint8_t tag = tag_of(hash);
    do {
        EACH_SLOT(slot, slots_tagged(here, tag)) {
            handle candidate = slot_handle((dict_slot){here, slot});
            block *in = table_block(&members->table, candidate);
            uint8_t *entry = block_at(in, handle_offset(candidate));
            if (LIKELY(entry_has_member(entry, member)))
                return (dict_match){entry, in, {here, slot}};
        }
    } while (UNLIKELY(here->overflows[tag % OVERFLOW_COUNTS]) &&
             (here = next_bucket(listed.part, here)) != home);
    return (dict_match){0};
}

INTERNAL uint8_t *dict_find_payload(const dict *members, const void *payload, uint64_t hash) {
    directory_entry listed = directory_entry_of(members, hash);
    for (bucket *here = home_bucket(listed, hash);; here = next_bucket(listed.part, here)) {
        EACH_SLOT(slot, slots_tagged(here, tag_of(hash))) {
            uint8_t *entry = table_entry(&members->table, slot_handle((dict_slot){here, slot}));
            if (extras_payload(members->layout, entry_extras(entry)).data == payload) return entry;
        }
        ASSERT(here->overflows[tag_of(hash) % OVERFLOW_COUNTS]);
    }
}

ALWAYS_INLINE dict_slot dict_locate(const dict *members, handle entry, uint64_t hash) {
    directory_entry listed = directory_entry_of(members, hash);
    uint8_t tag = tag_of(hash);
    for (bucket *here = home_bucket(listed, hash);; here = next_bucket(listed.part, here)) {
        EACH_SLOT(slot, slots_tagged(here, tag)) {
            if (LIKELY(slot_handle((dict_slot){here, slot}) == entry))
                return (dict_slot){here, slot};
        }
        ASSERT(here->overflows[tag % OVERFLOW_COUNTS]);
    }
}

ALWAYS_INLINE bool dict_make_room(dict *members, uint64_t hash) {
    for (;;) {
        const segment *part = directory_entry_of(members, hash).part;
        if (LIKELY(part->count < part->max_count)) return true;
        if (!segment_grow(members, hash)) return false;
    }
}

ALWAYS_INLINE void dict_insert(dict *members, handle entry, uint64_t hash) {
    directory_entry listed = directory_entry_of(members, hash);
    ASSERT(listed.part->count < listed.bucket_count * BUCKET_SLOTS);
    listed.part->count++;
    segment_insert(listed.part, home_bucket(listed, hash), tag_of(hash), entry);
}

ALWAYS_INLINE void dict_remove(dict *members, dict_slot found, uint64_t hash) {
    directory_entry listed = directory_entry_of(members, hash);
    for (bucket *here = home_bucket(listed, hash); UNLIKELY(here != found.in);)
        here = pass_bucket(listed.part, here, tag_of(hash), -1);
    found.in->tags[found.slot] = 0;
    if (UNLIKELY(--listed.part->count < listed.part->min_count))
        segment_shrink(members, listed.part);
}

ALWAYS_INLINE void dict_prefetch_bucket(const dict *members, uint64_t hash) {
    prefetch(home_bucket(directory_entry_of(members, hash), hash));
}

ALWAYS_INLINE void dict_prefetch_entry(const dict *members, uint64_t hash) {
    directory_entry listed = directory_entry_of(members, hash);
    bucket *home = home_bucket(listed, hash);
    unsigned matches = slots_tagged(home, tag_of(hash));
    if (matches) {
        dict_slot first = {home, (unsigned)__builtin_ctz(matches)};
        entry_prefetch(table_entry(&members->table, slot_handle(first)), members->entry_size);
    } else if (home->overflows[tag_of(hash) % OVERFLOW_COUNTS]) {
        prefetch(next_bucket(listed.part, home));
    }
}

ALWAYS_INLINE void dict_prefetch_insert(const dict *members, uint64_t hash) {
    dict_prefetch_bucket(members, hash);
    prefetch(directory_entry_of(members, hash).part);
}
