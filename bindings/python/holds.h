/* What threads are doing with a set or a queue while they have neither its lock nor the GIL.
 *
 * The holds are in one table for the process, and not in their objects. So an object pays nothing
 * for them, and the child of a fork, in which their threads are gone, can forget them all.
 *
 * A thread runs no Python code while it has a hold. So it cannot wait for itself in a signal
 * handler or a finalizer, nor fork. None of these functions needs the GIL. */
#ifndef ZSET_PYTHON_HOLDS_H
#define ZSET_PYTHON_HOLDS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    HOLD_READING = 1 << 0,
    HOLD_SYNCING = 1 << 1,
    HOLD_CLOSING = 1 << 2,
    HOLD_WAITING = 1 << 3 /* to write, once the readers are done */
} hold_kind;

typedef struct hold {
    struct hold *next, **link; /* `link` points to what points to this one */
    const void *object;
    hold_kind kind;
    uint64_t sequence;
} hold;

/* Call this before the others, any number of times. It fails only for memory. */
bool prepare_holds(void);

/* Begin a hold under the object's lock. End it before taking the GIL again, since a daemon thread
 * that asks for that while the interpreter exits never returns. */
void begin_hold(hold *self, const void *object, hold_kind kind);
void end_hold(hold *self);

/* `kinds` is any of hold_kind's bits. */
bool is_held(const void *object, unsigned kinds);

/* Waits for the end of those holds that have begun by now. Call it without the GIL. */
void wait_for_holds(const void *object, unsigned kinds);

#endif
