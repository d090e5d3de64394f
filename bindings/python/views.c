/* Live views of a set. */
#include "views.h"

#include "array_output.h"
#include "durable.h"
#include "output.h"
#include "record_input.h"

static bool is_closed(set_object *owner) {
    LOCK(owner);
    return owner->conditions & CLOSED;
}

view_object *view_allocate(PyObject *type, set_object *owner, entry_form form, uint32_t flags) {
    view_object *view = PyObject_GC_New(view_object, (PyTypeObject *)type);
    if (!view) return NULL;
    view->owner = (set_object *)Py_NewRef(owner);
    view->form = form;
    view->flags = flags;
    PyObject_GC_Track(view); /* a clock, or a subclass's attribute, can refer back to it */
    return view;
}

int view_traverse(view_object *view, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE(view));
    Py_VISIT(view->owner);
    return 0;
}

void view_dealloc(view_object *view) {
    PyTypeObject *type = Py_TYPE(view);
    PyObject_GC_UnTrack(view);
    Py_DECREF(view->owner);
    PyObject_GC_Del(view);
    Py_DECREF(type);
}

PyObject *view_new(set_object *owner, entry_form form, uint32_t flags) {
    if (is_closed(owner) && !raise_closed()) return NULL;
    return (PyObject *)view_allocate(owner->state->view_types[form], owner, form, flags);
}

static Py_ssize_t view_length(view_object *view) {
    return mapping_length(view->owner);
}

static PyObject *view_iter(view_object *view) {
    return iterator_new(view->owner, view->form, view->flags);
}

static PyObject *method___reversed__(view_object *view, PyObject *Py_UNUSED(none)) {
    return iterator_new(view->owner, view->form, view->flags ^ ZSET_REVERSE);
}

/* A new list of the scores on either side of `key`, or equal to it. */
static PyObject *scores_beside(set_object *owner, PyObject *key) {
    number_input bound;
    if (!to_number(owner->state, key, &bound)) return NULL;
    zset_range lower;
    GUARD_AND_BUILD(owner);
    if (zset_find_scores(owner->set, zset_real(-INFINITY), bound.value, ZSET_EXCLUDE_MAX, &lower) !=
        ZSET_OK)
        return PyList_New(0); /* NaN */
    uint32_t upward = options_of(owner->set).descending ? ZSET_REVERSE : 0;
    zset_range both = lower.count ? zset_slice(all_ranks(owner), lower.count - 1, 2)
                                  : zset_slice(all_ranks(owner), 0, 1);
    return from_range(owner, both, upward, AS_SCORE);
}

/* Whether each item is a float or a 64-bit int, which libzset compares as Python does. */
static bool has_plain_fields(PyObject *tuple) {
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(tuple); i++) {
        PyObject *field = PyTuple_GET_ITEM(tuple, i);
        int overflow = !PyFloat_CheckExact(field);
        if (PyLong_CheckExact(field)) (void)PyLong_AsLongLongAndOverflow(field, &overflow);
        if (overflow) return false;
    }
    return true;
}

/* A new list of the scores that could equal a tuple. */
static PyObject *scores_like(set_object *owner, PyObject *tuple) {
    score_input key;
    bool is_plain = has_plain_fields(tuple);
    if (is_plain && !to_score(owner->state, tuple, &key)) return NULL;
    GUARD_AND_BUILD(owner);
    size_t count = owner->shape.field_count;
    zset_range range = {0, 0};
    if (count > 1 && count == (size_t)PyTuple_GET_SIZE(tuple)) {
        if (!is_plain) return from_range(owner, all_ranks(owner), 0, AS_SCORE);
        zset_find_fields(owner->set, key.fields, count, key.fields, count, 0, &range);
    }
    return from_range(owner, zset_slice(range, 0, 1), 0, AS_SCORE);
}

/* Python's == decides, among the only scores that could be equal: see zset._scalars.search_key. */
static int contains_score(view_object *view, PyObject *sought) {
    if (PyTuple_Check(sought) && Py_TYPE(sought)->tp_richcompare == PyTuple_Type.tp_richcompare) {
        OWNED *candidates = scores_like(view->owner, sought);
        return candidates ? PySequence_Contains(candidates, sought) : -1;
    }
    const module_state *state = view->owner->state;
    OWNED *key = PyFloat_CheckExact(sought) ? Py_NewRef(sought)
                                            : PyObject_CallOneArg(state->search_key, sought);
    if (!key) return -1;
    OWNED *candidates = key == Py_None ? PySequence_GetSlice((PyObject *)view, 0, PY_SSIZE_T_MAX)
                                       : scores_beside(view->owner, key);
    return candidates ? PySequence_Contains(candidates, sought) : -1;
}

static int view_contains(view_object *view, PyObject *sought) {
    if (view->form == AS_MEMBER) return mapping_contains(view->owner, sought);
    if (view->form == AS_SCORE) return contains_score(view, sought);
    if (!PyTuple_Check(sought) || PyTuple_GET_SIZE(sought) != 2)
        return is_closed(view->owner) && !raise_closed() ? -1 : 0;
    OWNED *score = look_up(view->owner, PyTuple_GET_ITEM(sought, 0));
    if (!score) return PyErr_Occurred() ? -1 : 0;
    return PyObject_RichCompareBool(score, PyTuple_GET_ITEM(sought, 1), Py_EQ);
}

/* An index or a slice, as `count` ranks that lie `step` apart in the direction of `flags`. */
typedef struct {
    bool is_slice;
    Py_ssize_t start, stop, step, count;
    uint32_t flags;
} selection;

