#include "queue_values.h"

static bool raise_wrong_job(const queue_object *self, const member_input *job) {
    if (self->members == ZSET_INTEGER_MEMBERS && job->kind == OVERSIZED_INTEGER)
        return FAIL(PyExc_OverflowError, "a job that is an int must fit in 64 bits, with its sign");
    PyErr_Format(PyExc_TypeError, "this queue has members=%s, so a job cannot be %s",
                 type_of_kind(self->members)->tp_name, type_name_of(job));
    return job->kind >= 0 && append_to_error(": convert it, or make the queue with members=%s",
                                             type_of_kind(job->kind)->tp_name);
}

bool to_job(const queue_object *self, PyObject *object, member_input *job) {
    if (!to_member(self->state, object, job)) return append_to_error(" (for job)");
    if (job->kind != self->members) return raise_wrong_job(self, job);
    return job->bytes.size <= ZSET_MAX_MEMBER_SIZE ||
           FAIL(PyExc_ValueError, "the job is too long: the limit is 512 MiB");
}

bool to_job_payload(const queue_object *self, PyObject *object, member_input *payload) {
    if (object == Py_None) return true;
    if (!self->payloads)
        return FAIL(PyExc_TypeError, "this queue's jobs have no payloads: make the queue with "
                                     "payloads=str or payloads=bytes");
    if (!to_member(self->state, object, payload)) return append_to_error(" (for payload)");
    int32_t kind = member_kind_of_payloads(self->payloads);
    if (payload->kind != kind)
        return FAIL(PyExc_TypeError, "this queue has payloads=%s, so a payload cannot be %s",
                    type_of_kind(kind)->tp_name, type_name_of(payload));
    return payload->bytes.size <= ZSET_MAX_PAYLOAD_SIZE || succeeded(ZSET_PAYLOAD_TOO_LONG);
}

static bool read_one_clock(const queue_object *self, PyObject *time, int name, double *now) {
    OWNED *seconds = PyObject_CallMethodNoArgs(time, self->state->keywords[name]);
    return seconds && to_double(self->state, seconds, "the clock's time", now);
}

bool read_both_clocks(const queue_object *self, PyObject *time, zset_clocks *now) {
    return read_one_clock(self, time, KW_time, &now->unix_time) &&
           read_one_clock(self, time, KW_monotonic, &now->monotonic);
}
