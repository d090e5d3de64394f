/* Allocation: the default allocator, and one that counts what a set holds. */
#ifndef ZSET_ALLOC_H
#define ZSET_ALLOC_H

#include "base.h"

/* The default allocator maps pieces of this size or more, so that their pages go back to the system
 * when they are released. malloc would keep them for as long as anything above them lives. */
enum { MAPPED_SIZE = 12 << 10, PAGE_BYTES = 4 << 10 };

INTERNAL const zset_allocator *default_allocator(void);

/* Memory that a call releases before it returns. NULL also if the size overflows; `count` is not 0.
 * Both releases ignore NULL. */
INTERNAL void *scratch_allocate(const zset_allocator *allocator, size_t count, size_t size);
INTERNAL void scratch_release(const zset_allocator *allocator, void *memory, size_t count,
                              size_t size);

/* The same from the default allocator, for what a thread of the library's may touch. */
INLINE void *private_allocate(size_t size) {
    return scratch_allocate(default_allocator(), 1, size);
}

INLINE void private_release(void *memory, size_t size) {
    scratch_release(default_allocator(), memory, 1, size);
}

typedef struct {
    const zset_allocator *allocator;
    size_t held;
} counting_allocator;

INTERNAL void *counted_allocate(counting_allocator *memory, size_t size);
INTERNAL void counted_release(counting_allocator *memory, void *piece, size_t size);

/* Moves a piece, which may be NULL, to one of another size. On failure the old one stays. */
INTERNAL void *counted_resize(counting_allocator *memory, void *piece, size_t size,
                              size_t new_size);

#endif
