#include "pool.h"

/* The header lies just below the slots. Every slab but a class's top one is used to capacity. */
struct slab {
    _Alignas(8) slab *below; /* so that its size is a multiple of 8 with 32-bit pointers too */
    slab *above;
    size_t size;
    uint32_t slot_size;
    uint32_t slots_below; /* in the rest of the class */
    uint16_t used, capacity;
    uint16_t padding; /* between the allocation and the header */
};

struct free_slot {
    uint8_t kind;
    free_slot *previous, *next;
};

enum {
    SLAB_OVERHEAD = sizeof(slab) + CACHE_LINE - 8, /* an allocator aligns to 8 bytes */
    MAX_SLAB_SIZE = 1 << 20,
    /* An object over this is too slow to move. It has a slab to itself, in class 0. */
    MAX_MOVABLE_SIZE = IF_TINY(1 << 12, 1 << 19) - POOL_HEADROOM,
};

/* There is a class for each number of cache lines up to 32, and then 16 for each doubling. Each is
 * POOL_HEADROOM short of a round size, so that a slab of one object can be whole pages. */
static unsigned step_bits(size_t size) {
    return MAX(bit_length(size + POOL_HEADROOM - 1), 11) - 5;
}

INTERNAL size_t pool_round_up(size_t size) {
    if (size > MAX_MOVABLE_SIZE) return size;
    return round_up(size + POOL_HEADROOM, (size_t)1 << step_bits(size)) - POOL_HEADROOM;
}

static unsigned class_index(size_t size) {
    if (size > MAX_MOVABLE_SIZE) return 0;
    unsigned bits = step_bits(size);
    return 16 * (bits - 6) + (unsigned)((size + POOL_HEADROOM - 1) >> bits) - 1;
}

static size_t classes_size(size_t count) {
    return sizeof(size_classes) + count * sizeof(size_class);
}

static uint8_t *slot_at(slab *home, size_t index) {
    return (uint8_t *)(home + 1) + index * home->slot_size;
}

/* ---- Slabs and free lists ---- */

static bool add_classes(pool *objects, unsigned count) {
    size_t old_size = objects->classes ? classes_size(objects->classes->count) : 0;
    uint8_t *grown =
        counted_resize(&objects->memory, objects->classes, old_size, classes_size(count));
    if (!grown) return false;
    memset(grown + old_size, 0, classes_size(count) - old_size);
    objects->classes = (size_classes *)grown;
    objects->classes->count = (uint16_t)count;
    return true;
}

/* A top slab is half unused on average, so a slab is small beside its class and the whole pool.
 * Past its first 2 MiB, a pool's slabs are large enough to be mapped. Below that its classes hold
 * so few objects that slabs come and go all the time, and malloc reuses their pages. */
static bool add_slab(pool *objects, size_class *class, size_t slot_size) {
    slab *top = class->top;
    size_t below = top && slot_size <= MAX_MOVABLE_SIZE ? top->slots_below + top->capacity : 0;
    size_t live = objects->classes->live_bytes;
    size_t wanted = live < 2 << 20 ? MAPPED_SIZE / 2 : MAX(live / 512, MAPPED_SIZE + slot_size);
    wanted = MIN(wanted, below * slot_size / 4);
    size_t size = SLAB_OVERHEAD + MAX(MIN(wanted, MAX_SLAB_SIZE) / slot_size, 1) * slot_size;
    /* A slab that may be mapped takes whole pages, so it should end close to the end of one. */
    while (size >= MAPPED_SIZE && -size % PAGE_BYTES > size / 100 && size < below * slot_size)
        size += slot_size;
    size_t capacity = (size - SLAB_OVERHEAD) / slot_size;

    uint8_t *memory = counted_allocate(&objects->memory, size);
    if (!memory) return false;
    uint16_t padding = -((uintptr_t)memory + sizeof(slab)) % CACHE_LINE;
    class->top = (slab *)(memory + padding);
    *class->top = (slab){.below = top,
                         .size = size,
                         .slot_size = (uint32_t)slot_size,
                         .slots_below = (uint32_t)below,
                         .capacity = (uint16_t)capacity,
                         .padding = padding};
    if (top) top->above = class->top;
    return true;
}

