#include "alloc.h"

#include <errno.h>
#include <stdlib.h>

#ifdef _WIN32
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

/* A big set is made of pieces this large. Mapping them directly hands their pages back as the
 * set shrinks; malloc would keep them for as long as anything above them lives. */
enum { MAPPED_SIZE = 48 * 1024 };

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

/* One request for many pages is cheaper than a fault on each. It is only advice. */
static void fault_in(void *memory, size_t size) {
#ifdef MADV_POPULATE_WRITE
    size_t skipped = -(uintptr_t)memory % 4096;
    if (size >= MAPPED_SIZE) madvise((char *)memory + skipped, size - skipped, MADV_POPULATE_WRITE);
#endif
    (void)memory, (void)size;
}

INTERNAL void *account_allocate(account *owner, size_t size) {
    void *memory = owner->allocator->allocate(owner->allocator->context, size);
    if (!memory) return NULL;
    owner->held += size;
    if (owner->filling) fault_in(memory, size);
    return memory;
}

INTERNAL void account_release(account *owner, void *memory, size_t size) {
    if (!memory) return;
    owner->held -= size;
    owner->allocator->release(owner->allocator->context, memory, size);
}
