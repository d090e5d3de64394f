/* Private functions for zset.redis, whose entries are on a server and not in a set. */
#include "geo_input.h"
#include "output.h"

static PyObject *method__cursor_entry(PyObject *module, PyObject *args) {
    const module_state *state = PyModule_GetState(module);
    set_object *self;
    const char *text;
    int reverse;
    if (!PyArg_ParseTuple(args, "O!sp", state->set_type, &self, &text, &reverse)) return NULL;
    uint32_t flags = reverse ? ZSET_REVERSE : 0;
    zset_member cursor = zset_text(text);
    SCOPED(drop_memory) void *buffer = PyMem_Malloc(cursor.size);
    if (!buffer) return PyErr_NoMemory();
    zset_entry entry;
    GUARD_AND_BUILD(self);
    if (!succeeded(zset_cursor_entry(self->set, cursor, flags, buffer, cursor.size, &entry)))
        return NULL;
    return tuple_of(from_field(is_integer_field(&self->shape, 0), entry.score),
                    PyBytes_FromStringAndSize(entry.member.data, (Py_ssize_t)entry.member.size));
}

static PyObject *from_covering(const zset_geo_covering *covering) {
    OWNED *ranges = PyList_New((Py_ssize_t)covering->count);
    if (!ranges) return NULL;
    for (size_t i = 0; i < covering->count; i++) {
        PyObject *range = tuple_of(PyLong_FromLongLong(covering->ranges[i].min),
                                   PyLong_FromLongLong(covering->ranges[i].max));
        if (!range) return NULL;
        PyList_SET_ITEM(ranges, i, range);
    }
    zset_point centre = covering->centre, low = covering->south_west, high = covering->north_east;
    return Py_BuildValue("(dd)(dd)(dd)O", centre.lon, centre.lat, low.lon, low.lat, high.lon,
                         high.lat, ranges);
}

/* Takes a set and a reach by position, and then geo_search's keywords. */
FUNCTION(_geo_cover) {
    const module_state *state = PyModule_GetState(module);
    if (count != 2 || !is_set(state, args[0]))
        return PyErr_Format(PyExc_TypeError, "_geo_cover() takes a ZSet and a reach");
    set_object *self = (set_object *)args[0];
    double reach;
    if (!to_double(state, args[1], "reach", &reach)) return NULL;
    args += count;
    count = 0;
    PARSE_WITH(state, "_geo_cover", 0, 0, {SEARCH_PARAMETERS}, ZSET_REVERSE);
    SEARCH(search);
    zset_geo_covering covering;
    if (!to_search(state, given.values, &search)) return NULL;
    GUARD_AND_BUILD(self);
    if (!check_centre_kind(self, &search)) return NULL;
    zset_status status = zset_geo_cover(self->set, &search.query, reach, &covering);
    return status == ZSET_OK ? from_covering(&covering) : raise_for_search(status, &search);
}

static PyObject *method__metres_in(PyObject *Py_UNUSED(module), PyObject *name) {
    const char *unit = NULL;
    double metres;
    if (!to_text(name, "unit", &unit) || !succeeded(zset_geo_unit(unit, &metres))) return NULL;
    return PyFloat_FromDouble(metres);
}

PyMethodDef redis_functions[] = {
    ENTRY(_cursor_entry, METH_VARARGS, "The (score, member's bytes) that a cursor follows."),
    ENTRY(_geo_cover, FAST, "The fields of a zset_geo_covering, for geo_search's keywords."),
    ENTRY(_metres_in, METH_O, "The length of a unit."),
    {0},
};
