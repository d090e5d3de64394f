/* Stands in for getentropy, the library's one source of randomness, so that runs repeat exactly.
 * Each thread has its own stream, which differs from the others' until it is seeded. */
#ifndef ENTROPY_H
#define ENTROPY_H

#include <stdint.h>

void entropy_seed(uint64_t seed);

/* Makes getentropy fail with this errno, until the next entropy_seed. */
void entropy_fail(int error);

#endif
