/* The Python binding's objects. guard.h has the rule that keeps each call atomic. */
#ifndef ZSET_PYTHON_BINDING_H
#define ZSET_PYTHON_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdbool.h>
#include <zset.h>

#include "arguments.h"
#include "object_lock.h"

/* What is made of each entry. */
typedef enum { AS_MEMBER, AS_SCORE, AS_ITEM, FORM_COUNT } entry_form;

enum { RECENT_ROWS = 32 }; /* enough for a page of ten or so, and the page before it */

/* References come first. */
struct module_state {
    PyObject *set_type, *iterator_type, *view_types[FORM_COUNT];
    PyObject *queue_type, *shut_down;
    PyObject *mapping_abc;
    PyObject *arrays;                       /* the module zset._arrays */
    PyObject *typed_source, *member_source; /* from that */
    PyObject *converters, *search_key;      /* from zset._scalars */
    PyObject *duration;                     /* from zset._times */
    PyObject *outcomes[3];
    PyObject *keywords[KEYWORD_COUNT];
    PyObject *recent_rows[RECENT_ROWS]; /* see recycling.h */
    size_t rows_made;
};

/* The options that decide how values convert, kept where each call can read them at once. */
typedef struct {
    uint8_t members, payloads;
    uint8_t field_count, integer_fields; /* the second has a bit for each field */
    bool expires;
} set_shape;

/* What sets a call apart from one on a plain set, as bits that it can test at once. */
enum {
    EXPIRES = 1 << 0,     /* as in its shape */
    MAY_BE_HELD = 1 << 1, /* a long read sets this, and a writer that finds none clears it */
    HAS_FILE = 1 << 2,
    SYNCS_WRITES = 1 << 3,
    CLOSED = 1 << 4
};

typedef struct set_file set_file;

typedef struct {
    PyObject base;
    zset *set; /* NULL once it is closed */
    module_state *state;
    PyObject *weak_references;
    PyObject *clock; /* NULL for the system's */
    union {
        uint64_t generation; /* moves each time that __init__ replaces `set` */
        set_file *file;      /* with HAS_FILE: __init__ then raises, so the generation stands */
    };
    set_shape shape;
    uint8_t conditions;
#ifdef Py_GIL_DISABLED
    object_lock lock;
#endif
} set_object;

/* For a function that its callers specialise, with constant arguments. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Releases a variable when it goes out of scope. */
#define SCOPED(release) __attribute__((cleanup(release), unused))

static inline void drop_reference(PyObject **object) {
    Py_XDECREF(*object);
}
#define OWNED SCOPED(drop_reference) PyObject

static inline void drop_memory(void **memory) {
    PyMem_Free(*memory);
}

static inline bool is_integer_field(const set_shape *shape, size_t field) {
    return shape->integer_fields >> field & 1;
}

/* Payloads convert as members of this kind do. */
static inline int32_t member_kind_of_payloads(int32_t payloads) {
    return payloads == ZSET_STRING_PAYLOADS ? ZSET_STRING_MEMBERS : ZSET_BYTES_MEMBERS;
}

set_shape shape_of(const zset *set);

static inline zset_options options_of(const zset *set) {
    zset_options options = {.size = sizeof options};
    zset_get_options(set, &options);
    return options;
}

static inline bool is_set(const module_state *state, PyObject *object) {
    return PyObject_TypeCheck(object, (PyTypeObject *)state->set_type);
}

/* Calls a function of one of the package's Python modules. `format` builds a tuple of arguments. */
PyObject *call_function(const char *module, const char *name, const char *format, ...);

/* Takes over `set`, also when it fails. `clock` may be NULL. */
PyObject *wrap_set(PyTypeObject *type, zset *set, PyObject *clock);

/* zset_free, without the GIL if the set is large or has a file. */
void free_set(zset *set);

module_state *state_of_type(PyTypeObject *type);

PyObject *set_new(PyTypeObject *type, PyObject *args, PyObject *names);
int set_init(set_object *self, PyObject *args, PyObject *names);

PyObject *view_new(set_object *owner, entry_form form, uint32_t flags);
PyObject *iterator_new(set_object *owner, entry_form form, uint32_t flags);

/* Each file of methods has its own table, which module.c adds to the type. */
extern PyMethodDef constructor_methods[], set_methods[], mapping_methods[], score_methods[],
    array_methods[], arrow_methods[], record_methods[], range_methods[], board_methods[],
    geo_methods[], snapshot_methods[], durable_methods[], algebra_functions[], inspect_functions[],
    redis_functions[];
extern PyType_Spec set_spec, iterator_spec, view_specs[FORM_COUNT];
extern PyMethodDef queue_job_methods[], queue_waker_methods[], queue_file_methods[];
extern PyType_Spec queue_spec;

Py_ssize_t mapping_length(set_object *self);
int mapping_contains(set_object *self, PyObject *member);
PyObject *mapping_subscript(set_object *self, PyObject *member);
int mapping_assign(set_object *self, PyObject *member, PyObject *score);

bool assign_score(set_object *self, PyObject *key, PyObject *value);

/* The score, or NULL without an exception if the member is absent or of another kind. */
PyObject *look_up(set_object *self, PyObject *member);

#define METHOD(name)                                                                               \
    static PyObject *method_##name(set_object *self, PyObject *const *args, Py_ssize_t count,      \
                                   PyObject *names)
#define FUNCTION(name)                                                                             \
    static PyObject *method_##name(PyObject *module, PyObject *const *args, Py_ssize_t count,      \
                                   PyObject *names)
#define ENTRY(name, flags, doc) {#name, (PyCFunction)(void (*)(void))method_##name, flags, doc}
#define FAST (METH_FASTCALL | METH_KEYWORDS)

#endif
