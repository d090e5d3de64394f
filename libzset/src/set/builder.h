/* Filling an empty set with entries that come in order: begin, put each one, then finish. It fills
 * leaves completely and searches for nothing. The set may not be used until it is finished. */
#ifndef ZSET_BUILDER_H
#define ZSET_BUILDER_H

#include "set.h"

typedef struct {
    zset *set;
    bool verify;
    bool was_outgrown;
    size_t count; /* of the items that wait for a leaf */
    item items[LEAF_CAPACITY];
    uint8_t extras[LEAF_CAPACITY][MAX_EXTRAS_SIZE];
} builder;

/* At least `expected` entries will come. With `verify`, a member that comes twice is ZSET_CORRUPT;
 * without it, none may. */
INTERNAL zset_status builder_begin(builder *build, zset *set, size_t expected, bool verify);

/* The member must stay where it is until the builder is flushed or finished. The payload is given
 * apart. */
ALWAYS_INLINE zset_status builder_put(builder *build, item entry, zset_member payload);

INTERNAL zset_status builder_flush(builder *build);

/* Completes the set if `status`, that of the calls so far, is ZSET_OK. Otherwise, or if that fails,
 * it aborts: the set is empty again, as it was. */
INTERNAL zset_status builder_finish(builder *build, zset_status status);

/* Fills an empty set with the entries of another that has the same options. */
INTERNAL zset_status builder_copy(zset *set, const zset *from);

#endif
