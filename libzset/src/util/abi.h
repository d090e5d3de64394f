/* Structs that start with their size, so that a caller's may be older or newer than ours. */
#ifndef ZSET_ABI_H
#define ZSET_ABI_H

#include "base.h"

/* Their sizes in 1.0, which are the least, and what a `size` of 0 stands for. */
#define OPTIONS_SIZE_1_0 (offsetof(zset_options, allocator) + sizeof(void *))
#define GEO_QUERY_SIZE_1_0 (offsetof(zset_geo_query, shape) + sizeof(int64_t))

INLINE size_t abi_size_of(const void *theirs, size_t size_1_0) {
    size_t size = *(const size_t *)theirs;
    return size ? size : size_1_0;
}

/* Copies the caller's struct into ours, with 0 in the fields that it lacks. False if it is too
 * small for any version, or sets a field that this version lacks. */
INLINE bool abi_import(void *ours, size_t our_size, const void *theirs, size_t size_1_0) {
    size_t their_size = abi_size_of(theirs, size_1_0);
    if (their_size < size_1_0) return false;
    for (size_t at = our_size; at < their_size; at++)
        if (((const uint8_t *)theirs)[at]) return false;
    memset(ours, 0, our_size);
    memcpy(ours, theirs, MIN(our_size, their_size));
    return true;
}

/* `given` may be NULL. */
INLINE zset_status import_options(const zset_options *given, zset_options *options) {
    *options = (zset_options){0};
    bool is_known = !given || abi_import(options, sizeof *options, given, OPTIONS_SIZE_1_0);
    return is_known ? ZSET_OK : ZSET_BAD_OPTIONS;
}

/* Fills in the fields that both versions have, and sets the caller's `size` to theirs. */
INLINE void abi_export(void *theirs, const void *ours, size_t our_size, size_t size_1_0) {
    size_t size = MIN(our_size, abi_size_of(theirs, size_1_0));
    memcpy(theirs, ours, size);
    *(size_t *)theirs = size;
}

#endif
