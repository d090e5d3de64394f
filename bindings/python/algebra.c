/* The module's functions, which take several sets. */
#include "input.h"
#include "long_read.h"

typedef struct {
    PyObject *listed;
    size_t count;
    guarded_set *objects; /* which guarding reorders */
    const zset **sets;
    zset_score *weights;
    bool lost_fraction; /* whether a weight did, as in number_input */
    int32_t aggregate;
} operands;

static void drop_operands(operands *inputs) {
    Py_XDECREF(inputs->listed);
    PyMem_Free(inputs->objects);
    PyMem_Free((void *)inputs->sets);
    PyMem_Free(inputs->weights);
}
#define OPERANDS(name) SCOPED(drop_operands) operands name = {0}

static bool to_sets(const module_state *state, PyObject *sets, operands *inputs) {
    if (is_set(state, sets))
        return FAIL(PyExc_TypeError, "expected an iterable of sets, not one ZSet");
    if (!(inputs->listed = PySequence_Tuple(sets))) return false;
    inputs->count = (size_t)PyTuple_GET_SIZE(inputs->listed);
    inputs->objects = PyMem_New(guarded_set, inputs->count);
    inputs->sets = PyMem_New(const zset *, inputs->count);
    if (!inputs->objects || !inputs->sets) return PyErr_NoMemory();
    for (size_t i = 0; i < inputs->count; i++) {
        PyObject *item = PyTuple_GET_ITEM(inputs->listed, i);
        if (!is_set(state, item))
            return FAIL(PyExc_TypeError, "an input must be a ZSet, not %s",
                        Py_TYPE(item)->tp_name) ||
                   failed_at(i);
        inputs->objects[i] = (guarded_set){.object = (set_object *)item};
    }
    return true;
}

static bool to_weights(const module_state *state, PyObject *weights, operands *inputs) {
    OWNED *listed = to_tuple(state, "column", weights, "weights");
    if (!listed) return false;
    if ((size_t)PyTuple_GET_SIZE(listed) != inputs->count)
        return FAIL(PyExc_ValueError, "%zd weights for %zu sets", PyTuple_GET_SIZE(listed),
                    inputs->count);
    if (!(inputs->weights = PyMem_New(zset_score, inputs->count))) return PyErr_NoMemory();
    for (size_t i = 0; i < inputs->count; i++) {
        number_input weight;
        if (!to_number(state, PyTuple_GET_ITEM(listed, i), &weight))
            return append_to_error(" (at index %zu of weights)", i);
        inputs->weights[i] = weight.value;
        inputs->lost_fraction |= weight.lost_fraction;
    }
    return true;
}

static const set_object *operand(const operands *inputs, size_t i) {
    return (set_object *)PyTuple_GET_ITEM(inputs->listed, i);
}

static bool guard_operands(operands *inputs, bool *mixed_clocks) {
    if (!guard_sets(inputs->objects, inputs->count, mixed_clocks)) return false;
    for (size_t i = 0; i < inputs->count; i++) inputs->sets[i] = operand(inputs, i)->set;
    return true;
}

/* A result has the clock of the input from which it has its expiry: in a difference, the first. */
static PyObject *clock_for(const operands *inputs, bool is_difference) {
    for (size_t i = 0; !is_difference && i < inputs->count; i++)
        if (operand(inputs, i)->shape.expires) return operand(inputs, i)->clock;
    return inputs->count ? operand(inputs, 0)->clock : NULL;
}

typedef zset_status (*operation)(const zset *const *, size_t, const zset_score *, zset_aggregate,
                                 zset **);

static zset_status subtract(const zset *const *sets, size_t count,
                            const zset_score *Py_UNUSED(weights), zset_aggregate Py_UNUSED(how),
                            zset **result) {
    return zset_difference(sets, count, result);
}

/* About how much an operation reads. Only a union walks every input: the others walk one, and look
 * up its members in the rest. */
static size_t bytes_read(const operands *inputs, operation apply) {
    size_t total = 0, walked = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        size_t bytes = zset_memory_usage(inputs->sets[i]);
        if (!i || (apply == zset_intersection && bytes < walked)) walked = bytes;
        total += bytes;
    }
    return apply == zset_union ? total : walked * inputs->count;
}

