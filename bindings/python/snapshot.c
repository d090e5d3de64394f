/* Snapshots and pickling. */
#include "input.h"
#include "options.h"
#include "output.h"

static PyObject *snapshot_of(const set_object *self) {
    size_t size;
    zset_serialize(self->set, NULL, 0, &size);
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
    if (bytes) zset_serialize(self->set, PyBytes_AS_STRING(bytes), size, &size);
    return bytes;
}

static PyObject *method_serialize(set_object *self, PyObject *Py_UNUSED(none)) {
    GUARD(self);
    return snapshot_of(self);
}

static bool write_file(set_object *self, const char *path, zset_status *status, int *error) {
    GUARD(self);
    *status = zset_save(self->set, path);
    *error = errno;
    return true;
}

METHOD(save) {
    PARSE("save", 1, 1, {KW_path}, 0);
    OWNED *name = PyOS_FSPath(given.values[0]);
    OWNED *path = NULL;
    if (!name || !PyUnicode_FSConverter(name, &path)) return NULL;
    zset_status status;
    int error;
    if (!write_file(self, PyBytes_AS_STRING(path), &status, &error)) return NULL;
    return status == ZSET_OK ? Py_NewRef(Py_None) : raise_for_file(status, error, name);
}

/* C and Lua put any bytes in a string; here each must make a str. */
static bool check_utf8(const zset *set, bool of_payloads) {
    enum { AT_ONCE = 256 };
    zset_member texts[AT_ONCE];
    zset_columns columns = {.members = of_payloads ? NULL : texts,
                            .payloads = of_payloads ? texts : NULL};
    for (size_t done = 0, count; done < zset_size(set); done += count) {
        zset_read_columns(set, (zset_range){done, ZSET_ALL}, 0, &columns, AT_ONCE, &count);
        for (size_t i = 0; i < count; i++) {
            if (is_ascii(texts[i])) continue;
            OWNED *text = PyUnicode_DecodeUTF8(texts[i].data, (Py_ssize_t)texts[i].size, NULL);
            const char *what = of_payloads ? "payload" : "member";
            if (!text)
                return clear_error(PyExc_UnicodeDecodeError) &&
                       FAIL(PyExc_ValueError, "a %s is not UTF-8: load the set with %ss=bytes",
                            what, what);
        }
    }
    return true;
}

static bool cast_members(zset *set, PyObject *wanted) {
    int32_t stored = options_of(set).members, kind = stored;
    if (is_given(wanted) && !to_kind(wanted, &kind)) return false;
    if (zset_cast_members(set, kind) != ZSET_OK)
        return FAIL(PyExc_ValueError, "a snapshot with members=%s cannot load as %s",
                    type_of_kind(stored)->tp_name, type_of_kind(kind)->tp_name);
    return kind != ZSET_STRING_MEMBERS || check_utf8(set, false);
}

static bool cast_payloads(zset *set, PyObject *wanted) {
    int32_t kind = options_of(set).payloads;
    if (!to_payload_kind(wanted, &kind)) return false;
    if (kind && zset_cast_payloads(set, kind) != ZSET_OK)
        return FAIL(PyExc_ValueError, "a snapshot without payloads cannot load with payloads=");
    return kind != ZSET_STRING_PAYLOADS || check_utf8(set, true);
}

static bool cast_clock(zset *set, PyObject *given, PyObject **clock) {
    if (!to_clock(given, clock)) return false;
    if (!*clock && options_of(set).own_clock)
        return FAIL(PyExc_ValueError, "this snapshot's deadlines are by a clock of its own, and "
                                      "not the system's: load it with clock=");
    zset_set_own_clock(set, *clock != NULL);
    return true;
}

#define LOAD_PARAMETERS KW_members, KW_payloads, KW_clock

/* `values` are in the order of LOAD_PARAMETERS. */
static PyObject *wrap_loaded(PyTypeObject *type, zset *set, PyObject *const *values) {
    PyObject *clock;
    if (cast_members(set, values[0]) && cast_payloads(set, values[1]) &&
        cast_clock(set, values[2], &clock))
        return wrap_set(type, set, clock);
    zset_free(set);
    return NULL;
}

#define CLASS_METHOD(name)                                                                         \
    static PyObject *method_##name(PyTypeObject *type, PyObject *const *args, Py_ssize_t count,    \
                                   PyObject *names)

CLASS_METHOD(deserialize) {
    PARSE_WITH(state_of_type(type), "deserialize", 1, 1, {KW_data, LOAD_PARAMETERS}, 0);
    Py_buffer data;
    zset *set;
    if (PyObject_GetBuffer(given.values[0], &data, PyBUF_SIMPLE) < 0) return NULL;
    zset_status status = zset_deserialize(data.buf, (size_t)data.len, NULL, &set);
    bool loaded = succeeded(status);
    PyBuffer_Release(&data);
    return loaded ? wrap_loaded(type, set, &given.values[1]) : NULL;
}

CLASS_METHOD(load) {
    PARSE_WITH(state_of_type(type), "load", 1, 1, {KW_path, LOAD_PARAMETERS}, 0);
    OWNED *name = PyOS_FSPath(given.values[0]);
    OWNED *path = NULL;
    zset *set;
    if (!name || !PyUnicode_FSConverter(name, &path)) return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    zset_status status = zset_load(PyBytes_AS_STRING(path), NULL, &set);
    int error = errno;
    PyEval_RestoreThread(thread);
    if (status != ZSET_OK) return raise_for_file(status, error, name);
    PyObject *loaded = wrap_loaded(type, set, &given.values[1]);
    return loaded ? loaded : failed_in_file(name);
}

static PyObject *snapshot_and_clock(set_object *self) {
    GUARD_AND_BUILD(self);
    return tuple_of(snapshot_of(self), Py_NewRef(self->clock ? self->clock : Py_None));
}

static PyObject *method___reduce__(set_object *self, PyObject *Py_UNUSED(none)) {
    OWNED *contents = snapshot_and_clock(self);
    return contents ? call_function("zset._protocols", "reduce", "OOO", self,
                                    PyTuple_GET_ITEM(contents, 0), PyTuple_GET_ITEM(contents, 1))
                    : NULL;
}

PyMethodDef snapshot_methods[] = {
    ENTRY(serialize, METH_NOARGS,
          "serialize($self, /)\n--\n\nA checksummed snapshot of the entries and options. O(n)."),
    ENTRY(deserialize, FAST | METH_CLASS,
          "deserialize($cls, /, data, *, members=None, payloads=None, clock=None)\n--\n\n"
          "The set that a snapshot holds. O(n).\n\n"
          "members and payloads relabel those as bytes or str. A set that had a clock needs one."),
    ENTRY(save, FAST,
          "save($self, /, path)\n--\n\n"
          "Write a snapshot to a file, which is replaced whole or not at all. O(n)."),
    ENTRY(load, FAST | METH_CLASS,
          "load($cls, /, path, *, members=None, payloads=None, clock=None)\n--\n\n"
          "Deserialize a file. O(n)."),
    ENTRY(__reduce__, METH_NOARGS, "__reduce__($self, /)\n--\n\nPickle as a snapshot. O(n)."),
    {0},
};
