#include "driver/queue_driver.h"

#include <math.h>
#include <stdlib.h>

/* ---- The model ------------------------------------------------------------------------------ */

static double due_of(const item *job) {
    return job->score.fields[0].real;
}

/* It goes behind the others that are due at that time. */
static void schedule(queue_driver *d, item job, double due, bool delayed) {
    job.score = single(zset_real(due));
    job.delayed = delayed;
    job.delay_end = due - d->now.unix_time + d->now.monotonic;
    job.arrival = d->jobs.next_arrival++;
    const item *old = model_find(&d->jobs, job.member);
    if (old)
        model_replace(&d->jobs, old, &job);
    else
        model_insert(&d->jobs, &job);
}

static bool clock_was_set(const queue_driver *d) {
    return d->now.unix_time - d->now.monotonic != d->epoch;
}

static double due_in_queue(const queue_driver *d, zset_member job) {
    zset_score due;
    REQUIRE_STATUS(zset_get(zset_queue_jobs(d->queue), job, &due), ZSET_OK);
    return due.real;
}

/* The jobs move one by one, in order. How far a call got before it failed is the library's choice.
 */
static void retime(queue_driver *d, bool completed) {
    if (!clock_was_set(d)) return;
    double epoch = d->now.unix_time - d->now.monotonic;
    model before = model_copy(&d->jobs);
    for (size_t rank = 0; rank < before.size; rank++) {
        const item *job = model_at(&before, rank, 0);
        double due = epoch + job->delay_end;
        if (!job->delayed || due == due_of(job)) continue;
        if (!completed && due_in_queue(d, job->member) != due) break;
        schedule(d, *job, due, true);
        if (d->after_moving_a_job) d->after_moving_a_job(d->context);
    }
    model_free(&before);
    if (completed) d->epoch = epoch;
}

/* ---- Drawing arguments ---------------------------------------------------------------------- */

/* Valid until the next call. One name is empty, and some are long. */
static zset_member name_of(const queue_driver *d, size_t job) {
    static char text[MAX_JOB_SIZE];
    if (d->options.members == ZSET_INTEGER_MEMBERS)
        return zset_pack_integer((int64_t)job - 3, (unsigned char *)text);
    int size = sprintf(text, "job:%0*zu", job % 16 == 5 ? 300 : 1, job);
    return (zset_member){text, job ? (size_t)size : 0};
}

static size_t job_named(const queue_driver *d, zset_member name) {
    size_t job = 0;
    while (compare_members(name_of(d, job), name) != 0) job++;
    return job;
}

static double draw_seconds(queue_driver *d) {
    return (double)choose_below(&d->choices, choose_one_in(&d->choices, 4) ? 400 : 8) / 8;
}

static const zset_member *draw_payload(queue_driver *d) {
    static char bytes[600];
    static zset_member payload = {bytes, 0};
    if (choose_one_in(&d->choices, 3) || (!d->options.payloads && !choose_one_in(&d->choices, 32)))
        return NULL;
    payload.size = choose_below(&d->choices, choose_one_in(&d->choices, 8) ? sizeof bytes : 6);
    memset(bytes, choose_byte(&d->choices), payload.size);
    return &payload;
}

/* ---- Checking a call ------------------------------------------------------------------------ */

static bool was_refused(queue_driver *d, zset_status status) {
    if (d->disk_may_fail && (status == ZSET_SYSTEM || status == ZSET_FILE_FAILED))
        d->refusal = status;
    return d->refusal;
}

static bool gave_up(queue_driver *d, zset_status status) {
    return was_refused(d, status) ||
           (status == ZSET_NO_MEMORY && d->heap.failures > d->earlier_failures);
}

static bool succeeded(queue_driver *d, zset_status status, zset_status expected) {
    if (gave_up(d, status)) return false;
    REQUIRE_STATUS(status, expected);
    return status == ZSET_OK;
}

static void require_job(const zset_job *found, const item *expected) {
    REQUIRE(compare_members(found->member, expected->member) == 0);
    REQUIRE(!found->payload.data == !expected->payload.data);
    REQUIRE(compare_members(found->payload, expected->payload) == 0);
    REQUIRE(found->due == due_of(expected));
    REQUIRE(found->attempts == expected->attempts && found->lease == expected->lease);
}

static double wait_for_first(const queue_driver *d) {
    return d->jobs.size ? fmax(due_of(model_at(&d->jobs, 0, 0)) - d->now.unix_time, 0) : INFINITY;
}

