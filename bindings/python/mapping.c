/* ZSet as a MutableMapping. */
#include "batch.h"
#include "durable.h"
#include "output.h"

Py_ssize_t mapping_length(set_object *self) {
    GUARD_OR_RETURN(self, READ_ACCESS, NULL, -1);
    return (Py_ssize_t)zset_size(self->set);
}

int mapping_contains(set_object *self, PyObject *member) {
    MEMBER(sought);
    zset_score score;
    if (!to_lookup_member(self->state, member, &sought)) return -1;
    GUARD_OR_RETURN(self, READ_ACCESS, NULL, -1);
    return sought.kind == self->shape.members &&
           zset_get(self->set, sought.bytes, &score) == ZSET_OK;
}

PyObject *look_up(set_object *self, PyObject *member) {
    MEMBER(sought);
    if (!to_lookup_member(self->state, member, &sought)) return NULL;
    GUARD(self);
    return sought.kind == self->shape.members ? score_of(self, sought.bytes) : NULL;
}

PyObject *mapping_subscript(set_object *self, PyObject *member) {
    PyObject *score = look_up(self, member);
    return score || PyErr_Occurred() ? score : raise_missing(member);
}

/* 1 if it was there, 0 if not, or -1. `score`, if not NULL, gets the score that it had. */
static int remove_member(set_object *self, PyObject *object, PyObject **score) {
    MEMBER(member);
    if (!to_member(self->state, object, &member)) return -1;
    GUARD_OR_RETURN(self, WRITE_ACCESS, NULL, -1);
    if (!check_member_kind(self, &member)) return -1;
    if (score && !(*score = score_of(self, member.bytes)) && PyErr_Occurred()) return -1;
    return commit_if_found(self, zset_remove(self->set, member.bytes));
}

int mapping_assign(set_object *self, PyObject *member, PyObject *score) {
    if (score) return assign_score(self, member, score) ? 0 : -1;
    int removed = PySlice_Check(member) ? 0 : remove_member(self, member, NULL);
    if (removed == 0) raise_missing(member);
    return removed > 0 ? 0 : -1;
}

METHOD(get) {
    PARSE("get", 1, 2, {KW_member, KW_default}, 0);
    PyObject *score = look_up(self, given.values[0]);
    if (score || PyErr_Occurred()) return score;
    return Py_NewRef(given.values[1] ? given.values[1] : Py_None);
}

METHOD(pop) {
    PARSE("pop", 1, 2, {KW_member, KW_default}, 0);
    OWNED *score = NULL;
    int removed = remove_member(self, given.values[0], &score);
    if (removed) return removed > 0 ? Py_NewRef(score) : NULL;
    return given.values[1] ? Py_NewRef(given.values[1]) : raise_missing(given.values[0]);
}

METHOD(discard) {
    PARSE("discard", 1, 1, {KW_member}, 0);
    int removed = remove_member(self, given.values[0], NULL);
    return removed < 0 ? NULL : PyBool_FromLong(removed);
}

/* The result is made before the write, so that a MemoryError changes nothing. An increment with nx
 * has the write's errors and result: the score as the set will hold it. */
static PyObject *add_default(set_object *self, const zset_record *record, PyObject *given) {
    zset_score score[ZSET_MAX_FIELDS];
    zset_status status =
        record->field_count == 1
            ? zset_incr_preview(self->set, record->member, *record->score, ZSET_NX, score)
            : zset_put_incr_preview(self->set, record, ZSET_NX, score);
    bool skipped = status == ZSET_SKIPPED; /* it is there, or the cap keeps it out */
    if (!skipped && !succeeded(status)) return NULL;
    bool has_score = !skipped || get_score(self, record->member, score);
    OWNED *result = has_score ? from_score(self, score) : Py_NewRef(given);
    return result && commit(self, skipped ? ZSET_OK : zset_put(self->set, record, 0, NULL))
               ? Py_NewRef(result)
               : NULL;
}

METHOD(setdefault) {
    PARSE("setdefault", 1, 2, {KW_member, KW_default}, 0);
    MEMBER(member);
    score_input score;
    bool has_default = is_given(given.values[1]);
    if (!to_member(self->state, given.values[0], &member) ||
        (has_default && !to_score(self->state, given.values[1], &score)))
        return NULL;
    GUARD_WRITE(self);
    if (!check_member_kind(self, &member)) return NULL;
    if (has_default) {
        zset_record record = {member.bytes, score.fields, score.count, NULL, NULL};
        return check_score(&self->shape, &score) ? add_default(self, &record, given.values[1])
                                                 : NULL;
    }
    PyObject *found = score_of(self, member.bytes);
    if (found || PyErr_Occurred()) return found;
    return PyErr_Format(PyExc_TypeError, "an absent member's default must be %s, not None",
                        self->shape.field_count > 1 ? "a tuple" : "a number");
}

static PyObject *method_update(set_object *self, PyObject *args, PyObject *more) {
    PyObject *items = NULL;
    BATCH(all, self);
    if (!PyArg_UnpackTuple(args, "update", 0, 1, &items) ||
        (items && !batch_add_items(&all, items)) || (more && !batch_add_items(&all, more)))
        return NULL;
    return batch_apply(&all, self, 0, NULL, NULL, NULL) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *method_clear(set_object *self, PyObject *Py_UNUSED(none)) {
    GUARD_WRITE(self);
    return commit(self, zset_remove_all(self->set)) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *method___reversed__(set_object *self, PyObject *Py_UNUSED(none)) {
    return iterator_new(self, AS_MEMBER, ZSET_REVERSE);
}

METHOD(keys) {
    PARSE("keys", .flags = ZSET_REVERSE);
    return view_new(self, AS_MEMBER, given.flags);
}

METHOD(values) {
    PARSE("values", .flags = ZSET_REVERSE);
    return view_new(self, AS_SCORE, given.flags);
}

METHOD(items) {
    PARSE("items", .flags = ZSET_REVERSE);
    return view_new(self, AS_ITEM, given.flags);
}

#define VIEW_DOC(name, what)                                                                       \
    name "($self, /, *, reverse=False)\n--\n\nA live view of the " what ", in order. O(1).\n\n"    \
         "Index it, slice it (to a list) or del from it by rank, in O(log n + k)."

PyMethodDef mapping_methods[] = {
    ENTRY(get, FAST,
          "get($self, /, member, default=None)\n--\n\nThe member's score, or default. O(1)."),
    ENTRY(pop, FAST,
          "pop(member[, default])\n\n"
          "Remove a member and return its score; if it is absent, default or KeyError. O(log n)."),
    ENTRY(discard, FAST,
          "discard($self, /, member)\n--\n\nRemove a member; whether it was there. O(log n)."),
    ENTRY(setdefault, FAST,
          "setdefault($self, /, member, default=None)\n--\n\n"
          "The member's score, after adding it with default if it was absent. O(log n)."),
    ENTRY(update, METH_VARARGS | METH_KEYWORDS,
          "update($self, items=(), /, **more)\n--\n\n"
          "Add a mapping or pairs, as add_many does. O(k log n)."),
    ENTRY(clear, METH_NOARGS, "clear($self, /)\n--\n\nRemove every member. O(n) at most."),
    ENTRY(__reversed__, METH_NOARGS,
          "__reversed__($self, /)\n--\n\nThe members, from the last. O(1) each."),
    ENTRY(keys, FAST, VIEW_DOC("keys", "members")),
    ENTRY(values, FAST, VIEW_DOC("values", "scores")),
    ENTRY(items, FAST, VIEW_DOC("items", "(member, score) entries")),
    {0},
};
