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
static inline bool to_member(lua_State *L, int index, int type, const set_box *box,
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

static inline zset_member check_member(lua_State *L, int index, const set_box *box,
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

INTERNAL double check_double(lua_State *L, int index, const char *name);
INTERNAL const char *check_text(lua_State *L, int index, const char *name);

/* The value must be a number. */
static inline zset_score to_score(lua_State *L, int index) {
#if HAS_INTEGERS
    if (lua_isinteger(L, index)) return zset_integer(lua_tointeger(L, index));
#endif
    return zset_real(lua_tonumber(L, index));
}

static inline zset_score check_score(lua_State *L, int index, const char *name) {
#if HAS_INTEGERS
    if (lua_isinteger(L, index)) return zset_integer(lua_tointeger(L, index));
#endif
    return zset_real(check_double(L, index, name));
}

/* A whole number, clamped to +-2^32, which no set reaches. Infinities count. */
INTERNAL int64_t check_whole(lua_State *L, int index, const char *name);

/* A whole number that fits in 64 bits. */
INTERNAL int64_t check_integer(lua_State *L, int index, const char *name);

/* A whole number from 0 up, clamped to ZSET_ALL. */
INTERNAL size_t check_size(lua_State *L, int index, const char *name);

/* The index of a string among `choices`, which end in NULL. */
INTERNAL int32_t check_choice(lua_State *L, int index, const char *name,
                              const char *const *choices);

/* Tables are read raw, so one that keeps its contents behind a metamethod would look empty. */
INTERNAL void check_no_metamethod(lua_State *L, int index, const char *method, const char *name);

/* The length of an array, which a table with other keys alone is not. */
INTERNAL size_t check_array(lua_State *L, int index, const char *name);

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

/* Element `i` of the array of members at `index`. The array keeps its bytes alive. */
static inline zset_member check_member_element(lua_State *L, int index, size_t i,
                                               const set_box *box, packed_integer *packed) {
    zset_member member;
    if (!to_member(L, -1, push_raw(L, index, i), box, packed, &member))
        raise_bad_member(L, element_name(L, "members", i), -2, box);
    lua_pop(L, 1);
    return member;
}

/* Pushes and fills an array of `count` members, from the array at `index`, for the set at index 1.
 * Finalizers may run first. */
INTERNAL const zset_member *push_members(lua_State *L, int index, size_t count);

#endif
