/* The "listpack" encoding: a small set in one allocation.
 *
 *     [ refs: 4 bytes each | keys: 8 bytes each | heap ]     heap: [ size | stamp | member ] ...
 *
 * Refs and keys are in order. A ref's low bits say where its member lies in the heap, and the rest
 * are bits of the member's hash, so one vector pass over the refs finds a member. That hash needs
 * no secret: the set's size limit bounds what collisions can cost.
 *
 * The heap only grows at its end. When it or the arrays run out, the live entries are packed into
 * a new allocation sized for them. */
#ifndef ZSET_LISTPACK_H
#define ZSET_LISTPACK_H

#include "../entry/encoding.h"
#include "../util/alloc.h"

/* All zeros is an empty listpack. */
typedef struct {
    uint8_t *memory;
    uint32_t capacity;
    uint32_t first, count; /* the live slots; popping the lowest entry just advances `first` */
    uint32_t heap_size, heap_used;
    uint32_t offset_mask;
} listpack;

/* Whether a listpack may have this many members of this many bytes in all, whatever the options. */
INLINE bool listpack_can_hold(uint64_t count, uint64_t bytes) {
    return count <= ZSET_MAX_LISTPACK_ENTRIES && bytes <= 1 << 29;
}

ALWAYS_INLINE lookup listpack_find(const listpack *pack, bool arrival, zset_member member);
ALWAYS_INLINE item listpack_item(const listpack *pack, bool arrival, uint32_t index);
ALWAYS_INLINE uint32_t listpack_rank_of_probe(const listpack *pack, bool arrival,
                                              const probe *point);
ALWAYS_INLINE void listpack_read(const listpack *pack, bool arrival, const reading *read);

ALWAYS_INLINE bool listpack_insert(listpack *pack, account *owner, bool arrival, uint64_t hash,
                                   const item *entry, const probe *point);
ALWAYS_INLINE void listpack_rescore(listpack *pack, bool arrival, uint32_t index, const item *entry,
                                    const probe *point);
ALWAYS_INLINE void listpack_remove(listpack *pack, account *owner, uint32_t index, uint32_t count);
INTERNAL void listpack_clear(listpack *pack, account *owner);

ALWAYS_INLINE uint64_t listpack_hash(zset_member member);

/* NULL, or the invariant that is broken. Adds its memory to `bytes`. */
INTERNAL const char *listpack_check(const listpack *pack, bool arrival, size_t *bytes);

#endif
