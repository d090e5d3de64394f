#include "support/entropy.h"

#include "support/choices.h"

#include <errno.h>

static _Thread_local choice_stream stream = {.size = SIZE_MAX};
static _Thread_local int failure;

void entropy_seed(uint64_t seed) {
    stream = choices_of_seed(seed);
    failure = 0;
}

void entropy_fail(int error) {
    failure = error;
}

int getentropy(void *buffer, size_t size) {
    if (failure) {
        errno = failure;
        return -1;
    }
    for (size_t i = 0; i < size; i++) ((uint8_t *)buffer)[i] = choose_byte(&stream);
    return 0;
}
