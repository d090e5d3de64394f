#include "bigset.h"

#include "../os/random.h"
#include "sort.h"

INTERNAL zset_status bigset_new(account *owner, bool arrival, size_t expected, bigset **big) {
    struct {
        hash_secret secret;
        uint64_t coins;
    } seed;
    TRY(random_from_system(&seed, sizeof seed));
    bigset *fresh = account_allocate(owner, sizeof *fresh);
    if (!fresh) return ZSET_NO_MEMORY;
    *fresh = (bigset){.dict = {.secret = seed.secret, .store = &fresh->store},
                      .list = {.store = &fresh->store, .coins = seed.coins, .nodes.owner = owner}};
    records_init(&fresh->store, owner, arrival);
    if (!bigset_unorder(fresh, expected)) {
        bigset_free(fresh);
        return ZSET_NO_MEMORY;
    }
    *big = fresh;
    return ZSET_OK;
}

INTERNAL void bigset_empty(bigset *big) {
    skiplist_clear(&big->list);
    dict_clear(&big->dict);
    records_clear(&big->store);
    big->size = 0;
    big->unordered = big->pops.sound = false;
}

INTERNAL void bigset_free(bigset *big) {
    bigset_empty(big);
    account_release(big->store.pool.owner, big, sizeof *big);
}

INTERNAL bool bigset_unorder(bigset *big, size_t expected) {
    return big->unordered = dict_reserve(&big->dict, expected);
}

static bool sort_into_list(bigset *big) {
    const zset_allocator *allocator = big->store.pool.owner->allocator;
    handle *handles = scratch_allocate(allocator, big->size, sizeof *handles);
    if (!handles) return false;
    records_list(&big->store, handles);
    bool built = sort_records(&big->store, handles, big->size) &&
                 skiplist_append(&big->list, handles, big->size);
    scratch_release(allocator, handles, big->size, sizeof *handles);
    return built;
}

INTERNAL bool bigset_order(bigset *big) {
    if (!big->size) {
        bigset_empty(big);
        return true;
    }
    if (!big->list.size && !sort_into_list(big)) return false;
    skiplist_finish_appending(&big->list);
    big->unordered = false;
    return true;
}

/* ---- Finding ---- */

INLINE lookup find_hashed(const bigset *big, zset_member member, uint64_t hash) {
    dict_place place;
    handle record = LIKELY(big->size) ? dict_find(&big->dict, member, hash, &place) : NO_HANDLE;
    if (!record) return (lookup){.hash = hash};
    return (lookup){hash, record_key(&big->store, record), record, true};
}

ALWAYS_INLINE lookup bigset_find(const bigset *big, zset_member member) {
    return find_hashed(big, member, dict_hash(&big->dict, member));
}

INTERNAL void bigset_find_many(const bigset *big, const zset_member *members, size_t count,
                               lookup *found) {
    for (size_t i = 0; i < count; i++) {
        found[i].hash = dict_hash(&big->dict, members[i]);
        if (big->size) dict_prefetch_bucket(&big->dict, found[i].hash);
    }
    for (size_t i = 0; i < count && big->size; i++) dict_prefetch_record(&big->dict, found[i].hash);
    for (size_t i = 0; i < count; i++) found[i] = find_hashed(big, members[i], found[i].hash);
}

ALWAYS_INLINE void bigset_prefetch_write(const bigset *big, const lookup *found,
                                         const probe *point) {
    if (!big->list.top) return;
    skiplist_prefetch(&big->list, point);
    if (found->present)
        prefetch_lines(skiplist_block(&big->list, record_block(&big->store, found->where)),
                       sizeof(node));
}

