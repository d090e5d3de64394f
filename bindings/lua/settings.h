/* The options that make a set. */
#ifndef ZSET_LUA_SETTINGS_H
#define ZSET_LUA_SETTINGS_H

#include "options.h"

#define SETTINGS                                                                                   \
    (TAKES(scores) | TAKES(members) | TAKES(descending) | TAKES(ties) | TAKES(listpack_entries) |  \
     TAKES(listpack_value) | TAKES(payloads) | TAKES(ttl) | TAKES(clock) | TAKES(max_size))

/* The length of an array that has an element for each of a score's fields. */
INTERNAL size_t check_field_count(lua_State *L, int index, const char *name);

/* A set has `field_count` fields unless `scores` is given. The caller sets the allocator. */
INTERNAL zset_options check_settings(lua_State *L, const options *given, size_t field_count);

#endif
