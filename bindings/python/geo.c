/* Places. */
#include "input.h"
#include "output.h"

static bool to_double(PyObject *object, double *value) {
    zset_score number;
    if (!to_score(object, false, &number)) return false;
    *value = number.real + (double)number.integer;
    return true;
}

static bool to_point(PyObject *lon, PyObject *lat, zset_point *point) {
    return to_double(lon, &point->lon) && to_double(lat, &point->lat);
}

static PyObject *none_or_raise(zset_status status) {
    return status == ZSET_NOT_FOUND ? Py_NewRef(Py_None) : raise_status(status);
}

METHOD(geo_add) {
    PARSE("geo_add", 3, 1, {KW_member, KW_lon, KW_lat}, ZSET_NX | ZSET_XX);
    MEMBER(member);
    zset_point point;
    zset_outcome outcome;
    if (!to_member(given.values[0], &member) || !to_point(given.values[1], given.values[2], &point))
        return NULL;
    GUARD(self);
    if (!suits(self, &member)) return NULL;
    zset_status status = zset_geo_add(self->set, member.bytes, point, given.flags, &outcome);
    return succeeded(status) ? from_outcome(self, outcome) : NULL;
}

METHOD(geo_position) {
    PARSE("geo_position", 1, 1, {KW_member}, 0);
    MEMBER(member);
    zset_point point;
    if (!to_member(given.values[0], &member)) return NULL;
    GUARD_AND_BUILD(self);
    if (!suits(self, &member)) return NULL;
    zset_status status = zset_geo_position(self->set, member.bytes, &point);
    if (status != ZSET_OK) return none_or_raise(status);
    return tuple_of(PyFloat_FromDouble(point.lon), PyFloat_FromDouble(point.lat));
}

METHOD(geo_hash) {
    PARSE("geo_hash", 1, 1, {KW_member}, 0);
    MEMBER(member);
    char hash[12];
    if (!to_member(given.values[0], &member)) return NULL;
    GUARD(self);
    if (!suits(self, &member)) return NULL;
    zset_status status = zset_geo_hash(self->set, member.bytes, hash);
    return status == ZSET_OK ? PyUnicode_FromString(hash) : none_or_raise(status);
}

METHOD(geo_distance) {
    PARSE("geo_distance", 2, 2, {KW_a, KW_b, KW_unit}, 0);
    MEMBER(a);
    MEMBER(b);
    const char *unit = NULL;
    double distance;
    if (!to_member(given.values[0], &a) || !to_member(given.values[1], &b) ||
        !to_text(given.values[2], "unit", &unit))
        return NULL;
    GUARD(self);
    if (!suits(self, &a) || !suits(self, &b)) return NULL;
    zset_status status = zset_geo_distance(self->set, a.bytes, b.bytes, unit, &distance);
    return status == ZSET_OK ? PyFloat_FromDouble(distance) : none_or_raise(status);
}

/* ---- Searching ---- */

enum { LON, LAT, CENTRE, RADIUS, WIDTH, HEIGHT, POLYGON, UNIT, LIMIT };

static bool to_polygon(PyObject *polygon, zset_geo_query *query, void **memory) {
    OWNED *listed = PySequence_Tuple(polygon);
    if (!listed) return false;
    query->corner_count = (size_t)PyTuple_GET_SIZE(listed);
    zset_point *corners = *memory = PyMem_New(zset_point, query->corner_count);
    if (!(query->corners = corners)) return PyErr_NoMemory();
    for (size_t i = 0; i < query->corner_count; i++) {
        OWNED *lon = NULL;
        OWNED *lat = NULL;
        if (!to_pair(PyTuple_GET_ITEM(listed, i), "a (lon, lat) pair", &lon, &lat) ||
            !to_point(lon, lat, &corners[i]))
            return false;
    }
    return true;
}

