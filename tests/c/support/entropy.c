#include "support/entropy.h"

#include "support/choices.h"

#include <errno.h>
#include <stdatomic.h>

static atomic_uint unseeded_threads;
static _Thread_local choice_stream stream;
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
    if (choices_ended(&stream)) entropy_seed((uint64_t)unseeded_threads++ << 32);
    for (size_t i = 0; i < size; i++) ((uint8_t *)buffer)[i] = choose_byte(&stream);
    return 0;
}

#ifdef _WIN32
/* The library calls rand_s through this pointer, which stands in for the C library's import. */
static int draw_word(unsigned *word) {
    return getentropy(word, sizeof *word) == 0 ? 0 : errno;
}
int (*__imp_rand_s)(unsigned *) = draw_word;
#endif
