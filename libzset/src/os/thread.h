/* Threads and their locks, and what becomes of both in the child of a fork. */
#ifndef ZSET_THREAD_H
#define ZSET_THREAD_H

#include "../util/base.h"

#ifdef _WIN32
/* An SRWLOCK and a CONDITION_VARIABLE, without windows.h. */
typedef struct {
    void *state;
} mutex, condition;
#define MUTEX_INITIALIZER {0}
#define CONDITION_INITIALIZER {0}
#else
#include <pthread.h>
typedef pthread_mutex_t mutex;
typedef pthread_cond_t condition;
#define MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER
#define CONDITION_INITIALIZER PTHREAD_COND_INITIALIZER
#endif

/* None of these changes errno. Initializing one that was in use when the process forked frees it.
 */
INLINE void mutex_init(mutex *lock) {
    *lock = (mutex)MUTEX_INITIALIZER;
}

INLINE void condition_init(condition *event) {
    *event = (condition)CONDITION_INITIALIZER;
}

ALWAYS_INLINE void mutex_lock(mutex *lock);
ALWAYS_INLINE bool mutex_try_lock(mutex *lock);
ALWAYS_INLINE void mutex_unlock(mutex *lock);
INTERNAL void mutex_destroy(mutex *lock);

INTERNAL void condition_wait(condition *event, mutex *lock);
INTERNAL void condition_broadcast(condition *event);
INTERNAL void condition_destroy(condition *event);

INTERNAL void thread_sleep(unsigned microseconds);

/* ---- The process's lock, for all that is rare. A fork waits for it. ---- */

INTERNAL void process_lock(void);
INTERNAL void process_unlock(void);
INTERNAL void process_wait(void);
INTERNAL void process_broadcast(void);

/* A child has none of its parent's other threads, so `reset` runs there, for each hook in use. */
typedef struct fork_hook {
    void (*reset)(void *context);
    void *context;
    struct fork_hook *next, **link;
} fork_hook;

/* False if memory is short. */
INTERNAL bool fork_hook_add(fork_hook *hook);
INTERNAL void fork_hook_remove(fork_hook *hook);

/* ---- Threads ---- */

/* `run` is called with the process's lock held, and returns with it held. */
typedef struct {
    void (*run)(void *context);
    void *context;
} thread_task;

/* Call it with the process's lock held. The thread blocks all signals. False if there is none. */
INTERNAL bool thread_start(thread_task *task);

/* Waits until each thread whose task has returned has left the library's code, which a host may be
 * about to unload. */
INTERNAL void thread_join_finished(void);

#endif
