#include "simulation/lockstep.h"

#include "support/choices.h"
#include "support/entropy.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <time.h>

int __real_pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument);
int __real_nanosleep(const struct timespec *duration, struct timespec *left);
int __real_pthread_join(pthread_t id, void **result);
int __real_pthread_mutex_lock(pthread_mutex_t *mutex);
int __real_pthread_mutex_unlock(pthread_mutex_t *mutex);
int __real_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex);
int __real_pthread_cond_signal(pthread_cond_t *condition);
int __real_pthread_cond_broadcast(pthread_cond_t *condition);

typedef struct {
    bool alive;
    const void *awaited; /* a mutex, a condition or a thread; NULL if it can run */
    sem_t turn;
    pthread_t id;
    void *(*run)(void *), *argument;
} thread;

/* Only the thread whose turn it is touches these. The first is the one that started lockstep. */
static thread threads[16], *current;
static choice_stream choices;
static size_t odds[2];
static bool refusing;

size_t threads_requested, threads_with_signals;

/* ---- Turns ---------------------------------------------------------------------------------- */

static thread *choose_another(void) {
    thread *ready[COUNT_OF(threads)];
    size_t count = 0;
    for (thread *other = threads; other < threads + COUNT_OF(threads); other++)
        if (other->alive && !other->awaited && other != current) ready[count++] = other;
    return count ? ready[choose_below(&choices, count)] : NULL;
}

static void give_turn(thread *next) {
    if (!next) FAIL("deadlock: every thread is waiting");
    current = next;
    sem_post(&next->turn);
}

static void await_turn(thread *self) {
    while (sem_wait(&self->turn) != 0) REQUIRE(errno == EINTR);
}

static void switch_to(thread *next) {
    int error = errno;
    thread *self = current;
    give_turn(next);
    await_turn(self);
    errno = error;
}

static void block_on(const void *object) {
    current->awaited = object;
    switch_to(choose_another());
}

static void wake_waiters(const void *object) {
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        if (threads[i].awaited == object) threads[i].awaited = NULL;
}

bool lockstep_yield(void) {
    thread *next = current ? choose_another() : NULL;
    if (next) switch_to(next);
    return next;
}

void lockstep_chance(void) {
    size_t own = odds[current != threads];
    if (current && own && choose_one_in(&choices, own)) lockstep_yield();
}

void lockstep_start(uint64_t seed, size_t own_odds, size_t other_odds) {
    choices = choices_of_seed(seed);
    odds[0] = own_odds;
    odds[1] = other_odds;
    current = threads;
    current->alive = true;
}

void lockstep_stop(void) {
    while (lockstep_yield()) continue;
    for (size_t i = 1; i < COUNT_OF(threads); i++) REQUIRE(!threads[i].alive);
    current = NULL;
}

void lockstep_refuse_threads(bool refuse) {
    refusing = refuse;
}

static void leave_lockstep(void) {
    current = NULL;
}

/* Before the library registers its own handlers, so that this one runs first. */
__attribute__((constructor)) static void initialize(void) {
    for (size_t i = 0; i < COUNT_OF(threads); i++) sem_init(&threads[i].turn, 0, 0);
    pthread_atfork(NULL, NULL, leave_lockstep);
}

/* ---- The wrapped calls ---------------------------------------------------------------------- */

static void *run_in_turns(void *context) {
    thread *self = context;
    await_turn(self);
    entropy_seed(choose_word(&choices));
    void *result = self->run(self->argument);
    self->alive = false;
    wake_waiters(self);
    give_turn(choose_another());
    return result;
}

int __wrap_pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument) {
    sigset_t inherited;
    pthread_sigmask(SIG_BLOCK, NULL, &inherited);
    threads_requested++;
    threads_with_signals += !sigismember(&inherited, SIGINT) || !sigismember(&inherited, SIGRTMIN);
    if (refusing) return EAGAIN;
    if (!current) return __real_pthread_create(id, attributes, run, argument);

    thread *fresh = threads;
    while (fresh->alive) REQUIRE(++fresh < threads + COUNT_OF(threads));
    fresh->alive = true;
    fresh->run = run;
    fresh->argument = argument;
    REQUIRE(__real_pthread_create(id, attributes, run_in_turns, fresh) == 0);
    fresh->id = *id;
    lockstep_chance();
    return 0;
}

int __wrap_nanosleep(const struct timespec *duration, struct timespec *left) {
    if (!current) return __real_nanosleep(duration, left);
    lockstep_yield();
    return 0;
}

int __wrap_pthread_join(pthread_t id, void **result) {
    for (size_t i = 1; current && i < COUNT_OF(threads); i++)
        if (threads[i].alive && pthread_equal(threads[i].id, id)) block_on(&threads[i]);
    return __real_pthread_join(id, result);
}

int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex) {
    if (!current) return __real_pthread_mutex_lock(mutex);
    lockstep_chance();
    while (pthread_mutex_trylock(mutex) != 0) block_on(mutex);
    return 0;
}

static int unlock(pthread_mutex_t *mutex) {
    if (current) wake_waiters(mutex);
    return __real_pthread_mutex_unlock(mutex);
}

int __wrap_pthread_mutex_unlock(pthread_mutex_t *mutex) {
    int error = unlock(mutex);
    lockstep_chance();
    return error;
}

int __wrap_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
    if (!current) return __real_pthread_cond_wait(condition, mutex);
    unlock(mutex);
    block_on(condition);
    return __wrap_pthread_mutex_lock(mutex);
}

/* Waking more than one is allowed. */
int __wrap_pthread_cond_signal(pthread_cond_t *condition) {
    if (current) wake_waiters(condition);
    return __real_pthread_cond_signal(condition);
}

int __wrap_pthread_cond_broadcast(pthread_cond_t *condition) {
    if (current) wake_waiters(condition);
    return __real_pthread_cond_broadcast(condition);
}
