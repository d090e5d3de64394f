/* Snapshots and pickling. */
#include "input.h"
#include "output.h"

static PyObject *method_serialize(set_object *self, PyObject *Py_UNUSED(none)) {
    size_t size;
    GUARD(self);
    zset_serialize(self->set, NULL, 0, &size);
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
    if (bytes) zset_serialize(self->set, PyBytes_AS_STRING(bytes), size, &size);
    return bytes;
}

/* Adds the path to the exception that has been raised. */
static PyObject *failed_in_file(PyObject *path) {
    append_to_error(" (in %R)", path);
    return NULL;
}

static PyObject *raise_for_file(zset_status status, int error, PyObject *path) {
    errno = error;
    if (status == ZSET_SYSTEM) return PyErr_SetFromErrnoWithFilenameObject(PyExc_OSError, path);
    if (status == ZSET_MOUNT_POINT) {
        OWNED *args = Py_BuildValue("isO", error, zset_strerror(status), path);
        if (args) PyErr_SetObject(PyExc_OSError, args);
        return NULL;
    }
    raise_status(status);
    return failed_in_file(path);
}

METHOD(save) {
    PARSE("save", 1, 1, {KW_path}, 0);
    OWNED *name = PyOS_FSPath(given.values[0]);
    OWNED *path = NULL;
    if (!name || !PyUnicode_FSConverter(name, &path)) return NULL;
    lock_set(self);
    zset_status status = zset_save(self->set, PyBytes_AS_STRING(path));
    int error = errno;
    unlock_set(self);
    return status == ZSET_OK ? Py_NewRef(Py_None) : raise_for_file(status, error, name);
}

static zset_status check_utf8(void *Py_UNUSED(context), const zset_entry *entry) {
    if (is_ascii(entry->member)) return ZSET_OK;
    OWNED *text = PyUnicode_DecodeUTF8(entry->member.data, (Py_ssize_t)entry->member.size, NULL);
    return text ? ZSET_OK : ZSET_WRONG_MEMBER_KIND;
}

/* C and Lua put any bytes in a string set; here each must make a str. */
static bool cast_members(zset *set, PyObject *wanted) {
    zset_options options = options_of(set);
    int32_t kind = options.members;
    if (is_given(wanted) && !to_kind(wanted, &kind)) return false;
    if (zset_cast_members(set, kind) != ZSET_OK)
        return FAIL(PyExc_ValueError, "a snapshot with members=%s cannot load as %s",
                    type_of_kind(options.members)->tp_name, type_of_kind(kind)->tp_name);
    if (kind != ZSET_STRING_MEMBERS ||
        zset_each(set, (zset_range){0, ZSET_ALL}, 0, check_utf8, NULL) == ZSET_OK)
        return true;
    if (PyErr_ExceptionMatches(PyExc_UnicodeDecodeError))
        PyErr_SetString(PyExc_ValueError, "a member is not UTF-8: load the set with members=bytes");
    return false;
}

static PyObject *wrap_loaded(PyTypeObject *type, zset *set, PyObject *members) {
    if (cast_members(set, members)) return wrap_set(type, set);
    zset_free(set);
    return NULL;
}

#define CLASS_METHOD(name)                                                                         \
    static PyObject *method_##name(PyTypeObject *type, PyObject *const *args, Py_ssize_t count,    \
                                   PyObject *names)

CLASS_METHOD(deserialize) {
    PARSE_WITH(state_of_type(type), "deserialize", 1, 1, {KW_data, KW_members}, 0);
    Py_buffer data;
    zset *set;
    if (PyObject_GetBuffer(given.values[0], &data, PyBUF_SIMPLE) < 0) return NULL;
    zset_status status = zset_deserialize(data.buf, (size_t)data.len, NULL, &set);
    bool loaded = succeeded(status);
    PyBuffer_Release(&data);
    return loaded ? wrap_loaded(type, set, given.values[1]) : NULL;
}

CLASS_METHOD(load) {
    PARSE_WITH(state_of_type(type), "load", 1, 1, {KW_path, KW_members}, 0);
    OWNED *name = PyOS_FSPath(given.values[0]);
    OWNED *path = NULL;
    zset *set;
    if (!name || !PyUnicode_FSConverter(name, &path)) return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    zset_status status = zset_load(PyBytes_AS_STRING(path), NULL, &set);
    int error = errno;
    PyEval_RestoreThread(thread);
    if (status != ZSET_OK) return raise_for_file(status, error, name);
    PyObject *loaded = wrap_loaded(type, set, given.values[1]);
    return loaded ? loaded : failed_in_file(name);
}

static PyObject *method___reduce__(set_object *self, PyObject *none) {
    OWNED *restore = PyObject_GetAttrString((PyObject *)Py_TYPE(self), "deserialize");
    OWNED *state = restore ? call_function("zset._protocols", "instance_state", "(O)", self) : NULL;
    OWNED *snapshot = state ? method_serialize(self, none) : NULL;
    return snapshot ? Py_BuildValue("O(O)O", restore, snapshot, state) : NULL;
}

PyMethodDef snapshot_methods[] = {
    ENTRY(serialize, METH_NOARGS,
          "serialize($self, /)\n--\n\nA checksummed snapshot of the entries and options. O(n)."),
    ENTRY(deserialize, FAST | METH_CLASS,
          "deserialize($cls, /, data, *, members=None)\n--\n\n"
          "The set that a snapshot holds. members=bytes or str relabels its members. O(n)."),
    ENTRY(save, FAST,
          "save($self, /, path)\n--\n\n"
          "Write a snapshot to a file, which is replaced whole or not at all. O(n)."),
    ENTRY(load, FAST | METH_CLASS,
          "load($cls, /, path, *, members=None)\n--\n\nDeserialize a file. O(n)."),
    ENTRY(__reduce__, METH_NOARGS, "__reduce__($self, /)\n--\n\nPickle as a snapshot. O(n)."),
    {0},
};
