#include "geo_input.h"

/* SEARCH_PARAMETERS. The first seven are in the order of the ZSET_GEO_HAS_ bits. */
enum { LON, LAT, RADIUS, WIDTH, HEIGHT, POLYGON, LIMIT, CENTRE, UNIT };

_Static_assert(ZSET_GEO_HAS_LON == 1 << LON && ZSET_GEO_HAS_RADIUS == 1 << RADIUS &&
                   ZSET_GEO_HAS_POLYGON == 1 << POLYGON && ZSET_GEO_HAS_LIMIT == 1 << LIMIT,
               "parameters are numbered by their bits");

static bool to_polygon(const module_state *state, PyObject *polygon, search_input *search) {
    OWNED *listed = to_tuple(state, "rows", polygon, "polygon");
    if (!listed) return false;
    size_t count = search->query.corner_count = (size_t)PyTuple_GET_SIZE(listed);
    search->query.corners = search->corners = PyMem_New(zset_point, count);
    if (!search->corners) return PyErr_NoMemory();
    for (size_t i = 0; i < count; i++) {
        OWNED *pair = to_row(PyTuple_GET_ITEM(listed, i), "a (lon, lat) pair", 2);
        if (!pair || !to_point(state, PyTuple_GET_ITEM(pair, 0), PyTuple_GET_ITEM(pair, 1),
                               &search->corners[i]))
            return append_to_error(" (at index %zu of polygon)", i);
    }
    return true;
}

static bool to_shape(const module_state *state, PyObject *const *values, search_input *search) {
    zset_geo_query *query = &search->query;
    switch (query->shape) {
    case ZSET_GEO_RADIUS: return to_double(state, values[RADIUS], "radius", &query->radius);
    case ZSET_GEO_BOX:
        return to_double(state, values[WIDTH], "width", &query->width) &&
               to_double(state, values[HEIGHT], "height", &query->height);
    case ZSET_GEO_POLYGON: return to_polygon(state, values[POLYGON], search);
    default: return true;
    }
}

bool to_search(const module_state *state, PyObject *const *values, search_input *search) {
    zset_geo_query *query = &search->query;
    uint32_t given = 0;
    for (int i = LON; i <= LIMIT; i++) given |= (uint32_t)is_given(values[i]) << i;
    if (!succeeded(zset_geo_choose_shape(given, &query->shape))) return false;
    query->point = is_given(values[LON]) ? &search->point : NULL;
    query->member = is_given(values[CENTRE]) ? &search->centre.bytes : NULL;
    return (!query->point || to_point(state, values[LON], values[LAT], &search->point)) &&
           (!query->member || to_member(state, values[CENTRE], &search->centre)) &&
           to_shape(state, values, search) && to_text(values[UNIT], "unit", &query->unit) &&
           to_limit(state, values[LIMIT], &search->limit);
}
