#include "listpack.h"

#include "../simd/simd.h"
#include "../util/hash.h"

/* A search reads whole rows of digests, and so up to this far into the heap. */
enum { MIN_HEAP_SIZE = ROW * sizeof(uint16_t) };

ALWAYS_INLINE uint16_t listpack_digest(zset_member member) {
    static const hash_secret secret = PUBLIC_SECRET;
    return (uint16_t)(hash_bytes(&secret, member) >> 24);
}

/* ---- Reading ---- */

ALWAYS_INLINE bool listpack_find(const block *pack, zset_member member, uint16_t digest,
                                 unsigned *index) {
    if (!pack) return false;
    /* Backwards and to the end: leaving at the first match would be a branch that nothing
     * predicts. */
    const uint16_t *digests = block_digests(pack);
    unsigned first = pack->count;
    for (unsigned at = (unsigned)round_up(pack->count, ROW); at > 0;) {
        at -= ROW;
        uint64_t matches = row16_equal(digests + at, digest);
        unsigned here = at + (unsigned)__builtin_ctzll(matches | (uint64_t)1 << 63);
        first ^= (first ^ here) & -(unsigned)(matches != 0);
    }
    for (*index = first; *index < pack->count; ++*index)
        if (LIKELY(digests[*index] == digest &&
                   entry_has_member(block_entry(pack, *index), member)))
            return true;
    return false;
}

NOINLINE unsigned search_among_ties(entry_layout layout, const block *pack, unsigned low,
                                    search_key gap) {
    /* Most ties are few, so gallop to the last of them before halving. */
    unsigned step = 1;
    while (low + step < pack->count && entry_key(block_entry(pack, low + step)) == gap.at.key)
        step *= 2;
    return block_search(layout, pack, low, MIN(low + step, pack->count), &gap);
}

ALWAYS_INLINE unsigned listpack_search(entry_layout layout, const block *pack,
                                       const search_key *gap) {
    if (!pack) return 0;
    const uint16_t *offsets = block_offsets(pack), *low = offsets;
    const uint64_t key = gap->at.key;
    size_t left = pack->count;

    /* By quarters, as three loads at once take no longer than one. */
    for (size_t quarter; (quarter = left / 4); left -= 3 * quarter)
        low += quarter * (size_t)((entry_key(block_at(pack, low[quarter - 1])) < key) +
                                  (entry_key(block_at(pack, low[2 * quarter - 1])) < key) +
                                  (entry_key(block_at(pack, low[3 * quarter - 1])) < key));
    for (; left > 1; left--) low += entry_key(block_at(pack, *low)) < key;

    unsigned index = (unsigned)(low - offsets);
    uint64_t found = entry_key(block_at(pack, *low));
    if (gap->kind != BEFORE_KEY && UNLIKELY(found == key))
        return search_among_ties(layout, pack, index, *gap);
    return index + (found < key);
}

/* ---- Writing ---- */

INTERNAL block *listpack_new(counting_allocator *memory, unsigned count, unsigned bytes) {
    unsigned size = MIN(block_heap_start(count) + MAX(bytes, MIN_HEAP_SIZE), UINT16_MAX);
    block *fresh = counted_allocate(memory, size);
    if (!fresh) return NULL;
    block_init(fresh, count, 0, size);
    memset(block_at(fresh, fresh->end), 0, MIN_HEAP_SIZE);

    /* It may take twice what its entries need, and a little more. */
    if (size > 2048) fresh->min_live = (uint16_t)((size - 1920) * 3 / 8);
    return fresh;
}

INTERNAL void listpack_free(counting_allocator *memory, block *pack) {
    if (pack) counted_release(memory, pack, pack->size);
}

