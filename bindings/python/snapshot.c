/* Snapshots and pickling. */
#include "snapshot.h"

#include "durable.h"
#include "input.h"
#include "long_read.h"
#include "options.h"
#include "utf8.h"

/* ---- Writing ---- */

static zset_status serialize_into(set_object *self, char *buffer, size_t capacity, size_t *size) {
    const zset *set = self->set;
    LONG_READ(self, capacity);
    return zset_serialize(set, buffer, capacity, size);
}

/* Finding the exact size first would be a second long read, of a set that might have changed. So
 * this allocates the most that zset.h says it can need. The pages left untouched cost nothing. */
static PyObject *snapshot_of(set_object *self) {
    size_t capacity = zset_memory_usage(self->set) + 128, size;
    OWNED *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)capacity);
    if (!bytes || !succeeded(serialize_into(self, PyBytes_AS_STRING(bytes), capacity, &size)) ||
        _PyBytes_Resize(&bytes, (Py_ssize_t)size) < 0)
        return NULL;
    return Py_NewRef(bytes);
}

static PyObject *method_serialize(set_object *self, PyObject *Py_UNUSED(none)) {
    GUARD_FOR(self, LONG_READ_ACCESS);
    return snapshot_of(self);
}

static bool begin_save(set_object *self, const file_path *path, zset_save_job **job) {
    GUARD_WRITE(self);
    const set_file *file = file_of(self);
    const char *target = file ? save_target(self->set, &file->path, path) : path_text(path);
    zset_status status = zset_begin_save(self->set, target, job);
    return status == ZSET_OK || raise_for_file(status, errno, path->name);
}

METHOD(save) {
    PARSE("save", 1, 1, {KW_path}, 0);
    PATH(path);
    zset_save_job *job;
    return to_path(given.values[0], &path) && begin_save(self, &path, &job) &&
                   finish_save(job, &path)
               ? Py_NewRef(Py_None)
               : NULL;
}

/* ---- Reading ---- */

static bool are_utf8(const zset *set, bool of_payloads) {
    enum { AT_ONCE = 256 };
    zset_member texts[AT_ONCE];
    zset_columns columns = {.members = of_payloads ? NULL : texts,
                            .payloads = of_payloads ? texts : NULL};
    for (size_t rank = 0, count; rank < zset_size(set); rank += count) {
        zset_read_columns(set, (zset_range){rank, ZSET_ALL}, 0, &columns, AT_ONCE, &count);
        for (size_t i = 0; i < count; i++)
            if (!is_utf8(texts[i])) return false;
    }
    return true;
}

static bool check_texts(const zset *set, bool of_payloads) {
    const char *what = of_payloads ? "payload" : "member";
    PyThreadState *thread = zset_memory_usage(set) >= LONG_READ_BYTES ? PyEval_SaveThread() : NULL;
    bool are_valid = are_utf8(set, of_payloads);
    if (thread) PyEval_RestoreThread(thread);
    return are_valid ||
           FAIL(PyExc_ValueError, "a %s is not UTF-8: load the set with %ss=bytes", what, what);
}

bool check_utf8(const zset *set) {
    zset_options options = options_of(set);
    return (options.members != ZSET_STRING_MEMBERS || check_texts(set, false)) &&
           (options.payloads != ZSET_STRING_PAYLOADS || check_texts(set, true));
}

static bool cast_members(zset *set, PyObject *wanted) {
    int32_t stored = options_of(set).members, kind = stored;
    if (is_given(wanted) && !to_kind(wanted, &kind)) return false;
    if (zset_cast_members(set, kind) != ZSET_OK)
        return FAIL(PyExc_ValueError, "a snapshot with members=%s cannot load as %s",
                    type_of_kind(stored)->tp_name, type_of_kind(kind)->tp_name);
    return true;
}

static bool cast_payloads(zset *set, PyObject *wanted) {
    int32_t kind = options_of(set).payloads;
    if (!to_payload_kind(wanted, &kind)) return false;
    if (kind && zset_cast_payloads(set, kind) != ZSET_OK)
        return FAIL(PyExc_ValueError, "a snapshot without payloads cannot load with payloads=");
    return true;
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
    if (cast_members(set, values[0]) && cast_payloads(set, values[1]) && check_utf8(set) &&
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
    /* Another thread could change any other kind of buffer. */
    bool allows_threads = PyBytes_CheckExact(given.values[0]) && data.len >= LONG_READ_BYTES;
    PyThreadState *thread = allows_threads ? PyEval_SaveThread() : NULL;
    zset_status status = zset_deserialize(data.buf, (size_t)data.len, NULL, &set);
    if (thread) PyEval_RestoreThread(thread);
    bool loaded = succeeded(status);
    PyBuffer_Release(&data);
    return loaded ? wrap_loaded(type, set, &given.values[1]) : NULL;
}

CLASS_METHOD(load) {
    PARSE_WITH(state_of_type(type), "load", 1, 1, {KW_path, LOAD_PARAMETERS}, 0);
    PATH(path);
    zset *set;
    if (!to_path(given.values[0], &path)) return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    zset_status status = zset_load(path_text(&path), NULL, &set);
    int error = errno;
    PyEval_RestoreThread(thread);
    if (status != ZSET_OK) return raise_for_file(status, error, path.name);
    PyObject *loaded = wrap_loaded(type, set, &given.values[1]);
    return loaded ? loaded : failed_in_file(path.name);
}

/* ---- Pickling ---- */

static PyObject *snapshot_and_clock(set_object *self, PyObject **clock) {
    GUARD_FOR(self, LONG_READ_ACCESS);
    *clock = Py_NewRef(self->clock ? self->clock : Py_None);
    return snapshot_of(self);
}

static PyObject *method___reduce__(set_object *self, PyObject *Py_UNUSED(none)) {
    OWNED *clock = NULL;
    OWNED *snapshot = snapshot_and_clock(self, &clock);
    return snapshot ? call_function("zset._protocols", "reduce", "OOO", self, snapshot, clock)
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
          "Write a snapshot to a file, which is replaced whole or not at all. O(n).\n\n"
          "Other threads go on reading and writing. Saving to a set's own path compacts its file."),
    ENTRY(
        load, FAST | METH_CLASS,
        "load($cls, /, path, *, members=None, payloads=None, clock=None)\n--\n\n"
        "Deserialize a file, even a durable set's while it is open. The result has no file. O(n)."),
    ENTRY(__reduce__, METH_NOARGS, "__reduce__($self, /)\n--\n\nPickle as a snapshot. O(n)."),
    {0},
};
