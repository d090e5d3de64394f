#include "thread.h"

static mutex process_mutex = MUTEX_INITIALIZER;
static condition process_event = CONDITION_INITIALIZER;
static fork_hook *fork_hooks;

#ifdef _WIN32
#include <windows.h>
typedef HANDLE thread;
#else
#include <time.h>
typedef pthread_t thread;
#endif

/* Each thread joins the one that finished before it, so only the last has yet to be joined. */
static struct {
    bool exists;
    thread last;
} finished;

static void run_task(const thread_task *task, thread self);

/* ---- What differs between systems ---- */

#ifdef _WIN32
ALWAYS_INLINE void mutex_lock(mutex *lock) {
    AcquireSRWLockExclusive((SRWLOCK *)lock);
}

ALWAYS_INLINE bool mutex_try_lock(mutex *lock) {
    return TryAcquireSRWLockExclusive((SRWLOCK *)lock);
}

ALWAYS_INLINE void mutex_unlock(mutex *lock) {
    ReleaseSRWLockExclusive((SRWLOCK *)lock);
}

INTERNAL void mutex_destroy(mutex *lock) {
    (void)lock;
}

INTERNAL void condition_wait(condition *event, mutex *lock) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)event, (SRWLOCK *)lock, INFINITE, 0);
}

INTERNAL void condition_broadcast(condition *event) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)event);
}

INTERNAL void condition_destroy(condition *event) {
    (void)event;
}

/* A real sleep would last a tick of 15 ms. */
INTERNAL void thread_sleep(unsigned microseconds) {
    Sleep(microseconds / 1000);
}

static DWORD WINAPI thread_main(void *task) {
    run_task(task, OpenThread(SYNCHRONIZE, FALSE, GetCurrentThreadId()));
    return 0;
}

INTERNAL bool thread_start(thread_task *task) {
    HANDLE started = CreateThread(NULL, 0, thread_main, task, 0, NULL);
    return started && CloseHandle(started);
}

static void join(thread other) {
    WaitForSingleObject(other, INFINITE);
    CloseHandle(other);
}
#else
ALWAYS_INLINE void mutex_lock(mutex *lock) {
    pthread_mutex_lock(lock);
}

ALWAYS_INLINE bool mutex_try_lock(mutex *lock) {
    return pthread_mutex_trylock(lock) == 0;
}

ALWAYS_INLINE void mutex_unlock(mutex *lock) {
    pthread_mutex_unlock(lock);
}

INTERNAL void mutex_destroy(mutex *lock) {
    pthread_mutex_destroy(lock);
}

INTERNAL void condition_wait(condition *event, mutex *lock) {
    pthread_cond_wait(event, lock);
}

INTERNAL void condition_broadcast(condition *event) {
    pthread_cond_broadcast(event);
}

INTERNAL void condition_destroy(condition *event) {
    pthread_cond_destroy(event);
}

INTERNAL void thread_sleep(unsigned microseconds) {
    nanosleep(&(struct timespec){.tv_nsec = (long)microseconds * 1000}, NULL);
}

static void *thread_main(void *task) {
    run_task(task, pthread_self());
    return NULL;
}

#ifdef __wasi__ /* which has no signals */
INTERNAL bool thread_start(thread_task *task) {
    return pthread_create(&(pthread_t){0}, NULL, thread_main, task) == 0;
}
#else
#include <signal.h>

INTERNAL bool thread_start(thread_task *task) {
    sigset_t all, previous;
    pthread_t started;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &previous); /* which the new thread inherits */
    bool exists = pthread_create(&started, NULL, thread_main, task) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return exists;
}
#endif

static void join(thread other) {
    pthread_join(other, NULL);
}
#endif

/* ---- The process's lock ---- */

INTERNAL void process_lock(void) {
    mutex_lock(&process_mutex);
}

INTERNAL void process_unlock(void) {
    mutex_unlock(&process_mutex);
}

INTERNAL void process_wait(void) {
    condition_wait(&process_event, &process_mutex);
}

INTERNAL void process_broadcast(void) {
    condition_broadcast(&process_event);
}

/* ---- Forks ---- */

#if defined(_WIN32) || defined(__wasm__)
static bool watch_for_forks(void) {
    return true;
}
#else
static void reset_in_child(void) {
    condition_init(&process_event);
    finished.exists = false;
    for (fork_hook *hook = fork_hooks; hook; hook = hook->next) hook->reset(hook->context);
    process_unlock();
}

static bool is_watching_for_forks;

static void start_watching_for_forks(void) {
    is_watching_for_forks = pthread_atfork(process_lock, process_unlock, reset_in_child) == 0;
}

static bool watch_for_forks(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_watching_for_forks);
    return is_watching_for_forks;
}
#endif

INTERNAL bool fork_hook_add(fork_hook *hook) {
    if (!watch_for_forks()) return false;
    process_lock();
    hook->link = &fork_hooks;
    hook->next = fork_hooks;
    if (hook->next) hook->next->link = &hook->next;
    fork_hooks = hook;
    process_unlock();
    return true;
}

INTERNAL void fork_hook_remove(fork_hook *hook) {
    process_lock();
    *hook->link = hook->next;
    if (hook->next) hook->next->link = hook->link;
    process_unlock();
}

/* ---- Joining ---- */

/* `next` is the thread that has just finished, or NULL. */
static void unlock_and_join_last(const thread *next) {
    bool exists = finished.exists;
    thread last = finished.last;
    finished.exists = next != NULL;
    if (next) finished.last = *next;
    process_unlock();
    if (exists) join(last);
}

static void run_task(const thread_task *task, thread self) {
    process_lock();
    task->run(task->context);
    unlock_and_join_last(&self);
}

INTERNAL void thread_join_finished(void) {
    process_lock();
    unlock_and_join_last(NULL);
}
