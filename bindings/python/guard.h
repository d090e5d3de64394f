/* The rule that keeps each call atomic.
 *
 * Converting an argument or reading a clock can run any Python code, which may change the set. So a
 * call converts everything, reads the clock, and then takes a guard, under which no Python code
 * runs: it removes what has expired, finds its range, builds its result from borrowed members, and
 * only then removes anything else. A write ends with `commit`, which may wait for the disk. */
#ifndef ZSET_PYTHON_GUARD_H
#define ZSET_PYTHON_GUARD_H

#include "binding.h"
#include "holds.h"

/* A critical section would not do: algebra holds any number of sets at once. */
static inline void lock_set(set_object *self) {
#ifdef Py_GIL_DISABLED
    lock_object(&self->lock);
#endif
    (void)self;
}

static inline void unlock_set(set_object *self) {
#ifdef Py_GIL_DISABLED
    unlock_object(&self->lock);
#endif
    (void)self;
}

static inline void end_lock(set_object **self) {
    unlock_set(*self);
}

/* Locks the set to the end of the scope. That is enough for a call that looks at no entry. */
#define LOCK(self) SCOPED(end_lock) set_object *locked = (lock_set(self), (self))

/* What a clock showed, for a call that guards one set after another. It owns its `clock`. */
typedef struct {
    PyObject *clock;
    double now;
} clock_reading;

/* `clock` is NULL for the system's. `last` may be NULL; or else it is reused if it is of the same
 * clock, and replaced if not. */
bool read_clock(const module_state *state, PyObject *clock, clock_reading *last, double *now);

bool raise_closed(void);

/* Whether a locked set is open; or else it raises. */
static inline bool check_open(const set_object *self) {
    return LIKELY(!(self->conditions & CLOSED)) || raise_closed();
}

/* What a call may do to its set. long_read.h says who waits for whom. */
typedef enum { READ_ACCESS, LONG_READ_ACCESS, WRITE_ACCESS } set_access;

/* Checks that a locked set is open, reads its clock, waits for other threads as `access` needs,
 * and removes what is due. The lock is let go while a clock runs, and while it waits. */
bool prepare_set(set_object *self, set_access access, clock_reading *last);

static inline bool is_prepared(const set_object *self, set_access access) {
    return !(self->conditions & (EXPIRES | CLOSED | (access == READ_ACCESS ? 0 : MAY_BE_HELD)));
}

/* Guards the set to the end of the scope, or returns `failure` if it is closed or its clock fails.
 * `reading` is as read_clock's `last`. */
#define GUARD_OR_RETURN(self, access, reading, failure)                                            \
    LOCK(self);                                                                                    \
    if (UNLIKELY(!is_prepared(self, access)) && !prepare_set(self, access, reading)) return failure
#define GUARD_FOR(self, access) GUARD_OR_RETURN(self, access, NULL, 0)
#define GUARD(self) GUARD_FOR(self, READ_ACCESS)
#define GUARD_WRITE(self) GUARD_FOR(self, WRITE_ACCESS)

/* Before 3.12, making a tuple or a list can start the collector, and so run finalizers. */
#if PY_VERSION_HEX < 0x030C0000
static inline void resume_collector(const int *was_enabled) {
    if (*was_enabled) PyGC_Enable();
}
#define PAUSE_COLLECTOR SCOPED(resume_collector) const int collecting = PyGC_Disable()
#else
#define PAUSE_COLLECTOR (void)0
#endif

#define GUARD_AND_BUILD(self)                                                                      \
    GUARD(self);                                                                                   \
    PAUSE_COLLECTOR

/* ---- Several sets at once ---- */

typedef struct {
    set_object *object;
    PyObject *clock; /* the set's own, if it has one and a ttl */
    double now;      /* by that clock */
    hold reading;
} guarded_set;

/* These two take sets in the order that guard_sets leaves. */
void lock_sets(const guarded_set *sets, size_t count);
void unlock_sets(const guarded_set *sets, size_t count);

/* Guards the sets for a long read. Of each, the caller has filled in only `object`; they are
 * reordered. Each clock is read once. `mixed_clocks`, if not NULL, gets whether more than one clock
 * of their own was. Call unguard_sets afterwards, unless this fails. */
bool guard_sets(guarded_set *sets, size_t count, bool *mixed_clocks);
void unguard_sets(guarded_set *sets, size_t count);

#endif
