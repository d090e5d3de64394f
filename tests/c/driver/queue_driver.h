/* Turns a choice stream into calls on a queue, and holds every answer to the model's. Its clocks
 * move by eighths of a second, so that every sum is exact and ties are common. */
#ifndef QUEUE_DRIVER_H
#define QUEUE_DRIVER_H

#include "model/model.h"
#include "support/choices.h"
#include "support/heap.h"

enum { MAX_JOB_SIZE = 320, KEPT_DELIVERIES = 8 };

/* What a worker holds, perhaps long after its lease was spent. */
typedef struct {
    size_t job;
    uint64_t lease;
} delivery;

typedef struct {
    choice_stream choices;
    heap heap;
    zset_options options;
    zset_queue *queue;
    model jobs;   /* scored by due time */
    model leases; /* each that there has been, as a member */
    size_t job_names, steps;
    zset_clocks now;
    double epoch; /* the Unix time of monotonic 0, as the due times have it */
    delivery deliveries[KEPT_DELIVERIES];

    /* Unless it is steady, the clock is sometimes set, and a call then moves each delayed job. */
    bool steady_clock;
    void (*after_moving_a_job)(void *context);
    void *context;

    /* As in the driver of sets. A clock that is set is then followed by zset_queue_retime alone. */
    bool disk_may_fail;
    zset_status refusal;
    size_t earlier_failures;
} queue_driver;

/* With an empty queue in memory, whose jobs will have up to `job_names` names. */
queue_driver *queue_driver_new(choice_stream input, size_t job_names);
void queue_driver_step(queue_driver *d);

/* Puts a queue that was loaded or opened, with its jobs, in place of the one that it returns. */
zset_queue *queue_driver_exchange(queue_driver *d, zset_queue *queue, model jobs);

/* Frees the queue, and requires that nothing leaked. */
void queue_driver_free(queue_driver *d);

#endif
