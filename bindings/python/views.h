/* What views and iterators share. */
#ifndef ZSET_PYTHON_VIEWS_H
#define ZSET_PYTHON_VIEWS_H

#include "binding.h"

typedef struct {
    PyObject base;
    set_object *owner;
    entry_form form;
    uint32_t flags;
} view_object;

enum {
    VIEW_FLAGS = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION,
};

/* Fills in only the view_object that `type` starts with. */
view_object *view_allocate(PyObject *type, set_object *owner, entry_form form, uint32_t flags);
int view_traverse(view_object *view, visitproc visit, void *arg);
void view_dealloc(view_object *view);

#endif
