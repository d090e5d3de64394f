#include "alloc.h"

#include <errno.h>
#include <stdlib.h>

#if defined(_WIN32) || defined(__wasm__)
static void *system_allocate(void *context, size_t size) {
    (void)context;
    return malloc(size);
}

static void system_release(void *context, void *memory, size_t size) {
    (void)context, (void)size;
    free(memory);
}
#else
#include <sys/mman.h>

static void *system_allocate(void *context, size_t size) {
    (void)context;
    if (size < MAPPED_SIZE) return malloc(size);
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

static void system_release(void *context, void *memory, size_t size) {
    (void)context;
    if (size < MAPPED_SIZE)
        free(memory);
    else if (munmap(memory, size) != 0) /* the process has too many mappings to split one more */
        madvise(memory, size, MADV_DONTNEED);
}
#endif

INTERNAL const zset_allocator *default_allocator(void) {
    static const zset_allocator system = {system_allocate, system_release, NULL};
    return &system;
}

INTERNAL void *scratch_allocate(const zset_allocator *allocator, size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total)) return NULL;
    return allocator->allocate(allocator->context, total);
}

INTERNAL void scratch_release(const zset_allocator *allocator, void *memory, size_t count,
                              size_t size) {
    int error = errno; /* which may be about to explain a ZSET_SYSTEM */
    if (memory) allocator->release(allocator->context, memory, count * size);
    errno = error;
}

INTERNAL void *counted_allocate(counting_allocator *memory, size_t size) {
    void *piece = memory->allocator->allocate(memory->allocator->context, size);
    if (piece) memory->held += size;
    return piece;
}

INTERNAL void counted_release(counting_allocator *memory, void *piece, size_t size) {
    if (!piece) return;
    memory->held -= size;
    memory->allocator->release(memory->allocator->context, piece, size);
}

INTERNAL void *counted_resize(counting_allocator *memory, void *piece, size_t size,
                              size_t new_size) {
    void *resized = counted_allocate(memory, new_size);
    if (!resized || !piece) return resized;
    memcpy(resized, piece, MIN(size, new_size));
    counted_release(memory, piece, size);
    return resized;
}
