/* A leaf's memory: growing, repacking, splitting, merging and appending leaves.
 *
 * A leaf is as large as its entries need. To grow, it is copied whole, and every handle stays good.
 * Any other change builds new leaves with their entries packed in order, and rewrites the handles.
 * An old leaf is freed last, as a new entry's member may be borrowed from it. */
#include "node.h"

enum {
    MAX_LEAF_SIZE = IF_TINY(1024, (1 << OFFSET_BITS) - POOL_HEADROOM),
    MAX_LEAF_BYTES = MAX_LEAF_SIZE - sizeof(leaf) - MAX_PREFIX_SIZE, /* of entries */
    MAX_PACKED_BYTES = MAX_LEAF_BYTES / 8 * 7, /* a leaf built with more would soon split */
    MAX_MERGED_COUNT = LEAF_CAPACITY / 8 * 7,
    MIN_SPLIT_COUNT =
        IF_TINY(2, 6), /* or one member coming and going could split a leaf each time */
    SIZE_STEP = IF_TINY(1, 2) * CACHE_LINE,
};

/* Entries on their way to new leaves. One that is new has no handle yet. */
typedef struct {
    unsigned count;
    item items[ROW + 1];
    handle handles[ROW + 1];
    uint64_t hashes[ROW + 1];
} moving_entries;

static size_t bytes_of(const skiplist *list, const item *items, unsigned count) {
    size_t bytes = 0;
    for (unsigned i = 0; i < count; i++) bytes += item_size(list->dict.layout, &items[i]);
    return bytes;
}

/* A leaf of few entries is mostly rows, so it looks for a merge sooner. */
static void set_min_live(block *any) {
    any->min_live = (uint16_t)(any->live * (any->count < LEAF_CAPACITY * 3 / 8 ? 7 : 4) / 10 + 1);
}

/* A leaf of at least `size` bytes, with no place in the list yet. */
static leaf *build_leaf(skiplist *list, const item *items, unsigned count, size_t size) {
    const entry_layout layout = list->dict.layout;
    const abbrev_codec codec = abbrev_fit(layout, items, count, LEAF_BITS, false);
    size_t bytes = bytes_of(list, items, count);
    ASSERT(count <= LEAF_CAPACITY && bytes <= MAX_LEAF_BYTES);
    size = pool_round_up(round_up(MAX(size, sizeof(leaf) + codec.prefix_size + bytes), SIZE_STEP));
    leaf *fresh = pool_allocate(list->dict.pool, size);
    if (!fresh) return NULL;

    block_init(&fresh->block, ROW, codec.prefix_size, (unsigned)(size - offsetof(leaf, block)));
    member_copy(fresh->prefix, (zset_member){item_tiebreak(layout, items).data, codec.prefix_size});
    unsigned repeats = 0, end = fresh->block.end;
    int32_t before = INT32_MIN;
    for (unsigned i = 0; i < count; i++) {
        search_key gap = gap_before(items[i]);
        int32_t abbrev = abbreviate(&codec, fresh->prefix, LEAF_BITS, layout, &gap);
        repeats += abbrev == before;
        fresh->abbrevs[i] = (int16_t)(before = abbrev);
        fresh->offsets[i] = (uint16_t)end;
        entry_write(layout, block_at(&fresh->block, end), &gap.at);
        end += item_size(layout, &gap.at);
    }
    fresh->node =
        (node){KIND_LEAF, .refit_countdown = refit_countdown_for(repeats), .codec = codec};
    fresh->block.count = (uint16_t)count;
    fresh->block.live = (uint16_t)bytes;
    fresh->block.end = (uint16_t)end;
    set_min_live(&fresh->block);
    list->dict.entry_size = (uint16_t)((unsigned)bytes / count);
    return fresh;
}

static void free_leaf(skiplist *list, leaf *any) {
    if (any) pool_free(list->dict.pool, any, leaf_size(any));
}

static void replace_leaf(skiplist *list, leaf *old, leaf *fresh) {
    fresh->node.id = old->node.id;
    fresh->node.parent = old->node.parent;
    fresh->node.slot = old->node.slot;
    lanes_relink(list, &fresh->node, old);
    free_leaf(list, old);
}

/* ---- Moving entries ---- */

