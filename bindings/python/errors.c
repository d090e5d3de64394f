#include "errors.h"

static PyObject *exception_for(zset_status status) {
    switch (status) {
    case ZSET_WRONG_MEMBER_KIND:
    case ZSET_SEVERAL_FIELDS:
    case ZSET_NO_PAYLOADS:
    case ZSET_MIXED_PAYLOADS:
    case ZSET_NO_EXPIRY:
    case ZSET_MIXED_KINDS: return PyExc_TypeError;
    case ZSET_OVERFLOW:
    case ZSET_FULL: return PyExc_OverflowError;
    default: return PyExc_ValueError;
    }
}

/* libzset's messages name the cause. The remedy depends on the language. */
static const char *remedy_for(zset_status status) {
    switch (status) {
    case ZSET_INEXACT: return ": make the set with scores=int";
    case ZSET_NOT_WHOLE: return ": round the value, or make the set with scores=float";
    case ZSET_LEX_ARRIVAL_TIES: return ": make the set with ties='member'";
    case ZSET_CURSOR_DIRECTION: return ": pass the same reverse= as for the page that returned it";
    case ZSET_MIXED_KINDS: return ": make them alike, as with ZSet(z, members=..., scores=...)";
    case ZSET_NO_PAYLOADS: return ": make the set with payloads=str or payloads=bytes";
    case ZSET_NO_EXPIRY: return ": make the set with a ttl, or with ttl=math.inf for no default";
    case ZSET_LOCKED:
    case ZSET_FORKED:
        return ": processes can share a set or a queue through zset.redis (RedisZSet)";
    case ZSET_OTHER_SCORES:
    case ZSET_OTHER_MEMBERS:
    case ZSET_OTHER_DESCENDING:
    case ZSET_OTHER_TIES:
    case ZSET_OTHER_LISTPACK_ENTRIES:
    case ZSET_OTHER_LISTPACK_VALUE:
    case ZSET_OTHER_PAYLOADS: return ": leave it out to use the file's";
    default: return "";
    }
}

static bool sets_errno(zset_status status) {
    return status == ZSET_SYSTEM || status == ZSET_MOUNT_POINT || status == ZSET_LOCKED ||
           status == ZSET_FORKED || status == ZSET_FILE_FAILED;
}

/* OSError picks its subclass by errno. `name` may be NULL. */
static PyObject *raise_os_error(zset_status status, PyObject *name) {
    if (status == ZSET_SYSTEM) return PyErr_SetFromErrnoWithFilenameObject(PyExc_OSError, name);
    int error =
        errno == EWOULDBLOCK ? EAGAIN : errno; /* on Windows, only that is BlockingIOError */
    OWNED *message = PyUnicode_FromFormat("%s%s", zset_strerror(status), remedy_for(status));
    OWNED *raised =
        message ? PyObject_CallFunction(PyExc_OSError, "iOO", error, message, name ? name : Py_None)
                : NULL;
    if (raised) PyErr_SetObject((PyObject *)Py_TYPE(raised), raised);
    return NULL;
}

PyObject *raise_status(zset_status status) {
    if (status == ZSET_NO_MEMORY) return PyErr_NoMemory();
    if (sets_errno(status)) return raise_os_error(status, NULL);
    return PyErr_Format(exception_for(status), "%s%s", zset_strerror(status), remedy_for(status));
}

PyObject *raise_for_write(zset_status status, PyObject *name) {
    return sets_errno(status) ? raise_os_error(status, name) : raise_status(status);
}

PyObject *raise_for_file(zset_status status, int error, PyObject *name) {
    errno = error;
    raise_for_write(status, name);
    return failed_in_file(name);
}

PyObject *failed_in_file(PyObject *name) {
    append_to_error(" (in %R)", name);
    return NULL;
}

PyObject *raise_missing(PyObject *member) {
    if (PySlice_Check(member))
        return PyErr_Format(PyExc_TypeError, "a set is indexed by member: to slice by rank, use a "
                                             "view, as in z.items()[0:10]");
    OWNED *wrapped = PyTuple_Pack(1, member); /* or a tuple would become the arguments */
    if (wrapped) PyErr_SetObject(PyExc_KeyError, wrapped);
    return NULL;
}

bool clear_error(PyObject *type) {
    bool matches = PyErr_ExceptionMatches(type);
    if (matches) PyErr_Clear();
    return matches;
}

/* The exception is changed in place, which keeps its traceback and its cause. A subclass may give
 * its arguments another meaning, so it is left alone. */
static void extend_message(PyObject *error, PyObject *suffix) {
    PyObject *type = (PyObject *)Py_TYPE(error);
    if (type == PyExc_UnicodeEncodeError) {
        OWNED *reason = PyUnicodeEncodeError_GetReason(error);
        OWNED *longer = reason ? PyUnicode_Concat(reason, suffix) : NULL;
        if (longer) PyObject_SetAttrString(error, "reason", longer);
    } else if (type == PyExc_TypeError || type == PyExc_ValueError || type == PyExc_OverflowError) {
        OWNED *args = Py_BuildValue("(N)", PyUnicode_FromFormat("%S%U", error, suffix));
        if (args) PyObject_SetAttrString(error, "args", args);
    }
}

bool append_to_error(const char *format, ...) {
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    PyErr_NormalizeException(&type, &error, &traceback);
    va_list values;
    va_start(values, format);
    OWNED *suffix = PyUnicode_FromFormatV(format, values);
    va_end(values);
    if (suffix) extend_message(error, suffix);
    PyErr_Restore(type, error, traceback); /* over any error in extending it */
    return false;
}
