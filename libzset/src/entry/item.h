/* An entry as the engine passes it around, and the one order that every structure keeps: by key,
 * then by tie bytes, then by member. It always ascends; a descending set is read backwards. */
#ifndef ZSET_ITEM_H
#define ZSET_ITEM_H

#include "../util/bytes.h"

/* Tie bytes order equal keys ahead of the member. They compare as bytes, so a number in them is
 * big-endian, and inverted if it runs the other way. With arrival ties they are a sequence number;
 * otherwise there are none. */
enum { MAX_TIE_SIZE = 8 };

/* What the entries of one set have in common. entry.h draws one. */
typedef struct {
    uint8_t tie_size;
    uint8_t member_at; /* the bytes that precede the member */
} entry_layout;

/* It borrows its tie bytes and its member. */
typedef struct {
    uint64_t key;
    const uint8_t *ties;
    zset_member member;
} item;

typedef enum {
    BEFORE_KEY, /* before every entry with this key; the rest of the item is not read */
    BEFORE_ITEM,
    AFTER_ITEM,
    AFTER_PREFIX, /* after every entry that equals the item but for a longer member */
} bound_kind;

/* A gap between entries. */
typedef struct {
    item at;
    bound_kind kind;
} search_key;

INLINE int item_compare(entry_layout layout, const item *a, const item *b) {
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    int order = member_compare((zset_member){a->ties, layout.tie_size},
                               (zset_member){b->ties, layout.tie_size});
    return order ? order : member_compare(a->member, b->member);
}

INLINE bool item_precedes(entry_layout layout, item entry, const search_key *gap) {
    if (gap->kind == BEFORE_KEY) return entry.key < gap->at.key;
    if (gap->kind == AFTER_PREFIX) entry.member.size = MIN(entry.member.size, gap->at.member.size);
    return item_compare(layout, &entry, &gap->at) < (gap->kind != BEFORE_ITEM);
}

/* The first bytes that order equal keys. */
INLINE zset_member item_tiebreak(entry_layout layout, const item *entry) {
    return layout.tie_size ? (zset_member){entry->ties, layout.tie_size} : entry->member;
}

#endif
