/* The set, for the features above it. Only this layer looks at which encoding it has.
 *
 * Here everything ascends, whatever the set's options, and an `index` counts from the lowest
 * entry. A caller's `rank` counts in the direction asked; set_downward tells them apart. */
#ifndef ZSET_SET_H
#define ZSET_SET_H

#include "../entry/score.h"
#include "../listpack/listpack.h"
#include "../skiplist/skiplist.h"

/* What only a set with several fields, payloads, a ttl, a cap or jobs has. */
typedef struct {
    double ttl;
    double time;
    double earliest;          /* no deadline is before this */
    uint64_t max_size;        /* UINT64_MAX for no cap */
    uint64_t quiet_revisions; /* those that did not move zset_order_revision */
    uint32_t delivered;       /* a queue's jobs that have had an attempt */
    uint8_t payloads;
    bool own_clock;
} record_state;

struct zset {
    union {
        block *pack;
        skiplist *list; /* if `has_lanes`; never empty */
    };
    pool pool;
    uint64_t revision;
    uint64_t arrivals; /* the next arrival number */
    entry_layout layout;
    uint32_t listpack_entries, listpack_value;
    uint32_t long_values; /* how many */
    uint8_t members;
    bool has_file; /* in a byte that no write touches, as zset_sync reads it beside writes */

    /* A set that has outgrown its listpack limits is a "skiplist" from then on. But whenever it has
     * few members, it needs no lanes and no dict, and is one block as a listpack is. A "listpack"
     * has lanes only if its entries overfill a block. */
    bool has_lanes;
    bool outgrown : 1, descending : 1, arrival : 1, has_records : 1;
    bool is_watched : 1;    /* it has a file, or is being saved: see watch.h */
    bool is_plain : 1;      /* it is not watched, has no records, and keeps no totals */
    record_state records[]; /* one, or none */
};

/* A watched set's allocator is the copy in here, so other sets pay for no pointer to a watch. */
typedef struct {
    zset_allocator copy;
    const zset_allocator *original;
} allocator_proxy;

INLINE void set_update_is_plain(zset *set) {
    set->is_plain = !set->is_watched && !set->has_records && !set->layout.totals;
}

/* A call that overlaps its cache misses takes up to this many entries at once. */
enum { CHUNK = IF_TINY(4, 64) };

/* ---- A set's life: set.c ---- */

enum { DEFAULT_LISTPACK_ENTRIES = 128, DEFAULT_LISTPACK_VALUE = 64 };

/* The options are in this version's struct. */
INTERNAL zset_status set_create(const zset_options *options, zset **set);
INTERNAL zset_status set_create_for_jobs(const zset_options *options, zset **set);
INTERNAL zset_options set_options(const zset *set);

/* A set that only holds entries of this layout, and heeds none of their extras but the tie bytes.
 */
INTERNAL zset_status set_create_bare(const zset_allocator *allocator, entry_layout layout,
                                     zset **set);

/* An empty set with the options, the arrival count and the time of another. It has no jobs. */
INTERNAL zset_status set_create_like(const zset *model, zset **set);
INTERNAL void set_free(zset *set);

/* Gives a new set to the caller if `status` is ZSET_OK, or else frees it. Returns that status. */
INTERNAL zset_status set_hand_over(zset *set, zset_status status, zset **result);

/* NULL, or the invariant that is broken. */
INTERNAL const char *set_check(const zset *set);

INLINE int32_t option_of_limit(uint32_t limit) {
    return limit ? (int32_t)limit : ZSET_LIMIT_ZERO;
}

/* Frees the entries, and leaves all else as it is. */
INTERNAL void set_release_entries(zset *set);

INLINE const zset_allocator *set_allocator(const zset *set) {
    const zset_allocator *allocator = set->pool.memory.allocator;
    return set->is_watched ? ((const allocator_proxy *)allocator)->original : allocator;
}

/* The bytes of the struct itself. */
INLINE size_t size_of_set(bool has_records) {
    return sizeof(zset) + has_records * sizeof(record_state);
}

/* The kind of the first field. */
INLINE bool set_integers(const zset *set) {
    return is_integer_field(set->layout, 0);
}

INLINE size_t set_size(const zset *set) {
    return set->has_lanes ? set->list->size : listpack_count(set->pack);
}

/* ---- Direction ---- */

INLINE bool set_downward(const zset *set, uint32_t flags) {
    return set->descending != !!(flags & ZSET_REVERSE);
}

/* Turns the index of the first of `count` entries into the rank of the first, or back. */
INLINE size_t set_mirror(const zset *set, bool downward, size_t first, size_t count) {
    return downward ? set_size(set) - first - count : first;
}

