#include "random.h"

#ifdef _WIN32
#include <stdlib.h>

INTERNAL zset_status random_from_system(void *buffer, size_t size) {
    for (unsigned word; size > 0; size--) {
        if (rand_s(&word) != 0) return ZSET_SYSTEM;
        ((uint8_t *)buffer)[size - 1] = (uint8_t)word;
    }
    return ZSET_OK;
}
#else
#include <sys/random.h>

INTERNAL zset_status random_from_system(void *buffer, size_t size) {
    return getentropy(buffer, size) == 0 ? ZSET_OK : ZSET_SYSTEM;
}
#endif
