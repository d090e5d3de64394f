#include "input.h"

_Static_assert(ZSET_NX == 1 << KW_nx && ZSET_REVERSE == 1 << KW_reverse &&
                   ZSET_WEIGHTED == 1 << KW_weighted,
               "flag keywords are numbered by their bits");

static int keyword_number(const module_state *state, const signature *takes, PyObject *name) {
    for (int i = 0; i < MAX_PARAMETERS && takes->parameters[i]; i++)
        if (state->keywords[takes->parameters[i]] == name) return takes->parameters[i];
    for (int i = 0; i < FLAG_COUNT; i++)
        if (state->keywords[i] == name) return i;

    /* A name that was made at run time is not interned. */
    int keyword = 0;
    while (keyword < KEYWORD_COUNT && PyUnicode_Compare(state->keywords[keyword], name)) keyword++;
    return keyword;
}

static bool match_keyword(const module_state *state, const signature *takes, PyObject *name,
                          PyObject *value, arguments *given) {
    int keyword = keyword_number(state, takes, name);
    if (keyword < FLAG_COUNT && takes->flags >> keyword & 1) {
        bool flag = value == Py_True;
        if (!PyBool_Check(value) &&
            !to_flag(state, value, PyUnicode_AsUTF8(state->keywords[keyword]), &flag))
            return false;
        given->flags |= (uint32_t)flag << keyword;
        return true;
    }
    for (int i = 0; i < MAX_PARAMETERS && takes->parameters[i]; i++) {
        if (takes->parameters[i] != keyword) continue;
        if (given->values[i])
            return FAIL(PyExc_TypeError, "%s() got multiple values for argument '%U'", takes->name,
                        name);
        given->values[i] = value;
        return true;
    }
    return FAIL(PyExc_TypeError, "%s() got an unexpected keyword argument '%U'", takes->name, name);
}

bool match_arguments(const module_state *state, const signature *takes, Py_ssize_t count,
                     PyObject *const *args, PyObject *names, arguments *given) {
    if (count > takes->positional)
        return FAIL(PyExc_TypeError, "%s() takes at most %d positional arguments (%zd given)",
                    takes->name, takes->positional, count);
    for (Py_ssize_t i = 0; names && i < PyTuple_GET_SIZE(names); i++)
        if (!match_keyword(state, takes, PyTuple_GET_ITEM(names, i), args[count + i], given))
            return false;
    for (int i = 0; i < takes->required; i++)
        if (!given->values[i])
            return FAIL(PyExc_TypeError, "%s() is missing the argument '%U'", takes->name,
                        state->keywords[takes->parameters[i]]);
    return true;
}