#define EVERYTHING ((zset_range){0, ZSET_ALL})

/* How many of a range's ranks exist. */
INLINE size_t set_clamp(const zset *set, zset_range range) {
    size_t size = set_size(set);
    return range.first < size ? MIN(range.count, size - range.first) : 0;
}

/* With arrival ties, an entry's tie bytes end with a sequence number, which cursors hold too. It is
 * the arrival number plus 2^62, or in a descending set, which is read backwards, 2^63 - 1 less it.
 */
#define MAX_ARRIVALS ((uint64_t)1 << 62)

INLINE void set_store_arrival(const zset *set, uint8_t *extras, uint64_t number) {
    store64_big(extras + set->layout.field_bytes,
                set->descending ? 2 * MAX_ARRIVALS - 1 - number : MAX_ARRIVALS + number);
}

INLINE uint64_t set_load_arrival(const zset *set, const uint8_t *extras) {
    uint64_t sequence = load64_big(extras + set->layout.field_bytes);
    return set->descending ? 2 * MAX_ARRIVALS - 1 - sequence : sequence - MAX_ARRIVALS;
}

/* ---- Reading: read.c ---- */

/* What looking a member up found, for the write that follows. It is filled in place and never
 * copied: a wide load of fields that were just stored stalls. */
typedef struct {
    uint64_t hash;
    uint8_t *entry;   /* NULL if it is absent */
    dict_match match; /* in a skiplist */
    unsigned index;   /* in one block */
    leaf *target;     /* where the write will go, if that is known already */
} lookup;

INLINE zset_status set_check_member(const zset *set, zset_member member) {
    if (UNLIKELY(set->members == ZSET_INTEGER_MEMBERS && member.size != sizeof(int64_t)))
        return ZSET_WRONG_MEMBER_KIND;
    return UNLIKELY(member.size > ZSET_MAX_MEMBER_SIZE) ? ZSET_MEMBER_TOO_LONG : ZSET_OK;
}

INLINE zset_status set_check_payload(const zset *set, const zset_member *payload) {
    if (!set->layout.payloads) return ZSET_NO_PAYLOADS;
    return payload && payload->size > ZSET_MAX_PAYLOAD_SIZE ? ZSET_PAYLOAD_TOO_LONG : ZSET_OK;
}

ALWAYS_INLINE void set_find(const zset *set, zset_member member, lookup *found);
ALWAYS_INLINE void set_find_in_dict(const skiplist *list, zset_member member, uint64_t hash,
                                    lookup *found);

/* Up to CHUNK members. */
INTERNAL void set_find_many(const zset *set, const zset_member *members, size_t count,
                            lookup *found);

/* The same, for ranking, moving or removing them: it starts loading their leaves' rows. */
INTERNAL void set_find_with_leaves(const zset *set, const zset_member *members, size_t count,
                                   lookup *found);

INLINE zset_status set_find_present(const zset *set, zset_member member, lookup *found) {
    TRY(set_check_member(set, member));
    set_find(set, member, found);
    return found->entry ? ZSET_OK : ZSET_NOT_FOUND;
}

ALWAYS_INLINE position set_seek(const zset *set, size_t index);
ALWAYS_INLINE size_t set_index_of(const zset *set, const lookup *found);
ALWAYS_INLINE position set_position_of(const zset *set, const lookup *found);
INTERNAL item set_item_at(const zset *set, size_t index);

/* How many entries precede a gap, or have a lower key. */
INTERNAL size_t set_index_of_gap(const zset *set, const search_key *gap);
INTERNAL size_t set_index_of_key(const zset *set, uint64_t key);

INLINE size_t set_index_of_cut(const zset *set, key_cut cut) {
    return cut.past_all ? set_size(set) : set_index_of_key(set, cut.key);
}

/* For two entries of one block. It seldom has to read them. */
ALWAYS_INLINE bool set_scores_differ(const zset *set, position at, unsigned other);

/* The rank of the first entry with the score of this one. */
INTERNAL size_t set_shared_rank(const zset *set, bool downward, const item *entry);

/* ---- Writing: write.c ---- */

/* As set_find. Given the entry that is likely to be written, it finds that one's leaf while it
 * waits for the dict. */
ALWAYS_INLINE void set_find_for_write(zset *set, zset_member member, const item *likely,
                                      lookup *found);

/* Writes the entry of a member that was just looked up, with a new score, in a plain set. The
 * member is not long. With arrival ties, it has the next sequence number. */
ALWAYS_INLINE zset_status set_write(zset *set, const lookup *found, const item *entry);

/* The same in any set. The entry's payload is given apart: NULL keeps the old one. Unless it
 * `reorders`, it has its old score and sequence number. */
