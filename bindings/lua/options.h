/* The table of options that is a call's last argument. Reading it runs no finalizer. */
#ifndef ZSET_LUA_OPTIONS_H
#define ZSET_LUA_OPTIONS_H

#include "binding.h"

/* The keys up to `with_payloads` are flags, in the order of their bits. */
// clang-format off
#define OPTIONS(X)                                                                                 \
    X(nx) X(xx) X(gt) X(lt) X(reverse) X(shared) X(exclude_min) X(exclude_max) X(replace)          \
    X(dense) X(weighted) X(with_payloads)                                                          \
    X(after) X(aggregate) X(before) X(clock) X(descending) X(height) X(into) X(lat) X(limit)       \
    X(listpack_entries) X(listpack_value) X(lon) X(max) X(max_size) X(member) X(members) X(min)    \
    X(offset) X(payload) X(payloads) X(polygon) X(prefix) X(radius) X(scores) X(seed) X(sync)      \
    X(ties) X(ttl) X(unit) X(weights) X(width)
// clang-format on

#define OPTION_CONSTANT(name) OPTION_##name,
enum { OPTIONS(OPTION_CONSTANT) OPTION_COUNT };

/* The options that a call takes, one bit each. */
typedef uint64_t option_mask;
#define TAKES(name) ((option_mask)1 << OPTION_##name)
_Static_assert(OPTION_COUNT <= 8 * sizeof(option_mask), "every option needs a bit");

enum {
    RANK_FLAGS = ZSET_REVERSE | ZSET_SHARED | ZSET_DENSE,
    WITH_PAYLOADS = TAKES(with_payloads), /* the one flag that is not the library's */
    ROW_FLAGS = ZSET_REVERSE | WITH_PAYLOADS
};

typedef struct {
    uint32_t flags;
    uint8_t at[OPTION_COUNT]; /* where on the stack each value is, or 0 */
} options;

#define OPTION(given, name) ((given).at[OPTION_##name])

/* Returns the flags, and sets `at` for the other options. `top` is the stack's. */
INTERNAL uint32_t read_options(lua_State *L, int index, int top, option_mask allowed, uint8_t *at);

/* `index` is the call's last argument. The values that are not flags are pushed above it. */
ALWAYS_INLINE void check_options(lua_State *L, int index, option_mask allowed, options *given) {
    *given = (options){0};
    int top = lua_gettop(L);
    if (top >= index) given->flags = read_options(L, index, top, allowed, given->at);
}

/* For a call whose options are all flags. */
static inline uint32_t check_flags(lua_State *L, int index, option_mask allowed) {
    int top = lua_gettop(L);
    return top < index ? 0 : read_options(L, index, top, allowed, NULL);
}

/* For a call that takes no options. It ignores other extra arguments, as Lua's own functions do,
 * so that z:remove(z:at(1)) works. */
static inline void check_no_options(lua_State *L, int index) {
    if (lua_istable(L, index)) check_flags(L, index, 0);
}

/* check_array, for an argument of a call that takes the `allowed` options. It raises if the array
 * is on top, as the last argument, and holds one of them: z:ranks {"a", reverse = true}. */
INTERNAL size_t check_array_argument(lua_State *L, int index, const char *name,
                                     option_mask allowed);

/* Moves an options table that stands in for left-out arguments to `index`. Returns how many
 * arguments there are then. */
INTERNAL int shift_options(lua_State *L, int index);

/* The `limit` option, or ZSET_ALL. */
INTERNAL size_t check_limit(lua_State *L, const options *given);

/* The `offset` and `limit` options, applied. */
INTERNAL zset_range slice_by_options(lua_State *L, const options *given, zset_range range);

#endif
