/* The arguments of the GEO calls. A function that returns false has raised. */
#ifndef ZSET_PYTHON_GEO_INPUT_H
#define ZSET_PYTHON_GEO_INPUT_H

#include "input.h"

static inline bool to_point(const module_state *state, PyObject *lon, PyObject *lat,
                            zset_point *point) {
    return to_double(state, lon, "lon", &point->lon) && to_double(state, lat, "lat", &point->lat);
}

/* A search's parameters. */
#define SEARCH_PARAMETERS                                                                          \
    KW_lon, KW_lat, KW_radius, KW_width, KW_height, KW_polygon, KW_limit, KW_member, KW_unit

/* A query, and what it points to. */
typedef struct {
    zset_geo_query query;
    zset_point point, *corners;
    member_input centre;
    size_t limit;
} search_input;

static inline void drop_search(search_input *search) {
    drop_member(&search->centre);
    PyMem_Free(search->corners);
}
#define SEARCH(name)                                                                               \
    SCOPED(drop_search)                                                                            \
    search_input name = {.query.size = sizeof(zset_geo_query), .limit = ZSET_ALL}

/* `values` are in the order of SEARCH_PARAMETERS. */
bool to_search(const module_state *state, PyObject *const *values, search_input *search);

static inline bool check_centre_kind(const set_object *self, const search_input *search) {
    return !search->query.member || check_member_kind(self, &search->centre);
}

static inline PyObject *raise_for_search(zset_status status, const search_input *search) {
    return status == ZSET_NOT_FOUND ? raise_missing(search->centre.object) : raise_status(status);
}

#endif
