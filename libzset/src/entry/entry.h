/* An entry as it is stored, with no alignment:
 *
 *     [ key: 8 | member's size: 1 | member | extras ]
 *     extras = [ tie bytes | deadline or job | payload's size + 1, or 0 for none: 1 | payload ]
 *
 * The set's layout says which extras there are. With the default options there are none.
 *
 * A member or a payload whose size does not fit in its byte is a long value: an object of its own
 * in the pool. The byte is then LONG_VALUE, and a zset_member that points to the object stands in
 * its place. Copying an entry copies only that reference, so the set makes and frees the object as
 * the value comes and goes. */
#ifndef ZSET_ENTRY_H
#define ZSET_ENTRY_H

#include "item.h"

enum {
    ENTRY_SIZE_AT = 8,
    ENTRY_MEMBER_AT = 9,
    LONG_VALUE = IF_TINY(20, UINT8_MAX),
    MAX_EXTRAS_SIZE = MAX_FIXED_SIZE + LONG_VALUE,
};

typedef struct {
    uint8_t kind;
    uint32_t size;
    uint64_t hash; /* the dict's, of the entry's member: it finds the entry, whatever its length */
    uint8_t bytes[];
} long_value;

INLINE bool member_is_long(zset_member member) {
    return UNLIKELY(member.size >= LONG_VALUE);
}

INLINE bool payload_is_long(zset_member payload) {
    return UNLIKELY(payload.size >= LONG_VALUE - 1);
}

/* For a long value that a set holds. */
INLINE long_value *long_value_of(zset_member value) {
    return (long_value *)value.data - 1;
}

/* The bytes that a member takes in its entry. */
INLINE unsigned stored_size(size_t size) {
    return (unsigned)(UNLIKELY(size >= LONG_VALUE) ? sizeof(zset_member) : size);
}

/* ---- Extras ---- */

INLINE unsigned extras_size(entry_layout layout, const uint8_t *extras) {
    if (LIKELY(!layout.payloads)) return layout.fixed_size;
    unsigned size = extras[layout.fixed_size];
    return layout.fixed_size +
           (size == LONG_VALUE ? 1 + (unsigned)sizeof(zset_member) : MAX(size, 1));
}

/* Its `data` is NULL if there is none. */
INLINE zset_member extras_payload(entry_layout layout, const uint8_t *extras) {
    const uint8_t *size = layout.payloads ? extras + layout.fixed_size : NULL;
    if (!size || !*size) return (zset_member){NULL, 0};
    zset_member payload = {size + 1, *size - 1U};
    if (payload_is_long(payload)) memcpy(&payload, size + 1, sizeof payload);
    return payload;
}

INLINE void extras_write_payload(entry_layout layout, uint8_t *extras, zset_member payload) {
    uint8_t *size = extras + layout.fixed_size;
    *size = payload.data ? (uint8_t)MIN(payload.size + 1, LONG_VALUE) : 0;
    if (payload.data)
        member_copy(size + 1,
                    payload_is_long(payload) ? (zset_member){&payload, sizeof payload} : payload);
}

/* ---- Entries ---- */

INLINE unsigned item_size(entry_layout layout, const item *entry) {
    return ENTRY_MEMBER_AT + stored_size(entry->member.size) + extras_size(layout, entry->extras);
}

INLINE uint64_t entry_key(const uint8_t *entry) {
    return load64(entry);
}

INLINE zset_member entry_member(const uint8_t *entry) {
    zset_member member = {entry + ENTRY_MEMBER_AT, entry[ENTRY_SIZE_AT]};
    if (member_is_long(member)) memcpy(&member, member.data, sizeof member);
    return member;
}

INLINE uint8_t *entry_extras(const uint8_t *entry) {
    return (uint8_t *)entry + ENTRY_MEMBER_AT + stored_size(entry[ENTRY_SIZE_AT]);
}

INLINE unsigned entry_size(entry_layout layout, const uint8_t *entry) {
    return (unsigned)(entry_extras(entry) - entry) + extras_size(layout, entry_extras(entry));
}

INLINE item entry_item(const uint8_t *entry) {
    return (item){entry_key(entry), entry_extras(entry), entry_member(entry)};
}

INLINE bool entry_has_member(const uint8_t *entry, zset_member member) {
    if (member_is_long(member)) return member_equal(member, entry_member(entry));
    return entry[ENTRY_SIZE_AT] == member.size &&
           bytes_equal(entry + ENTRY_MEMBER_AT, member.data, member.size);
}

/* `size` is a guess. Even a short entry often lies across two cache lines. */
INLINE void entry_prefetch(const uint8_t *entry, size_t size) {
    prefetch(entry);
    for (size_t at = CACHE_LINE; at < size; at += CACHE_LINE) prefetch(entry + at);
    prefetch(entry + size - 1);
}

/* Writes all but the member, over an entry that has that member and that size. */
INLINE void entry_overwrite(entry_layout layout, uint8_t *entry, const item *from) {
    store64(entry, from->key);
    if (layout.fixed_size | layout.payloads)
        member_copy(entry + ENTRY_MEMBER_AT + stored_size(from->member.size),
                    (zset_member){from->extras, extras_size(layout, from->extras)});
}

INLINE void entry_write_member(uint8_t *entry, zset_member member) {
    entry[ENTRY_SIZE_AT] = (uint8_t)MIN(member.size, LONG_VALUE);
    if (member_is_long(member))
        memcpy(entry + ENTRY_MEMBER_AT, &member, sizeof member);
    else
        member_copy(entry + ENTRY_MEMBER_AT, member);
}

INLINE void entry_write(entry_layout layout, uint8_t *entry, const item *from) {
    entry_overwrite(layout, entry, from);
    entry_write_member(entry, from->member);
}

/* Gives an entry's long values the hash of its member. */
INLINE void item_note_hash(entry_layout layout, const item *entry, uint64_t hash) {
    zset_member payload = extras_payload(layout, entry->extras);
    if (member_is_long(entry->member)) long_value_of(entry->member)->hash = hash;
    if (payload_is_long(payload)) long_value_of(payload)->hash = hash;
}

#endif