/* Lists a leaf's entries, and starts loading their buckets. */
static void collect(const skiplist *list, const leaf *from, unsigned first, unsigned end,
                    moving_entries *moving) {
    if (!first) prefetch_lines(from->prefix, from->block.end - block_heap_start(ROW));
    unsigned at = moving->count;
    for (unsigned index = first; index < end; index++, at++) {
        item entry = entry_item(block_at(&from->block, from->offsets[index]));
        uint64_t hash = dict_stored_hash(&list->dict, entry.member);
        dict_prefetch_bucket(&list->dict, hash);
        moving->items[at] = entry;
        moving->handles[at] = handle_of(from->node.id, from->offsets[index]);
        moving->hashes[at] = hash;
    }
    moving->count = at;
}

/* The entries are now in `left`, and any more in `right`. All their slots are found before any is
 * written, since one entry's new handle can be another's old one. */
static void rewrite_handles(skiplist *list, moving_entries *moving, const leaf *left,
                            const leaf *right) {
    dict_slot slots[ROW + 1];
    unsigned cut = left->block.count;
    for (unsigned i = 0; i < moving->count; i++) {
        handle old = moving->handles[i];
        moving->handles[i] = i < cut ? handle_of(left->node.id, left->offsets[i])
                                     : handle_of(right->node.id, right->offsets[i - cut]);
        bool changes = old && old != moving->handles[i];
        slots[i] = changes ? dict_locate(&list->dict, old, moving->hashes[i]) : (dict_slot){0};
    }
    for (unsigned i = 0; i < moving->count; i++)
        if (slots[i].in) slot_set_handle(slots[i], moving->handles[i]);
}

static bool rebuild(skiplist *list, leaf *old, moving_entries *moving) {
    leaf *fresh = build_leaf(list, moving->items, moving->count, 0);
    if (!fresh) return false;
    replace_leaf(list, old, fresh);
    rewrite_handles(list, moving, fresh, fresh);
    return true;
}

INTERNAL void leaf_repack(skiplist *list, leaf *old) {
    /* Entries can fill the room that a short prefix leaves. The next insert splits such a leaf. */
    if (old->block.live > MAX_LEAF_BYTES) return;
    moving_entries moving;
    moving.count = 0;
    collect(list, old, 0, old->block.count, &moving);
    rebuild(list, old, &moving);
}

/* ---- Growing ---- */

ALWAYS_INLINE handle leaf_link(entry_layout layout, insert_position at, const item *entry,
                               unsigned offset) {
    block *in = &at.in->block;
    ASSERT(in->count < LEAF_CAPACITY && in->count + in->holes < ROW);
    entry_write(layout, block_at(in, offset), entry);
    rows16_open_column(at.in->offsets, at.index);
    at.in->offsets[at.index] = (uint16_t)offset;
    at.in->abbrevs[at.index] = at.abbrev;
    in->count++;
    in->live = (uint16_t)(in->live + item_size(layout, entry));
    add_to_spans(&at.in->node, 1);
    return handle_of(at.in->node.id, offset);
}

/* Takes `size` bytes from the smallest hole that has them. Returns their offset, or 0. */
static unsigned take_from_hole(leaf *in, unsigned size) {
    unsigned last = in->block.count + in->block.holes - 1U, best = ROW, best_left = UINT16_MAX;
    for (unsigned column = in->block.count; column <= last; column++) {
        unsigned left = (unsigned)in->abbrevs[column] - size; /* wraps if it is too small */
        best = left < best_left ? column : best;
        best_left = MIN(left, best_left);
    }
    if (best == ROW) return 0;
    unsigned offset = in->offsets[best];
    if (best_left > ENTRY_MEMBER_AT && last < ROW - 1) {
        in->offsets[best] = (uint16_t)(offset + size);
        in->abbrevs[best] = (int16_t)best_left;
    } else {
        in->offsets[best] = in->offsets[last];
        in->abbrevs[best] = in->abbrevs[last];
        in->block.holes--;
    }
    return offset;
}

