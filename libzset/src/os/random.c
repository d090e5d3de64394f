#include "random.h"

#include <stdlib.h>
#include <unistd.h>

#ifdef _WIN32
INTERNAL zset_status random_from_system(void *buffer, size_t size) {
    for (size_t done = 0; done < size; done += sizeof(unsigned)) {
        unsigned word;
        if (rand_s(&word) != 0) return ZSET_SYSTEM;
        memcpy((char *)buffer + done, &word, MIN(size - done, sizeof word));
    }
    return ZSET_OK;
}
#elif defined(__GLIBC__) && __GLIBC_MINOR__ < 25 /* which has no getentropy */
#include "file.h"

INTERNAL zset_status random_from_system(void *buffer, size_t size) {
    int file = system_open("/dev/urandom", O_RDONLY, 0);
    if (file < 0) return ZSET_SYSTEM;
    zset_status status = file_read(file, 0, buffer, &size);
    file_close(file);
    return status;
}
#else
#ifdef __APPLE__
#include <sys/random.h>
#endif

INTERNAL zset_status random_from_system(void *buffer, size_t size) {
    return getentropy(buffer, size) == 0 ? ZSET_OK : ZSET_SYSTEM;
}
#endif
