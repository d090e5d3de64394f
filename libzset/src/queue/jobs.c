/* Putting, delivering and removing jobs. */
#include "../set/walk.h"
#include "queue.h"

/* In seconds. A datetime drops up to a microsecond, and a double rounds. */
#define TIE_WINDOW 1.5e-6

/* In seconds. Less may be only a pause between reading the two clocks. */
#define CLOCK_STEP 1.0

static job_state state_of(const zset *jobs, const lookup *found) {
    item entry = entry_item(found->entry);
    return item_job(jobs->layout, &entry);
}

static zset_job describe(const zset *jobs, const item *entry) {
    job_state state = item_job(jobs->layout, entry);
    return (zset_job){entry->member, extras_payload(jobs->layout, entry->extras),
                      real_of_key(entry->key), state.lease, state.attempts};
}

/* ---- Writing a job ---- */

/* A job takes the time of another that is due just after it, and so goes behind that one. */
static uint64_t key_of_due_time(const zset *jobs, zset_member member, double due) {
    const uint64_t key = key_of_real(due + 0.0);
    size_t index = set_index_of_key(jobs, key_of_real(due + TIE_WINDOW) + 1);
    while (index--) {
        item other = set_item_at(jobs, index);
        if (other.key < key || !member_equal(other.member, member)) return MAX(other.key, key);
    }
    return key;
}

typedef struct {
    zset_member member;
    const zset_member *payload; /* as for set_put */
    double due;
    job_state state;
} job_update;

/* `place` gets the gap before the job's new entry, with its tie bytes in `fixed`. */
static zset_status write_job_at(zset *jobs, const lookup *found, const job_update *update,
                                item *place, uint8_t fixed[MAX_FIXED_SIZE]) {
    const bool was_delivered = found->entry && state_of(jobs, found).attempts;
    const uint64_t revision = jobs->revision;
    *place = (item){key_of_due_time(jobs, update->member, update->due), fixed, update->member};
    set_store_arrival(jobs, fixed, jobs->arrivals);
    write_job(jobs->layout, fixed, update->state);
    zset_status status =
        commit_change(jobs, &(set_change){found, place, update->payload, .reorders = true});
    /* A sync that fails comes after the change. */
    if (jobs->revision != revision)
        jobs->records->delivered += (update->state.attempts > 0) - was_delivered;
    place->member = (zset_member){"", 0};
    return status;
}

static zset_status update_job(zset *jobs, const lookup *found, const job_update *update) {
    item place;
    uint8_t fixed[MAX_FIXED_SIZE];
    return write_job_at(jobs, found, update, &place, fixed);
}

static job_update delayed(zset_member member, zset_clocks now, double delay, job_state state) {
    state.delay_end = now.monotonic + delay;
    return (job_update){member, NULL, isfinite(state.delay_end) ? now.unix_time + delay : NAN,
                        state};
}

static zset_status remove_job(zset *jobs, const lookup *found) {
    const bool was_delivered = state_of(jobs, found).attempts;
    const size_t size = set_size(jobs);
    zset_status status = zset_remove(jobs, entry_member(found->entry));
    jobs->records->delivered -= was_delivered && set_size(jobs) < size;
    return status;
}

/* ---- The clocks ---- */

/* `order` has the jobs' members, in an order that the writes do not disturb. */
static zset_status retime_each(zset *jobs, const zset *order, double epoch) {
    item items[CHUNK];
    walk over = walk_upward(order);
    for (size_t count; (count = walk_next(&over, items));) {
        for (size_t i = 0; i < count; i++) {
            lookup found;
            set_find_many(jobs, &items[i].member, 1, &found);
            job_state state = state_of(jobs, &found);
            double due = epoch + state.delay_end;
            bool was_retimed =
                fabs(due - real_of_key(items[i].key)) < 1e-3; /* by a call that then failed */
            if (isfinite(due) && !was_retimed)
                TRY(update_job(jobs, &found, &(job_update){items[i].member, NULL, due, state}));
        }
    }
    return ZSET_OK;
}

