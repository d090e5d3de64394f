#include "listpack.h"

#include "../simd/simd.h"
#include "../util/hash.h"

enum { SLOT_BYTES = sizeof(uint32_t) + sizeof(uint64_t), LONG_SIZE = UINT8_MAX };

INLINE uint32_t *refs_of(const listpack *pack) {
    return (uint32_t *)pack->memory + pack->first;
}

INLINE uint64_t *keys_of(const listpack *pack) {
    return (uint64_t *)pack->memory + pack->capacity / 2 + pack->first;
}

INLINE uint8_t *heap_of(const listpack *pack) {
    return pack->memory + (size_t)pack->capacity * SLOT_BYTES;
}

INLINE size_t memory_size(const listpack *pack) {
    return (size_t)pack->capacity * SLOT_BYTES + pack->heap_size;
}

ALWAYS_INLINE uint64_t listpack_hash(zset_member member) {
    static const hash_secret well_mixed = {{0x243f6a8885a308d3, 0x93198a2e03707345}};
    return hash_bytes(&well_mixed, member);
}

/* ---- The heap. A size is one byte, or LONG_SIZE and four more. ---- */

INLINE uint32_t stored_size(bool arrival, zset_member member) {
    return (uint32_t)member.size + (member.size < LONG_SIZE ? 1 : 5) + (arrival ? 8 : 0);
}

ALWAYS_INLINE item listpack_item(const listpack *pack, bool arrival, uint32_t index) {
    const uint8_t *bytes = heap_of(pack) + (refs_of(pack)[index] & pack->offset_mask);
    size_t size = *bytes++;
    if (UNLIKELY(size == LONG_SIZE)) {
        size = load32(bytes);
        bytes += 4;
    }
    return (item){keys_of(pack)[index], arrival ? load64(bytes) : 0, {bytes + 8 * arrival, size}};
}

/* Appends to the heap, and gives the ref. */
INLINE uint32_t heap_append(listpack *pack, bool arrival, uint32_t hash, const item *entry) {
    uint32_t ref = (hash & ~pack->offset_mask) | pack->heap_used;
    uint8_t *bytes = heap_of(pack) + pack->heap_used;
    pack->heap_used += stored_size(arrival, entry->member);
    *bytes++ = (uint8_t)MIN(entry->member.size, LONG_SIZE);
    if (UNLIKELY(entry->member.size >= LONG_SIZE)) {
        store32(bytes, (uint32_t)entry->member.size);
        bytes += 4;
    }
    if (arrival) store64(bytes, entry->stamp);
    member_copy(bytes + 8 * arrival, entry->member);
    return ref;
}

/* ---- Reading ---- */

ALWAYS_INLINE lookup listpack_find(const listpack *pack, bool arrival, zset_member member) {
    uint64_t hash = listpack_hash(member);
    uint32_t wanted = (uint32_t)hash & ~pack->offset_mask;
    for (uint32_t at = 0; at < pack->count; at++) {
        at += words_scan(refs_of(pack) + at, pack->count - at, wanted, pack->offset_mask);
        if (at >= pack->count) break;
        item entry = listpack_item(pack, arrival, at);
        if (LIKELY(member_equal(entry.member, member))) return (lookup){hash, entry.key, at, true};
    }
    return (lookup){.hash = hash};
}