static void release_slab(pool *objects, size_class *class, slab *unused) {
    if (unused->below) unused->below->above = unused->above;
    *(unused->above ? &unused->above->below : &class->top) = unused->below;
    counted_release(&objects->memory, (uint8_t *)unused - unused->padding, unused->size);
}

static void *take_free_slot(size_classes *classes, size_class *class, free_slot *slot) {
    ASSERT(slot->kind == KIND_FREE);
    if (slot->next) slot->next->previous = slot->previous;
    *(slot->previous ? &slot->previous->next : &class->free) = slot->next;
    classes->free_bytes -= class->top->slot_size;
    return slot;
}

/* ---- Objects ---- */

INTERNAL void *pool_allocate(pool *objects, size_t size) {
    unsigned index = class_index(size);
    if ((!objects->classes || index >= objects->classes->count) && !add_classes(objects, index + 1))
        return NULL;
    size_classes *classes = objects->classes;
    size_class *class = &classes->each[index];
    size = pool_round_up(size);
    bool is_full = !class->free && (!class->top || class->top->used == class->top->capacity);
    if (is_full && !add_slab(objects, class, size)) return NULL;
    classes->live_bytes += size;
    if (class->free) return take_free_slot(classes, class, class->free);
    return slot_at(class->top, class->top->used++);
}

/* Growing leaves pass slots on to each other through the free lists, so some slack saves most
 * moves. */
static size_t max_free_bytes(const size_classes *classes) {
    size_t live = classes->live_bytes;
    return MAX(MIN(live / 16, 128 << 10), live / 128);
}

INTERNAL void pool_free(pool *objects, void *object, size_t size) {
    size_classes *classes = objects->classes;
    size_class *class = &classes->each[class_index(size)];
    size = pool_round_up(size);
    classes->live_bytes -= size;
    if (size > MAX_MOVABLE_SIZE) {
        release_slab(objects, class, (slab *)object - 1);
    } else {
#ifdef ZSET_ASSERTIONS
        memset(object, 0xdd, size);
#endif
        free_slot *slot = object;
        *slot = (free_slot){KIND_FREE, NULL, class->free};
        if (class->free) class->free->previous = slot;
        class->free = slot;
        classes->free_bytes += size;
    }
    classes->fragmented = classes->free_bytes > max_free_bytes(classes) || !classes->live_bytes;
}

INTERNAL void pool_clear(pool *objects) {
    size_classes *classes = objects->classes;
    if (!classes) return;
    for (size_class *class = classes->each; class < classes->each + classes->count; class ++)
        while (class->top) release_slab(objects, class, class->top);
    counted_release(&objects->memory, classes, classes_size(classes->count));
    objects->classes = NULL;
}

INTERNAL void pool_compact(pool *objects, relocator moved, void *context) {
    size_classes *classes = objects->classes;
    if (!classes->live_bytes) {
        pool_clear(objects);
        return;
    }
    /* Somewhat below the limit, so that the next few frees start no more of this. */
    size_t limit = max_free_bytes(classes);
    while (classes->free_bytes > limit - MIN(limit / 2, 32 << 10)) {
        size_class *class = &classes->each[classes->compacted];
        if (!class->free) {
            if (++classes->compacted == classes->count) classes->compacted = 0;
            continue;
        }
        slab *top = class->top;
        uint8_t *last = slot_at(top, --top->used);
        void *slot =
            take_free_slot(classes, class, *last == KIND_FREE ? (free_slot *)last : class->free);
        if (slot != last) moved(context, memcpy(slot, last, top->slot_size), last);
        if (!top->used) release_slab(objects, class, top);
    }
    classes->fragmented = false;
}

INTERNAL const char *pool_check(const pool *objects, byte_count expected) {
    const size_classes *classes = objects->classes;
    size_t held = expected.other, used = 0, free = 0;
    if (classes) held += classes_size(classes->count);
    for (unsigned index = 0; classes && index < classes->count; index++) {
        const size_class *class = &classes->each[index];
        for (const slab *each = class->top; each; each = each->below) {
            held += each->size;
            used += (size_t)each->used * each->slot_size;
        }
        for (const free_slot *slot = class->free; slot; slot = slot->next)
            free += class->top ? class->top->slot_size : 1;
    }
    if (used - free != expected.pooled ||
        (classes && (classes->live_bytes != used - free || classes->free_bytes != free)))
        return "the slabs miscount their objects";
    return held == objects->memory.held ? NULL : "the count of bytes held is wrong";
}
