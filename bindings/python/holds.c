#include "object_lock.h" /* first, as Python.h must be */

#include "holds.h"

#include <pthread.h>
#include <stddef.h>
#include <string.h>

/* Algebra holds all of its inputs, which may be thousands. A prime spreads aligned addresses. */
enum { BUCKET_COUNT = 509 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t hold_ended = PTHREAD_COND_INITIALIZER;
static hold *buckets[BUCKET_COUNT];
static uint64_t holds_begun;
static bool handles_forks;

#ifdef Py_GIL_DISABLED
uint32_t fork_count;

void clear_after_fork(object_lock *lock) {
    pthread_mutex_lock(&mutex);
    if (lock->forks != fork_count) lock->mutex = (PyMutex){0};
    lock->forks = fork_count;
    pthread_mutex_unlock(&mutex);
}
#endif

static void forget_holds(void) {
#ifdef Py_GIL_DISABLED
    fork_count++;
#endif
    pthread_mutex_init(&mutex, NULL);
    pthread_cond_init(&hold_ended, NULL);
    memset((void *)buckets, 0, sizeof buckets);
}

static void handle_forks(void) {
    handles_forks = pthread_atfork(NULL, NULL, forget_holds) == 0;
}

bool prepare_holds(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, handle_forks);
    return handles_forks;
}

static hold **bucket_of(const void *object) {
    return &buckets[(uintptr_t)object % BUCKET_COUNT];
}

void begin_hold(hold *self, const void *object, hold_kind kind) {
    hold **first = bucket_of(object);
    pthread_mutex_lock(&mutex);
    *self = (hold){*first, first, object, kind, holds_begun++};
    if (self->next) self->next->link = &self->next;
    *first = self;
    pthread_mutex_unlock(&mutex);
}

void end_hold(hold *self) {
    pthread_mutex_lock(&mutex);
    *self->link = self->next;
    if (self->next) self->next->link = self->link;
    pthread_mutex_unlock(&mutex);
    pthread_cond_broadcast(&hold_ended);
}

static bool has_hold_before(const void *object, unsigned kinds, uint64_t sequence) {
    for (const hold *each = *bucket_of(object); each; each = each->next)
        if (each->object == object && each->kind & kinds && each->sequence < sequence) return true;
    return false;
}

bool is_held(const void *object, unsigned kinds) {
    pthread_mutex_lock(&mutex);
    bool held = has_hold_before(object, kinds, holds_begun);
    pthread_mutex_unlock(&mutex);
    return held;
}

void wait_for_holds(const void *object, unsigned kinds) {
    pthread_mutex_lock(&mutex);
    uint64_t now = holds_begun;
    while (has_hold_before(object, kinds, now)) pthread_cond_wait(&hold_ended, &mutex);
    pthread_mutex_unlock(&mutex);
}
