/* A member's payload and its time to live. */
#include "durable.h"
#include "output.h"
#include "record_input.h"

static PyObject *none_unless_failed(set_object *self, zset_status status, PyObject *member) {
    if (status == ZSET_NOT_FOUND) return raise_missing(member);
    return commit(self, status) ? Py_NewRef(Py_None) : NULL;
}

METHOD(get_payload) {
    PARSE("get_payload", 1, 1, {KW_member}, 0);
    MEMBER(member);
    zset_member payload;
    uint8_t found;
    if (!to_member(self->state, given.values[0], &member)) return NULL;
    GUARD(self);
    if (!check_member_kind(self, &member) ||
        !succeeded(zset_get_columns(self->set, &member.bytes, 1,
                                    &(zset_columns){.payloads = &payload}, &found)))
        return NULL;
    return from_payload(self, payload);
}

METHOD(set_payload) {
    PARSE("set_payload", 2, 2, {KW_member, KW_payload}, 0);
    MEMBER(member);
    MEMBER(payload);
    if (!to_member(self->state, given.values[0], &member) ||
        !to_payload(self->state, given.values[1], &payload))
        return NULL;
    GUARD_WRITE(self);
    if (!check_member_kind(self, &member) ||
        (payload.object && !check_payload(&self->shape, &payload)))
        return NULL;
    const zset_member *bytes = payload.object ? &payload.bytes : NULL;
    return none_unless_failed(self, zset_set_payload(self->set, member.bytes, bytes),
                              member.object);
}

METHOD(get_ttl) {
    PARSE("get_ttl", 1, 1, {KW_member}, 0);
    MEMBER(member);
    double deadline = INFINITY;
    uint8_t found;
    if (!to_member(self->state, given.values[0], &member)) return NULL;
    GUARD(self);
    zset_columns columns = {.deadlines = self->shape.expires ? &deadline : NULL};
    if (!check_member_kind(self, &member) ||
        !succeeded(zset_get_columns(self->set, &member.bytes, 1, &columns, &found)))
        return NULL;
    return found ? PyFloat_FromDouble(deadline - zset_time(self->set)) : Py_NewRef(Py_None);
}

METHOD(set_ttl) {
    PARSE("set_ttl", 2, 2, {KW_member, KW_ttl}, 0);
    MEMBER(member);
    ttl_input ttl;
    if (!to_member(self->state, given.values[0], &member) ||
        !to_seconds(self->state, given.values[1], &ttl.seconds))
        return NULL;
    GUARD_WRITE(self);
    if (!check_member_kind(self, &member) || !find_deadline(self, &ttl)) return NULL;
    return none_unless_failed(self, zset_set_deadline(self->set, member.bytes, ttl.deadline),
                              member.object);
}

PyMethodDef record_methods[] = {
    ENTRY(get_payload, FAST,
          "get_payload($self, /, member)\n--\n\n"
          "The member's payload, or None if it is absent or has none. O(1)."),
    ENTRY(set_payload, FAST,
          "set_payload($self, /, member, payload)\n--\n\n"
          "Change only a member's payload; None clears it. KeyError if it is absent. O(log n)."),
    ENTRY(get_ttl, FAST,
          "get_ttl($self, /, member)\n--\n\n"
          "The seconds until the member expires, inf for never, or None if it is absent. O(1)."),
    ENTRY(set_ttl, FAST,
          "set_ttl($self, /, member, ttl)\n--\n\n"
          "Have a member expire that long from now. KeyError if it is absent. O(log n)."),
    {0},
};
