#include "set.h"

/* ---- Reading ---- */

ALWAYS_INLINE size_t set_size(const zset *set) {
    return set->is_big ? set->big->size : set->pack.count;
}

ALWAYS_INLINE size_t set_mirror(const zset *set, bool downward, size_t first, size_t count) {
    return downward ? set_size(set) - first - count : first;
}

ALWAYS_INLINE lookup set_find(const zset *set, zset_member member) {
    if (set->is_big) return bigset_find(set->big, member);
    return listpack_find(&set->pack, set->arrival, member);
}

INTERNAL void set_find_many(const zset *set, const zset_member *members, size_t count,
                            lookup *found) {
    if (set->is_big)
        bigset_find_many(set->big, members, count, found);
    else
        for (size_t i = 0; i < count; i++)
            found[i] = listpack_find(&set->pack, set->arrival, members[i]);
}

ALWAYS_INLINE uint64_t set_stamp(const zset *set, const lookup *found) {
    if (set->is_big) return record_stamp(&set->big->store, found->where);
    return listpack_item(&set->pack, set->arrival, found->where).stamp;
}

ALWAYS_INLINE size_t set_index_of(const zset *set, const lookup *found) {
    return set->is_big ? skiplist_rank_of_record(&set->big->list, found->where) : found->where;
}

/* This and count_before are inlined into set_index_of_key, where they shrink for its constants. */
INLINE item item_at(const zset *set, size_t index) {
    if (!set->is_big) return listpack_item(&set->pack, set->arrival, (uint32_t)index);
    position place = skiplist_seek_rank(&set->big->list, index);
    return record_item(&set->big->store, place.block->records[place.index]);
}

INTERNAL item set_item_at(const zset *set, size_t index) {
    return item_at(set, index);
}

INLINE size_t count_before(const zset *set, const probe *point) {
    if (!set->is_big) return listpack_rank_of_probe(&set->pack, set->arrival, point);
    return set->big->size ? skiplist_rank_of_probe(&set->big->list, point) : 0;
}

INTERNAL size_t set_index_of_probe(const zset *set, const probe *point) {
    return count_before(set, point);
}

INTERNAL size_t set_index_of_key(const zset *set, uint64_t key) {
    /* Many ranges start at the lowest score. */
    if (!set_size(set) || key <= item_at(set, 0).key) return 0;
    return count_before(set, &(probe){{key, STAMP_BEFORE_ALL, {"", 0}}, JUST_BEFORE});
}

ALWAYS_INLINE size_t set_index_of_cut(const zset *set, key_cut cut) {
    return cut.past_all ? set_size(set) : set_index_of_key(set, cut.key);
}

ALWAYS_INLINE void set_read(const zset *set, const reading *read) {
    if (set->is_big)
        bigset_read(set->big, read);
    else
        listpack_read(&set->pack, set->arrival, read);
}

/* ---- Changing encoding ---- */

static void release_encoding(zset *set) {
    if (set->is_big)
        bigset_free(set->big);
    else
        listpack_clear(&set->pack, &set->account);
    set->pack = (listpack){0};
    set->is_big = false;
}

static void adopt(zset *set, bigset *big) {
    release_encoding(set);
    set->big = big;
    set->is_big = true;
}

INLINE bool listpack_has_room(const zset *set, zset_member member) {
    return set->pack.count < set->listpack_entries && member.size <= set->listpack_value &&
           listpack_can_hold(set->pack.count + 1, (uint64_t)set->pack.heap_used + member.size);
}

/* Adds the entry that the listpack has no room for. The listpack goes last, so that a failure
 * changes nothing, and so that the entry may be borrowed from it. */
NOINLINE zset_status outgrow_listpack(zset *set, item entry) {
    uint32_t count = set->pack.count;
    bigset *big;
    TRY(bigset_new(&set->account, set->arrival, count + 1, &big));
    chunk some;
    bool copied = true;
    for (uint32_t i = 0; copied && i <= count; i++) {
        chunk_put(&some, i % CHUNK, i < count ? listpack_item(&set->pack, set->arrival, i) : entry);
        some.count = i % CHUNK + 1;
        if (some.count == CHUNK || i == count) copied = bigset_add_chunk(big, &some, false);
    }
    if (!copied || !bigset_order(big)) {
        bigset_free(big);
        return ZSET_NO_MEMORY;
    }
    adopt(set, big);
    return ZSET_OK;
}

static bool fits_listpack(const zset *set) {
    size_t count = set_size(set);
    if (count > set->listpack_entries) return false;
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        size_t size = set_item_at(set, i).member.size;
        if (size > set->listpack_value) return false;
        bytes += size;
    }
    return listpack_can_hold(count, bytes);
}

static zset_status shrink_to_listpack(zset *set) {
    listpack pack = {0};
    for (size_t i = 0; i < set_size(set); i++) {
        probe point = {set_item_at(set, i), JUST_BEFORE};
        uint64_t hash = listpack_hash(point.at.member);
        if (!listpack_insert(&pack, &set->account, set->arrival, hash, &point.at, &point)) {
            listpack_clear(&pack, &set->account);
            return ZSET_NO_MEMORY;
        }
    }
    release_encoding(set);
    set->pack = pack;
    return ZSET_OK;
}

/* ---- Writing ---- */

