/* The "skiplist" encoding: entries in order, with their ranks, and a dict to find them.
 *
 * It is Pugh's skiplist with Redis's spans, laid out for the cache as a B-skiplist. A node of the
 * bottom lane is a leaf, whose block holds up to 64 entries. In each lane above, the links from one
 * taller tower to the next lie side by side, in a run. Leaves and runs are searched alike, with
 * vector compares over abbreviated keys (abbrev.h).
 *
 *     lane 2   [ A                       F             ]        a run: separators, prefix counts
 *                |                       |                      and children
 *     lane 1   [ A     B     C ]       [ F     G ]
 *                |     |     |           |     |
 *     leaves   [ A ] [ B ] [ C ]       [ F ] [ G ]              a leaf: offsets, abbreviations
 *                                                               and entries
 *
 * The dict names an entry's leaf, and a node knows its parent. So ranking or removing a member
 * compares nothing: it starts at the leaf, and sums or adjusts prefix counts on the way up.
 *
 * A write that fails moves no entry, since a caller may be holding members that it borrowed. */
#ifndef ZSET_SKIPLIST_H
#define ZSET_SKIPLIST_H

#include "../dict/dict.h"
#include "../entry/abbrev.h"
#include "../entry/summary.h"

enum { LEAF_CAPACITY = IF_TINY(8, ROW), RUN_CAPACITY = IF_TINY(5, ROW - 1) };

typedef struct run run;

/* The start of a leaf or a run. */
typedef struct {
    uint8_t kind;
    uint8_t lane;            /* 0 for a leaf */
    uint8_t slot;            /* in the parent */
    uint8_t refit_countdown; /* how many more writes may meet equal abbreviations */
    union {
        uint32_t id;    /* of a leaf, in the block table */
        uint32_t count; /* of a run's children */
    };
    run *parent;
    abbrev_codec codec;
} node;

/* The columns after the entries' describe holes, with a size in place of an abbreviation. */
typedef struct {
    node node;
    block block;
    uint16_t offsets[ROW];
    int16_t abbrevs[ROW];
    uint8_t prefix[]; /* the codec's; the entries follow it */
} leaf;

/* No entry under child i abbreviates to more than separators[i], and none under child i + 1 to
 * less. A removal keeps that true, so it changes no separator. Unused separators are INT32_MAX.
 *
 * prefix_counts[i] is the sum of the spans before child i; from `count` on, of them all. */
struct run {
    node node;
    summary_word (*summaries)[ROW]; /* NULL unless the layout has deadlines or totals */
    uint8_t summary_size;           /* how many rows of them there is room for */
    uint8_t prefix[MAX_PREFIX_SIZE];
    _Alignas(CACHE_LINE) int32_t separators[ROW];
    int32_t prefix_counts[ROW];
    node *children[ROW];
};

enum { POP_LOOKAHEAD = IF_TINY(3, 16) };

/* The pops from one end that have come in a row. Any other write ends the streak. */
typedef struct {
    uint8_t length; /* up to POP_LOOKAHEAD; 0 for no streak */
    bool last;
    uint8_t from_head, from_tail; /* entries that the prefix counts still include */
    uint8_t hashes_left;
    uint64_t hashes[POP_LOOKAHEAD]; /* of the members to come; the next is the last */
} pop_streak;

typedef struct {
    dict dict;
    node *top; /* NULL only before the first entries are appended */
    leaf *head, *tail;
    uint32_t size;
    bool appending; /* the last write went to the very end */
    pop_streak pops;
    uint64_t coins;
} skiplist;

/* ---- The whole list ---- */

/* An empty list, with room in its dict for `expected` members. */
INTERNAL zset_status skiplist_new(pool *objects, entry_layout layout, size_t expected,
                                  skiplist **list);

/* The same leaves, runs and buckets in another pool. The list must hold no long value, and
 * have no summaries. */
INTERNAL skiplist *skiplist_copy(pool *objects, const skiplist *list);

/* Whether it takes little more memory than one that was filled afresh. */
INTERNAL bool skiplist_is_compact(const skiplist *list);

/* Frees all but its long values. */
INTERNAL void skiplist_free(skiplist *list);

/* The same for a list whose pool is about to be cleared, without visiting its leaves. */
INTERNAL void skiplist_abandon(skiplist *list);

/* Mends what points to a leaf, a run or a segment that the pool has moved. */
INTERNAL void skiplist_relocate(skiplist *list, void *object, const void *old);

