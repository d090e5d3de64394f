/* Reading a file as it is stored, for python -m zset. ZSet.load would expire members, and would
 * refuse text that is not UTF-8. */
#include "file.h"
#include "options.h"
#include "output.h"

/* A member that is not an integer, and a payload, stay bytes. `like` has the set's options. */
static PyObject *stored_row(const set_object *like, const zset *set, size_t rank) {
    zset_member member, payload = {0};
    zset_score score[ZSET_MAX_FIELDS];
    double deadline = INFINITY;
    size_t count;
    zset_columns columns = {&member, score, like->shape.payloads ? &payload : NULL,
                            like->shape.expires ? &deadline : NULL};
    zset_read_columns(set, (zset_range){rank, 1}, 0, &columns, 1, &count);
    PyObject *items[] = {
        from_member_of_kind(Py_MAX(like->shape.members, ZSET_BYTES_MEMBERS), member),
        from_score(like, score),
        payload.data ? from_member_of_kind(ZSET_BYTES_MEMBERS, payload) : Py_NewRef(Py_None),
        PyFloat_FromDouble(deadline)};
    return tuple_of_items(items, Py_ARRAY_LENGTH(items));
}

static PyObject *show_set(const module_state *state, const zset *set, PyObject *begin) {
    zset_options options = options_of(set);
    zset *empty;
    if (!succeeded(zset_new(&options, &empty))) return NULL;
    OWNED *like = wrap_set((PyTypeObject *)state->set_type, empty, NULL);
    OWNED *visit = like ? PyObject_CallFunction(begin, "OnN", like, (Py_ssize_t)zset_size(set),
                                                PyBool_FromLong(options.own_clock))
                        : NULL;
    if (!visit) return NULL;
    for (size_t rank = 0; rank < zset_size(set); rank++) {
        OWNED *row = stored_row((set_object *)like, set, rank);
        OWNED *wants_more = row ? PyObject_Call(visit, row, NULL) : NULL;
        if (!wants_more) return NULL;
        if (wants_more != Py_True) break;
    }
    Py_RETURN_NONE;
}

static PyObject *method__inspect(PyObject *module, PyObject *args) {
    PyObject *given, *begin;
    PATH(path);
    zset *set;
    if (!PyArg_ParseTuple(args, "OO", &given, &begin) || !to_path(given, &path)) return NULL;
    zset_status status = zset_load(path_text(&path), NULL, &set);
    if (status != ZSET_OK) return raise_for_file(status, errno, path.name);
    PyObject *result = show_set(PyModule_GetState(module), set, begin);
    zset_free(set);
    return result;
}

PyMethodDef inspect_functions[] = {
    ENTRY(_inspect, METH_VARARGS,
          "Calls begin(an empty set with the file's options, size, own_clock), and then what that "
          "returns on each (member, score, payload, deadline), for as long as it returns True."),
    {0},
};
