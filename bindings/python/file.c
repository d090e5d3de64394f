#include "file.h"

bool to_path(PyObject *object, file_path *path) {
    path->given = Py_NewRef(object);
    path->name = PyOS_FSPath(object);
    return path->name && PyUnicode_FSConverter(path->name, (void *)&path->encoded);
}

void drop_path(file_path *path) {
    Py_CLEAR(path->given);
    Py_CLEAR(path->name);
    Py_CLEAR(path->encoded);
}

const char *save_target(const zset *set, const file_path *own, const file_path *path) {
    return strcmp(path_text(path), path_text(own)) ? path_text(path) : zset_path(set);
}

bool finish_save(zset_save_job *job, const file_path *path) {
    PyThreadState *thread = PyEval_SaveThread();
    zset_status status = zset_save_wait(job);
    int error = errno;
    zset_save_release(job);
    PyEval_RestoreThread(thread);
    return status == ZSET_OK || raise_for_file(status, error, path->name);
}

bool finish_sync(hold *syncing, const zset *set, const file_path *path) {
    PyThreadState *thread = PyEval_SaveThread();
    zset_status status = zset_sync(set);
    int error = errno;
    end_hold(syncing);
    PyEval_RestoreThread(thread);
    return status == ZSET_OK || raise_for_file(status, error, path->name);
}

bool finish_close(hold *closing, zset_status (*close)(void *), void *handle,
                  const file_path *path) {
    PyThreadState *thread = PyEval_SaveThread();
    wait_for_holds(closing->object, HOLD_READING | HOLD_SYNCING);
    zset_status status = handle ? close(handle) : ZSET_OK;
    int error = errno;
    end_hold(closing);
    wait_for_holds(closing->object, HOLD_CLOSING);
    PyEval_RestoreThread(thread);
    return status == ZSET_OK || raise_for_file(status, error, path->name);
}