ALWAYS_INLINE void bigset_read(const bigset *big, const reading *read) {
    const skiplist *list = &big->list;
    position at = skiplist_seek_rank(list, read->index);
    ptrdiff_t step = read->downward ? -1 : 1;

    /* The top ten are read so often that they stay in the cache. */
    bool at_an_end = at.block == list->head || at.block == list->tail;
    bool cold = skiplist_is_vast(list) && read->count > (at_an_end ? 16 : 1);
    for (size_t done = 0;;) {
        const handle *next = at.block->records + at.index;
        size_t left = read->count - done;
        size_t here = MIN(left, read->downward ? at.index + 1 : at.block->count - at.index);
        handle onward = read->downward ? at.block->previous : at.block->next;
        if (cold) {
            if (here < left) skiplist_prefetch_records(skiplist_block(list, onward));
            records_prefetch(&big->store, read->downward ? next + 1 - here : next, here);
        }
        for (size_t end = done + here; done < end; next += step)
            reading_emit(read, done++, record_item(&big->store, *next));
        if (LIKELY(here == left)) return;
        at.block = skiplist_block(list, onward);
        at.index = read->downward ? at.block->count - 1U : 0;
    }
}

/* ---- Writing ---- */

INLINE handle enter(bigset *big, uint64_t hash, const item *entry) {
    handle record =
        dict_make_room(&big->dict, hash) ? record_new(&big->store, entry, hash) : NO_HANDLE;
    if (UNLIKELY(!record)) return NO_HANDLE;
    dict_insert(&big->dict, record, hash);
    record_set_block(&big->store, record, big->size++); /* until it has one, for records_list */
    return record;
}

INTERNAL bool bigset_add_chunk(bigset *big, const chunk *some, bool in_order) {
    enum { AHEAD = 16 };
    uint64_t hashes[CHUNK];
    handle added[CHUNK];
    size_t count = 0;
    for (size_t i = 0; i < some->count + AHEAD; i++) {
        if (i < some->count) {
            hashes[i] = dict_hash(&big->dict, some->members[i]);
            dict_prefetch_bucket(&big->dict, hashes[i]);
        }
        if (i < AHEAD) continue;
        item entry = chunk_item(some, i - AHEAD);
        uint64_t hash = hashes[i - AHEAD];
        if (find_hashed(big, entry.member, hash).present) continue;
        if (!(added[count++] = enter(big, hash, &entry))) return false;
    }
    return !in_order || !count || skiplist_append(&big->list, added, count);
}

NOINLINE bool insert_first(bigset *big, item entry) {
    chunk one;
    one.count = 1;
    chunk_put(&one, 0, entry);
    if (bigset_unorder(big, 1) && bigset_add_chunk(big, &one, true)) return bigset_order(big);
    bigset_empty(big);
    return false;
}

ALWAYS_INLINE bool bigset_insert(bigset *big, const lookup *absent, const item *entry,
                                 const probe *point) {
    if (big->unordered) return enter(big, absent->hash, entry);
    if (UNLIKELY(!big->size)) return insert_first(big, *entry);
    opening room;
    if (!skiplist_find_room(&big->list, point, &room)) return false;
    handle record = enter(big, absent->hash, entry);
    if (LIKELY(record)) skiplist_insert(&big->list, room, record, entry);
    return record;
}

ALWAYS_INLINE bool bigset_rescore(bigset *big, const lookup *found, const item *entry,
                                  const probe *point) {
    if (LIKELY(!big->unordered)) return skiplist_rescore(&big->list, found->where, entry, point);
    record_set_score(&big->store, found->where, entry);
    return true;
}

INTERNAL const char *bigset_check(const bigset *big, size_t *bytes) {
    const shelf node_shelves[] = {big->list.blocks, big->list.runs};
    *bytes += sizeof *big;
    const char *problem = skiplist_check(&big->list);
    if (!problem) problem = dict_check(&big->dict, big->list.size, bytes);
    if (!problem) problem = pool_check(&big->list.nodes, node_shelves, 2, bytes);
    if (!problem)
        problem = pool_check(&big->store.pool, big->store.shelves, LONG_MEMBER + 1, bytes);
    if (problem) return problem;
    if (big->size != big->list.size) return "the size is wrong";
    for (size_t rank = 0; rank < big->size; rank++) {
        position place = skiplist_seek_rank(&big->list, rank);
        handle record = place.block->records[place.index];
        zset_member member = record_member(&big->store, record);
        if (bigset_find(big, member).where != record) return "the dict does not find a member";
        if (member.size >= LONG_MEMBER) *bytes += member.size;
    }
    return NULL;
}