/* The writes share one sync. If one fails, the epoch stays unknown, and the next call starts over.
 */
NOINLINE zset_status retime(zset_queue *queue, double epoch) {
    zset *jobs = queue->jobs, *order;
    TRY(zset_copy(jobs, &order));
    const bool syncs = jobs->has_file && worker_of(jobs)->syncs_writes;
    if (syncs) worker_of(jobs)->syncs_writes = false;
    zset_status status = retime_each(jobs, order, epoch);
    if (syncs) worker_of(jobs)->syncs_writes = true;
    set_free(order);
    queue->epoch = status == ZSET_OK ? epoch : INFINITY;
    return status == ZSET_OK && syncs ? zset_sync(jobs) : status;
}

INLINE bool clock_was_set(zset_queue *queue, double epoch) {
    if (isnan(queue->epoch)) queue->epoch = epoch;
    return UNLIKELY(fabs(epoch - queue->epoch) > CLOCK_STEP);
}

zset_status zset_queue_retime(zset_queue *queue, zset_clocks now) {
    const double epoch = now.unix_time - now.monotonic;
    if (!isfinite(epoch)) return ZSET_BAD_TIME;
    TRY(check_writable(queue->jobs));
    return clock_was_set(queue, epoch) ? retime(queue, epoch) : ZSET_OK;
}

/* ---- Scheduling ---- */

typedef enum { PUT, PUT_IF_ABSENT, RETRY, EXTEND } request_kind;

static zset_status find_leased(const zset *jobs, zset_member job, uint64_t lease, lookup *found) {
    TRY(set_find_present(jobs, job, found));
    return lease && state_of(jobs, found).lease == lease ? ZSET_OK : ZSET_NOT_FOUND;
}

/* To retry or extend, the update has the lease that the job must have. */
static zset_status schedule_now(zset *jobs, request_kind kind, job_update update) {
    lookup found;
    if (kind == RETRY || kind == EXTEND) {
        TRY(find_leased(jobs, update.member, update.state.lease, &found));
        update.state.attempts = state_of(jobs, &found).attempts;
        if (kind == RETRY) update.state.lease = 0;
    } else {
        set_find(jobs, update.member, &found);
        if (found.entry && kind == PUT_IF_ABSENT) return ZSET_SKIPPED;
    }
    return update_job(jobs, &found, &update);
}

/* The member and the payload may be borrowed from entries that are about to move. */
NOINLINE zset_status retime_and_schedule(zset_queue *queue, double epoch, request_kind kind,
                                         job_update update) {
    zset_member payload = update.payload ? *update.payload : (zset_member){0};
    const size_t size = update.member.size + payload.size + 1;
    uint8_t *copy = scratch_allocate(set_allocator(queue->jobs), size, 1);
    if (!copy) return ZSET_NO_MEMORY;
    member_copy(copy, update.member);
    member_copy(copy + update.member.size, payload);
    update.member.data = copy;
    payload.data = copy + update.member.size;
    if (update.payload) update.payload = &payload;
    zset_status status = retime(queue, epoch);
    if (status == ZSET_OK) status = schedule_now(queue->jobs, kind, update);
    scratch_release(set_allocator(queue->jobs), copy, size, 1);
    return status;
}

static zset_status schedule(zset_queue *queue, zset_clocks now, request_kind kind,
                            job_update update) {
    const double epoch = now.unix_time - now.monotonic;
    TRY(set_check_member(queue->jobs, update.member));
    if (!isfinite(epoch)) return ZSET_BAD_TIME;
    if (!isfinite(update.due)) return ZSET_BAD_DUE_TIME;
    TRY(check_writable(queue->jobs));
    return clock_was_set(queue, epoch) ? retime_and_schedule(queue, epoch, kind, update)
                                       : schedule_now(queue->jobs, kind, update);
}

