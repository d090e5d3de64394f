/* A seeded life of a durable set or queue on the simulated disk: the drivers' writes, with syncs,
 * loads, compactions, changes of options, closes and crashes of the process in between. Each answer
 * is held to the model, and each state goes into a history. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include "simulation/calls.h"
#include "simulation/history.h"

enum { MAX_WORKLOAD_STEPS = 200 };

typedef struct {
    uint64_t seed;
    size_t steps;
    bool queue, no_sync;
    unsigned features; /* of a set */
    bool steady_clock; /* of a queue. A run with a fault needs one */
    bool without_threads;
    bool from_snapshot; /* rather than from no file */

    /* After so many steps the power is cut, and the rest run on what is left; or 0. Until then, the
     * trace and the history are dropped. */
    size_t power_cut_after;

    fault fault;
    size_t faulty_call;

    /* The state after each step. A run without a fault fills it in. A run with one finds here what
     * a write would have done whose sync failed. */
    uint64_t outcomes[MAX_WORKLOAD_STEPS];
} workload;

/* Runs it in the working folder, and leaves the trace. A run with a fault ends soon after that.
 * Returns the length of the trace when the fault, or else the run, began. */
size_t workload_run(workload *work, history *past);

#endif
