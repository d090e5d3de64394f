#include "support/require.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

_Thread_local run_position current_position;
_Thread_local char current_conditions[];

void require_failed(const char *file, int line) {
    fprintf(stderr, "\n%s:%d: failed\n", file, line);
    if (current_position.operation)
        fprintf(stderr, "in %s, at step %zu of seed %" PRIu64 "\n", current_position.operation,
                current_position.step, current_position.seed);
    if (*current_conditions) fprintf(stderr, "%s\n", current_conditions);
    abort();
}

void require_status(zset_status status, zset_status expected, const char *file, int line) {
    if (status == expected) return;
    fprintf(stderr, "\"%s\", not \"%s\"", zset_strerror(status), zset_strerror(expected));
    require_failed(file, line);
}

size_t soak_factor(void) {
    const char *factor = getenv("ZSET_SOAK");
    return factor ? strtoul(factor, NULL, 10) : 1;
}

void *must_allocate(size_t size) {
    void *memory = calloc(1, size ? size : 1);
    REQUIRE(memory);
    return memory;
}

void *must_copy(const void *data, size_t size) {
    void *copy = must_allocate(size);
    return size ? memcpy(copy, data, size) : copy;
}
