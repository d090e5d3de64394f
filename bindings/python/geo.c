/* Places. */
#include "durable.h"
#include "geo_input.h"
#include "output.h"
#include "record_input.h"

static PyObject *none_or_raise(zset_status status) {
    return status == ZSET_NOT_FOUND ? Py_NewRef(Py_None) : raise_status(status);
}

METHOD(geo_add) {
    PARSE("geo_add", 3, 1, {KW_member, KW_lon, KW_lat, KW_payload, KW_ttl}, ZSET_NX | ZSET_XX);
    MEMBER(member);
    EXTRAS(extras);
    zset_point point;
    zset_outcome outcome;
    if (!to_member(self->state, given.values[0], &member) ||
        !to_point(self->state, given.values[1], given.values[2], &point) ||
        !to_extras(self->state, given.values[3], given.values[4], &extras))
        return NULL;
    GUARD_WRITE(self);
    zset_record record = {.member = member.bytes};
    if (!check_member_kind(self, &member) || !attach_extras(self, &extras, &record)) return NULL;
    zset_status status = zset_geo_put(self->set, &record, point, given.flags, &outcome);
    return commit(self, status) ? from_outcome(self, outcome) : NULL;
}

METHOD(geo_position) {
    PARSE("geo_position", 1, 1, {KW_member}, 0);
    MEMBER(member);
    zset_point point;
    if (!to_member(self->state, given.values[0], &member)) return NULL;
    GUARD_AND_BUILD(self);
    if (!check_member_kind(self, &member)) return NULL;
    zset_status status = zset_geo_position(self->set, member.bytes, &point);
    if (status != ZSET_OK) return none_or_raise(status);
    return tuple_of(PyFloat_FromDouble(point.lon), PyFloat_FromDouble(point.lat));
}

METHOD(geo_hash) {
    PARSE("geo_hash", 1, 1, {KW_member}, 0);
    MEMBER(member);
    char hash[12];
    if (!to_member(self->state, given.values[0], &member)) return NULL;
    GUARD(self);
    if (!check_member_kind(self, &member)) return NULL;
    zset_status status = zset_geo_hash(self->set, member.bytes, hash);
    return status == ZSET_OK ? PyUnicode_FromString(hash) : none_or_raise(status);
}

METHOD(geo_distance) {
    PARSE("geo_distance", 2, 2, {KW_a, KW_b, KW_unit}, 0);
    MEMBER(a);
    MEMBER(b);
    const char *unit = NULL;
    double distance;
    if (!to_member(self->state, given.values[0], &a) ||
        !to_member(self->state, given.values[1], &b) || !to_text(given.values[2], "unit", &unit))
        return NULL;
    GUARD(self);
    if (!check_member_kind(self, &a) || !check_member_kind(self, &b)) return NULL;
    zset_status status = zset_geo_distance(self->set, a.bytes, b.bytes, unit, &distance);
    return status == ZSET_OK ? PyFloat_FromDouble(distance) : none_or_raise(status);
}

/* ---- Searching ---- */

static void drop_hits(zset_geo_hit **hits) {
    zset_geo_free(*hits);
}

METHOD(geo_search) {
    PARSE("geo_search", 0, 0, {SEARCH_PARAMETERS}, ZSET_REVERSE | WITH_PAYLOADS);
    SEARCH(search);
    SCOPED(drop_hits) zset_geo_hit *hits = NULL;
    size_t found;
    if (!to_search(self->state, given.values, &search)) return NULL;
    GUARD_AND_BUILD(self);
    if (!check_centre_kind(self, &search) || !check_rows(self, given.flags)) return NULL;
    zset_status status = zset_geo_search(self->set, &search.query, search.limit,
                                         library_flags(given.flags), &hits, &found);
    if (status != ZSET_OK) return raise_for_search(status, &search);
    OWNED *list = PyList_New((Py_ssize_t)found);
    for (size_t i = 0; list && i < found; i++) {
        PyObject *hit = from_member_and(self, hits[i].member, PyFloat_FromDouble(hits[i].distance),
                                        given.flags);
        if (!hit) return NULL;
        PyList_SET_ITEM(list, i, hit);
    }
    return Py_XNewRef(list);
}

PyMethodDef geo_methods[] = {
    ENTRY(
        geo_add, FAST,
        "geo_add($self, /, member, *, lon, lat, nx=False, xx=False, payload=None, ttl=None)\n--\n\n"
        "Add or move a place, whose score is its geohash, and return the Outcome. O(log n)."),
    ENTRY(geo_position, FAST,
          "geo_position($self, /, member)\n--\n\nThe place's (lon, lat), or None. O(1)."),
    ENTRY(geo_hash, FAST,
          "geo_hash($self, /, member)\n--\n\nA standard geohash of 11 characters, or None. O(1)."),
    ENTRY(geo_distance, FAST,
          "geo_distance($self, /, a, b, *, unit='m')\n--\n\n"
          "The distance between two places in m, km, mi or ft, or None. O(1)."),
    ENTRY(geo_search, FAST,
          "geo_search($self, /, *, lon=None, lat=None, member=None, radius=None, width=None, "
          "height=None, polygon=None, unit='m', limit=None, reverse=False, "
          "with_payloads=False)\n--\n\n"
          "(member, distance) pairs, nearest first. O(log n + m log k) for m places near the\n"
          "result.\n\n"
          "The centre is lon and lat, or a member. The shape is a radius, a width and a height,\n"
          "or a polygon of (lon, lat) pairs, which needs no centre. A limit with no shape returns\n"
          "the nearest."),
    {0},
};