/* NULL, or the invariant that is broken. Adds its memory to `bytes`. */
INTERNAL const char *skiplist_check(const skiplist *list, byte_count *bytes);

/* Adds items that come in order after all the others, in full leaves. A member that is already
 * there, which is noticed only if `verify`, is ZSET_CORRUPT. After any failure, free the list. */
INTERNAL zset_status skiplist_append(skiplist *list, const item *items, size_t count, bool verify);
INTERNAL void skiplist_finish_appending(skiplist *list);

/* ---- Reading a list that is not empty ---- */

/* How many entries precede a gap, or an entry. */
ALWAYS_INLINE size_t skiplist_rank_of_gap(const skiplist *list, const search_key *gap);
ALWAYS_INLINE size_t skiplist_rank_of_entry(const skiplist *list, dict_match found);

/* Whether the abbreviations of two entries of a leaf show that their keys differ. */
ALWAYS_INLINE bool skiplist_keys_look_unequal(position at, unsigned other);

ALWAYS_INLINE position skiplist_position_of(dict_match found);
ALWAYS_INLINE position skiplist_seek(const skiplist *list, size_t rank);

/* The next leaf's block in either direction, which must exist. */
INTERNAL block *skiplist_neighbour(const block *from, bool downward);

/* Starts loading that leaf, if there is one: all of it, or enough to find its entries. */
INTERNAL void skiplist_prefetch_neighbour(const skiplist *list, const block *from, bool downward,
                                          bool whole);

/* Starts loading the rows of the leaf that holds an entry. */
ALWAYS_INLINE void skiplist_prefetch_leaf_of(dict_match found);

/* Past this size, entries are seldom in the nearer caches, and prefetching them pays. */
INLINE bool skiplist_exceeds_cache(const skiplist *list) {
    return list->size > IF_TINY(40, 1 << 15);
}

/* These need totals. A summary's count of distinct scores is not to be used. */
INTERNAL void skiplist_summarize(const skiplist *list, size_t first, size_t end, summary *sum);
INTERNAL size_t skiplist_count_distinct(const skiplist *list, position last);
INTERNAL size_t skiplist_seek_weight(const skiplist *list, weight_search *search);

/* These need deadlines. The rank of the first entry that is due, or the size. */
INTERNAL size_t skiplist_first_due(const skiplist *list, double time);
INTERNAL double skiplist_earliest(const skiplist *list);

/* ---- Writing to it. A removal must leave an entry. ---- */

/* The leaf where an item belongs, until the next write. It starts loading that leaf's rows. */
ALWAYS_INLINE leaf *skiplist_find_leaf(skiplist *list, const item *entry);

/* Starts loading where a leaf's next entry is likely to be stored, once its rows have come. A store
 * that misses the cache holds up all later ones. */
ALWAYS_INLINE void skiplist_prefetch_room(const skiplist *list, const leaf *in);

/* These two take that leaf or NULL, and return false if memory is short. `layout` is the list's, or
 * plain_layout of it. */
ALWAYS_INLINE bool skiplist_insert(skiplist *list, entry_layout layout, const item *entry,
                                   uint64_t hash, leaf *to);
ALWAYS_INLINE bool skiplist_rescore(skiplist *list, entry_layout layout, dict_match found,
                                    const item *entry, leaf *to);

/* Whether an entry would surely keep its rank with this score. */
INTERNAL bool skiplist_keeps_rank(const skiplist *list, dict_match found, const item *entry);

/* As skiplist_rescore, for an entry that keeps its rank. It cannot fail, and writes only the
 * extras that `layout` has. */
INTERNAL void skiplist_overwrite(skiplist *list, entry_layout layout, dict_match found,
                                 const item *entry);

/* As skiplist_rescore, for an entry of another size. */
INTERNAL bool skiplist_replace(skiplist *list, dict_match found, item entry, leaf *to);

/* For an entry whose deadline is about to be overwritten. */
INTERNAL void skiplist_note_deadline(const skiplist *list, dict_match found, double deadline);

/* False if memory is short. */
INTERNAL bool skiplist_keep_totals(skiplist *list);

ALWAYS_INLINE void skiplist_remove(skiplist *list, dict_match found, uint64_t hash);

/* Removes the first or the last entry. */
ALWAYS_INLINE void skiplist_pop(skiplist *list, bool last);

/* Removes entries of one leaf. */
INTERNAL void skiplist_remove_many(skiplist *list, position first, unsigned count);

#endif
