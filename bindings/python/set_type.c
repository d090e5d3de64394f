/* The ZSet type: its slots, its attributes, and the calls on a set as a whole. */
#include "durable.h"
#include "input.h"
#include "long_read.h"
#include "options.h"
#include "output.h"
#include "views.h"

#include <structmember.h>

static int set_traverse(set_object *self, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE(self));
    Py_VISIT(self->clock);
    const set_file *file = file_of(self);
    if (file) Py_VISIT(file->path.given);
    if (file) Py_VISIT(file->path.name);
    return 0;
}

static int set_clear(set_object *self) {
    Py_CLEAR(self->clock);
    return 0;
}

static void set_dealloc(set_object *self) {
    PyTypeObject *type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    PyObject_ClearWeakRefs((PyObject *)self);
    if (file_of(self))
        drop_file(self);
    else
        zset_free(self->set);
    set_clear(self);
    type->tp_free(self);
    Py_DECREF(type);
}

/* ---- Comparing ---- */

static bool are_equal(guarded_set both[2]) {
    const set_object *one = both[0].object, *other = both[1].object;
    const zset *a = one->set, *b = other->set;
    if (zset_size(a) != zset_size(b)) return false;
    if (one->shape.members != other->shape.members) return !zset_size(a);
    LONG_READ_SETS(both, 2, zset_memory_usage(a));
    return zset_equal(a, b);
}

static PyObject *compare_with_set(set_object *a, set_object *b, int operation) {
    guarded_set both[] = {{.object = a}, {.object = b}};
    if (!guard_sets(both, 2, NULL)) return NULL;
    bool equal = are_equal(both);
    unguard_sets(both, 2);
    return PyBool_FromLong(equal == (operation == Py_EQ));
}

/* A list of the entries, or None unless there are `size` of them. */
static PyObject *items_if_of_size(set_object *self, size_t size) {
    GUARD_AND_BUILD(self);
    if (zset_size(self->set) != size) Py_RETURN_NONE;
    return from_range(self, all_ranks(self), 0, AS_ITEM);
}

static PyObject *dict_of(PyObject *items) {
    return items ? PyObject_CallOneArg((PyObject *)&PyDict_Type, items) : NULL;
}

static PyObject *set_compare(set_object *self, PyObject *other, int operation) {
    if (operation != Py_EQ && operation != Py_NE) Py_RETURN_NOTIMPLEMENTED;
    if (is_set(self->state, other)) return compare_with_set(self, (set_object *)other, operation);
    int is_mapping = PyObject_IsInstance(other, self->state->mapping_abc);
    if (!is_mapping) Py_RETURN_NOTIMPLEMENTED;
    Py_ssize_t other_size = is_mapping > 0 ? PyObject_Size(other) : -1;
    if (other_size < 0) return NULL;

    OWNED *items = items_if_of_size(self, (size_t)other_size);
    if (items == Py_None) return PyBool_FromLong(operation == Py_NE);
    OWNED *mine = dict_of(items);
    OWNED *theirs = mine ? dict_of(other) : NULL;
    return theirs ? PyObject_RichCompare(mine, theirs, operation) : NULL;
}

static PyObject *set_repr(set_object *self) {
    view_object *items = view_allocate(self->state->view_types[AS_ITEM], self, AS_ITEM, 0);
    return call_function("zset._display", "describe", "(ON)", self, items);
}

static PyObject *set_iter(set_object *self) {
    return iterator_new(self, AS_MEMBER, 0);
}

/* ---- Methods ---- */

static bool copy_contents(set_object *self, zset **copy, PyObject **clock) {
    GUARD_FOR(self, LONG_READ_ACCESS);
    *clock = Py_XNewRef(self->clock);
    return succeeded(copy_guarded(self, copy));
}

static PyObject *method_copy(set_object *self, PyObject *Py_UNUSED(none)) {
    zset *copy;
    OWNED *clock = NULL;
    if (!copy_contents(self, &copy, &clock)) return NULL;
    return wrap_set((PyTypeObject *)self->state->set_type, copy, clock);
}

