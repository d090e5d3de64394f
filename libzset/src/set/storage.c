/* Where a set's entries are kept: its encoding, its long values, and its pool. */
#include "walk.h"

/* ---- Changing encoding ---- */

/* The block goes last, so that a failure changes nothing, and the entry may be borrowed from it. */
INTERNAL zset_status set_grow_lanes(zset *set, item entry, size_t replaced) {
    const block *pack = set->pack;
    unsigned count = listpack_count(pack) + 1;
    unsigned index = listpack_search(set->layout, pack, &(search_key){entry, BEFORE_ITEM});
    skiplist *list;
    TRY(skiplist_new(&set->pool, set->layout, count, &list));
    item items[LEAF_CAPACITY];
    for (unsigned i = 0, some = 0; i < count; i++) {
        items[some] = i == index ? entry : block_item(pack, i - (i > index));
        some += i == index || i - (i > index) != replaced;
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
    for (unsigned i = 0; i < count; i++) bytes += item_size(set->layout, &items[i]);

    block *pack = listpack_new(&set->pool.memory, count, bytes);
    if (!pack) return;
    for (unsigned i = 0; i < count; i++)
        block_append(set->layout, pack, &items[i], listpack_digest(items[i].member));
    skiplist_free(set->list);
    set->pack = pack;
    set->has_lanes = false;
}

/* ---- Long values ---- */

INLINE bool is_long(zset_member value, uint8_t kind) {
    return kind == KIND_LONG_MEMBER ? member_is_long(value) : payload_is_long(value);
}

INTERNAL bool set_keep_value(zset *set, zset_member *value, uint8_t kind) {
    if (!is_long(*value, kind)) return true;
    long_value *kept = pool_allocate(&set->pool, sizeof *kept + value->size);
    if (!kept) return false;
    *kept = (long_value){kind, (uint32_t)value->size, 0};
    value->data = memcpy(kept->bytes, value->data, value->size);
    set->long_values++;
    return true;
}

INTERNAL void set_free_value(zset *set, zset_member value, uint8_t kind) {
    if (!is_long(value, kind)) return;
    pool_free(&set->pool, long_value_of(value), sizeof(long_value) + value.size);
    set->long_values--;
}

ALWAYS_INLINE bool set_keep_entry(zset *set, item *entry, zset_member payload,
                                  uint8_t buffer[MAX_EXTRAS_SIZE]) {
    if (member_is_long(entry->member) && !set_keep_value(set, &entry->member, KIND_LONG_MEMBER))
        return false;
    if (payload_is_long(payload) && !set_keep_value(set, &payload, KIND_LONG_PAYLOAD)) {
        set_free_value(set, entry->member, KIND_LONG_MEMBER);
        return false;
    }
    member_copy(buffer, (zset_member){entry->extras, set->layout.fixed_size});
    if (set->layout.payloads) extras_write_payload(set->layout, buffer, payload);
    entry->extras = buffer;
    return true;
}

/* ---- Compaction ---- */

static uint8_t *entry_with_payload(const zset *set, const long_value *kept) {
    if (set->has_lanes) return dict_find_payload(&set->list->dict, kept->bytes, kept->hash);
    unsigned index = 0;
    while (extras_payload(set->layout, block_item(set->pack, index).extras).data != kept->bytes)
        index++;
    return block_entry(set->pack, index);
}

static void relocate(void *context, void *object, const void *old) {
    zset *set = context;
    const long_value *kept = object;
    if (kept->kind == KIND_LONG_PAYLOAD) {
        extras_write_payload(set->layout, entry_extras(entry_with_payload(set, old)),
                             (zset_member){kept->bytes, kept->size});
    } else if (kept->kind == KIND_LONG_MEMBER) {
        zset_member member = {kept->bytes, kept->size};
        lookup found;
        set_find_many(set, &member, 1, &found);
        ASSERT(found.entry);
        entry_write_member(found.entry, member);
    } else {
        skiplist_relocate(set->list, object, old);
    }
}

INTERNAL void set_compact(zset *set) {
    pool_compact(&set->pool, relocate, set);
}