ALWAYS_INLINE zset_status set_put(zset *set, const lookup *found, const item *entry,
                                  const zset_member *payload, bool reorders);

/* A caller's empty payload may have NULL for its `data`, but here that means none. */
INLINE zset_member given_payload(const zset_member *payload) {
    if (!payload) return (zset_member){0};
    return payload->size ? *payload : (zset_member){"", 0};
}

/* Whether set_put would change nothing. */
INTERNAL bool set_has_already(const zset *set, const lookup *found, const item *entry,
                              const zset_member *payload);

/* Adds a member that was just found absent, whose long values the set has kept. It moves no
 * revision. */
INTERNAL zset_status set_insert(zset *set, const lookup *absent, const item *entry);

/* Starts loading what writing up to CHUNK of these keys will touch. */
INTERNAL void set_prefetch_writes(zset *set, const zset_member *members, const uint64_t *keys,
                                  size_t count);

/* These two are for a set that is not watched. */
ALWAYS_INLINE bool set_remove(zset *set, zset_member member);
ALWAYS_INLINE void set_remove_indexes(zset *set, size_t first, size_t count);

/* The same in any set; and as expiry does it, which loops do not notice. */
INTERNAL void set_remove_member(zset *set, zset_member member);
INTERNAL void set_remove_range(zset *set, size_t first, size_t count);
INTERNAL void set_remove_quietly(zset *set, size_t first, size_t count);

/* The parts of a write, for a transaction. The first adds an entry even if the member has one,
 * while `leaving` others wait to be removed. Nothing is compacted, and no revision moves, until the
 * last. */
INTERNAL zset_status set_add_entry(zset *set, const lookup *found, const item *entry,
                                   zset_member payload, size_t leaving);
INTERNAL void set_unlink_range(zset *set, size_t first, size_t count);
INTERNAL void set_finish_removal(zset *set);

/* The second writes all but the payload of an entry that keeps its rank, as it does if the first
 * returns true. */
INTERNAL bool set_keeps_rank(const zset *set, const lookup *found, const item *entry);
INTERNAL void set_overwrite(zset *set, const lookup *found, const item *entry);

/* Removes every entry, and starts afresh as a listpack. */
INTERNAL void set_clear(zset *set);

/* All that a write of one member does, once it is decided. */
typedef struct {
    const lookup *found;
    const item *entry;          /* NULL if the member expires at once */
    const zset_member *payload; /* as for set_put */
    bool reorders;
    bool evicts;
    size_t evicted_index; /* once the entry is in */
    zset_member evicted;
} set_change;

INLINE zset_status set_apply(zset *set, const set_change *what) {
    if (UNLIKELY(!what->entry)) {
        if (what->found->entry) set_remove_quietly(set, set_index_of(set, what->found), 1);
        return ZSET_OK;
    }
    TRY(set_put(set, what->found, what->entry, what->payload, what->reorders));
    if (what->evicts) set_remove_range(set, what->evicted_index, 1);
    return ZSET_OK;
}

/* ---- Where entries are kept: storage.c ---- */

enum { MAX_LANELESS_ENTRIES = IF_TINY(6, 128) }; /* in a set that is outgrown */

/* How many entries its one block may have. */
INLINE size_t set_block_limit(const zset *set) {
    return MIN(set->listpack_entries,
               set->outgrown ? MAX_LANELESS_ENTRIES : ZSET_MAX_LISTPACK_ENTRIES);
}

/* After a member was added, which made `size`. */
INLINE void set_note_growth(zset *set, size_t size, zset_member member) {
    if (!set->outgrown)
        set->outgrown = size > set_block_limit(set) || member.size > set->listpack_value;
}

/* Copies a member or a payload into the pool if it is long, and points `value` there. */
INTERNAL bool set_keep_value(zset *set, zset_member *value, uint8_t kind);

/* Frees a member or a payload that the set has kept, if it is long. */
INTERNAL void set_free_value(zset *set, zset_member value, uint8_t kind);

/* Gives an entry extras in `buffer`, with a payload, and keeps the long values of both. */
ALWAYS_INLINE bool set_keep_entry(zset *set, item *entry, zset_member payload,
                                  uint8_t buffer[MAX_EXTRAS_SIZE]);

/* Adds the entry that its one block has no room for, in place of the one at `replaced`, if that is
 * an index. */
INTERNAL zset_status set_grow_lanes(zset *set, item entry, size_t replaced);

/* Moves a short skiplist's entries into one block, if there is memory for it. */
INTERNAL void set_drop_lanes(zset *set);

INTERNAL void set_compact(zset *set);

#endif
