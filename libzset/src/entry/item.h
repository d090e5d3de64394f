/* An entry as the engine sees it, and the one order that both encodings keep: by key, then by
 * member or, with arrival ties, by stamp. It always ascends; a descending set is read backwards. */
#ifndef ZSET_ITEM_H
#define ZSET_ITEM_H

#include "../util/bytes.h"

typedef struct {
    uint64_t key;
    uint64_t stamp; /* 0 with member ties */
    zset_member member;
} item;

/* Stamps lie in the second quarter of the 64-bit numbers, so their top two bits alone tell them
 * from a probe that stands before or past them all. */
#define STAMP_COUNT ((uint64_t)1 << 62)
#define STAMP_BEFORE_ALL 0
#define STAMP_PAST_ALL UINT64_MAX

/* A point between entries: just before `at`, just past it, or past all that start with it. */
typedef enum { JUST_BEFORE, JUST_PAST, PAST_PREFIX } reach;

typedef struct {
    item at;
    reach reach;
} probe;

INLINE int item_compare(bool arrival, const item *a, const item *b) {
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    if (arrival) return (a->stamp > b->stamp) - (a->stamp < b->stamp);
    return member_compare(a->member, b->member);
}

INLINE bool item_precedes(bool arrival, item entry, const probe *point) {
    if (point->reach == PAST_PREFIX)
        entry.member.size = MIN(entry.member.size, point->at.member.size);
    return item_compare(arrival, &entry, &point->at) < (point->reach != JUST_BEFORE);
}

/* Where an entry that is written now belongs. Its stamp is the newest, so it goes to one end of
 * its ties, and need not be compared with them. */
INLINE probe probe_for_write(const item *entry, bool newest_first) {
    return (probe){{entry->key, newest_first ? STAMP_BEFORE_ALL : STAMP_PAST_ALL, entry->member},
                   JUST_BEFORE};
}

#endif