/* ---- Operations ----------------------------------------------------------------------------- */

static void op_put(queue_driver *d) {
    zset_member name = name_of(d, choose_below(&d->choices, d->job_names));
    const zset_member *payload = draw_payload(d);
    bool at = choose_one_in(&d->choices, 3), only_new = choose_one_in(&d->choices, 6);
    double delay = draw_seconds(d) - (choose_one_in(&d->choices, 8) ? 2 : 0);
    double due = d->now.unix_time + delay;
    uint32_t flags = (at ? ZSET_AT : 0) | (only_new ? ZSET_NX : 0);

    zset_status status = zset_queue_put(d->queue, d->now, name, payload, at ? due : delay, flags);
    if (payload && !d->options.payloads) {
        succeeded(d, status, ZSET_NO_PAYLOADS);
        return;
    }
    const item *old = model_find(&d->jobs, name);
    if (!succeeded(d, status, old && only_new ? ZSET_SKIPPED : ZSET_OK)) return;
    item job = {.member = name, .deadline = INFINITY};
    if (payload || old) job.payload = payload ? *payload : old->payload;
    schedule(d, job, due, !at);
}

static void op_cancel(queue_driver *d) {
    zset_member name = name_of(d, choose_below(&d->choices, d->job_names));
    const item *job = model_find(&d->jobs, name);
    zset_status status = zset_queue_cancel(d->queue, name);
    REQUIRE(status != ZSET_NO_MEMORY);
    if (succeeded(d, status, job ? ZSET_OK : ZSET_NOT_FOUND)) model_remove(&d->jobs, job);
}

static void op_peek(queue_driver *d) {
    zset_job job;
    double wait = -1;
    zset_status status = zset_queue_peek(d->queue, d->now, &job, &wait);
    if (gave_up(d, status)) return;
    REQUIRE(wait == wait_for_first(d));
    if (succeeded(d, status, d->jobs.size ? ZSET_OK : ZSET_NOT_FOUND))
        require_job(&job, model_at(&d->jobs, 0, 0));
}

static void op_reserve(queue_driver *d) {
    zset_job job;
    double wait = -1, seconds = 0.125 + draw_seconds(d);
    delivery *kept = &CHOOSE_FROM(&d->choices, d->deliveries);
    zset_status status = zset_queue_reserve(d->queue, d->now, seconds, &job, &wait);
    if (gave_up(d, status)) return;
    REQUIRE(wait == wait_for_first(d));
    if (!succeeded(d, status, wait == 0 ? ZSET_OK : ZSET_NOT_FOUND)) return;

    zset_member lease = {&job.lease, sizeof job.lease};
    REQUIRE(job.lease && model_add(&d->leases, lease, zset_real(0), ZSET_NX) == ZSET_ADDED);
    item first = *model_at(&d->jobs, 0, 0);
    *kept = (delivery){job_named(d, first.member), job.lease};
    first.attempts++;
    first.lease = job.lease;
    schedule(d, first, d->now.unix_time + seconds, true);
    require_job(&job, model_find(&d->jobs, name_of(d, kept->job)));
}

/* Sets `job` to the one that it leases, or to NULL if it is spent or is another job's. */
static delivery draw_delivery(queue_driver *d, const item **job) {
    delivery held = CHOOSE_FROM(&d->choices, d->deliveries);
    if (choose_one_in(&d->choices, 16)) held.job = choose_below(&d->choices, d->job_names);
    *job = model_find(&d->jobs, name_of(d, held.job));
    if (*job && (!held.lease || (*job)->lease != held.lease)) *job = NULL;
    return held;
}

static void op_ack(queue_driver *d) {
    const item *job;
    delivery held = draw_delivery(d, &job);
    zset_status status = zset_queue_ack(d->queue, name_of(d, held.job), held.lease);
    REQUIRE(status != ZSET_NO_MEMORY);
    if (succeeded(d, status, job ? ZSET_OK : ZSET_NOT_FOUND)) model_remove(&d->jobs, job);
}

static void op_retry(queue_driver *d) {
    const item *job;
    delivery held = draw_delivery(d, &job);
    double delay = draw_seconds(d);
    zset_status status =
        zset_queue_retry(d->queue, d->now, name_of(d, held.job), held.lease, delay);
    if (!succeeded(d, status, job ? ZSET_OK : ZSET_NOT_FOUND) || !job) return;
    item released = *job;
    released.lease = 0;
    schedule(d, released, d->now.unix_time + delay, true);
}

