#include "record_input.h"

bool to_fields(const module_state *state, PyObject *sequence, score_input *score) {
    OWNED *fields = PySequence_Tuple(sequence); /* converting a field could change a list */
    if (!fields) return false;
    score->container = PyList_Check(sequence)    ? "list"
                       : PyTuple_Check(sequence) ? "tuple"
                                                 : "an array";
    score->count = (size_t)PyTuple_GET_SIZE(fields);
    score->lost_fractions = 0;
    if (score->count > ZSET_MAX_FIELDS) return true;
    for (size_t i = 0; i < score->count; i++) {
        number_input number;
        if (!to_number(state, PyTuple_GET_ITEM(fields, i), &number))
            return append_to_error(" (in field %zu)", i);
        score->fields[i] = number.value;
        score->lost_fractions |= (uint8_t)(number.lost_fraction << i);
    }
    return true;
}

bool check_field_count(const set_shape *shape, const score_input *score, size_t least) {
    if (shape->field_count == 1)
        return FAIL(PyExc_TypeError,
                    "expected a number, not %s: for several fields, make the set with a tuple "
                    "such as scores=(int, float)",
                    score->container);
    return (score->count >= least && score->count <= shape->field_count) ||
           FAIL(PyExc_ValueError, "this set's scores have %d fields, not %zu", shape->field_count,
                score->count);
}

bool raise_option_changed(const char *option) {
    return FAIL(PyExc_RuntimeError, "the set's %s option changed during the call", option);
}

bool check_whole(const lost_fractions *lost, const set_shape *shape) {
    for (size_t i = 0; lost->fields && i < shape->field_count; i++)
        if (lost->fields >> i & 1 && is_integer_field(shape, i))
            return succeeded(ZSET_NOT_WHOLE) || failed_at(lost->first[i]);
    return true;
}

bool check_payload(const set_shape *shape, const member_input *payload) {
    if (!check_has_payloads(shape)) return false;
    int32_t kind = member_kind_of_payloads(shape->payloads);
    return payload->kind == kind ||
           FAIL(PyExc_TypeError, "this set has payloads=%s, so a payload cannot be %s",
                type_of_kind(kind)->tp_name, type_name_of(payload));
}

bool to_seconds(const module_state *state, PyObject *object, double *seconds) {
    bool is_plain = PyFloat_CheckExact(object) || PyLong_CheckExact(object);
    OWNED *number = is_plain ? Py_NewRef(object)
                             : PyObject_CallFunctionObjArgs(state->duration,
                                                            state->keywords[KW_ttl], object, NULL);
    if (!number) return false;
    *seconds = PyFloat_AsDouble(number);
    return *seconds != -1 || !PyErr_Occurred();
}

bool find_deadline(const set_object *self, ttl_input *ttl) {
    if (!self->shape.expires) return succeeded(ZSET_NO_EXPIRY);
    if (isnan(ttl->seconds)) return FAIL(PyExc_ValueError, "ttl must not be NaN");
    return succeeded(zset_deadline_after(self->set, ttl->seconds, &ttl->deadline));
}