/* ---- The calls ---- */

zset_status zset_queue_put(zset_queue *queue, zset_clocks now, zset_member job,
                           const zset_member *payload, double time, uint32_t flags) {
    TRY(allow_flags(flags, ZSET_NX | ZSET_AT));
    if (payload) TRY(set_check_payload(queue->jobs, payload));
    zset_member given = given_payload(payload);
    job_update update = flags & ZSET_AT ? (job_update){job, NULL, time, {.delay_end = INFINITY}}
                                        : delayed(job, now, time, (job_state){0});
    update.payload = payload ? &given : NULL;
    return schedule(queue, now, flags & ZSET_NX ? PUT_IF_ABSENT : PUT, update);
}

zset_status zset_queue_cancel(zset_queue *queue, zset_member job) {
    lookup found;
    TRY(check_writable(queue->jobs));
    TRY(set_find_present(queue->jobs, job, &found));
    return remove_job(queue->jobs, &found);
}

static zset_status read_first(const zset *jobs, zset_clocks now, zset_job *job, double *wait) {
    *wait = INFINITY;
    if (!set_size(jobs)) return ZSET_NOT_FOUND;
    item first = set_item_at(jobs, 0);
    double delay_end = item_job(jobs->layout, &first).delay_end;
    *job = describe(jobs, &first);
    *wait = MAX(delay_end < INFINITY ? delay_end - now.monotonic : job->due - now.unix_time, 0);
    return ZSET_OK;
}

/* Reads go on when the file refuses writes. */
zset_status zset_queue_peek(zset_queue *queue, zset_clocks now, zset_job *job, double *wait) {
    zset_status status = zset_queue_retime(queue, now);
    if (status == ZSET_BAD_TIME || status == ZSET_NO_MEMORY) return status;
    return read_first(queue->jobs, now, job, wait);
}

static zset_status check_lease(double seconds) {
    return seconds >= 0 && seconds < INFINITY ? ZSET_OK : ZSET_BAD_LEASE;
}

zset_status zset_queue_reserve(zset_queue *queue, zset_clocks now, double lease, zset_job *job,
                               double *wait) {
    zset *jobs = queue->jobs;
    zset_job first;
    TRY(check_lease(lease));
    TRY(zset_queue_retime(queue, now));
    TRY(read_first(jobs, now, &first, wait));
    if (*wait > 0) return ZSET_NOT_FOUND;

    queue->last_lease += queue->last_lease == UINT64_MAX ? 2 : 1;
    job_state state = {.attempts = first.attempts + (first.attempts < UINT64_MAX),
                       .lease = queue->last_lease};
    job_update update = delayed(first.member, now, lease, state);
    if (!isfinite(update.due)) return ZSET_BAD_LEASE;
    lookup found;
    item place;
    uint8_t fixed[MAX_FIXED_SIZE];
    set_find(jobs, first.member, &found);
    TRY(write_job_at(jobs, &found, &update, &place, fixed));
    item moved = set_item_at(jobs, set_index_of_gap(jobs, &(search_key){place, BEFORE_ITEM}));
    *job = describe(jobs, &moved);
    return ZSET_OK;
}

zset_status zset_queue_ack(zset_queue *queue, zset_member job, uint64_t lease) {
    lookup found;
    TRY(check_writable(queue->jobs));
    TRY(find_leased(queue->jobs, job, lease, &found));
    return remove_job(queue->jobs, &found);
}

zset_status zset_queue_retry(zset_queue *queue, zset_clocks now, zset_member job, uint64_t lease,
                             double delay) {
    return schedule(queue, now, RETRY, delayed(job, now, delay, (job_state){.lease = lease}));
}

zset_status zset_queue_extend(zset_queue *queue, zset_clocks now, zset_member job, uint64_t lease,
                              double seconds) {
    TRY(check_lease(seconds));
    return schedule(queue, now, EXTEND, delayed(job, now, seconds, (job_state){.lease = lease}));
}
