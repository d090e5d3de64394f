/* Jobs and payloads, into libzset's values and back. A queue's kinds never change, so these need no
 * lock. A function that returns false has raised. */
#ifndef ZSET_PYTHON_QUEUE_VALUES_H
#define ZSET_PYTHON_QUEUE_VALUES_H

#include "input.h"
#include "output.h"
#include "queue.h"

bool to_job(const queue_object *self, PyObject *object, member_input *job);

/* For None, the payload's `object` stays NULL. */
bool to_job_payload(const queue_object *self, PyObject *object, member_input *payload);

static inline PyObject *from_job(const queue_object *self, zset_member job) {
    return from_member_of_kind(self->members, job);
}

static inline PyObject *from_job_payload(const queue_object *self, zset_member payload) {
    if (!payload.data) Py_RETURN_NONE;
    return from_member_of_kind(member_kind_of_payloads(self->payloads), payload);
}

#endif