static void op_extend(queue_driver *d) {
    const item *job;
    delivery held = draw_delivery(d, &job);
    double seconds = 0.125 + draw_seconds(d);
    zset_status status =
        zset_queue_extend(d->queue, d->now, name_of(d, held.job), held.lease, seconds);
    if (succeeded(d, status, job ? ZSET_OK : ZSET_NOT_FOUND) && job)
        schedule(d, *job, d->now.unix_time + seconds, true);
}

static void op_retime(queue_driver *d) {
    retime(d, succeeded(d, zset_queue_retime(d->queue, d->now), ZSET_OK));
}

/* Peeking must see for itself that the clock was set. */
static void op_peek_after_step(queue_driver *d) {
    retime(d, true);
    op_peek(d);
}

/* ---- Steps ---------------------------------------------------------------------------------- */

typedef struct {
    const char *name;
    void (*run)(queue_driver *d);
} queue_operation;

#define OPERATION(name) {#name, op_##name}

static queue_operation draw_operation(queue_driver *d) {
    static const queue_operation usual[] = {
        OPERATION(put),     OPERATION(put),     OPERATION(put),     OPERATION(put),
        OPERATION(reserve), OPERATION(reserve), OPERATION(reserve), OPERATION(ack),
        OPERATION(ack),     OPERATION(retry),   OPERATION(extend),  OPERATION(cancel),
        OPERATION(peek),    OPERATION(retime)};
    if (!clock_was_set(d)) return CHOOSE_FROM(&d->choices, usual);
    if (d->disk_may_fail || d->heap.failure != FAIL_NEVER || choose_one_in(&d->choices, 2))
        return (queue_operation)OPERATION(retime);
    return (queue_operation)OPERATION(peek_after_step);
}

static void advance_clocks(queue_driver *d) {
    static const double steps[] = {1.125, -1.125, 3, -3, 7200, -7200};
    double elapsed = choose_one_in(&d->choices, 3) ? draw_seconds(d) / 2 : 0;
    d->now.unix_time += elapsed;
    d->now.monotonic += elapsed;
    if (!d->steady_clock && d->steps && !clock_was_set(d) && choose_one_in(&d->choices, 24))
        d->now.unix_time += CHOOSE_FROM(&d->choices, steps);
}

void queue_driver_step(queue_driver *d) {
    advance_clocks(d);
    queue_operation chosen = draw_operation(d);
    current_position = (run_position){d->choices.seed, d->steps++, chosen.name};
    d->refusal = ZSET_OK;
    d->earlier_failures = d->heap.failures;
    chosen.run(d);
    if (d->refusal) return;

    failure how = d->heap.failure;
    d->heap.failure = FAIL_NEVER; /* a snapshot takes memory */
    require_jobs(d->queue, &d->jobs);
    d->heap.failure = how;
}

zset_queue *queue_driver_exchange(queue_driver *d, zset_queue *queue, model jobs) {
    zset_queue *old = d->queue;
    d->queue = queue;
    model_free(&d->jobs);
    d->jobs = jobs;
    for (size_t rank = 0; rank < jobs.size; rank++) jobs.by_rank[rank]->delayed = false;
    d->now.monotonic = (double)choose_below(&d->choices, 5000); /* as after a reboot */
    d->epoch = d->now.unix_time - d->now.monotonic;
    return old;
}

queue_driver *queue_driver_new(choice_stream input, size_t job_names) {
    queue_driver *d = must_allocate(sizeof *d);
    d->choices = input;
    d->job_names = job_names;
    d->now.unix_time = 1735689600;
    heap_init(&d->heap);
    d->options = (zset_options){.size = sizeof d->options, .allocator = &d->heap.allocator};
    d->options.members = (int32_t)choose_below(&d->choices, 3);
    d->options.payloads = (int32_t)choose_below(&d->choices, 3);
    d->leases = model_new((zset_options){0});

    zset_queue *queue = NULL;
    REQUIRE_STATUS(zset_queue_new(&d->options, &queue), ZSET_OK);
    zset_options of_jobs = d->options;
    of_jobs.ties = ZSET_ARRIVAL_TIES;
    queue_driver_exchange(d, queue, model_new(of_jobs));
    return d;
}

void queue_driver_free(queue_driver *d) {
    REQUIRE_STATUS(zset_queue_close(d->queue), ZSET_OK);
    REQUIRE(d->heap.held == 0);
    model_free(&d->jobs);
    model_free(&d->leases);
    current_position = (run_position){0};
    free(d);
}
