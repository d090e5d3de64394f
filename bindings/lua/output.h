/* libzset's values into Lua's. */
#ifndef ZSET_LUA_OUTPUT_H
#define ZSET_LUA_OUTPUT_H

#include "binding.h"

/* At most what Lua needs for an array's element, and for a string besides its bytes. */
enum { VALUE_SIZE = 16, STRING_OVERHEAD = 48 };

/* Raises unless a double holds the value. */
INTERNAL void check_exact(lua_State *L, int64_t value);

/* These do not allocate. */
INTERNAL void push_integer(lua_State *L, int64_t value);
INTERNAL void push_size(lua_State *L, size_t size);
INTERNAL void push_score(lua_State *L, const set_box *box, zset_score score);
INTERNAL int push_outcome(lua_State *L, zset_outcome outcome);

static inline int push_nil(lua_State *L) {
    lua_pushnil(L);
    return 1;
}

/* These two allocate. The array is empty, with room for `count` elements. */
INTERNAL void push_array(lua_State *L, module_state *state, size_t count);
INTERNAL void push_string(lua_State *L, module_state *state, const char *bytes, size_t size);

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

/* Two arrays, members and scores, for a range that lies within the set. */
INTERNAL bool push_range(lua_State *L, const reader *from, zset_range range, uint32_t flags);

/* Those arrays, empty; and filling them after their first `done`. */
INTERNAL bool push_arrays(lua_State *L, const reader *from, size_t count);
INTERNAL bool fill_arrays(lua_State *L, const reader *from, size_t done, const zset_entry *entries,
                          size_t count);

/* Pushes a range, and removes it if `pops`; returns the number of results. */
INTERNAL int return_range(lua_State *L, int arguments, set_box *box, zset_range range,
                          uint32_t flags, bool pops);

static inline zset_range all_ranks(const set_box *box) {
    return (zset_range){0, zset_size(box->set)};
}

#endif
