#include "input.h"
#include "long_read.h"

#include <time.h>

static double system_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Each look at `game.now` makes a new bound method, so the built-in callables compare by ==. A
 * class's own == does not count: two clocks that show the same time are still two. */
static int is_same_clock(PyObject *a, PyObject *b) {
    if (Py_TYPE(a) != Py_TYPE(b) || PyType_HasFeature(Py_TYPE(a), Py_TPFLAGS_HEAPTYPE))
        return a == b;
    return PyObject_RichCompareBool(a, b, Py_EQ);
}

static bool call_clock(const module_state *state, PyObject *clock, double *now) {
    OWNED *time = PyObject_CallNoArgs(clock);
    /* A loop over the set would take that for its end. */
    if (!time && clear_error(PyExc_StopIteration))
        return FAIL(PyExc_RuntimeError, "the clock raised StopIteration");
    return time && to_double(state, time, "the clock's time", now) &&
           (isfinite(*now) ||
            FAIL(PyExc_ValueError, "the clock must return a finite time, not NaN or an infinity"));
}

bool read_clock(const module_state *state, PyObject *clock, clock_reading *last, double *now) {
    if (!clock) {
        *now = system_time();
        return true;
    }
    if (!last) return call_clock(state, clock, now);
    int same = last->clock ? is_same_clock(last->clock, clock) : 0;
    if (same < 0 || (!same && !call_clock(state, clock, &last->now))) return false;
    Py_XSETREF(last->clock, Py_NewRef(clock));
    *now = last->now;
    return true;
}

static PyObject *clock_in_use(const set_object *self) {
    return self->shape.expires ? self->clock : NULL;
}

/* An __init__ has given the set a clock that was not read. Reading that too might never end. */
static bool raise_clock_changed(void) {
    return FAIL(PyExc_RuntimeError, "the set's clock changed during the call");
}

bool raise_closed(void) {
    return FAIL(PyExc_ValueError, "the set is closed");
}

/* Each of these steps may let another thread change the set, so the wait comes last. */
bool prepare_set(set_object *self, set_access access, clock_reading *last) {
    const guarded_set only = {.object = self};
    if (!check_open(self)) return false;
    if (access == LONG_READ_ACCESS) give_way_to_writers(self);
    if (clock_in_use(self)) {
        PyObject *clock = Py_NewRef(self->clock);
        double now;
        unlock_set(self);
        bool read = read_clock(self->state, clock, last, &now);
        lock_set(self);
        if (read) wait_for_readers(&only, 1, true);
        if (clock == clock_in_use(self)) {
            Py_DECREF(clock); /* not the last reference, so no code runs */
            return read && check_open(self) &&
                   succeeded(zset_expire(self->set, now, ZSET_ALL, NULL));
        }
        unlock_set(self);
        Py_DECREF(clock);
        lock_set(self);
        if (!read) return false;
    }
    if (self->conditions & MAY_BE_HELD) wait_for_readers(&only, 1, access == WRITE_ACCESS);
    if (!check_open(self)) return false;
    if (!self->shape.expires) return true;
    if (self->clock) return raise_clock_changed();
    return succeeded(zset_expire(self->set, system_time(), ZSET_ALL, NULL));
}

/* ---- Several sets at once ---- */

/* Sets the time of sets[last], from an earlier set with its clock or else by reading that. */
static bool find_time(guarded_set *sets, size_t last, size_t *clocks_read) {
    guarded_set *set = &sets[last];
    for (size_t i = last; i--;) {
        int same = sets[i].clock ? is_same_clock(sets[i].clock, set->clock) : 0;
        set->now = sets[i].now;
        if (same) return same > 0;
    }
    ++*clocks_read;
    return call_clock(set->object->state, set->clock, &set->now);
}

static bool read_clocks(guarded_set *sets, size_t count, size_t *clocks_read) {
    for (size_t i = 0; i < count; i++) {
        LOCK(sets[i].object);
        if (!check_open(sets[i].object)) return false;
        give_way_to_writers(sets[i].object);
        sets[i].clock = Py_XNewRef(clock_in_use(sets[i].object));
    }
    for (size_t i = 0; i < count; i++)
        if (sets[i].clock && !find_time(sets, i, clocks_read)) return false;
    return true;
}

static void drop_clocks(guarded_set *sets, size_t count) {
    for (size_t i = 0; i < count; i++) Py_CLEAR(sets[i].clock);
}

static int by_address(const void *a, const void *b) {
    uintptr_t x = (uintptr_t)((const guarded_set *)a)->object;
    uintptr_t y = (uintptr_t)((const guarded_set *)b)->object;
    return (x > y) - (x < y);
}

static bool is_repeat(const guarded_set *sets, size_t i) {
    return i > 0 && sets[i].object == sets[i - 1].object;
}

/* Every call locks in the order of addresses, so no two can deadlock. */
void lock_sets(const guarded_set *sets, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!is_repeat(sets, i)) lock_set(sets[i].object);
}

void unlock_sets(const guarded_set *sets, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!is_repeat(sets, i)) unlock_set(sets[i].object);
}

static bool expire_each(const guarded_set *sets, size_t count) {
    double system_now = NAN;
    for (size_t i = 0; i < count; i++) {
        const set_object *self = sets[i].object;
        if (!check_open(self)) return false;
        if (!self->shape.expires) continue;
        if (self->clock && self->clock != sets[i].clock) return raise_clock_changed();
        if (!self->clock && isnan(system_now)) system_now = system_time();
        zset_expire(self->set, self->clock ? sets[i].now : system_now, ZSET_ALL, NULL);
    }
    return true;
}

bool guard_sets(guarded_set *sets, size_t count, bool *mixed_clocks) {
    size_t clocks_read = 0;
    if (!read_clocks(sets, count, &clocks_read)) {
        drop_clocks(sets, count);
        return false;
    }
    if (mixed_clocks) *mixed_clocks = clocks_read > 1;

    qsort(sets, count, sizeof *sets, by_address);
    lock_sets(sets, count);
    wait_for_readers(sets, count, false);
    if (expire_each(sets, count)) return true;
    unguard_sets(sets, count);
    return false;
}

void unguard_sets(guarded_set *sets, size_t count) {
    unlock_sets(sets, count);
    drop_clocks(sets, count);
}