NOINLINE uint32_t rank_among_ties(const listpack *pack, bool arrival, uint32_t low,
                                  const probe *point) {
    /* Most ties are few, so gallop to the last of them before halving. */
    uint32_t step = 1;
    while (low + step < pack->count && keys_of(pack)[low + step] == point->at.key) step *= 2;
    for (uint32_t high = MIN(low + step, pack->count); low < high;) {
        uint32_t middle = (low + high) / 2;
        if (item_precedes(arrival, listpack_item(pack, arrival, middle), point))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

ALWAYS_INLINE uint32_t listpack_rank_of_probe(const listpack *pack, bool arrival,
                                              const probe *point) {
    if (!pack->count) return 0;
    const uint64_t *keys = keys_of(pack), *low = keys;
    for (uint32_t left = pack->count; left > 1; left -= left / 2)
        low += left / 2 & -(uint32_t)(low[left / 2 - 1] < point->at.key);
    uint32_t rank = (uint32_t)(low - keys);
    bool before_ties = arrival ? point->at.stamp == STAMP_BEFORE_ALL
                               : !point->at.member.size && point->reach == JUST_BEFORE;
    if (!before_ties && UNLIKELY(*low == point->at.key))
        return rank_among_ties(pack, arrival, rank, point);
    return rank + (*low < point->at.key);
}

ALWAYS_INLINE void listpack_read(const listpack *pack, bool arrival, const reading *read) {
    const listpack steady = *pack; /* which the entries written cannot alias */
    uint32_t index = (uint32_t)read->index, step = read->downward ? UINT32_MAX : 1;
    for (size_t done = 0; done < read->count; done++, index += step)
        reading_emit(read, done, listpack_item(&steady, arrival, index));
}

/* ---- Writing ---- */

INLINE void slide(listpack *pack, uint32_t to, uint32_t from, uint32_t count) {
    memmove(refs_of(pack) + to, refs_of(pack) + from, count * sizeof(uint32_t));
    memmove(keys_of(pack) + to, keys_of(pack) + from, count * sizeof(uint64_t));
}

/* Packs the live entries into a new allocation, with room for `needed` more bytes and to grow. */
NOINLINE bool repack(listpack *pack, account *owner, bool arrival, uint32_t needed) {
    const listpack old = *pack;
    uint64_t bytes = needed;
    for (uint32_t i = 0; i < old.count; i++)
        bytes += stored_size(arrival, listpack_item(&old, arrival, i).member);

    listpack fresh = {.capacity = (old.count + old.count / 2 + 5) & ~1U, .count = old.count};
    bytes = MIN(bytes * fresh.capacity / (old.count + 1), 2 * bytes + 256);
    fresh.heap_size = (uint32_t)MAX(bytes, SCAN_OVERREAD);
    fresh.offset_mask = (uint32_t)low_mask(bit_length(fresh.heap_size)) | old.offset_mask;
    fresh.memory = account_allocate(owner, memory_size(&fresh));
    if (!fresh.memory) return false;

    /* A scan reads past the live refs; tools that track unset memory would object. */
    memset(refs_of(&fresh) + old.count, 0, (fresh.capacity - old.count) * 4 + SCAN_OVERREAD);
    for (uint32_t i = 0; i < old.count; i++) {
        item entry = listpack_item(&old, arrival, i);
        refs_of(&fresh)[i] = heap_append(&fresh, arrival, refs_of(&old)[i], &entry);
        keys_of(&fresh)[i] = entry.key;
    }
    *pack = fresh;
    return true;
}

ALWAYS_INLINE bool listpack_insert(listpack *pack, account *owner, bool arrival, uint64_t hash,
                                   const item *entry, const probe *point) {
    uint32_t index = listpack_rank_of_probe(pack, arrival, point);
    uint32_t needed = stored_size(arrival, entry->member);
    listpack old = {0}; /* kept to the end, as the new member may be borrowed from it */
    if (UNLIKELY(pack->first + pack->count == pack->capacity ||
                 needed > pack->heap_size - pack->heap_used)) {
        old = *pack;
        if (!repack(pack, owner, arrival, needed)) return false;
    }
    slide(pack, index + 1, index, pack->count++ - index);
    keys_of(pack)[index] = entry->key;
    refs_of(pack)[index] = heap_append(pack, arrival, (uint32_t)hash, entry);
    if (UNLIKELY(old.memory)) account_release(owner, old.memory, memory_size(&old));
    return true;
}

ALWAYS_INLINE void listpack_rescore(listpack *pack, bool arrival, uint32_t index, const item *entry,
                                    const probe *point) {
    uint64_t *keys = keys_of(pack);
    uint32_t ref = refs_of(pack)[index], to = index;
    bool stays = (index == 0 || keys[index - 1] < entry->key) &
                 (index + 1 == pack->count || entry->key < keys[index + 1]);
    if (!stays) {
        to = listpack_rank_of_probe(pack, arrival, point);
        bool up = to > index;
        to -= up;
        uint32_t low = MIN(to, index);
        slide(pack, low + !up, low + up, MAX(to, index) - low);
        refs_of(pack)[to] = ref;
    }
    keys[to] = entry->key;
    if (arrival) store64((uint8_t *)listpack_item(pack, true, to).member.data - 8, entry->stamp);
}

ALWAYS_INLINE void listpack_remove(listpack *pack, account *owner, uint32_t index, uint32_t count) {
    pack->count -= count;
    if (UNLIKELY(!pack->count))
        listpack_clear(pack, owner);
    else if (index == 0)
        pack->first += count;
    else
        slide(pack, index, index + count, pack->count - index);
}

INTERNAL void listpack_clear(listpack *pack, account *owner) {
    account_release(owner, pack->memory, memory_size(pack));
    *pack = (listpack){0};
}

INTERNAL const char *listpack_check(const listpack *pack, bool arrival, size_t *bytes) {
    if (pack->memory) *bytes += memory_size(pack);
    if (pack->first + pack->count > pack->capacity || pack->heap_used > pack->heap_size)
        return "the listpack overruns its memory";
    for (uint32_t i = 0; i < pack->count; i++) {
        item here = listpack_item(pack, arrival, i);
        lookup found = listpack_find(pack, arrival, here.member);
        if (!found.present || found.where != i) return "the listpack does not find a member";
        if (i == 0) continue;
        item before = listpack_item(pack, arrival, i - 1);
        if (item_compare(arrival, &before, &here) >= 0) return "entries are out of order";
    }
    return NULL;
}