static bool to_shape(PyObject *const *values, zset_geo_query *query, void **memory) {
    bool radius = is_given(values[RADIUS]), polygon = is_given(values[POLYGON]);
    bool box = is_given(values[WIDTH]);
    if (box != is_given(values[HEIGHT]))
        return FAIL(PyExc_ValueError, "a box needs both width and height");
    if (radius + box + polygon > 1)
        return FAIL(PyExc_ValueError, "give one shape: radius, width and height, or polygon");
    if (!radius && !box && !polygon)
        return is_given(values[LIMIT]) ||
               FAIL(PyExc_ValueError, "give a shape, or a limit for the nearest members");
    query->shape = radius ? ZSET_GEO_RADIUS : box ? ZSET_GEO_BOX : ZSET_GEO_POLYGON;
    if (radius) return to_double(values[RADIUS], &query->radius);
    if (polygon) return to_polygon(values[POLYGON], query, memory);
    return to_double(values[WIDTH], &query->width) && to_double(values[HEIGHT], &query->height);
}

static void drop_hits(zset_geo_hit **hits) {
    zset_geo_free(*hits);
}

static PyObject *search(set_object *self, const zset_geo_query *query, const member_input *centre,
                        size_t limit, uint32_t flags) {
    SCOPED(drop_hits) zset_geo_hit *hits = NULL;
    size_t count;
    GUARD_AND_BUILD(self);
    if (query->member && !suits(self, centre)) return NULL;
    zset_status status = zset_geo_search(self->set, query, limit, flags, &hits, &count);
    if (status == ZSET_NOT_FOUND) return raise_missing(centre->object);
    OWNED *list = succeeded(status) ? PyList_New((Py_ssize_t)count) : NULL;
    for (size_t i = 0; list && i < count; i++) {
        PyObject *hit =
            tuple_of(from_member(self, hits[i].member), PyFloat_FromDouble(hits[i].distance));
        if (!hit) return NULL;
        PyList_SET_ITEM(list, i, hit);
    }
    return Py_XNewRef(list);
}

METHOD(geo_search) {
    PARSE(
        "geo_search", 0, 0,
        {KW_lon, KW_lat, KW_member, KW_radius, KW_width, KW_height, KW_polygon, KW_unit, KW_limit},
        ZSET_REVERSE);
    PyObject *const *values = given.values;
    zset_point point;
    MEMBER(centre);
    SCOPED(drop_memory) void *corners = NULL;
    size_t limit = ZSET_ALL;
    zset_geo_query query = {.size = sizeof query,
                            .point = is_given(values[LON]) ? &point : NULL,
                            .member = is_given(values[CENTRE]) ? &centre.bytes : NULL};
    if (is_given(values[LON]) != is_given(values[LAT]))
        return PyErr_Format(PyExc_ValueError, "a centre needs both lon and lat");
    if ((query.point && !to_point(values[LON], values[LAT], &point)) ||
        (query.member && !to_member(values[CENTRE], &centre)) ||
        !to_shape(values, &query, &corners) || !to_text(values[UNIT], "unit", &query.unit) ||
        !to_limit(values[LIMIT], &limit))
        return NULL;
    return search(self, &query, &centre, limit, given.flags);
}

PyMethodDef geo_methods[] = {
    ENTRY(geo_add, FAST,
          "geo_add($self, /, member, *, lon, lat, nx=False, xx=False)\n--\n\n"
          "Add or move a place, whose score is its geohash, and give the Outcome. O(log n)."),
    ENTRY(geo_position, FAST,
          "geo_position($self, /, member)\n--\n\nThe place's (lon, lat), or None. O(1)."),
    ENTRY(geo_hash, FAST,
          "geo_hash($self, /, member)\n--\n\nA standard geohash of 11 characters, or None. O(1)."),
    ENTRY(geo_distance, FAST,
          "geo_distance($self, /, a, b, *, unit='m')\n--\n\n"
          "The distance between two places in m, km, mi or ft, or None. O(1)."),
    ENTRY(geo_search, FAST,
          "geo_search($self, /, *, lon=None, lat=None, member=None, radius=None, width=None, "
          "height=None, polygon=None, unit='m', limit=None, reverse=False)\n--\n\n"
          "(member, distance) pairs, nearest first. O(log n + m log k) for m places near the\n"
          "result.\n\n"
          "The centre is lon and lat, or a member. The shape is a radius, a width and a height,\n"
          "or a polygon of (lon, lat) pairs, which needs no centre. A limit with no shape gives\n"
          "the nearest."),
    {0},
};
