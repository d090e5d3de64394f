/* A queue is a set with arrival ties, whose scores are due times and whose entries have a
 * job_state. So a job is one entry, and each change to it is one write, in memory and in the
 * journal. */
#ifndef ZSET_QUEUE_H
#define ZSET_QUEUE_H

#include "../durable/durable.h"

struct zset_queue {
    zset *jobs;

    /* The Unix time less the monotonic time, when delayed jobs last got their Unix times. NAN until
     * the clocks are first seen. */
    double epoch;

    /* It starts at random and is not saved, as a count that was would give a lease out again after
     * a power cut, or when an older snapshot is loaded. */
    uint64_t last_lease;
};

#endif
