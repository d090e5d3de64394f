/* Taking entries out of a big set: by member, by range, and from its ends. */
#include "bigset.h"
#include "compact.h"

/* After every removal. */
INLINE void give_memory_back(bigset *big) {
    if (UNLIKELY(big->store.pool.sparse)) {
        big->pops.sound = false;
        compact_records(&big->store, &big->dict, &big->list);
    }
    if (UNLIKELY(big->list.nodes.sparse)) compact_nodes(&big->list);
}

ALWAYS_INLINE bool bigset_remove(bigset *big, zset_member member) {
    uint64_t hash = dict_hash(&big->dict, member);
    dict_place place;
    handle record = big->size ? dict_find(&big->dict, member, hash, &place) : NO_HANDLE;
    if (!record) return false;
    if (UNLIKELY(--big->size == 0)) {
        bigset_empty(big);
        return true;
    }
    prefetch_lines(skiplist_block(&big->list, record_block(&big->store, record)), sizeof(node));
    big->pops.sound = false;
    dict_remove(&big->dict, place, hash);
    skiplist_remove(&big->list, skiplist_locate(&big->list, record), 1);
    record_free(&big->store, record);
    give_memory_back(big);
    return true;
}

INLINE void forget(bigset *big, handle record, uint64_t hash) {
    dict_remove(&big->dict, dict_locate(&big->dict, record, hash), hash);
    record_free(&big->store, record);
}

NOINLINE void remove_many_ranks(bigset *big, size_t rank, size_t count) {
    big->pops.sound = false;
    while (count) {
        position first = skiplist_seek_rank(&big->list, rank);
        unsigned here = (unsigned)MIN(count, first.block->count - first.index);
        const handle *leaving = first.block->records + first.index;
        uint64_t hashes[ROW];
        records_prefetch(&big->store, leaving, here);
        for (unsigned i = 0; i < here; i++) {
            hashes[i] = dict_hash_of_record(&big->dict, leaving[i]);
            dict_prefetch_bucket(&big->dict, hashes[i]);
        }
        for (unsigned i = 0; i < here; i++) forget(big, leaving[i], hashes[i]);
        skiplist_remove(&big->list, first, here);
        give_memory_back(big);
        count -= here;
    }
}

NOINLINE void forecast_pops(bigset *big, position end) {
    forecast *next = &big->pops;
    unsigned count = next->left = MIN(end.block->count, COUNT_OF(next->records));
    for (unsigned i = 0; i < count; i++)
        next->records[count - 1 - i] = end.block->records[end.index ? end.index - i : i];
    handle onward = end.index ? end.block->previous : end.block->next;
    if (skiplist_is_vast(&big->list)) {
        records_prefetch(&big->store, next->records, count);
        if (onward) prefetch_lines(skiplist_block(&big->list, onward), sizeof(node));
    }
    for (unsigned i = count; i-- > 0;) {
        next->hashes[i] = dict_hash_of_record(&big->dict, next->records[i]);
        dict_prefetch_bucket(&big->dict, next->hashes[i]);
    }
    next->sound = true;
}

/* A forecast that fails still counts down, so at worst a pop hashes twice. */
INLINE uint64_t hash_for_pop(bigset *big, position end, handle record) {
    forecast *next = &big->pops;
    if (UNLIKELY(!next->left)) forecast_pops(big, end);
    next->sound &= next->records[--next->left] == record;
    return LIKELY(next->sound) ? next->hashes[next->left] : dict_hash_of_record(&big->dict, record);
}

ALWAYS_INLINE void bigset_remove_ranks(bigset *big, size_t rank, size_t count) {
    big->size -= (uint32_t)count;
    if (UNLIKELY(!big->size)) {
        bigset_empty(big);
    } else if (count > 1 || (rank > 0 && rank < big->size)) {
        remove_many_ranks(big, rank, count);
    } else {
        position end = skiplist_seek_rank(&big->list, rank);
        handle record = end.block->records[end.index];
        uint64_t hash = hash_for_pop(big, end, record);
        skiplist_remove(&big->list, end, 1);
        forget(big, record, hash);
        give_memory_back(big);
    }
}
