/* Putting, delivering and finding a queue's jobs. */
#include "queue_values.h"

/* ---- Changes that return whether they were made ---- */

static bool lock_if_open(queue_object *self) {
    lock_queue(self);
    if (check_queue_open(self)) return true;
    unlock_queue(self);
    return false;
}

/* Unlocks the queue. `now` is NULL for a removal, which makes no job due sooner. */
static PyObject *finish_change(queue_object *self, zset_status status, const zset_clocks *now) {
    bool valid =
        status == ZSET_NOT_FOUND || status == ZSET_SKIPPED || queue_succeeded(self, status);
    PyObject *wakers = valid && now ? take_wakers_if_sooner(self, *now) : NULL;
    unlock_queue(self);
    return valid && wake_consumers(wakers) ? PyBool_FromLong(status == ZSET_OK) : NULL;
}

static bool to_time(const queue_object *self, PyObject *object, double *seconds) {
    return to_double(self->state, object, "a time", seconds);
}

static bool to_token(PyObject *object, uint64_t *token) {
    *token = PyLong_AsUnsignedLongLong(object);
    return *token != UINT64_MAX || !PyErr_Occurred();
}

QUEUE_METHOD(put) {
    MEMBER(job);
    MEMBER(payload);
    double time;
    bool nx = false;
    zset_clocks now;
    if (!check_count(count, 6) || !to_job(self, args[1], &job) ||
        !to_job_payload(self, args[2], &payload) || !to_time(self, args[3], &time) ||
        (args[5] != Py_False && !to_flag(self->state, args[5], "nx", &nx)) ||
        !read_both_clocks(self, args[0], &now) || !lock_if_open(self))
        return NULL;
    uint32_t flags = (args[4] == Py_True ? ZSET_AT : 0) | (nx ? ZSET_NX : 0);
    const zset_member *given = payload.object ? &payload.bytes : NULL;
    return finish_change(self, zset_queue_put(self->queue, now, job.bytes, given, time, flags),
                         &now);
}

static PyObject *method_cancel(queue_object *self, PyObject *object) {
    MEMBER(job);
    if (!to_job(self, object, &job) || !lock_if_open(self)) return NULL;
    return finish_change(self, zset_queue_cancel(self->queue, job.bytes), NULL);
}

QUEUE_METHOD(ack) {
    MEMBER(job);
    uint64_t token;
    if (!check_count(count, 2) || !to_job(self, args[0], &job) || !to_token(args[1], &token) ||
        !lock_if_open(self))
        return NULL;
    return finish_change(self, zset_queue_ack(self->queue, job.bytes, token), NULL);
}

typedef zset_status lease_change(zset_queue *, zset_clocks, zset_member, uint64_t, double);

static PyObject *change_lease(queue_object *self, lease_change *change, PyObject *const *args) {
    MEMBER(job);
    uint64_t token;
    double seconds;
    zset_clocks now;
    if (!to_job(self, args[1], &job) || !to_token(args[2], &token) ||
        !to_time(self, args[3], &seconds) || !read_both_clocks(self, args[0], &now) ||
        !lock_if_open(self))
        return NULL;
    return finish_change(self, change(self->queue, now, job.bytes, token, seconds), &now);
}

QUEUE_METHOD(retry) {
    return check_count(count, 4) ? change_lease(self, zset_queue_retry, args) : NULL;
}

QUEUE_METHOD(extend) {
    return check_count(count, 4) ? change_lease(self, zset_queue_extend, args) : NULL;
}

/* ---- Deliveries. With no job due, they return the seconds until one is, as a float ---- */

static PyObject *not_due(queue_object *self, zset_clocks now, double wait) {
    self->sleep_end = now.monotonic + wait;
    return PyFloat_FromDouble(wait);
}

QUEUE_METHOD(take) {
    zset_clocks now;
    if (!check_count(count, 2) || !read_both_clocks(self, args[0], &now)) return NULL;
    LOCK_QUEUE(self);
    if (!check_running(self)) return NULL;
    PAUSE_COLLECTOR;
    zset_job job;
    double wait;
    /* Unlike the peek, this fails for a file that could not log the delivery, so nobody waits. */
    if (!queue_succeeded(self, zset_queue_retime(self->queue, now))) return NULL;
    zset_status status = zset_queue_peek(self->queue, now, &job, &wait);
    if (status != ZSET_NOT_FOUND && !queue_succeeded(self, status)) return NULL;
    if (wait > 0) return not_due(self, now, wait);

    OWNED *taken = from_job(self, job.member);
    if (self->payloads) taken = tuple_of(taken, from_job_payload(self, job.payload));
    if (args[1] == Py_True) taken = tuple_of(taken, PyFloat_FromDouble(job.due));
    if (!taken || !queue_succeeded(self, zset_queue_cancel(self->queue, job.member))) return NULL;
    return Py_NewRef(taken);
}

