/* The module zset._zset, and its state. */
#include "errors.h"
#include "options.h"

module_state *state_of_type(PyTypeObject *type) {
    while (type->tp_base != &PyBaseObject_Type) type = type->tp_base; /* a subclass's layout base */
    return PyType_GetModuleState(type);
}

static PyObject *import_from(const char *module_name, const char *name) {
    OWNED *module = PyImport_ImportModule(module_name);
    return module ? PyObject_GetAttrString(module, name) : NULL;
}

PyObject *call_function(const char *module, const char *name, const char *format, ...) {
    va_list values;
    va_start(values, format);
    OWNED *args = Py_VaBuildValue(format, values);
    va_end(values);
    OWNED *function = args ? import_from(module, name) : NULL;
    return function ? PyObject_Call(function, args, NULL) : NULL;
}

static bool add_type(PyObject *module, PyType_Spec *spec, PyObject **type) {
    *type = PyType_FromModuleAndSpec(module, spec, NULL);
    return *type && PyModule_AddType(module, (PyTypeObject *)*type) == 0;
}

static bool add_methods(PyTypeObject *type, PyMethodDef *method) {
    for (; method->ml_name; method++) {
        OWNED *descriptor = method->ml_flags & METH_CLASS ? PyDescr_NewClassMethod(type, method)
                                                          : PyDescr_NewMethod(type, method);
        if (!descriptor || PyDict_SetItemString(type->tp_dict, method->ml_name, descriptor) < 0)
            return false;
    }
    PyType_Modified(type);
    return true;
}

/* Releases before these attributes let a subclass use their names, so they do not block a write. */
static bool add_overridable_attributes(PyTypeObject *type) {
    for (PyGetSetDef *attribute = overridable_attributes; attribute->name; attribute++) {
        OWNED *descriptor = call_function("zset._overridable", "Overridable", "(N)",
                                          PyDescr_NewGetSet(type, attribute));
        if (!descriptor || PyDict_SetItemString(type->tp_dict, attribute->name, descriptor) < 0)
            return false;
    }
    PyType_Modified(type);
    return true;
}

static bool add_types(PyObject *module, module_state *state) {
    PyMethodDef *tables[] = {constructor_methods, set_methods,     mapping_methods, score_methods,
                             record_methods,      range_methods,   board_methods,   geo_methods,
                             snapshot_methods,    durable_methods, array_methods,   arrow_methods};
    bool added = add_type(module, &set_spec, &state->set_type) &&
                 add_type(module, &iterator_spec, &state->iterator_type) &&
                 add_overridable_attributes((PyTypeObject *)state->set_type);
    for (size_t i = 0; added && i < Py_ARRAY_LENGTH(tables); i++)
        added = add_methods((PyTypeObject *)state->set_type, tables[i]);
    for (size_t i = 0; added && i < FORM_COUNT; i++)
        added = add_type(module, &view_specs[i], &state->view_types[i]);
    return added;
}

static bool add_queue_types(PyObject *module, module_state *state) {
    PyMethodDef *tables[] = {queue_job_methods, queue_waker_methods, queue_file_methods};
    bool added = add_type(module, &queue_spec, &state->queue_type);
    for (size_t i = 0; added && i < Py_ARRAY_LENGTH(tables); i++)
        added = add_methods((PyTypeObject *)state->queue_type, tables[i]);
    if (!added) return false;
    state->shut_down = PyErr_NewExceptionWithDoc(
        "zset.queue.ShutDown", "Raised by get and reserve once a queue is shut down.", NULL, NULL);
    return PyModule_AddObjectRef(module, "ShutDown", state->shut_down) == 0;
}

static bool find_outcomes(module_state *state) {
    OWNED *outcome = import_from("zset._outcome", "Outcome");
    for (int i = 0; outcome && i <= ZSET_UPDATED; i++)
        if (!(state->outcomes[i] = PyObject_CallFunction(outcome, "i", i))) return false;
    return outcome;
}

static int module_exec(PyObject *module) {
#define KEYWORD_TEXT(name) #name,
    static const char *const keywords[] = {KEYWORDS(KEYWORD_TEXT)};
    module_state *state = PyModule_GetState(module);
    if (!prepare_holds() && !succeeded(ZSET_NO_MEMORY)) return -1;
    for (int i = 0; i < KEYWORD_COUNT; i++)
        if (!(state->keywords[i] = PyUnicode_InternFromString(keywords[i]))) return -1;
    if (!(state->mapping_abc = import_from("collections.abc", "Mapping")) ||
        !(state->converters = import_from("zset._scalars", "converters")) ||
        !(state->search_key = import_from("zset._scalars", "search_key")) ||
        !(state->typed_source = import_from("zset._arrays", "typed_source")) ||
        !(state->member_source = import_from("zset._arrays", "member_source")) ||
        !(state->duration = import_from("zset._times", "duration")) ||
        !(state->arrays = PyImport_ImportModule("zset._arrays")) || !find_outcomes(state) ||
        !add_types(module, state) || !add_queue_types(module, state))
        return -1;
    OWNED *radius = PyFloat_FromDouble(ZSET_EARTH_RADIUS);
    if (PyModule_AddObjectRef(module, "_EARTH_RADIUS", radius) < 0 ||
        PyModule_AddFunctions(module, inspect_functions) < 0 ||
        PyModule_AddFunctions(module, redis_functions) < 0)
        return -1;
    return PyModule_AddStringConstant(module, "__version__", zset_version());
}

enum { STATE_REFERENCES = offsetof(module_state, rows_made) / sizeof(PyObject *) };

static int module_traverse(PyObject *module, visitproc visit, void *arg) {
    PyObject **references = PyModule_GetState(module);
    for (size_t i = 0; i < STATE_REFERENCES; i++) Py_VISIT(references[i]);
    return 0;
}

static int module_clear(PyObject *module) {
    PyObject **references = PyModule_GetState(module);
    for (size_t i = 0; i < STATE_REFERENCES; i++) Py_CLEAR(references[i]);
    return 0;
}

static void module_free(void *module) {
    module_clear(module);
}

static PyModuleDef_Slot module_slots[] = {
    {Py_mod_exec, module_exec},
#ifdef Py_mod_multiple_interpreters
    {Py_mod_multiple_interpreters, Py_MOD_PER_INTERPRETER_GIL_SUPPORTED},
#endif
#ifdef Py_mod_gil
    {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
    {0},
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,          .m_name = "zset._zset",  .m_size = sizeof(module_state),
    .m_methods = algebra_functions, .m_slots = module_slots, .m_traverse = module_traverse,
    .m_clear = module_clear,        .m_free = module_free,
};

PyMODINIT_FUNC PyInit__zset(void) {
    return PyModuleDef_Init(&definition);
}
