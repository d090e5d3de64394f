#include "pool.h"

enum {
    SLAB_MOST_SLOTS = IF_TINY(8, 1 << SLOT_BITS),
    SLAB_LEAST_BYTES = IF_TINY(1, 256),
    SLAB_MOST_BYTES = 1 << 18,
    MOST_SLABS = 1 << (32 - SLOT_BITS),
    WORTH_COMPACTING = IF_TINY(0, 1 << 19), /* bytes that the whole set holds */
};

INLINE size_t slab_bytes(unsigned capacity, unsigned stride) {
    return (size_t)capacity * stride + (stride % CACHE_LINE ? 0 : CACHE_LINE - 8);
}

static void shelve(pool *slots, shelf *on, uint32_t number) {
    slots->slabs[number].previous = 0;
    slots->slabs[number].next = on->open;
    if (on->open) slots->slabs[on->open].previous = number;
    on->open = number;
}

static void unshelve(pool *slots, shelf *from, const slab *leaving) {
    if (leaving->next) slots->slabs[leaving->next].previous = leaving->previous;
    *(leaving->previous ? &slots->slabs[leaving->previous].next : &from->open) = leaving->next;
}

static bool grow_slab_table(pool *slots) {
    uint32_t size = MAX(8, 2 * slots->table_size);
    slab *table = size > MOST_SLABS ? NULL : account_allocate(slots->owner, size * sizeof(slab));
    if (!table) return false;
    if (slots->slabs) {
        memcpy(table, slots->slabs, slots->table_size * sizeof(slab));
        account_release(slots->owner, slots->slabs, slots->table_size * sizeof(slab));
    } else {
        table[slots->slab_count++] = (slab){0};
    }
    slots->slabs = table;
    slots->table_size = size;
    return true;
}

NOINLINE bool add_slab(pool *slots, shelf *to, unsigned stride, unsigned label) {
    bool table_is_full = !slots->unused && slots->slab_count == slots->table_size;
    if (table_is_full && !grow_slab_table(slots)) return false;

    unsigned capacity = MAX(to->capacity / 8, SLAB_LEAST_BYTES / stride + 1);
    capacity = MIN(capacity, MIN(SLAB_MOST_SLOTS, SLAB_MOST_BYTES / stride));
    uint8_t *memory = account_allocate(slots->owner, slab_bytes(capacity, stride));
    if (!memory) return false;

    uint32_t number = slots->unused;
    if (number)
        slots->unused = slots->slabs[number].next;
    else
        number = slots->slab_count++;
    uint16_t padding = stride % CACHE_LINE ? 0 : -(uintptr_t)memory % CACHE_LINE;
    slots->slabs[number] = (slab){.slots = memory + padding,
                                  .stride = (uint16_t)stride,
                                  .label = (uint16_t)label,
                                  .capacity = (uint16_t)capacity,
                                  .padding = padding};
    to->capacity += capacity;
    shelve(slots, to, number);
    return true;
}

static void release_slab(pool *slots, slab *empty) {
    account_release(slots->owner, empty->slots - empty->padding,
                    slab_bytes(empty->capacity, empty->stride));
    *empty = (slab){.next = slots->unused};
    slots->unused = (uint32_t)(empty - slots->slabs);
}

NOINLINE void retire_slab(pool *slots, shelf *from, slab *empty) {
    /* A busy shelf's last room stays, or one member coming and going would map a slab each time. */
    if (!empty->previous && !empty->next && from->live > empty->capacity) return;
    unshelve(slots, from, empty);
    from->capacity -= empty->capacity;
    release_slab(slots, empty);
}

