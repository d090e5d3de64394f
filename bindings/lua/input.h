/* Lua's values into libzset's. Nothing here allocates, unless it raises. */
#ifndef ZSET_LUA_INPUT_H
#define ZSET_LUA_INPUT_H

#include <math.h>

#include "binding.h"

typedef struct {
    unsigned char bytes[8];
} packed_integer;

/* Without integers, two 64-bit ids can reach the binding as one number. */
static inline bool may_be_rounded(double value) {
    return !HAS_INTEGERS && fabs(value) > 0x1p53 && fabs(value) < 0x1p63;
}

INTERNAL _Noreturn void raise_rounded(lua_State *L, const char *subject);

INTERNAL bool to_integer_member(lua_State *L, int index, packed_integer *packed,
                                zset_member *member);

/* False unless the value, which has that `type`, is a member of the set's kind. A string's bytes
 * are borrowed from the value; an integer's lie in `packed`. */
ALWAYS_INLINE bool to_member(lua_State *L, int index, int type, const set_box *box,
                             packed_integer *packed, zset_member *member) {
    if (box->integer_members)
        return type == LUA_TNUMBER && to_integer_member(L, index, packed, member);
    if (type != LUA_TSTRING) return false;
    member->data = lua_tolstring(L, index, &member->size);
    return true;
}

/* Says why to_member returned false. */
INTERNAL _Noreturn void raise_bad_member(lua_State *L, const char *subject, int index,
                                         const set_box *box);

ALWAYS_INLINE zset_member check_member(lua_State *L, int index, const set_box *box,
                                       packed_integer *packed) {
    zset_member member;
    if (!to_member(L, index, lua_type(L, index), box, packed, &member))
        raise_bad_member(L, NULL, index, box);
    return member;
}

/* `name` is what an error calls the value. No string counts as a number, nor the reverse. */
INTERNAL _Noreturn void raise_type(lua_State *L, int index, int type, const char *name);

static inline void check_type(lua_State *L, int index, int type, const char *name) {
    if (lua_type(L, index) != type) raise_type(L, index, type, name);
}

static inline double check_double(lua_State *L, int index, const char *name) {
    check_type(L, index, LUA_TNUMBER, name);
    return lua_tonumber(L, index);
}

INTERNAL const char *check_text(lua_State *L, int index, const char *name);

/* The value must be a number. */
static inline zset_score to_score(lua_State *L, int index) {
#if HAS_INTEGERS
    if (lua_isinteger(L, index)) return zset_integer(lua_tointeger(L, index));
#endif
    return zset_real(lua_tonumber(L, index));
}

ALWAYS_INLINE zset_score check_score(lua_State *L, int index, const char *name) {
#if HAS_INTEGERS
    if (lua_isinteger(L, index)) return zset_integer(lua_tointeger(L, index));
#endif
    return zset_real(check_double(L, index, name));
}

/* Raises unless the value is whole, and clamps it to +-2^32, which no set reaches. Infinities
 * count.
 */
ALWAYS_INLINE int64_t to_whole(lua_State *L, double value, const char *name) {
    if (fabs(value) <= 0x1p32 && (double)(int64_t)value == value) return (int64_t)value;
    if (value != floor(value)) raise_error(L, "%s must be a whole number, not %f", name, value);
    return value > 0 ? (int64_t)1 << 32 : -((int64_t)1 << 32);
}

static inline int64_t check_whole(lua_State *L, int index, const char *name) {
    return to_whole(L, check_double(L, index, name), name);
}

/* A whole number that fits in 64 bits. */
INTERNAL int64_t check_integer(lua_State *L, int index, const char *name);

/* A whole number from 0 up, clamped to ZSET_ALL. */
static inline size_t check_size(lua_State *L, int index, const char *name) {
    int64_t value = check_whole(L, index, name);
    if (value < 0) raise_error(L, "%s must not be negative", name);
    return value > ZSET_MAX_MEMBERS ? ZSET_ALL : (size_t)value;
}

/* The index of a string among `choices`, which end in NULL. */
INTERNAL int32_t check_choice(lua_State *L, int index, const char *name,
                              const char *const *choices);

/* Pops a metatable, and raises if it has that method. */
INTERNAL void check_metatable_lacks(lua_State *L, const char *method, const char *name);

/* Tables are used raw, so one that keeps its contents behind a metamethod would look empty. */
static inline void check_no_metamethod(lua_State *L, int index, const char *method,
                                       const char *name) {
    if (lua_getmetatable(L, index)) check_metatable_lacks(L, method, name);
}

INTERNAL bool has_more_keys(lua_State *L, int index, size_t count);

/* The length of an array, which a table with other keys alone is not. Holes below that length are
 * left for the caller to find, as it checks each element. */
INTERNAL size_t measure_array(lua_State *L, int index, const char *name, bool *has_other_keys);

static inline size_t check_array(lua_State *L, int index, const char *name) {
    bool has_other_keys;
    return measure_array(L, index, name, &has_other_keys);
}

/* Tells a score from a table of options. */
static inline bool is_filled_array(lua_State *L, int index) {
    return lua_istable(L, index) && lua_rawlen(L, index) > 0;
}

/* Pushes element `i`, counted from 0, of the array that an error calls `name`. */
static inline void push_element(lua_State *L, int index, size_t i, int type, const char *name) {
    if (push_raw(L, index, i) != type) raise_type(L, -2, type, element_name(L, name, i));
}

/* Pushes scratch memory, which the collector frees. This one does allocate. */
INTERNAL void *push_scratch(lua_State *L, module_state *state, size_t count, size_t size);

/* Reads `count` elements of the array of members at `index`, after its `first`. The array keeps
 * the strings alive, and integers lie in `packed`. */
INTERNAL void read_members(lua_State *L, int index, size_t first, size_t count, const set_box *box,
                           zset_member *members, packed_integer *packed);

/* Pushes and fills an array of `count` members, from the array at `index`, for the set at index 1.
 * Finalizers may run first. */
INTERNAL const zset_member *push_members(lua_State *L, int index, size_t count);

#endif
