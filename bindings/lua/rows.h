/* Results of many rows, as an array for each column. */
#ifndef ZSET_LUA_ROWS_H
#define ZSET_LUA_ROWS_H

#include "output.h"

/* Flags that choose a result's columns, with WITH_PAYLOADS. They are no options of a call's. */
enum { WITHOUT_SCORES = 1 << 30, WITH_RANKS = 1 << 29 };

enum { FEW_ROWS = 64 }; /* so many fit on the C stack */

/* A result that is being built. */
typedef struct {
    reader from;
    int members, scores, ranks, payloads; /* where on the stack each array is, or 0 */
    bool is_refill;                       /* they may hold an earlier result */
} result_arrays;

/* The functions that return a bool allocate, and return false if the set has changed. */

/* Pushes the arrays that the flags choose, for `count` rows. `into` is where that option's value
 * is, or 0. */
INTERNAL bool push_result(lua_State *L, result_arrays *result, size_t count, uint32_t flags,
                          int into);

/* How many arrays that is. */
static inline int result_count(uint32_t flags) {
    return 1 + !(flags & WITHOUT_SCORES) + !!(flags & WITH_RANKS) + !!(flags & WITH_PAYLOADS);
}

/* push_result, filled with a range that lies within the set. */
INTERNAL bool push_range(lua_State *L, const reader *from, zset_range range, uint32_t flags,
                         int into);

/* Stores `count` members, each the start of a struct of `stride` bytes, and looks up their
 * payloads; and, if `looks_up_scores`, those too. */
INTERNAL bool store_members(lua_State *L, const result_arrays *result, const void *first,
                            size_t stride, size_t count, bool looks_up_scores);

/* These push a range, and return the number of results. The second then removes it. */
INTERNAL int return_range(lua_State *L, int arguments, set_box *box, zset_range range,
                          const options *given);
INTERNAL int pop_range(lua_State *L, int arguments, set_box *box, zset_range range, uint32_t flags);

#endif