static zset_status apply_to(operands *inputs, operation apply, bool mixed_clocks, zset **result) {
    if (inputs->lost_fraction && operand(inputs, 0)->shape.integer_fields) return ZSET_NOT_WHOLE;
    /* A difference takes deadlines from one input only. */
    if (mixed_clocks && apply != subtract) return ZSET_MIXED_CLOCKS;
    LONG_READ_SETS(inputs->objects, inputs->count, bytes_read(inputs, apply));
    return apply(inputs->sets, inputs->count, inputs->weights, inputs->aggregate, result);
}

static PyObject *combine(const module_state *state, const arguments *given, operation apply) {
    static const char *const aggregates[] = {"sum", "min", "max", "count", NULL};
    OPERANDS(inputs);
    zset *result = NULL;
    bool mixed_clocks;
    if (!to_sets(state, given->values[0], &inputs) ||
        (is_given(given->values[1]) && !to_weights(state, given->values[1], &inputs)) ||
        !to_choice(given->values[2], "aggregate", aggregates, &inputs.aggregate) ||
        !guard_operands(&inputs, &mixed_clocks))
        return NULL;
    OWNED *clock = Py_XNewRef(clock_for(&inputs, apply == subtract));
    zset_status status = apply_to(&inputs, apply, mixed_clocks, &result);
    unguard_sets(inputs.objects, inputs.count);
    return succeeded(status) ? wrap_set((PyTypeObject *)state->set_type, result, clock) : NULL;
}

FUNCTION(union) {
    const module_state *state = PyModule_GetState(module);
    PARSE_WITH(state, "union", 1, 1, {KW_sets, KW_weights, KW_aggregate}, 0);
    return combine(state, &given, zset_union);
}

FUNCTION(intersection) {
    const module_state *state = PyModule_GetState(module);
    PARSE_WITH(state, "intersection", 1, 1, {KW_sets, KW_weights, KW_aggregate}, 0);
    return combine(state, &given, zset_intersection);
}

FUNCTION(difference) {
    const module_state *state = PyModule_GetState(module);
    PARSE_WITH(state, "difference", 1, 1, {KW_sets}, 0);
    return combine(state, &given, subtract);
}

static zset_status count_common(operands *inputs, size_t limit, size_t *size) {
    LONG_READ_SETS(inputs->objects, inputs->count, bytes_read(inputs, zset_intersection));
    return zset_intersection_size(inputs->sets, inputs->count, limit, size);
}

FUNCTION(intersection_size) {
    const module_state *state = PyModule_GetState(module);
    PARSE_WITH(state, "intersection_size", 1, 1, {KW_sets, KW_limit}, 0);
    OPERANDS(inputs);
    size_t limit = ZSET_ALL, size;
    if (!to_sets(state, given.values[0], &inputs) || !to_limit(state, given.values[1], &limit) ||
        !guard_operands(&inputs, NULL))
        return NULL;
    zset_status status = count_common(&inputs, limit, &size);
    unguard_sets(inputs.objects, inputs.count);
    return succeeded(status) ? PyLong_FromSize_t(size) : NULL;
}

#define WEIGHTS_DOC                                                                                \
    "Each score is multiplied by its set's weight; aggregate is 'sum', 'min', 'max', or 'count'\n" \
    "for the sum of the weights. The result has the first set's options, but no cap, and\n"        \
    "payloads or expiry if any of the sets has."

PyMethodDef algebra_functions[] = {
    ENTRY(union, FAST,
          "union($module, /, sets, *, weights=None, aggregate='sum')\n--\n\n"
          "The members of any of the sets. O(all their members + k log k).\n\n" WEIGHTS_DOC),
    ENTRY(intersection, FAST,
          "intersection($module, /, sets, *, weights=None, aggregate='sum')\n--\n\n"
          "The members of all of the sets. O(the smallest set + k log k).\n\n" WEIGHTS_DOC),
    ENTRY(difference, FAST,
          "difference($module, /, sets)\n--\n\n"
          "The first set's entries whose members are in no other. O(the first set)."),
    ENTRY(intersection_size, FAST,
          "intersection_size($module, /, sets, *, limit=None)\n--\n\n"
          "How many members all the sets hold, counting up to limit. O(the smallest set)."),
    {0},
};
