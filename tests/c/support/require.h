/* Checks for the code that the fuzzers share with the suite, where cmocka's are out of reach. */
#ifndef REQUIRE_H
#define REQUIRE_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <zset.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Where a run has got to. A failure prints it, so that the run can be repeated. */
typedef struct {
    uint64_t seed;
    size_t step;
    const char *operation;
} run_position;

extern _Thread_local run_position current_position;

/* Anything else that it takes to repeat the run, such as the fault that was injected. */
extern _Thread_local char current_conditions[128];

_Noreturn void require_failed(const char *file, int line);

#define FAIL(...) (fprintf(stderr, __VA_ARGS__), require_failed(__FILE__, __LINE__))
#define REQUIRE(condition) ((condition) ? (void)0 : FAIL("%s", #condition))

#define REQUIRE_STATUS(call, expected) require_status(call, expected, __FILE__, __LINE__)
void require_status(zset_status status, zset_status expected, const char *file, int line);

/* How many times as long as usual a seeded test runs: $ZSET_SOAK, or 1. */
size_t soak_factor(void);

/* Zeroed memory for the tests' own use, to pass to free. Never NULL. */
void *must_allocate(size_t size) __attribute__((returns_nonnull));

/* A copy with no slack after it, so that a sanitizer sees any read past its end. */
void *must_copy(const void *data, size_t size) __attribute__((returns_nonnull));

#endif
