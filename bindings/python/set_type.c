/* The ZSet type: its slots, its attributes, and the calls on a set as a whole. */
#include "input.h"
#include "output.h"

#include <structmember.h>

static void set_dealloc(set_object *self) {
    PyTypeObject *type = Py_TYPE(self);
    PyObject_ClearWeakRefs((PyObject *)self);
    zset_free(self->set);
    type->tp_free(self);
    Py_DECREF(type);
}

/* ---- Comparing ---- */

static int by_address(const void *a, const void *b) {
    uintptr_t x = (uintptr_t)*(set_object *const *)a, y = (uintptr_t)*(set_object *const *)b;
    return (x > y) - (x < y);
}

void lock_sets(set_object **sets, size_t count) {
    qsort(sets, count, sizeof(set_object *), by_address);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || sets[i] != sets[i - 1]) lock_set(sets[i]);
}

void unlock_sets(set_object **sets, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (i == 0 || sets[i] != sets[i - 1]) unlock_set(sets[i]);
}

static bool equals_set(set_object *a, set_object *b) {
    set_object *both[] = {a, b};
    lock_sets(both, 2);
    bool equal = (a->members == b->members || !zset_size(a->set)) && zset_equal(a->set, b->set);
    unlock_sets(both, 2);
    return equal;
}

static PyObject *dict_of(PyObject *items) {
    return items ? PyObject_CallOneArg((PyObject *)&PyDict_Type, items) : NULL;
}

static PyObject *set_compare(set_object *self, PyObject *other, int operation) {
    if (operation != Py_EQ && operation != Py_NE) Py_RETURN_NOTIMPLEMENTED;
    if (is_set(self->state, other))
        return PyBool_FromLong(equals_set(self, (set_object *)other) == (operation == Py_EQ));
    int is_mapping = PyObject_IsInstance(other, self->state->mapping_abc);
    if (!is_mapping) Py_RETURN_NOTIMPLEMENTED;
    Py_ssize_t other_size = is_mapping > 0 ? PyObject_Size(other) : -1;
    if (other_size < 0) return NULL;
    if (other_size != mapping_length(self)) return PyBool_FromLong(operation == Py_NE);

    OWNED *items = list_items(self);
    OWNED *mine = dict_of(items);
    OWNED *theirs = mine ? dict_of(other) : NULL;
    return theirs ? PyObject_RichCompare(mine, theirs, operation) : NULL;
}

static PyObject *set_repr(set_object *self) {
    return call_function("zset._display", "describe", "(O)", self);
}

static PyObject *set_iter(set_object *self) {
    return iterator_new(self, AS_MEMBER, 0);
}

/* ---- Attributes ---- */

typedef enum {
    SCORES,
    MEMBERS,
    DESCENDING,
    TIES,
    LISTPACK_ENTRIES,
    LISTPACK_VALUE,
    ENCODING
} attribute;

static PyObject *get_attribute(set_object *self, void *which) {
    GUARD(self);
    zset_options options = options_of(self->set);
    switch ((attribute)(uintptr_t)which) {
    case SCORES: return Py_NewRef(self->integers ? &PyLong_Type : &PyFloat_Type);
    case MEMBERS: return Py_NewRef(type_of_kind(options.members));
    case DESCENDING: return PyBool_FromLong(options.descending);
    case TIES: return PyUnicode_FromString(tie_names[options.ties]);
    case LISTPACK_ENTRIES: return PyLong_FromLong(Py_MAX(options.listpack_entries, 0));
    case LISTPACK_VALUE: return PyLong_FromLong(Py_MAX(options.listpack_value, 0));
    default: return PyUnicode_FromString(zset_encoding(self->set));
    }
}

#define ATTRIBUTE(name, which, doc) {name, (getter)get_attribute, NULL, doc, (void *)(which)}

// NOLINTBEGIN(performance-no-int-to-ptr)
static PyGetSetDef set_attributes[] = {
    ATTRIBUTE("scores", SCORES, "float or int."),
    ATTRIBUTE("members", MEMBERS, "str, bytes or int."),
    ATTRIBUTE("descending", DESCENDING, "Whether the highest score comes first."),
    ATTRIBUTE("ties", TIES, "How equal scores order: 'member' or 'arrival'."),
    ATTRIBUTE("listpack_entries", LISTPACK_ENTRIES, "The most members that a listpack holds."),
    ATTRIBUTE("listpack_value", LISTPACK_VALUE, "The longest member, in bytes, of a listpack."),
    ATTRIBUTE("encoding", ENCODING, "'listpack' or 'skiplist'."),
    {0},
};
// NOLINTEND(performance-no-int-to-ptr)

/* ---- Methods ---- */

static zset_status copy_contents(set_object *self, zset **copy) {
    GUARD(self);
    return zset_copy(self->set, copy);
}

static PyObject *method_copy(set_object *self, PyObject *Py_UNUSED(none)) {
    zset *copy;
    if (!succeeded(copy_contents(self, &copy))) return NULL;
    return wrap_set((PyTypeObject *)self->state->set_type, copy);
}

static PyObject *method_memory_usage(set_object *self, PyObject *Py_UNUSED(none)) {
    GUARD(self);
    return PyLong_FromSize_t(zset_memory_usage(self->set));
}

static PyObject *method___sizeof__(set_object *self, PyObject *Py_UNUSED(none)) {
    GUARD(self);
    return PyLong_FromSize_t((size_t)Py_TYPE(self)->tp_basicsize + zset_memory_usage(self->set));
}

static PyObject *method_check(set_object *self, PyObject *Py_UNUSED(none)) {
    const char *problem;
    GUARD(self);
    if (zset_check(self->set, &problem) == ZSET_OK) Py_RETURN_NONE;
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
     "__class_getitem__($cls, item, /)\n--\n\nZSet[member type, score type]. O(1)."},
    {0},
};

static PyMemberDef set_members[] = {
    {"__weaklistoffset__", T_PYSSIZET, offsetof(set_object, weak_references), READONLY, NULL},
    {0},
};

static PyType_Slot set_slots[] = {
    {Py_tp_doc,
     "ZSet(items=(), /, *, scores=float, members=str, descending=False, ties='member',\n"
     "     listpack_entries=128, listpack_value=64)\n\n"
     "A mapping from unique members to scores, kept in the order of the scores.\n\n"
     "items is a mapping, or (member, score) pairs. z[m] and `m in z` are O(1); z[m] = score and\n"
     "del z[m] are O(log n). Costs are for n members and a result of k. Each call is atomic."},
    {Py_tp_new, set_new},
    {Py_tp_init, set_init},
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
    .flags =
        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_MAPPING | Py_TPFLAGS_IMMUTABLETYPE,
    .slots = set_slots,
};
