#include "support/choices.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

choice_stream choices_of_bytes(const uint8_t *bytes, size_t size) {
    return (choice_stream){.bytes = size ? bytes : (const uint8_t *)"", .size = size};
}

choice_stream choices_of_seed(uint64_t seed) {
    return (choice_stream){.size = SIZE_MAX, .seed = seed};
}

bool choices_ended(const choice_stream *input) {
    return input->position >= input->size;
}

uint8_t choose_byte(choice_stream *input) {
    if (choices_ended(input)) return 0;
    uint64_t position = input->position++;
    if (input->bytes) return input->bytes[position];
    return (uint8_t)XXH64(&position, sizeof position, input->seed);
}

uint64_t choose_word(choice_stream *input) {
    uint64_t word = 0;
    for (size_t i = 0; i < sizeof word; i++) word = word << 8 | choose_byte(input);
    return word;
}

size_t choose_below(choice_stream *input, size_t limit) {
    if (limit <= 1) return 0;
    uint64_t value = 0;
    for (size_t rest = limit - 1; rest; rest >>= 8) value = value << 8 | choose_byte(input);
    return (size_t)(value % limit);
}

bool choose_one_in(choice_stream *input, size_t odds) {
    return choose_below(input, odds) == odds - 1;
}