/* A copy with room for an entry of `size`, and for half as many again as it has. */
NOINLINE block *repack(counting_allocator *memory, entry_layout layout, const block *old,
                       unsigned size) {
    unsigned count = listpack_count(old), columns = (count + count / 2 + 5) & ~1U;
    unsigned bytes = (old ? old->live : 0) + size;
    block *fresh =
        listpack_new(memory, columns, MIN(bytes * columns / (count + 1), 2 * bytes + 256));
    for (unsigned i = 0; fresh && i < count; i++) {
        item entry = block_item(old, i);
        block_append(layout, fresh, &entry, block_digests(old)[i]);
    }
    return fresh;
}

INLINE void move_columns(block *pack, unsigned to, unsigned from, unsigned count) {
    uint16_t *offsets = block_offsets(pack), *digests = block_digests(pack);
    memmove(offsets + to, offsets + from, count * sizeof *offsets);
    memmove(digests + to, digests + from, count * sizeof *digests);
}

/* Moves one column, past those between its old index and its new one. */
INLINE void move_column(block *pack, unsigned to, unsigned from) {
    uint16_t offset = block_offsets(pack)[from], digest = block_digests(pack)[from];
    unsigned low = MIN(to, from), up = to > from;
    move_columns(pack, low + !up, low + up, MAX(to, from) - low);
    block_offsets(pack)[to] = offset;
    block_digests(pack)[to] = digest;
}

ALWAYS_INLINE bool listpack_insert(counting_allocator *memory, entry_layout layout, block **pack,
                                   const item *entry, uint16_t digest) {
    block *old = *pack, *in = old;
    unsigned index = listpack_search(layout, old, &(search_key){*entry, BEFORE_ITEM});
    unsigned size = item_size(layout, entry);
    if (UNLIKELY(!old || old->first + old->count == old->columns || old->end + size > old->size)) {
        if (!(in = repack(memory, layout, old, size))) return false;
        *pack = in;
    }
    block_append(layout, in, entry, digest);
    move_column(in, index, in->count - 1U);
    if (UNLIKELY(in != old)) listpack_free(memory, old); /* last: the member may be from it */
    return true;
}

ALWAYS_INLINE bool listpack_keeps_index(const block *pack, unsigned index, uint64_t key) {
    unsigned before = index - (index > 0), after = index + (index + 1U < pack->count);
    bool above_previous = before == index || entry_key(block_entry(pack, before)) < key;
    bool below_next = after == index || entry_key(block_entry(pack, after)) > key;
    return above_previous & below_next;
}

ALWAYS_INLINE void listpack_rescore(entry_layout layout, block *pack, unsigned index,
                                    const item *entry) {
    uint8_t *stored = block_entry(pack, index);
    if (!listpack_keeps_index(pack, index, entry->key)) {
        unsigned to = listpack_search(layout, pack, &(search_key){*entry, BEFORE_ITEM});
        move_column(pack, to - (to > index), index);
    }
    entry_overwrite(layout, stored, entry);
}

NOINLINE void shrink(counting_allocator *memory, entry_layout layout, block **pack) {
    block *smaller = repack(memory, layout, *pack, 0);
    if (!smaller) return;
    listpack_free(memory, *pack);
    *pack = smaller;
}

ALWAYS_INLINE void listpack_remove(counting_allocator *memory, entry_layout layout, block **pack,
                                   unsigned index, unsigned count) {
    block *from = *pack;
    ASSERT(count < from->count);
    if (count > 1) {
        block_cut(layout, (position){from, index}, count);
    } else {
        from->live = (uint16_t)(from->live - entry_size(layout, block_entry(from, index)));
        from->count--;
        if (index == 0)
            from->first++;
        else
            move_columns(from, index, index + 1, from->count - index);
    }
    if (UNLIKELY(from->live < from->min_live)) shrink(memory, layout, pack);
}

INTERNAL const char *listpack_check(entry_layout layout, const block *pack) {
    const char *problem = block_check(layout, pack);
    for (unsigned i = 0, found; !problem && i < pack->count; i++) {
        zset_member member = block_item(pack, i).member;
        if (!listpack_find(pack, member, listpack_digest(member), &found) || found != i)
            return "the listpack does not find a member";
    }
    return problem;
}