INLINE zset_status put(zset *set, const lookup *found, const item *entry, const probe *point) {
    bool done = true;
    if (set->is_big) {
        if (found->present)
            done = bigset_rescore(set->big, found, entry, point);
        else if (LIKELY(set->big->size < ZSET_MAX_MEMBERS))
            done = bigset_insert(set->big, found, entry, point);
        else
            return ZSET_FULL;
    } else if (found->present) {
        listpack_rescore(&set->pack, set->arrival, found->where, entry, point);
    } else if (LIKELY(listpack_has_room(set, entry->member))) {
        done = listpack_insert(&set->pack, &set->account, set->arrival, found->hash, entry, point);
    } else {
        return outgrow_listpack(set, *entry);
    }
    return LIKELY(done) ? ZSET_OK : ZSET_NO_MEMORY;
}

ALWAYS_INLINE zset_status set_write(zset *set, const lookup *found, zset_member member,
                                    uint64_t key) {
    if (UNLIKELY(set->arrivals == STAMP_COUNT)) return ZSET_FULL; /* only after a forged snapshot */
    item entry = {key, stamp_of_arrival(set, set->arrivals), member};
    probe point = probe_for_write(&entry, set->descending);
    TRY(put(set, found, &entry, &point));
    set->arrivals += set->arrival;
    set->revision++;
    return ZSET_OK;
}

INTERNAL zset_status set_place(zset *set, const lookup *found, const item *entry) {
    return put(set, found, entry, &(probe){*entry, JUST_BEFORE});
}

INTERNAL void set_prefetch_writes(const zset *set, const zset_member *members, const uint64_t *keys,
                                  size_t count) {
    if (!set->is_big) return;
    lookup found[CHUNK];
    bigset_find_many(set->big, members, count, found);
    for (size_t i = 0; i < count; i++) {
        probe point = probe_for_write(&(item){keys[i], 0, members[i]}, set->descending);
        bigset_prefetch_write(set->big, &found[i], &point);
    }
}

ALWAYS_INLINE bool set_remove(zset *set, zset_member member) {
    if (set->is_big) {
        if (!bigset_remove(set->big, member)) return false;
    } else {
        lookup found = listpack_find(&set->pack, set->arrival, member);
        if (!found.present) return false;
        listpack_remove(&set->pack, &set->account, found.where, 1);
    }
    set->revision++;
    return true;
}

ALWAYS_INLINE void set_remove_indexes(zset *set, size_t first, size_t count) {
    set->revision++;
    if (set->is_big)
        bigset_remove_ranks(set->big, first, count);
    else
        listpack_remove(&set->pack, &set->account, (uint32_t)first, (uint32_t)count);
}

/* ---- Filling in bulk ---- */

/* Up to here, writing into a listpack directly is quicker than sorting. */
enum { BULK_LEAST = IF_TINY(6, 128) };

static zset_status become_unordered(zset *set, size_t expected) {
    if (set->is_big) return bigset_unorder(set->big, expected) ? ZSET_OK : ZSET_NO_MEMORY;
    bigset *big;
    TRY(bigset_new(&set->account, set->arrival, expected, &big));
    adopt(set, big);
    return ZSET_OK;
}

INTERNAL zset_status set_add_chunk(zset *set, const chunk *some, bool in_order) {
    if (set->is_big && set->big->unordered)
        return bigset_add_chunk(set->big, some, in_order) ? ZSET_OK : ZSET_NO_MEMORY;
    for (size_t i = 0; i < some->count; i++) {
        item entry = chunk_item(some, i);
        lookup found = set_find(set, entry.member);
        if (!found.present) TRY(set_place(set, &found, &entry));
    }
    return ZSET_OK;
}

static zset_status settle_encoding(zset *set, bool was_big) {
    if (!set->is_big || !set->big->unordered) return ZSET_OK;
    if (!bigset_order(set->big)) return ZSET_NO_MEMORY;
    return !was_big && fits_listpack(set) ? shrink_to_listpack(set) : ZSET_OK;
}

INTERNAL zset_status set_fill(zset *set, size_t least, size_t most, filler fill,
                              const void *source) {
    const zset before = *set;
    set->account.filling = true;
    zset_status status = most > BULK_LEAST ? become_unordered(set, least) : ZSET_OK;
    if (status == ZSET_OK) status = fill(set, source);
    if (status == ZSET_OK) status = settle_encoding(set, before.is_big);
    set->account.filling = false;
    if (status == ZSET_OK) return ZSET_OK;

    if (before.is_big)
        bigset_empty(set->big);
    else
        release_encoding(set);
    set->revision = before.revision;
    set->arrivals = before.arrivals;
    return status;
}

/* ---- The public calls that depend on the encoding ---- */

void zset_clear(zset *set) {
    set->revision += set_size(set) > 0;
    release_encoding(set);
}

const char *zset_encoding(const zset *set) {
    /* A listpack of no entries has no room for a first member, and costs nothing until then. */
    return set->is_big || !set->listpack_entries ? "skiplist" : "listpack";
}

zset_status zset_check(const zset *set, const char **problem) {
    size_t bytes = sizeof *set;
    const char *broken = set->is_big ? bigset_check(set->big, &bytes)
                                     : listpack_check(&set->pack, set->arrival, &bytes);
    if (!broken && bytes != set->account.held) broken = "the byte count is wrong";
    if (broken && problem) *problem = broken;
    return broken ? ZSET_CORRUPT : ZSET_OK;
}
