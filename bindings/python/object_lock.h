/* The lock of a set or a queue, which only free-threaded Python needs.
 *
 * A fork stops the other threads between changes, but one may own a lock then: it may have been
 * handed it while it waited. So a child clears each lock before it first takes it. */
#ifndef ZSET_PYTHON_OBJECT_LOCK_H
#define ZSET_PYTHON_OBJECT_LOCK_H

#include <Python.h>

#ifdef Py_GIL_DISABLED
typedef struct {
    PyMutex mutex;
    _Atomic uint32_t forks; /* fork_count when it was last cleared */
} object_lock;

/* holds.c keeps these, as it has the handler of forks. */
extern uint32_t fork_count;
void clear_after_fork(object_lock *lock);

static inline void lock_object(object_lock *lock) {
    if (lock->forks != fork_count) clear_after_fork(lock);
    PyMutex_Lock(&lock->mutex);
}

static inline void unlock_object(object_lock *lock) {
    PyMutex_Unlock(&lock->mutex);
}
#endif

#endif
