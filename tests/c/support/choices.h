/* The byte stream that makes every choice of a run: a fuzzer's input, or one grown from a seed. */
#ifndef CHOICES_H
#define CHOICES_H

#include "support/require.h"

#include <stdbool.h>

/* A plain value: copy it to rewind later. */
typedef struct {
    const uint8_t *bytes; /* NULL for a seeded choice stream, which never ends */
    size_t size, position;
    uint64_t seed;
} choice_stream;

choice_stream choices_of_bytes(const uint8_t *bytes, size_t size);
choice_stream choices_of_seed(uint64_t seed);
bool choices_ended(const choice_stream *input);

/* Past its end, a choice stream returns zeros. */
uint8_t choose_byte(choice_stream *input);
uint64_t choose_word(choice_stream *input);
size_t choose_below(choice_stream *input, size_t limit);

/* False past the end, so that rare choices stay rare. */
bool choose_one_in(choice_stream *input, size_t odds);

#define CHOOSE_FROM(input, array) ((array)[choose_below(input, COUNT_OF(array))])

#endif
