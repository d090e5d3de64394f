/* Where a set's entries are kept: its encoding, its long members, and its pool. */
#include "walk.h"

/* ---- Changing encoding ---- */

/* The block goes last, so that a failure changes nothing, and the entry may be borrowed from it. */
INTERNAL zset_status set_grow_lanes(zset *set, item entry) {
    const block *pack = set->pack;
    unsigned count = listpack_count(pack) + 1;
    unsigned index = listpack_search(set->layout, pack, &(search_key){entry, BEFORE_ITEM});
    skiplist *list;
    TRY(skiplist_new(&set->pool, set->layout, count, &list));
    item items[LEAF_CAPACITY];
    for (unsigned i = 0, some = 0; i < count; i++) {
        items[some++] = i == index ? entry : block_item(set->layout, pack, i - (i > index));
        if (some < LEAF_CAPACITY * 3 / 4 && i + 1 < count) continue;
        if (skiplist_append(list, items, some, false) != ZSET_OK) {
            skiplist_free(list);
            return ZSET_NO_MEMORY;
        }
        some = 0;
    }
    skiplist_finish_appending(list);
    listpack_free(&set->pool.memory, set->pack);
    set->list = list;
    set->has_lanes = true;
    return ZSET_OK;
}

INTERNAL void set_drop_lanes(zset *set) {
    unsigned count = set->list->size, bytes = 0;
    item items[MAX_LANELESS_ENTRIES];
    ASSERT(count <= MAX_LANELESS_ENTRIES);
    walk over = walk_upward(set);
    for (size_t done = 0; done < count;) done += walk_next(&over, items + done);
    for (unsigned i = 0; i < count; i++) bytes += entry_size_for(set->layout, items[i].member);

    block *pack = listpack_new(&set->pool.memory, count, bytes);
    if (!pack) return;
    for (unsigned i = 0; i < count; i++)
        block_append(set->layout, pack, &items[i], listpack_digest(items[i].member));
    skiplist_free(set->list);
    set->pack = pack;
    set->has_lanes = false;
}

/* ---- Long members ---- */

INTERNAL bool set_keep_long_member(zset *set, zset_member *member) {
    long_member *kept = pool_allocate(&set->pool, sizeof *kept + member->size);
    if (!kept) return false;
    *kept = (long_member){KIND_LONG_MEMBER, (uint32_t)member->size, 0};
    member->data = memcpy(kept->bytes, member->data, member->size);
    set->long_members++;
    return true;
}

INTERNAL void set_free_long_member(zset *set, zset_member member) {
    pool_free(&set->pool, long_member_of(member), sizeof(long_member) + member.size);
    set->long_members--;
}

/* ---- Compaction ---- */

static void relocate(void *context, void *object, const void *old) {
    zset *set = context;
    const long_member *kept = object;
    if (kept->kind != KIND_LONG_MEMBER) {
        skiplist_relocate(set->list, object, old);
        return;
    }
    zset_member member = {kept->bytes, kept->size};
    lookup found;
    set_find_many(set, &member, 1, &found);
    ASSERT(found.entry);
    entry_write_member(set->layout, found.entry, member);
}

INTERNAL void set_compact(zset *set) {
    pool_compact(&set->pool, relocate, set);
}
