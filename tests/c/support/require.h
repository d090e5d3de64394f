/* Checks for the code that the fuzzers share with the suite, where cmocka's are out of reach. */
#ifndef REQUIRE_H
#define REQUIRE_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Where a run has got to. A failure prints it, so that the run can be repeated. */
typedef struct {
    uint64_t seed;
    size_t step;
    const char *operation;
} run_position;

extern _Thread_local run_position current_position;

_Noreturn void require_failed(const char *file, int line);

#define FAIL(...) (fprintf(stderr, __VA_ARGS__), require_failed(__FILE__, __LINE__))
#define REQUIRE(condition) ((condition) ? (void)0 : FAIL("%s", #condition))

/* Zeroed memory for the tests' own use, to pass to free. Never NULL. */
void *must_allocate(size_t size) __attribute__((returns_nonnull));

/* A copy with no slack after it, so that a sanitizer sees any read past its end. */
void *must_copy(const void *data, size_t size) __attribute__((returns_nonnull));

#endif