static PyObject *method_memory_usage(set_object *self, PyObject *Py_UNUSED(none)) {
    GUARD(self);
    return PyLong_FromSize_t(zset_memory_usage(self->set));
}

static PyObject *method___sizeof__(set_object *self, PyObject *Py_UNUSED(none)) {
    LOCK(self);
    size_t held = self->set ? zset_memory_usage(self->set) : 0;
    return PyLong_FromSize_t((size_t)Py_TYPE(self)->tp_basicsize + held);
}

static zset_status check_guarded(set_object *self, const char **problem) {
    const zset *set = self->set;
    LONG_READ(self, zset_memory_usage(set));
    return zset_check(set, problem);
}

static PyObject *method_check(set_object *self, PyObject *Py_UNUSED(none)) {
    const char *problem;
    GUARD_FOR(self, LONG_READ_ACCESS);
    if (check_guarded(self, &problem) == ZSET_OK) Py_RETURN_NONE;
    return PyErr_Format(PyExc_RuntimeError, "%s: %s", zset_strerror(ZSET_CORRUPT), problem);
}

PyMethodDef set_methods[] = {
    ENTRY(copy, METH_NOARGS,
          "copy($self, /)\n--\n\nA compact ZSet with the same entries, options and order. O(n)."),
    ENTRY(memory_usage, METH_NOARGS,
          "memory_usage($self, /)\n--\n\nThe bytes that the set holds. O(1)."),
    ENTRY(__sizeof__, METH_NOARGS, "__sizeof__($self, /)\n--\n\nThe set's size in bytes. O(1)."),
    ENTRY(check, METH_NOARGS,
          "check($self, /)\n--\n\nRaise RuntimeError if an invariant is broken. O(n)."),
    {"__class_getitem__", Py_GenericAlias, METH_O | METH_CLASS,
     "__class_getitem__($cls, item, /)\n--\n\nZSet[member, score, payload]. O(1)."},
    {0},
};

static PyMemberDef set_members[] = {
    {"__weaklistoffset__", T_PYSSIZET, offsetof(set_object, weak_references), READONLY, NULL},
    {0},
};

static PyType_Slot set_slots[] = {
    {Py_tp_doc,
     "ZSet(items=(), /, *, scores=float, members=str, descending=False, ties='member',\n"
     "     listpack_entries=128, listpack_value=64, payloads=None, ttl=None, max_size=None,\n"
     "     clock=None)\n\n"
     "A mapping from unique members to scores, kept in the order of the scores.\n\n"
     "items is a mapping, or (member, score) pairs. z[m] and `m in z` are O(1); z[m] = score and\n"
     "del z[m] are O(log n). Costs are for n members and a result of k. Each call is atomic.\n\n"
     "scores=(int, float) makes each score a tuple, and descending may then be one too.\n"
     "payloads=str or bytes lets each member carry a value. With a ttl, members expire that long\n"
     "after their last write, by the system's clock or by clock(). max_size keeps only the first\n"
     "so many.\n\n"
     "ZSet.open(path) makes a set whose every change goes to a file."},
    {Py_tp_new, set_new},
    {Py_tp_init, set_init},
    {Py_tp_traverse, set_traverse},
    {Py_tp_clear, set_clear},
    {Py_tp_dealloc, set_dealloc},
    {Py_tp_repr, set_repr},
    {Py_tp_richcompare, set_compare},
    {Py_tp_iter, set_iter},
    {Py_tp_getset, set_attributes},
    {Py_tp_members, set_members},
    {Py_mp_length, mapping_length},
    {Py_mp_subscript, mapping_subscript},
    {Py_mp_ass_subscript, mapping_assign},
    {Py_sq_contains, mapping_contains},
    {0},
};

PyType_Spec set_spec = {
    .name = "zset.ZSet",
    .basicsize = sizeof(set_object),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_MAPPING |
             Py_TPFLAGS_IMMUTABLETYPE,
    .slots = set_slots,
};
