/* Finds the slowest of many calls, leaving out time for which the thread was not running.
 *
 * The thread's CPU clock is a system call, too slow to read after every call. So each call is
 * timed on the wall clock, and each group of calls on the CPU clock. A call cannot have used more
 * CPU time than either shows, so the lesser counts. It errs high, by a group's time at most. */
#ifndef BENCH_CALL_TIMER_H
#define BENCH_CALL_TIMER_H

#include <math.h>

#include "measure.h"

enum { CALLS_PER_GROUP = 32 };

typedef struct {
    size_t calls;
    double call_start;  /* on the wall clock */
    double group_start; /* on the CPU clock */
    double slowest_in_group;
    double slowest;
} call_timer;

static inline void timer_end_group(call_timer *timer) {
    double cpu = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    timer->slowest = fmax(timer->slowest, fmin(timer->slowest_in_group, cpu - timer->group_start));
    timer->slowest_in_group = 0;
    timer->group_start = cpu;
    timer->call_start = now_ns();
}

static inline call_timer timer_start(void) {
    call_timer timer = {0};
    timer_end_group(&timer);
    return timer;
}

/* Ends the timing of one call, and starts that of the next. */
static inline void timer_lap(call_timer *timer) {
    double now = now_ns();
    timer->slowest_in_group = fmax(timer->slowest_in_group, now - timer->call_start);
    timer->call_start = now;
    if (++timer->calls % CALLS_PER_GROUP == 0) timer_end_group(timer);
}

static inline double timer_slowest_us(call_timer *timer) {
    timer_end_group(timer);
    return timer->slowest / 1000;
}

#endif
