/* libzset's values into Lua's. */
#ifndef ZSET_LUA_OUTPUT_H
#define ZSET_LUA_OUTPUT_H

#include "options.h"

/* At most what Lua needs for an array's element, and for a string or an array besides that. */
enum { VALUE_SIZE = 16, STRING_OVERHEAD = 48, ARRAY_OVERHEAD = 80 };

/* What Lua allocates for one of the set's scores. */
static inline size_t score_size(const set_box *box) {
    return box->field_count == 1 ? 0 : ARRAY_OVERHEAD + box->field_count * (size_t)VALUE_SIZE;
}

/* Whether a double holds the value. */
static inline bool is_exact(int64_t value) {
    double number = (double)value;
    return number < 0x1p63 && (int64_t)number == value;
}

INTERNAL _Noreturn void raise_inexact(lua_State *L, const char *subject);

/* These do not allocate. */
static inline void push_integer(lua_State *L, int64_t value) {
#if HAS_INTEGERS
    lua_pushinteger(L, value);
#else
    if (!is_exact(value)) raise_inexact(L, NULL);
    lua_pushnumber(L, (double)value);
#endif
}

static inline void push_size(lua_State *L, size_t size) {
    lua_pushinteger(L, (lua_Integer)size);
}

INTERNAL int push_outcome(lua_State *L, zset_outcome outcome);

ALWAYS_INLINE void push_real(lua_State *L, double value) {
    if (HAS_INTEGERS && is_safe_integer(value))
        lua_pushinteger(L, (lua_Integer)value);
    else
        lua_pushnumber(L, value);
}

ALWAYS_INLINE void push_field(lua_State *L, const set_box *box, size_t field, zset_score value) {
    if (is_integer_field(box, field))
        push_integer(L, value.integer);
    else
        push_real(L, value.real);
}

/* Stores a score in the array on top, which has room for it. */
INTERNAL void fill_fields(lua_State *L, const set_box *box, const zset_score *score);

static inline int push_nil(lua_State *L) {
    lua_pushnil(L);
    return 1;
}

/* These two allocate. The array is empty, with room for `count` elements. */
INTERNAL void push_array(lua_State *L, module_state *state, size_t count);
INTERNAL void push_string(lua_State *L, module_state *state, const char *bytes, size_t size);

/* A number; or an array, which allocates. */
ALWAYS_INLINE void push_score(lua_State *L, const set_box *box, const zset_score *score) {
    if (box->field_count == 1) {
        push_field(L, box, 0, *score);
    } else {
        lua_createtable(L, box->field_count, 0);
        fill_fields(L, box, score);
    }
}

/* Reads one member's columns. False if it is absent. */
INTERNAL bool look_up(lua_State *L, const set_box *box, zset_member member,
                      const zset_columns *columns);

/* Whether each row of a result is a zset_entry, which is quicker to read than columns. */
static inline bool reads_entries(const set_box *box, uint32_t flags) {
    return box->field_count == 1 && !(flags & WITH_PAYLOADS);
}

/* A set as it was when a call began to read it. */
typedef struct {
    set_box *box;
    const zset *set;
    uint64_t revision;
} reader;

static inline reader start_reading(set_box *box) {
    return (reader){box, box->set, zset_revision(box->set)};
}

static inline bool is_unchanged(const reader *from) {
    return from->box->set && zset_revision(from->set) == from->revision;
}

/* These allocate, and return false if the set has changed. */
static inline bool reserve_result(lua_State *L, const reader *from, size_t size) {
    return !reserve_memory(L, from->box->state, size) || is_unchanged(from);
}

INTERNAL bool push_member(lua_State *L, const reader *from, zset_member member);
INTERNAL bool push_borrowed_string(lua_State *L, const reader *from, zset_member bytes);

/* For this one, the caller has reserved the memory. */
INTERNAL bool push_reserved_string(lua_State *L, const reader *from, zset_member bytes);

/* Nil for none. */
INTERNAL bool push_payload(lua_State *L, const reader *from, zset_member payload);

static inline bool push_borrowed_score(lua_State *L, const reader *from, const zset_score *score) {
    push_score(L, from->box, score);
    return from->box->field_count == 1 || is_unchanged(from);
}

/* A member, a score and, unless that is NULL, a payload. */
static inline bool push_row(lua_State *L, const reader *from, zset_member member,
                            const zset_score *score, const zset_member *payload) {
    return push_member(L, from, member) && push_borrowed_score(L, from, score) &&
           (!payload || push_payload(L, from, *payload));
}

static inline zset_range all_ranks(const set_box *box) {
    return (zset_range){0, zset_size(box->set)};
}

#endif
