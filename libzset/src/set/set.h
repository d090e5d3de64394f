/* The set, for the features above it. Only set.c looks at which encoding it has.
 *
 * Here everything ascends, whatever the set's options, and an `index` counts from the lowest
 * entry. A caller's `rank` counts in the direction asked; set_downward tells them apart. */
#ifndef ZSET_SET_H
#define ZSET_SET_H

#include "../listpack/listpack.h"
#include "bigset.h"

struct zset {
    union {
        listpack pack;
        bigset *big;
    };
    account account;
    uint64_t revision;
    uint64_t arrivals; /* the next arrival number */
    uint32_t listpack_entries, listpack_value;
    uint8_t members;
    bool is_big, integers, descending, arrival;
};

INLINE int32_t option_of_limit(uint32_t limit) {
    return limit ? (int32_t)limit : ZSET_LIMIT_ZERO;
}

/* ---- Direction ---- */

INLINE bool set_downward(const zset *set, uint32_t flags) {
    return set->descending != !!(flags & ZSET_REVERSE);
}

/* Turns the index of the first of `count` entries into the rank of the first, or back. */
ALWAYS_INLINE size_t set_mirror(const zset *set, bool downward, size_t first, size_t count);

/* Arrival numbers and stamps, in either direction. A descending set is read backwards, so its
 * stamps count down. */
INLINE uint64_t stamp_of_arrival(const zset *set, uint64_t number) {
    if (!set->arrival) return 0;
    return set->descending ? 2 * STAMP_COUNT - 1 - number : STAMP_COUNT + number;
}

INLINE uint64_t arrival_of_stamp(const zset *set, uint64_t stamp) {
    return set->descending ? 2 * STAMP_COUNT - 1 - stamp : stamp - STAMP_COUNT;
}

/* ---- Reading ---- */

INLINE zset_status set_check_member(const zset *set, zset_member member) {
    if (UNLIKELY(set->members == ZSET_INTEGER_MEMBERS && member.size != sizeof(int64_t)))
        return ZSET_WRONG_MEMBER_KIND;
    return UNLIKELY(member.size > ZSET_MAX_MEMBER_SIZE) ? ZSET_MEMBER_TOO_LONG : ZSET_OK;
}

ALWAYS_INLINE size_t set_size(const zset *set);
ALWAYS_INLINE lookup set_find(const zset *set, zset_member member);
ALWAYS_INLINE uint64_t set_stamp(const zset *set, const lookup *found);
ALWAYS_INLINE size_t set_index_of(const zset *set, const lookup *found);
ALWAYS_INLINE void set_read(const zset *set, const reading *read);
INTERNAL item set_item_at(const zset *set, size_t index);

/* How many entries precede a point, or have a lower key. */
INTERNAL size_t set_index_of_probe(const zset *set, const probe *point);
INTERNAL size_t set_index_of_key(const zset *set, uint64_t key);
ALWAYS_INLINE size_t set_index_of_cut(const zset *set, key_cut cut);

INLINE zset_status set_find_present(const zset *set, zset_member member, lookup *found) {
    TRY(set_check_member(set, member));
    *found = set_find(set, member);
    return found->present ? ZSET_OK : ZSET_NOT_FOUND;
}

#define EVERYTHING ((zset_range){0, ZSET_ALL})

/* How many of a range's ranks exist. */
INLINE size_t set_clamp(const zset *set, zset_range range) {
    size_t size = set_size(set);
    return range.first < size ? MIN(range.count, size - range.first) : 0;
}

/* The rank of the first entry with this key. */
INLINE size_t set_shared_rank(const zset *set, bool downward, uint64_t key) {
    return set_mirror(set, downward, set_index_of_cut(set, cut_beside(key, downward)), 0);
}

INTERNAL void set_find_many(const zset *set, const zset_member *members, size_t count,
                            lookup *found);

/* ---- Writing ---- */

/* Gives a member that was just looked up a new key, adding it if it is absent. */
ALWAYS_INLINE zset_status set_write(zset *set, const lookup *found, zset_member member,
                                    uint64_t key);

/* Starts loading what writing these keys will touch. */
INTERNAL void set_prefetch_writes(const zset *set, const zset_member *members, const uint64_t *keys,
                                  size_t count);

ALWAYS_INLINE bool set_remove(zset *set, zset_member member);
ALWAYS_INLINE void set_remove_indexes(zset *set, size_t first, size_t count);

/* ---- Filling in bulk ---- */

/* Has `fill` give an empty set between `least` and `most` members. Meanwhile the set keeps no
 * order, so set_find and the writes cost a hash table's time, and nothing else works; then it sorts
 * once and fills blocks in order. Any failure leaves the set as it was. */
typedef zset_status (*filler)(zset *set, const void *source);
INTERNAL zset_status set_fill(zset *set, size_t least, size_t most, filler fill,
                              const void *source);

/* As set_write, in bulk, with the stamp that `entry` has. */
INTERNAL zset_status set_place(zset *set, const lookup *found, const item *entry);

/* The same for a chunk, leaving out members that the set already has. If every entry comes
 * this way and ascends, `in_order` saves the sort. */
INTERNAL zset_status set_add_chunk(zset *set, const chunk *some, bool in_order);

#endif
