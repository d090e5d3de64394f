/* Uniform samples: random ranks, read one by one. */
#include "sample.h"
#include "../os/random.h"

/* Drawing without replacement is the start of a Fisher-Yates shuffle of 0 .. n - 1. Only the
 * slots that it has disturbed are stored, in a small hash table, so it costs what it draws. */
typedef struct {
    uint32_t slot, value; /* both plus one, so that 0 is an unused entry */
} swap;

enum { STACK_SWAPS = 64 };

static swap *swap_at(swap *table, size_t size, size_t slot) {
    /* Slots are random or consecutive, so they need no hashing. */
    size_t at = slot & (size - 1);
    while (table[at].slot && table[at].slot != slot + 1) at = (at + 1) & (size - 1);
    return &table[at];
}

static size_t draw_unseen(swap *table, size_t size, size_t drawn, size_t slot) {
    const swap *first = swap_at(table, size, drawn);
    uint32_t displaced = first->slot ? first->value : (uint32_t)drawn + 1;
    swap *chosen = swap_at(table, size, slot);
    size_t value = chosen->slot ? chosen->value - 1 : slot;
    *chosen = (swap){(uint32_t)slot + 1, displaced};
    return value;
}

static zset_status draw_distinct(const zset *set, size_t count, uint64_t *state,
                                 zset_entry *entries) {
    swap on_stack[STACK_SWAPS], *table = on_stack;
    size_t size = (size_t)2 << bit_length(count);
    if (size > STACK_SWAPS) table = scratch_allocate(set_allocator(set), size, sizeof *table);
    if (!table) return ZSET_NO_MEMORY;
    memset(table, 0, size * sizeof *table);
    for (size_t i = 0; i < count; i++) {
        size_t slot = i + (size_t)random_below(state, set_size(set) - i);
        entries[i] = sampled_entry(set, draw_unseen(table, size, i, slot));
    }
    if (table != on_stack) scratch_release(set_allocator(set), table, size, sizeof *table);
    return ZSET_OK;
}

zset_status zset_sample(const zset *set, size_t count, uint32_t flags, const uint64_t *seed,
                        zset_entry *entries, size_t *drawn) {
    TRY(allow_flags(flags, ZSET_REPLACE | ZSET_WEIGHTED));
    uint64_t state;
    if (seed)
        state = *seed;
    else
        TRY(random_from_system(&state, sizeof state));

    size_t size = set_size(set);
    if (flags & ZSET_WEIGHTED) {
        TRY(sample_by_weight(set, &count, flags & ZSET_REPLACE, &state, entries));
    } else if (flags & ZSET_REPLACE && size) {
        for (size_t i = 0; i < count; i++)
            entries[i] = sampled_entry(set, (size_t)random_below(&state, size));
    } else {
        count = MIN(count, size);
        TRY(draw_distinct(set, count, &state, entries));
    }
    *drawn = count;
    return ZSET_OK;
}
