/* libzset's values into Python's, under the guard. Nothing here runs Python code. */
#ifndef ZSET_PYTHON_OUTPUT_H
#define ZSET_PYTHON_OUTPUT_H

#include "errors.h"

static inline PyObject *from_field(bool is_integer, zset_score field) {
    return is_integer ? PyLong_FromLongLong(field.integer) : PyFloat_FromDouble(field.real);
}

PyObject *from_fields(const set_object *self, const zset_score *fields);

/* `score` has an item for each of the set's fields. */
static inline PyObject *from_score(const set_object *self, const zset_score *score) {
    if (UNLIKELY(self->shape.field_count > 1)) return from_fields(self, score);
    return from_field(self->shape.integer_fields, *score);
}

static inline PyObject *from_outcome(const set_object *self, zset_outcome outcome) {
    return Py_NewRef(self->state->outcomes[outcome]);
}

PyObject *from_member_of_kind(int32_t kind, zset_member member);
PyObject *from_member(const set_object *self, zset_member member);
PyObject *from_payload(const set_object *self, zset_member payload);

/* Takes over the items. Any may be NULL, and then so is the result. */
static inline PyObject *tuple_of_items(PyObject *const *items, size_t count) {
    bool complete = true;
    for (size_t i = 0; i < count; i++) complete &= items[i] != NULL;
    PyObject *tuple = complete ? PyTuple_New((Py_ssize_t)count) : NULL;
    if (tuple)
        for (size_t i = 0; i < count; i++) PyTuple_SET_ITEM(tuple, i, items[i]);
    else
        for (size_t i = 0; i < count; i++) Py_XDECREF(items[i]);
    return tuple;
}

static inline PyObject *tuple_of(PyObject *first, PyObject *second) {
    return tuple_of_items((PyObject *[]){first, second}, 2);
}

/* A (member, score) tuple. */
PyObject *from_pair(const set_object *self, zset_member member, const zset_score *score);

static inline PyObject *from_entry(const set_object *self, zset_member member,
                                   const zset_score *score, entry_form form) {
    if (form == AS_MEMBER) return from_member(self, member);
    if (form == AS_SCORE) return from_score(self, score);
    return from_pair(self, member, score);
}

/* ---- Lists of entries. With the flag WITH_PAYLOADS, each row ends in its payload ---- */

static inline bool check_rows(const set_object *self, uint32_t flags) {
    return !(flags & WITH_PAYLOADS) || self->shape.payloads || succeeded(ZSET_NO_PAYLOADS);
}

/* Most rows have one field and no payload. zset_read serves those, and is the quicker call. */
static inline bool has_plain_rows(const set_object *self, uint32_t flags) {
    return self->shape.field_count == 1 && !(flags & WITH_PAYLOADS);
}

/* These take a range that lies within the set. */
PyObject *from_rank(const set_object *self, size_t rank, uint32_t flags, entry_form form);
PyObject *from_range(const set_object *self, zset_range range, uint32_t flags, entry_form form);

/* from_range of entries, for a caller that has not paused the collector. */
static inline PyObject *entries_in(const set_object *self, zset_range range, uint32_t flags) {
    PAUSE_COLLECTOR;
    return from_range(self, range, flags, AS_ITEM);
}

/* (rank, member, score) rows. */
PyObject *from_standings(const set_object *self, zset_range range, uint32_t flags);

/* The row of a member that is present: (member, value). It takes over `value`, which may be NULL.
 */
PyObject *from_member_and(const set_object *self, zset_member member, PyObject *value,
                          uint32_t flags);

static inline zset_range all_ranks(const set_object *self) {
    return (zset_range){0, zset_size(self->set)};
}

/* Whether the member is present. `score` has room for each of the set's fields. */
static inline bool get_score(const set_object *self, zset_member member, zset_score *score) {
    if (LIKELY(self->shape.field_count == 1)) return zset_get(self->set, member, score) == ZSET_OK;
    uint8_t found = 0;
    zset_get_columns(self->set, &member, 1, &(zset_columns){.scores = score}, &found);
    return found;
}

/* The score, or NULL without an exception if the member is absent. */
static inline PyObject *score_of(const set_object *self, zset_member member) {
    zset_score score[ZSET_MAX_FIELDS];
    return get_score(self, member, score) ? from_score(self, score) : NULL;
}

#endif
