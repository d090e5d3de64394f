#include "long_read.h"

#if PY_VERSION_HEX < 0x030D0000
#define Py_IsFinalizing _Py_IsFinalizing
#endif

static void hold_set(hold *new_hold, set_object *self, hold_kind kind) {
    self->conditions |= MAY_BE_HELD;
    begin_hold(new_hold, self, kind);
}

long_read begin_long_read(guarded_set *sets, size_t count, size_t bytes) {
    if (bytes < LONG_READ_BYTES) return (long_read){0};
    for (size_t i = 0; i < count; i++) hold_set(&sets[i].reading, sets[i].object, HOLD_READING);
    unlock_sets(sets, count);
    return (long_read){sets, count, PyEval_SaveThread()};
}

void end_long_read(const long_read *read) {
    if (!read->thread) return;
    int error = errno;
    for (size_t i = 0; i < read->count; i++) end_hold(&read->sets[i].reading);
    PyEval_RestoreThread(read->thread);
    lock_sets(read->sets, read->count);
    errno = error;
}

zset_status copy_guarded(set_object *self, zset **copy) {
    const zset *set = self->set;
    LONG_READ(self, zset_memory_usage(set));
    return zset_copy(set, copy);
}

/* ---- Waiting ---- */

static bool has_readers(set_object *self) {
    if (!(self->conditions & MAY_BE_HELD)) return false;
    if (!is_held(self, HOLD_READING | HOLD_WAITING)) self->conditions &= ~MAY_BE_HELD;
    return self->conditions & MAY_BE_HELD && is_held(self, HOLD_READING);
}

static set_object *first_with_readers(const guarded_set *sets, size_t count, bool all) {
    for (size_t i = 0; i < count; i++)
        if ((all || sets[i].object->shape.expires) && has_readers(sets[i].object))
            return sets[i].object;
    return NULL;
}

void wait_for_readers(const guarded_set *sets, size_t count, bool all) {
    set_object *held = first_with_readers(sets, count, all);
    if (!held) return;

    /* These holds last until the GIL is back, so they must outlive the stack of a daemon thread
     * that exits instead. Without them, the wait is only less fair. */
    hold *waiting = PyMem_RawCalloc(count, sizeof *waiting);
    for (size_t i = 0; waiting && i < count; i++)
        hold_set(&waiting[i], sets[i].object, HOLD_WAITING);
    do {
        unlock_sets(sets, count);
        PyThreadState *thread = PyEval_SaveThread();
        wait_for_holds(held, HOLD_READING);
        PyEval_RestoreThread(thread);
        lock_sets(sets, count);
    } while ((held = first_with_readers(sets, count, all)));
    for (size_t i = 0; waiting && i < count; i++) end_hold(&waiting[i]);
    PyMem_RawFree(waiting);
}

void give_way_to_writers(set_object *self) {
    /* While the interpreter exits, a daemon thread that waits to write never will. */
    if (!(self->conditions & MAY_BE_HELD) || !is_held(self, HOLD_WAITING) || Py_IsFinalizing())
        return;
    unlock_set(self);
    PyThreadState *thread = PyEval_SaveThread();
    wait_for_holds(self, HOLD_WAITING);
    PyEval_RestoreThread(thread);
    lock_set(self);
}