/* Inserts at the heap's end, of a larger copy of the leaf if need be. */
static handle insert_at_end(skiplist *list, insert_position at, const item *entry, unsigned size) {
    leaf *old = at.in;
    size_t used = offsetof(leaf, block) + old->block.end;
    if (used + size > leaf_size(old)) {
        size_t wanted = round_up(used + size + used / 16 - CACHE_LINE / 4, SIZE_STEP);
        wanted = pool_round_up(MIN(wanted, MAX_LEAF_SIZE));
        leaf *grown = pool_allocate(list->dict.pool, wanted);
        if (!grown) return 0;
        at.in = memcpy(grown, old, used);
        grown->block.size = (uint16_t)(wanted - offsetof(leaf, block));
        set_min_live(&grown->block);
        lanes_relink(list, &grown->node, old);
    }
    block *in = &at.in->block;
    if (in->count + in->holes == ROW) in->holes--; /* its column is needed */
    handle added = leaf_link(list->dict.layout, at, entry, block_extend(in, size));
    if (at.in != old) free_leaf(list, old);
    return added;
}

/* How many entries go to the left. A run of writes in order, as at either end of the set, should
 * leave nearly full leaves behind it; one shows as a neighbour that was the last entry written. */
static unsigned choose_cut(const skiplist *list, insert_position at, const moving_entries *moving) {
    const block *old = &at.in->block;
    size_t bytes = bytes_of(list, moving->items, moving->count);
    unsigned newest = 0;
    for (unsigned i = 1; i < old->count; i++)
        newest = at.in->offsets[i] > at.in->offsets[newest] ? i : newest;
    if (bytes <= MAX_LEAF_BYTES && old->count > 2 * MIN_SPLIT_COUNT) {
        if (newest + 1 == at.index && at.index > old->count / 2U)
            return MIN(at.index + 1, moving->count - MIN_SPLIT_COUNT);
        if (newest == at.index && at.index < old->count / 2U) return MAX(at.index, MIN_SPLIT_COUNT);
    }
    unsigned cut = 0;
    for (size_t left = 0; 2 * left < bytes && cut < old->count; cut++)
        left += item_size(list->dict.layout, &moving->items[cut]);
    return cut;
}

static bool split(skiplist *list, insert_position at, moving_entries *moving) {
    unsigned cut = choose_cut(list, at, moving), rest = moving->count - cut;
    if (!table_make_room(&list->dict.table, &list->dict.pool->memory) ||
        !lanes_make_room(list, &at.in->node))
        return false;

    /* A new tail will fill as the old one did, so it need not grow there step by step. */
    size_t size = at.in == list->tail && at.index == at.in->block.count ? leaf_size(at.in) : 0;
    leaf *left = build_leaf(list, moving->items, cut, 0);
    leaf *right = left ? build_leaf(list, moving->items + cut, rest, size) : NULL;
    if (!right) {
        free_leaf(list, left);
        return false;
    }
    replace_leaf(list, at.in, left);
    right->node.id = table_add(&list->dict.table, &right->block);
    add_to_spans(&left->node, 1);
    /* Making room may have taken a separator from what was the first entry then. */
    if (at.index == 0) lanes_update_separator(list, &left->node);
    lanes_insert(list, &left->node, &right->node);
    rewrite_handles(list, moving, left, right);
    return true;
}

static handle insert_by_rebuilding(skiplist *list, insert_position at, item entry, unsigned size) {
    const block *old = &at.in->block;
    moving_entries moving;
    moving.count = 0;
    collect(list, at.in, 0, at.index, &moving);
    moving.items[moving.count] = entry;
    moving.handles[moving.count++] = 0;
    collect(list, at.in, at.index, old->count, &moving);

    if (old->count == LEAF_CAPACITY || old->live + size > MAX_PACKED_BYTES)
        return split(list, at, &moving) ? moving.handles[at.index] : 0;
    if (!rebuild(list, at.in, &moving)) return 0;
    add_to_spans(&leaf_of(table_block(&list->dict.table, moving.handles[at.index]))->node, 1);
    return moving.handles[at.index];
}

