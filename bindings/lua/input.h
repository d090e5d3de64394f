/* Lua's values into libzset's. Nothing here allocates, unless it raises. */
#ifndef ZSET_LUA_INPUT_H
#define ZSET_LUA_INPUT_H

#include "binding.h"

typedef struct {
    unsigned char bytes[8];
} packed_integer;

/* For a value that will be stored as an integer. Without integers, two 64-bit ids can reach the
 * binding as one number. */
INTERNAL void check_not_rounded(lua_State *L, double value);

/* A string's bytes are borrowed from the value; an integer's lie in `packed`. */
INTERNAL zset_member check_any_member(lua_State *L, int index, const set_box *box,
                                      packed_integer *packed);

static inline zset_member check_member(lua_State *L, int index, const set_box *box,
                                       packed_integer *packed) {
    if (box->integer_members || lua_type(L, index) != LUA_TSTRING)
        return check_any_member(L, index, box, packed);
    zset_member member;
    member.data = lua_tolstring(L, index, &member.size);
    return member;
}

/* `name` is what an error calls the value. No string counts as a number, nor the reverse. */
INTERNAL void check_type(lua_State *L, int index, int type, const char *name);
INTERNAL double check_double(lua_State *L, int index, const char *name);
INTERNAL const char *check_text(lua_State *L, int index, const char *name);

static inline zset_score check_score(lua_State *L, int index, const char *name) {
#if HAS_INTEGERS
    if (lua_isinteger(L, index)) return zset_integer(lua_tointeger(L, index));
#endif
    return zset_real(check_double(L, index, name));
}

/* A whole number, clamped to +-2^32, which no set reaches. Infinities count. */
INTERNAL int64_t check_whole(lua_State *L, int index, const char *name);

/* A whole number from 0 up, clamped to ZSET_ALL. */
INTERNAL size_t check_size(lua_State *L, int index, const char *name);

/* The index of a string among `choices`, which end in NULL. */
INTERNAL int32_t check_choice(lua_State *L, int index, const char *name,
                              const char *const *choices);

/* The length of an array, which a table with other keys alone is not. */
INTERNAL size_t check_array(lua_State *L, int index, const char *name);

/* Pushes scratch memory, which the collector frees. This one does allocate. */
INTERNAL void *push_scratch(lua_State *L, size_t count, size_t size);

/* Pushes and fills an array of `count` members, from the array at `index`, for the set at index 1.
 * Finalizers may run first. Each member lies at the start of `stride` bytes. */
INTERNAL void *push_members(lua_State *L, int index, size_t count, size_t stride);

/* ---- The options table ---- */

/* The first nine keys are zset.h's flags, in the order of their bits. */
// clang-format off
#define OPTIONS(X)                                                                                 \
    X(nx) X(xx) X(gt) X(lt) X(reverse) X(shared) X(exclude_min) X(exclude_max) X(replace)          \
    X(after) X(aggregate) X(descending) X(height) X(lat) X(limit) X(listpack_entries)              \
    X(listpack_value) X(lon) X(max) X(member) X(members) X(min) X(offset) X(polygon) X(prefix)     \
    X(radius) X(scores) X(seed) X(ties) X(unit) X(weights) X(width)
// clang-format on

#define OPTION_CONSTANT(name) OPTION_##name,
enum { OPTIONS(OPTION_CONSTANT) OPTION_COUNT };
#define TAKES(name) ((uint32_t)1 << OPTION_##name)

typedef struct {
    uint32_t flags;
    uint8_t at[OPTION_COUNT]; /* where on the stack each value is, or 0 */
} options;

#define OPTION(given, name) ((given).at[OPTION_##name])

INTERNAL options read_options(lua_State *L, int index, uint32_t allowed);

/* `index` is the call's last argument. The values that are not flags are pushed above it. */
static inline options check_options(lua_State *L, int index, uint32_t allowed) {
    return lua_gettop(L) < index ? (options){0} : read_options(L, index, allowed);
}

static inline uint32_t check_flags(lua_State *L, int index, uint32_t allowed) {
    return lua_gettop(L) < index ? 0 : read_options(L, index, allowed).flags;
}

/* For a call that takes no options. It ignores other extra arguments, as Lua's own functions do,
 * so that z:remove(z:at(1)) works. */
static inline void check_no_options(lua_State *L, int index) {
    if (lua_istable(L, index)) read_options(L, index, 0);
}

/* Moves an options table that stands in for left-out arguments to `index`. */
INTERNAL void shift_options(lua_State *L, int index);

/* The `limit` option, or ZSET_ALL. */
INTERNAL size_t check_limit(lua_State *L, const options *given);

/* The `offset` and `limit` options, applied. */
INTERNAL zset_range slice_by_options(lua_State *L, const options *given, zset_range range);

#endif