static bool to_selection(const view_object *view, PyObject *key, selection *ranks) {
    *ranks =
        (selection){.is_slice = PySlice_Check(key), .step = 1, .count = 1, .flags = view->flags};
    if (ranks->is_slice) return PySlice_Unpack(key, &ranks->start, &ranks->stop, &ranks->step) == 0;
    if (!PyIndex_Check(key))
        return FAIL(PyExc_TypeError, "a view takes an int or a slice, not %s",
                    Py_TYPE(key)->tp_name);
    ranks->start = PyNumber_AsSsize_t(key, NULL);
    return ranks->start != -1 || !PyErr_Occurred();
}

static bool fit_selection(const set_object *owner, selection *ranks) {
    Py_ssize_t size = (Py_ssize_t)zset_size(owner->set);
    if (!ranks->is_slice) {
        if (ranks->start < 0) ranks->start += size;
        return (ranks->start >= 0 && ranks->start < size) ||
               FAIL(PyExc_IndexError, "rank out of range");
    }
    ranks->count = PySlice_AdjustIndices(size, &ranks->start, &ranks->stop, ranks->step);
    if (ranks->step < 0) {
        ranks->start = size - 1 - ranks->start;
        ranks->step = -ranks->step;
        ranks->flags ^= ZSET_REVERSE;
    }
    return true;
}

static PyObject *view_subscript(view_object *view, PyObject *key) {
    set_object *owner = view->owner;
    selection ranks;
    if (!to_selection(view, key, &ranks)) return NULL;
    GUARD_AND_BUILD(owner);
    if (!fit_selection(owner, &ranks)) return NULL;
    size_t first = (size_t)ranks.start;
    if (!ranks.is_slice) return from_rank(owner, first, ranks.flags, view->form);
    if (ranks.step == 1)
        return from_range(owner, (zset_range){first, (size_t)ranks.count}, ranks.flags, view->form);

    OWNED *list = PyList_New(ranks.count);
    for (Py_ssize_t i = 0; list && i < ranks.count; i++) {
        PyObject *item =
            from_rank(owner, first + (size_t)(i * ranks.step), ranks.flags, view->form);
        if (!item) return NULL;
        PyList_SET_ITEM(list, i, item);
    }
    return Py_XNewRef(list);
}

/* The sequence protocol, which NumPy and bisect ask for. It has made a negative rank positive. */
static PyObject *view_item(view_object *view, Py_ssize_t rank) {
    set_object *owner = view->owner;
    GUARD_AND_BUILD(owner);
    if ((size_t)rank >= zset_size(owner->set))
        return PyErr_Format(PyExc_IndexError, "rank out of range");
    return from_rank(owner, (size_t)rank, view->flags, view->form);
}

static int view_delete(view_object *view, PyObject *key, PyObject *value) {
    selection ranks;
    if (value) {
        PyErr_SetString(PyExc_TypeError, "a view cannot be assigned to: set the member's score");
        return -1;
    }
    if (!to_selection(view, key, &ranks)) return -1;
    GUARD_OR_RETURN(view->owner, WRITE_ACCESS, NULL, -1);
    if (!fit_selection(view->owner, &ranks)) return -1;
    zset_range range = {(size_t)ranks.start, 0};
    if (ranks.count) range.count = (size_t)((ranks.count - 1) * ranks.step + 1);
    zset *set = view->owner->set;
    zset_status status = ranks.step == 1
                             ? zset_remove_range(set, range, ranks.flags, NULL)
                             : zset_remove_every(set, range, (size_t)ranks.step, ranks.flags, NULL);
    return commit(view->owner, status) ? 0 : -1;
}

static PyObject *method__head(view_object *view, PyObject *limit) {
    size_t count;
    set_object *owner = view->owner;
    if (!to_given_size(owner->state, limit, "limit", &count)) return NULL;
    if (is_closed(owner)) Py_RETURN_NONE;
    GUARD_AND_BUILD(owner);
    zset_range all = all_ranks(owner);
    return tuple_of(from_range(owner, zset_slice(all, 0, count), view->flags, view->form),
                    PyLong_FromSize_t(all.count));
}

static PyMethodDef view_methods[] = {
    ENTRY(__reversed__, METH_NOARGS, "__reversed__($self, /)\n--\n\nIterate from the last."),
    {"__array__", (PyCFunction)(void (*)(void))view_to_numpy, METH_VARARGS | METH_KEYWORDS,
     "__array__($self, /, dtype=None, copy=None)\n--\n\nA new NumPy array. O(n)."},
    ENTRY(_head, METH_O,
          "The first few items and the length, as of one moment; or None if closed."),
    {"__class_getitem__", Py_GenericAlias, METH_O | METH_CLASS, NULL},
    {0},
};

static PyType_Slot view_slots[] = {
    {Py_tp_doc, "A live view of a ZSet. Index it, slice it or del from it by rank."},
    {Py_tp_iter, view_iter},
    {Py_tp_methods, view_methods},
    {Py_tp_traverse, view_traverse},
    {Py_tp_dealloc, view_dealloc},
    {Py_sq_length, view_length},
    {Py_sq_item, view_item},
    {Py_sq_contains, view_contains},
    {Py_mp_subscript, view_subscript},
    {Py_mp_ass_subscript, view_delete},
    {0},
};

/* The package adds their repr, set operators, index and count, so they are not immutable. */
PyType_Spec view_specs[FORM_COUNT] = {
    {"zset.ZSetKeys", sizeof(view_object), 0, VIEW_FLAGS, view_slots},
    {"zset.ZSetValues", sizeof(view_object), 0, VIEW_FLAGS, view_slots},
    {"zset.ZSetItems", sizeof(view_object), 0, VIEW_FLAGS, view_slots},
};