INTERNAL handle leaf_insert(skiplist *list, insert_position at, const item *entry) {
    const block *in = &at.in->block;
    unsigned size = item_size(list->dict.layout, entry);
    if (in->count < LEAF_CAPACITY && at.in->node.refit_countdown) {
        unsigned offset = take_from_hole(at.in, size);
        if (offset) return leaf_link(list->dict.layout, at, entry, offset);

        /* Members of many lengths leave holes that nothing fits. Past a quarter, repack. */
        unsigned heap = in->end + size - block_heap_start(ROW) - at.in->node.codec.prefix_size;
        bool is_dense = in->live + size >= heap - heap / 4;
        if (heap <= MAX_LEAF_BYTES && (in->end + size <= in->size || is_dense))
            return insert_at_end(list, at, entry, size);
    }
    return insert_by_rebuilding(list, at, *entry, size);
}

/* ---- Shrinking ---- */

/* Gives a leaf's id up, and so may give another leaf a lower one. */
static void drop_leaf(skiplist *list, leaf *gone) {
    block_table *table = &list->dict.table;
    table_remove(table, gone->node.id);
    lanes_remove(list, &gone->node);
    free_leaf(list, gone);
    for (block *last; (last = table_shrink(table, &list->dict.pool->memory));) {
        moving_entries moving;
        moving.count = 0;
        collect(list, leaf_of(last), 0, last->count, &moving);
        leaf_of(last)->node.id = table_add(table, last);
        rewrite_handles(list, &moving, leaf_of(last), leaf_of(last));
    }
}

static bool merge(skiplist *list, leaf *left, leaf *right) {
    if (left->block.count + right->block.count > MAX_MERGED_COUNT ||
        left->block.live + right->block.live > MAX_PACKED_BYTES)
        return false;
    moving_entries moving;
    moving.count = 0;
    collect(list, left, 0, left->block.count, &moving);
    collect(list, right, 0, right->block.count, &moving);
    if (!rebuild(list, left, &moving)) return false;
    drop_leaf(list, right);
    return true;
}

INTERNAL void leaf_shrink(skiplist *list, leaf *sparse) {
    if (!sparse->block.count) {
        drop_leaf(list, sparse);
        return;
    }
    /* A leaf at either end is being drained, so rebuilding it would be wasted work. */
    bool is_end = sparse == list->head || sparse == list->tail;
    sparse->block.min_live = is_end ? 1 : sparse->block.live / 2 + 1;
    if (is_end) return;
    node *sibling = lanes_smaller_sibling(&sparse->node);
    bool merged =
        sibling && (sibling->slot < sparse->node.slot ? merge(list, as_leaf(sibling), sparse)
                                                      : merge(list, sparse, as_leaf(sibling)));
    if (!merged) leaf_repack(list, sparse);
}

/* ---- Appending ---- */

static zset_status append_leaf(skiplist *list, const item *items, unsigned count, bool verify) {
    dict *members = &list->dict;
    uint64_t hashes[ROW];
    for (unsigned i = 0; i < count; i++) {
        hashes[i] = dict_hash(members, items[i].member);
        dict_prefetch_insert(members, hashes[i]);
        item_note_hash(members->layout, &items[i], hashes[i]);
    }
    bool has_room = table_make_room(&members->table, &members->pool->memory) &&
                    (!list->top || lanes_make_room(list, &list->tail->node));
    leaf *fresh = has_room ? build_leaf(list, items, count, 0) : NULL;
    if (!fresh) return ZSET_NO_MEMORY;
    fresh->node.id = table_add(&members->table, &fresh->block);
    if (list->top) {
        add_to_spans(&list->tail->node, (int32_t)count);
        lanes_insert(list, &list->tail->node, &fresh->node);
    } else {
        list->top = &(list->head = list->tail = fresh)->node;
    }
    list->size += count;

    for (unsigned i = 0; i < count; i++) {
        if (verify && dict_find(members, items[i].member, hashes[i]).entry) return ZSET_CORRUPT;
        if (!dict_make_room(members, hashes[i])) return ZSET_NO_MEMORY;
        dict_insert(members, handle_of(fresh->node.id, fresh->offsets[i]), hashes[i]);
    }
    return ZSET_OK;
}

INTERNAL zset_status skiplist_append(skiplist *list, const item *items, size_t count, bool verify) {
    for (unsigned some; count; items += some, count -= some) {
        some = (unsigned)MIN(count, LEAF_CAPACITY);
        while (bytes_of(list, items, some) > MAX_PACKED_BYTES) some -= some / 2;
        TRY(append_leaf(list, items, some, verify));
    }
    return ZSET_OK;
}
