/* An allocator that keeps accounts, holds the library to its side of the contract, and fails on
 * request. Its memory is dirty, and aligned to no more than the 8 bytes that zset.h asks for. */
#ifndef HEAP_H
#define HEAP_H

#include <pthread.h>
#include <stdbool.h>
#include <zset.h>

typedef enum { FAIL_NEVER, FAIL_ONCE, FAIL_FROM_THEN_ON } failure;

typedef struct {
    zset_allocator allocator;
    pthread_t owner;   /* the one thread that may call it */
    size_t held, peak; /* in bytes */
    size_t requests, failures;
    failure failure;
    size_t failing_request;
} heap;

/* The allocator points back to the heap, which must then stay where it is. */
void heap_init(heap *memory);

/* Grants `granted` more requests, then fails as told. */
void heap_fail(heap *memory, failure how, size_t granted);

/* Counts a request, and says whether it is to be granted. */
bool heap_grants(heap *memory);

#endif
