#include "support/tape.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

tape tape_of_bytes(const uint8_t *bytes, size_t size) {
    return (tape){.bytes = size ? bytes : (const uint8_t *)"", .size = size};
}

tape tape_of_seed(uint64_t seed) {
    return (tape){.size = SIZE_MAX, .seed = seed};
}

bool tape_ended(const tape *input) {
    return input->position >= input->size;
}

uint8_t tape_byte(tape *input) {
    if (tape_ended(input)) return 0;
    uint64_t position = input->position++;
    if (input->bytes) return input->bytes[position];
    return (uint8_t)XXH64(&position, sizeof position, input->seed);
}

uint64_t tape_word(tape *input) {
    uint64_t word = 0;
    for (size_t i = 0; i < sizeof word; i++) word = word << 8 | tape_byte(input);
    return word;
}

size_t tape_below(tape *input, size_t limit) {
    if (limit <= 1) return 0;
    uint64_t value = 0;
    for (size_t rest = limit - 1; rest; rest >>= 8) value = value << 8 | tape_byte(input);
    return (size_t)(value % limit);
}

bool tape_one_in(tape *input, size_t odds) {
    return tape_below(input, odds) == odds - 1;
}
