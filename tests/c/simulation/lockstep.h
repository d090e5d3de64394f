/* Runs threads one at a time, and switches between them as a seed dictates, so that an interleaving
 * repeats exactly. A thread may lose its turn at any file call or lock. A deadlock aborts.
 * It needs the linker's --wrap. In the child of a fork, threads run freely again. */
#ifndef LOCKSTEP_H
#define LOCKSTEP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* At each chance, the calling thread loses its turn one time in `own_odds`, and any other one time
 * in `other_odds`. Odds of 0 are never: that thread runs until it has to wait. */
void lockstep_start(uint64_t seed, size_t own_odds, size_t other_odds);

/* Lets the other threads finish, as they must be able to. */
void lockstep_stop(void);

/* A chance to switch. */
void lockstep_chance(void);

/* Gives another thread a turn, or returns false if none can run. */
bool lockstep_yield(void);

/* Makes pthread_create fail, in or out of lockstep. */
void lockstep_refuse_threads(bool refuse);

/* Calls of pthread_create so far, and those of them whose thread could receive a signal. */
extern size_t threads_requested, threads_with_signals;

#endif
