/* An entry as it is stored, with no alignment:
 *
 *     [ key: 8 | member's size: 1 | tie bytes | member ]
 *
 * A member of LONG_MEMBER bytes or more is an object of its own in the pool. Its entry has that
 * number for a size, and a zset_member that points to it in place of the member. Copying an entry
 * copies only that reference, so the set makes and frees the object as the member comes and goes.
 */
#ifndef ZSET_ENTRY_H
#define ZSET_ENTRY_H

#include "item.h"

enum {
    ENTRY_SIZE_AT = 8,
    ENTRY_TIES_AT = 9,
    LONG_MEMBER = IF_TINY(20, UINT8_MAX),
    MAX_ENTRY_SIZE = ENTRY_TIES_AT + MAX_TIE_SIZE + LONG_MEMBER - 1,
};

typedef struct {
    uint8_t kind;
    uint32_t size;
    uint64_t hash; /* the dict's, kept so that moving an entry costs the same at any length */
    uint8_t bytes[];
} long_member;

INLINE entry_layout entry_layout_of(uint8_t tie_size) {
    return (entry_layout){tie_size, (uint8_t)(ENTRY_TIES_AT + tie_size)};
}

INLINE bool member_is_long(zset_member member) {
    return UNLIKELY(member.size >= LONG_MEMBER);
}

/* For a long member that a set holds. */
INLINE long_member *long_member_of(zset_member member) {
    return (long_member *)member.data - 1;
}

INLINE unsigned entry_size_for(entry_layout layout, zset_member member) {
    return layout.member_at + (unsigned)(member_is_long(member) ? sizeof member : member.size);
}

INLINE uint64_t entry_key(const uint8_t *entry) {
    return load64(entry);
}

INLINE zset_member entry_member(entry_layout layout, const uint8_t *entry) {
    zset_member member = {entry + layout.member_at, entry[ENTRY_SIZE_AT]};
    if (member_is_long(member)) memcpy(&member, member.data, sizeof member);
    return member;
}

INLINE bool entry_has_member(entry_layout layout, const uint8_t *entry, zset_member member) {
    if (member_is_long(member)) return member_equal(member, entry_member(layout, entry));
    return entry[ENTRY_SIZE_AT] == member.size &&
           bytes_equal(entry + layout.member_at, member.data, member.size);
}

INLINE item entry_item(entry_layout layout, const uint8_t *entry) {
    return (item){entry_key(entry), entry + ENTRY_TIES_AT, entry_member(layout, entry)};
}

/* `size` is a guess. Even a short entry often lies across two cache lines. */
INLINE void entry_prefetch(const uint8_t *entry, size_t size) {
    prefetch(entry);
    for (size_t at = CACHE_LINE; at < size; at += CACHE_LINE) prefetch(entry + at);
    prefetch(entry + size - 1);
}

INLINE void entry_write_score(entry_layout layout, uint8_t *entry, const item *from) {
    store64(entry, from->key);
    if (layout.tie_size)
        member_copy(entry + ENTRY_TIES_AT, (zset_member){from->ties, layout.tie_size});
}

INLINE void entry_write_member(entry_layout layout, uint8_t *entry, zset_member member) {
    entry[ENTRY_SIZE_AT] = (uint8_t)MIN(member.size, LONG_MEMBER);
    if (member_is_long(member))
        memcpy(entry + layout.member_at, &member, sizeof member);
    else
        member_copy(entry + layout.member_at, member);
}

INLINE void entry_write(entry_layout layout, uint8_t *entry, const item *from) {
    entry_write_score(layout, entry, from);
    entry_write_member(layout, entry, from->member);
}

#endif
