/* The byte stream that makes every choice of a run: a fuzzer's input, or one grown from a seed. */
#ifndef TAPE_H
#define TAPE_H

#include "support/require.h"

#include <stdbool.h>

/* A plain value: copy it to rewind later. */
typedef struct {
    const uint8_t *bytes; /* NULL for a seeded tape, which never ends */
    size_t size, position;
    uint64_t seed;
} tape;

tape tape_of_bytes(const uint8_t *bytes, size_t size);
tape tape_of_seed(uint64_t seed);
bool tape_ended(const tape *input);

/* Past its end, a tape gives zeros. */
uint8_t tape_byte(tape *input);
uint64_t tape_word(tape *input);
size_t tape_below(tape *input, size_t limit);

/* False past the end, so that rare choices stay rare. */
bool tape_one_in(tape *input, size_t odds);

#define TAPE_PICK(input, array) ((array)[tape_below(input, COUNT_OF(array))])

#endif
