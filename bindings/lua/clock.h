/* Telling a set the time. A set's own clock is user code, which may raise, or change or close any
 * set, so a call reads it first, before it borrows anything. A call that is retried does not read
 * it again: its sets already have the time. */
#ifndef ZSET_LUA_CLOCK_H
#define ZSET_LUA_CLOCK_H

#include "binding.h"

/* Stack indices here count from the bottom, or are upvalues'. */

/* push_box, for a set whose clock is the value at `clock`, or the system's if that is 0. */
INTERNAL set_box *push_box_with_clock(lua_State *L, int clock);

/* Gives the set at `index` the clock of the one at `source`, if that has its own. */
INTERNAL void share_clock(lua_State *L, int index, int source);

/* Pushes the set's own clock, or false for the system's. */
INTERNAL void push_clock(lua_State *L, int index);

/* The time on the clock of the set at `index`, which is `box`. */
INTERNAL double read_clock(lua_State *L, int index, const set_box *box);

/* Reads the clock of an open set that has a ttl, and removes the members that are due. */
INTERNAL void expire_set(lua_State *L, int index, set_box *box);

/* The set at index 1, without its expired members. */
ALWAYS_INLINE set_box *current_set(lua_State *L) {
    set_box *box = check_set(L, 1);
    if (box->expires) expire_set(L, 1, box);
    return box;
}

/* As expire_set, for each such set among the `count` values of an array that no clock can reach.
 * It reads each distinct clock once. */
INTERNAL void expire_sets(lua_State *L, int array, size_t count);

/* The deadline of a member with the ttl at `index`. */
INTERNAL double check_deadline(lua_State *L, int index, const set_box *box);

#endif
