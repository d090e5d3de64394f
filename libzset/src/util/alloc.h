/* Allocation: the default allocator, and the account of what a set holds. */
#ifndef ZSET_ALLOC_H
#define ZSET_ALLOC_H

#include "base.h"

INTERNAL const zset_allocator *default_allocator(void);

/* Scratch memory, on nobody's account. NULL also if the size overflows; `count` is not 0. */
INTERNAL void *scratch_allocate(const zset_allocator *allocator, size_t count, size_t size);
INTERNAL void scratch_release(const zset_allocator *allocator, void *memory, size_t count,
                              size_t size);

typedef struct {
    const zset_allocator *allocator;
    size_t held;
    bool filling; /* what is allocated now will be written at once */
} account;

INTERNAL void *account_allocate(account *owner, size_t size);

/* Both releases ignore NULL. */
INTERNAL void account_release(account *owner, void *memory, size_t size);

#endif
