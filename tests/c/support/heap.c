#include "support/heap.h"

#include "support/require.h"

#include <stdlib.h>

enum { FRESH_BYTE = 0xa5, RELEASED_BYTE = 0xdd };

/* A call through this pointer cannot be dropped as a dead store before free. */
static void *(*const volatile volatile_memset)(void *, int, size_t) = memset;

static bool must_fail(const heap *memory, size_t request) {
    if (memory->failure == FAIL_ONCE) return request == memory->failing_request;
    return memory->failure == FAIL_FROM_THEN_ON && request >= memory->failing_request;
}

bool heap_grants(heap *memory) {
    bool fails = must_fail(memory, memory->requests++);
    memory->failures += fails;
    return !fails;
}

static void *allocate(void *context, size_t size) {
    heap *memory = context;
    REQUIRE(pthread_equal(memory->owner, pthread_self()));
    if (!heap_grants(memory)) return NULL;
    REQUIRE(size < SIZE_MAX / 2);
    uint64_t *header = calloc(1, sizeof *header + size);
    if (!header) FAIL("the library asked for %zu bytes", size);
    *header = size;
    memory->held += size;
    if (memory->held > memory->peak) memory->peak = memory->held;
    return memset(header + 1, FRESH_BYTE, size);
}

static void release(void *context, void *block, size_t size) {
    heap *memory = context;
    REQUIRE(pthread_equal(memory->owner, pthread_self()));
    REQUIRE(block);
    uint64_t *header = (uint64_t *)block - 1;
    if (*header != size) FAIL("%zu bytes were released as %zu", (size_t)*header, size);
    memory->held -= size;
    free(volatile_memset(header, RELEASED_BYTE, sizeof *header + size));
}

void heap_init(heap *memory) {
    *memory = (heap){.allocator = {allocate, release, memory}, .owner = pthread_self()};
}

void heap_fail(heap *memory, failure how, size_t granted) {
    memory->failure = how;
    memory->failing_request = memory->requests + granted;
}
