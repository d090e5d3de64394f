/* libzset's values into Python's, under the guard. Nothing here runs Python code. */
#ifndef ZSET_PYTHON_OUTPUT_H
#define ZSET_PYTHON_OUTPUT_H

#include "binding.h"

static inline PyObject *from_score(const set_object *self, zset_score score) {
    return self->integers ? PyLong_FromLongLong(score.integer) : PyFloat_FromDouble(score.real);
}

static inline PyObject *from_outcome(const set_object *self, zset_outcome outcome) {
    return Py_NewRef(self->state->outcomes[outcome]);
}

bool is_ascii(zset_member member);
PyObject *from_member(const set_object *self, zset_member member);
PyObject *from_entry(const set_object *self, const zset_entry *entry, entry_form form);

/* Fills a new list's slots, from `at`. */
bool put_entries(const set_object *self, PyObject *list, size_t at, const zset_entry *entries,
                 size_t count, entry_form form);

/* Takes over both items. Either may be NULL, and then so is the result. */
PyObject *tuple_of(PyObject *first, PyObject *second);

/* These take a range that lies within the set. */
PyObject *from_rank(const set_object *self, size_t rank, uint32_t flags, entry_form form);
PyObject *from_range(const set_object *self, zset_range range, uint32_t flags, entry_form form);

/* Every entry at one moment. This one takes the guard itself. */
PyObject *list_items(set_object *self);

/* Removes a range if `result`, which was read from it, is not NULL; returns `result`. */
PyObject *remove_if_read(set_object *self, zset_range range, uint32_t flags, PyObject *result);

static inline zset_range all_ranks(const set_object *self) {
    return (zset_range){0, zset_size(self->set)};
}

#endif