ALWAYS_INLINE handle pool_take(pool *slots, shelf *from, unsigned stride, unsigned label) {
    if (UNLIKELY(!from->open) && !add_slab(slots, from, stride, label)) return NO_HANDLE;
    slab *home = &slots->slabs[from->open];
    handle taken = from->open << SLOT_BITS;
    from->live++;
    if (home->live == home->touched) {
        taken |= home->touched++;
    } else {
        taken |= home->free_slot;
        home->free_slot = (uint16_t)first_word(pool_address(slots, taken));
    }
    if (UNLIKELY(++home->live == home->capacity)) unshelve(slots, from, home);
    return taken;
}

ALWAYS_INLINE void pool_give(pool *slots, shelf *to, handle slot) {
    slab *home = &slots->slabs[slot >> SLOT_BITS];
    set_first_word(pool_address(slots, slot), home->free_slot);
    home->free_slot = (uint16_t)(slot & low_mask(SLOT_BITS));
    if (UNLIKELY(home->live == home->capacity)) shelve(slots, to, slot >> SLOT_BITS);
    if (UNLIKELY(--home->live == 0)) retire_slab(slots, to, home);
    if (UNLIKELY(--to->live < to->capacity / 8) && slots->owner->held > WORTH_COMPACTING)
        slots->sparse = to;
}

/* A slab that is at most a quarter full, and whose slots fit in the rest of its shelf. */
static slab *slab_to_clear(const pool *slots, const shelf *sparse) {
    for (uint32_t number = sparse->open; number; number = slots->slabs[number].next) {
        slab *each = &slots->slabs[number];
        if (each->live <= each->capacity / 4 && sparse->live <= sparse->capacity - each->capacity)
            return each;
    }
    return NULL;
}

INTERNAL bool pool_evacuate(pool *slots, evacuation *from) {
    shelf *sparse = from->shelf = slots->sparse;
    slots->sparse = NULL;
    const slab *cleared = slab_to_clear(slots, sparse);
    if (!cleared) return false;
    unshelve(slots, sparse, cleared);
    sparse->capacity -= cleared->capacity;
    sparse->live -= cleared->live;

    from->count = 0;
    from->slab = (uint32_t)(cleared - slots->slabs);
    for (handle slot = from->slab << SLOT_BITS; from->count < cleared->live; slot++) {
        from->slots[from->count] = slot;
        from->count += first_word(pool_address(slots, slot)) >> SLOT_BITS != 0;
    }
    return true;
}

INTERNAL handle pool_move(pool *slots, const evacuation *from, handle slot) {
    const slab *home = pool_slab(slots, slot);
    handle moved = pool_take(slots, from->shelf, home->stride, home->label);
    memcpy(pool_address(slots, moved), pool_address(slots, slot), home->stride);
    return moved;
}

INTERNAL void pool_finish_evacuation(pool *slots, const evacuation *from) {
    release_slab(slots, &slots->slabs[from->slab]);
}

INTERNAL void pool_clear(pool *slots) {
    for (uint32_t number = 1; number < slots->slab_count; number++)
        if (slots->slabs[number].capacity) release_slab(slots, &slots->slabs[number]);
    account_release(slots->owner, slots->slabs, slots->table_size * sizeof(slab));
    *slots = (pool){.owner = slots->owner};
}

INTERNAL const char *pool_check(const pool *slots, const shelf *shelves, size_t shelf_count,
                                size_t *bytes) {
    if (slots->slab_count > slots->table_size) return "the slab count overruns its table";
    uint64_t live = 0, capacity = 0;
    *bytes += slots->table_size * sizeof(slab);
    for (uint32_t number = 1; number < slots->slab_count; number++) {
        const slab *each = &slots->slabs[number];
        if (each->live > each->touched || each->touched > each->capacity)
            return "a slab miscounts its slots";
        live += each->live, capacity += each->capacity;
        if (each->capacity) *bytes += slab_bytes(each->capacity, each->stride);
    }
    for (size_t i = 0; i < shelf_count; i++)
        live -= shelves[i].live, capacity -= shelves[i].capacity;
    return live || capacity ? "the slabs and their shelves differ in their counts" : NULL;
}