/* If the result cannot be built, the job is due again when its lease runs out. */
QUEUE_METHOD(reserve) {
    double lease, wait;
    zset_clocks now;
    if (!check_count(count, 2) || !to_time(self, args[1], &lease) ||
        !read_both_clocks(self, args[0], &now))
        return NULL;
    LOCK_QUEUE(self);
    if (!check_running(self)) return NULL;
    zset_job job;
    zset_status status = zset_queue_reserve(self->queue, now, lease, &job, &wait);
    if (status == ZSET_NOT_FOUND) return not_due(self, now, wait);
    if (!queue_succeeded(self, status)) return NULL;
    PAUSE_COLLECTOR;
    PyObject *fields[] = {from_job(self, job.member), from_job_payload(self, job.payload),
                          PyLong_FromUnsignedLongLong(job.attempts),
                          PyLong_FromUnsignedLongLong(job.lease)};
    return tuple_of_items(fields, Py_ARRAY_LENGTH(fields));
}

/* ---- Reads ---- */

static bool find_job(const queue_object *self, const member_input *job, zset_score *due) {
    return job->kind == self->members &&
           zset_get(zset_queue_jobs(self->queue), job->bytes, due) == ZSET_OK;
}

int queue_contains(queue_object *self, PyObject *job) {
    MEMBER(sought);
    zset_score due;
    if (!to_lookup_member(self->state, job, &sought)) return -1;
    LOCK_QUEUE(self);
    return check_queue_open(self) ? find_job(self, &sought, &due) : -1;
}

QUEUE_METHOD(due_at) {
    MEMBER(sought);
    zset_clocks now;
    zset_score due;
    if (!check_count(count, 2) || !to_lookup_member(self->state, args[1], &sought) ||
        !read_both_clocks(self, args[0], &now))
        return NULL;
    LOCK_QUEUE(self);
    if (!retime_if_open(self, now)) return NULL;
    return find_job(self, &sought, &due) ? PyFloat_FromDouble(due.real) : Py_NewRef(Py_None);
}

static PyObject *list_jobs(const queue_object *self, size_t limit) {
    enum { AT_ONCE = 64 };
    const zset *jobs = zset_queue_jobs(self->queue);
    size_t total = Py_MIN(limit, zset_size(jobs));
    PAUSE_COLLECTOR;
    OWNED *list = PyList_New((Py_ssize_t)total);
    for (size_t done = 0, count; list && done < total; done += count) {
        zset_entry entries[AT_ONCE];
        zset_read(jobs, (zset_range){done, total - done}, 0, entries, AT_ONCE, &count);
        for (size_t i = 0; i < count; i++) {
            PyObject *pair = tuple_of(from_job(self, entries[i].member),
                                      PyFloat_FromDouble(entries[i].score.real));
            if (!pair) return NULL;
            PyList_SET_ITEM(list, (Py_ssize_t)(done + i), pair);
        }
    }
    return Py_XNewRef(list);
}

QUEUE_METHOD(items) {
    size_t limit = ZSET_ALL;
    zset_clocks now;
    if (!check_count(count, 2) || !to_limit(self->state, args[1], &limit) ||
        !read_both_clocks(self, args[0], &now))
        return NULL;
    LOCK_QUEUE(self);
    return retime_if_open(self, now) ? list_jobs(self, limit) : NULL;
}

/* ---- For a queue that is kept elsewhere ---- */

QUEUE_METHOD(plain) {
    MEMBER(job);
    MEMBER(payload);
    bool nx = false;
    if (!check_count(count, 3) || !to_job(self, args[0], &job) ||
        !to_job_payload(self, args[1], &payload) || !to_flag(self->state, args[2], "nx", &nx))
        return NULL;
    PAUSE_COLLECTOR;
    PyObject *fields[] = {from_job(self, job.bytes),
                          payload.object ? from_job_payload(self, payload.bytes)
                                         : Py_NewRef(Py_None),
                          PyBool_FromLong(nx)};
    return tuple_of_items(fields, Py_ARRAY_LENGTH(fields));
}

PyMethodDef queue_job_methods[] = {
    ENTRY(put, METH_FASTCALL, "put($self, time, job, payload, seconds, is_date, nx, /)\n--\n\n"),
    ENTRY(cancel, METH_O, "cancel($self, job, /)\n--\n\n"),
    ENTRY(ack, METH_FASTCALL, "ack($self, job, token, /)\n--\n\n"),
    ENTRY(retry, METH_FASTCALL, "retry($self, time, job, token, delay, /)\n--\n\n"),
    ENTRY(extend, METH_FASTCALL, "extend($self, time, job, token, lease, /)\n--\n\n"),
    ENTRY(take, METH_FASTCALL,
          "take($self, time, with_due, /)\n--\n\nWhat get returns, or that and its Unix time."),
    ENTRY(reserve, METH_FASTCALL,
          "reserve($self, time, lease, /)\n--\n\n(job, payload, attempt, token)."),
    ENTRY(due_at, METH_FASTCALL, "due_at($self, time, job, /)\n--\n\n"),
    ENTRY(items, METH_FASTCALL, "items($self, time, limit, /)\n--\n\n"),
    ENTRY(plain, METH_FASTCALL,
          "plain($self, job, payload, nx, /)\n--\n\nThose as plain values, or put's error."),
    {0},
};
