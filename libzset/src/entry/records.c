#include "records.h"

INTERNAL void records_init(records *store, account *owner, bool arrival) {
    *store = (records){.pool = {.owner = owner},
                       .arrival = arrival,
                       .member_offset = RECORD_STAMP + (arrival ? sizeof(uint64_t) : 0)};
}

/* Leaves the record's pointer NULL, by which records_clear knows a freed slot. */
NOINLINE void release_long_member(records *store, handle record) {
    zset_member member = record_member(store, record);
    account_release(store->pool.owner, (void *)member.data, member.size);
    memset(record_bytes(store, record) + store->member_offset, 0, sizeof member);
}

INTERNAL void records_clear(records *store) {
    for (uint32_t number = 1; number < store->pool.slab_count; number++) {
        const slab *home = &store->pool.slabs[number];
        if (home->label != LONG_MEMBER) continue;
        for (unsigned slot = 0; slot < home->touched; slot++)
            release_long_member(store, number << SLOT_BITS | slot);
    }
    pool_clear(&store->pool);
    memset(store->shelves, 0, sizeof store->shelves);
}

INLINE handle take_record(records *store, const item *entry, unsigned label, zset_member body) {
    unsigned stride = store->member_offset + (unsigned)body.size;
    handle record = pool_take(&store->pool, &store->shelves[label], stride, label);
    if (UNLIKELY(!record)) return NO_HANDLE;
    member_copy(record_bytes(store, record) + store->member_offset, body);
    record_set_score(store, record, entry);
    return record;
}

NOINLINE handle take_long_record(records *store, item entry, uint64_t hash) {
    void *copy = account_allocate(store->pool.owner, entry.member.size);
    if (!copy) return NO_HANDLE;
    long_member kept = {{memcpy(copy, entry.member.data, entry.member.size), entry.member.size},
                        hash};
    zset_member body = {&kept, sizeof kept};
    handle record = take_record(store, &entry, LONG_MEMBER, body);
    if (!record) account_release(store->pool.owner, copy, entry.member.size);
    return record;
}

ALWAYS_INLINE handle record_new(records *store, const item *entry, uint64_t hash) {
    if (UNLIKELY(entry->member.size >= LONG_MEMBER)) return take_long_record(store, *entry, hash);
    return take_record(store, entry, (unsigned)entry->member.size, entry->member);
}

ALWAYS_INLINE void record_free(records *store, handle record) {
    unsigned label = pool_slab(&store->pool, record)->label;
    if (UNLIKELY(label == LONG_MEMBER)) release_long_member(store, record);
    pool_give(&store->pool, &store->shelves[label], record);
}

INTERNAL void records_list(const records *store, handle *numbered) {
    for (uint32_t number = 1; number < store->pool.slab_count; number++) {
        for (unsigned slot = 0; slot < store->pool.slabs[number].touched; slot++) {
            handle record = number << SLOT_BITS | slot;
            numbered[record_block(store, record)] = record;
        }
    }
}
