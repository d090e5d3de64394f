/* Views into NumPy's arrays. zset._arrays wraps the results. */
#include "array_output.h"

#include "input.h"
#include "long_read.h"
#include "options.h"
#include "output.h"

static void read_scores(const zset *set, uint32_t flags, uint64_t *to) {
    zset_score scores[ITEMS_AT_ONCE];
    size_t width = zset_field_count(set);
    for (size_t rank = 0, count; rank < zset_size(set); rank += count) {
        zset_read_columns(set, (zset_range){rank, ZSET_ALL}, flags,
                          &(zset_columns){.scores = scores}, ITEMS_AT_ONCE / width, &count);
        for (size_t i = 0; i < count * width; i++) *to++ = bits_of_score(scores[i]);
    }
}

static void read_integer_members(const zset *set, uint32_t flags, int64_t *to) {
    zset_member members[ITEMS_AT_ONCE];
    for (size_t rank = 0, count; rank < zset_size(set); rank += count) {
        zset_read_columns(set, (zset_range){rank, ZSET_ALL}, flags,
                          &(zset_columns){.members = members}, ITEMS_AT_ONCE, &count);
        for (size_t i = 0; i < count; i++) *to++ = zset_unpack_integer(members[i]);
    }
}

/* A new bytearray of a guarded view's numbers. */
static PyObject *packed_numbers(const view_object *view) {
    const zset *set = view->owner->set;
    size_t size = zset_size(set) * (view->form == AS_SCORE ? zset_field_count(set) : 1) * 8;
    PyObject *packed = PyByteArray_FromStringAndSize(NULL, 0);
    if (packed && PyByteArray_Resize(packed, (Py_ssize_t)size) < 0) Py_CLEAR(packed);
    if (!packed) return NULL;
    void *numbers = PyByteArray_AS_STRING(packed);
    LONG_READ(view->owner, size);
    if (view->form == AS_SCORE)
        read_scores(set, view->flags, numbers);
    else
        read_integer_members(set, view->flags, numbers);
    return packed;
}

static PyObject *listed_objects(const view_object *view) {
    PAUSE_COLLECTOR;
    return from_range(view->owner, all_ranks(view->owner), view->flags, view->form);
}

/* The view's items and their type, as of one moment. */
static bool read_items(const view_object *view, PyObject **items, PyObject **type) {
    set_object *owner = view->owner;
    GUARD_FOR(owner, LONG_READ_ACCESS);
    *type =
        view->form == AS_SCORE
            ? score_types(&owner->shape)
            : Py_NewRef(view->form == AS_ITEM ? &PyTuple_Type : type_of_kind(owner->shape.members));
    if (!*type) return false;
    bool are_numbers = view->form == AS_SCORE || *type == (PyObject *)&PyLong_Type;
    return (*items = are_numbers ? packed_numbers(view) : listed_objects(view));
}

PyObject *view_to_numpy(view_object *view, PyObject *args, PyObject *names) {
    static char *keywords[] = {"dtype", "copy", NULL};
    PyObject *dtype = Py_None, *copy = Py_None;
    OWNED *items = NULL;
    OWNED *type = NULL;
    return PyArg_ParseTupleAndKeywords(args, names, "|OO:__array__", keywords, &dtype, &copy) &&
                   read_items(view, &items, &type)
               ? PyObject_CallMethod(view->owner->state->arrays, "to_numpy", "OOOO", items, type,
                                     dtype, copy)
               : NULL;
}
