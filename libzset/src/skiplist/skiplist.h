/* The skiplist: the entries' order, and their ranks.
 *
 * It is the classic structure, with heights drawn by coin flips, a span on every link and a
 * backward link at the bottom, laid out for the cache. A bottom node is a block of up to 64
 * entries. In each lane above, the links from one taller tower to the next lie side by side, in
 * a run. Blocks and runs are searched alike, with vector compares over their hints (frame.h).
 *
 *     lane 2   [ A                       F             ]        a run: hints, first entries,
 *                |                       |                      spans and children
 *     lane 1   [ A     B     C ] ....  [ F     G ]
 *                |     |     |           |     |
 *     blocks   [ A ]=[ B ]=[ C ] .... =[ F ]=[ G ]              a block: hints and handles
 *
 * A record knows its block, and a node its parent, so ranking or removing a member compares
 * nothing: it starts at the block and sums spans on the way up. */
#ifndef ZSET_SKIPLIST_H
#define ZSET_SKIPLIST_H

#include "../entry/records.h"
#include "../simd/simd.h"
#include "frame.h"

enum { BLOCK_CAPACITY = IF_TINY(8, ROW), RUN_CAPACITY = IF_TINY(5, ROW - 1) };

typedef struct run run;

/* A block, or the front of a run. In a run, records[i] is the first entry under child i. Nothing
 * is ever compared with slot 0 there: its hint is 0, and its handle may be stale. */
typedef struct {
    handle self;
    handle previous, next; /* of blocks */
    uint8_t count;
    uint8_t slot;     /* in the parent */
    uint8_t lane;     /* 0 for a block */
    uint8_t patience; /* equal hints that writes will put up with before refitting the frame */
    run *parent;
    frame frame;
    _Alignas(CACHE_LINE) uint32_t hints[ROW];
    handle records[ROW];
} node;

struct run {
    node node;
    uint32_t starts[ROW]; /* the spans, summed: entries before child i, and from `count` on, all */
    node *children[ROW];
};

typedef struct {
    node *top, *head, *tail; /* NULL when empty */
    records *store;
    uint32_t size;
    bool appending; /* the last write went to the very end */
    uint64_t coins;
    pool nodes;
    shelf blocks, runs;
} skiplist;

typedef struct {
    node *block;
    unsigned index;
} position;

/* A position for a new entry, and the hint that its probe has there. */
typedef struct {
    node *block;
    unsigned index;
    uint32_t hint;
} opening;

INTERNAL void skiplist_clear(skiplist *list);

/* Fills an empty list with records that come in order, some at a time and at least one. If memory
 * is short, clear it. */
INTERNAL bool skiplist_append(skiplist *list, const handle *sorted, size_t count);
INTERNAL void skiplist_finish_appending(skiplist *list);

/* The rest need a list that is not empty. */

/* How many entries precede a point, or a record. */
ALWAYS_INLINE size_t skiplist_rank_of_probe(const skiplist *list, const probe *point);
ALWAYS_INLINE size_t skiplist_rank_of_record(const skiplist *list, handle record);

ALWAYS_INLINE position skiplist_locate(const skiplist *list, handle record);
ALWAYS_INLINE position skiplist_seek_rank(const skiplist *list, size_t rank);

/* Finding room is the step that can fail, and changes no entry; inserting there then cannot. */
ALWAYS_INLINE bool skiplist_find_room(skiplist *list, const probe *point, opening *room);
ALWAYS_INLINE void skiplist_insert(skiplist *list, opening room, handle record, const item *entry);

/* Gives a record the score in `entry`, and moves it to `point`. */
ALWAYS_INLINE bool skiplist_rescore(skiplist *list, handle record, const item *entry,
                                    const probe *point);

/* Unlinks entries of one block, without allocating or reading their records. Some entry must be
 * left. */
ALWAYS_INLINE void skiplist_remove(skiplist *list, position first, unsigned count);

/* Starts loading the block where a point lies, for a batch. */
ALWAYS_INLINE void skiplist_prefetch(const skiplist *list, const probe *point);

/* NULL, or the invariant that is broken. */
INTERNAL const char *skiplist_check(const skiplist *list);

/* Past this size, records are seldom in the nearer caches, and prefetching them pays. */
INLINE bool skiplist_is_vast(const skiplist *list) {
    return list->size > IF_TINY(40, 1 << 15);
}

/* All of a block that reading it needs. */
INLINE void skiplist_prefetch_records(const node *block) {
    prefetch(block);
    prefetch_lines(block->records, sizeof block->records);
}

INLINE node *skiplist_block(const skiplist *list, handle block) {
    return pool_address(&list->nodes, block);
}

#endif
