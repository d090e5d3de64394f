/* Private functions for zset.redis, whose entries are on a server and not in a set.
 *
 * Each takes a set first. It is one that only zset.redis can reach, so those that just need its
 * options take no guard. */
#include "geo_input.h"
#include "msgpack.h"
#include "output.h"
#include "record_input.h"

enum { FIELD_SIZE = 8, MAX_SCORE_SIZE = FIELD_SIZE * ZSET_MAX_FIELDS };

/* Declares `self`, the first of so many positional arguments. */
#define TAKE_SET(expected)                                                                         \
    if (names || count != (expected) || !is_set(PyModule_GetState(module), args[0]))               \
        return PyErr_Format(PyExc_TypeError, "expected a ZSet and %d more arguments",              \
                            (expected) - 1);                                                       \
    set_object *self = (set_object *)args[0]

static PyObject *bytes_of(const void *data, size_t size) {
    return PyBytes_FromStringAndSize(data, (Py_ssize_t)size);
}

static bool to_bytes(PyObject *object, zset_member *bytes) {
    if (!PyBytes_Check(object))
        return FAIL(PyExc_TypeError, "expected bytes, not %s", Py_TYPE(object)->tp_name);
    *bytes = (zset_member){PyBytes_AS_STRING(object), (size_t)PyBytes_GET_SIZE(object)};
    return true;
}

static bool is_valid_key(zset_status status) {
    return status == ZSET_CORRUPT
               ? FAIL(PyExc_ValueError, "the set in Redis is damaged: it has an invalid sort key")
               : succeeded(status);
}

static size_t score_size(const set_object *self) {
    return (size_t)FIELD_SIZE * self->shape.field_count;
}

/* ---- Encoding ---- */

FUNCTION(_encode_member) {
    TAKE_SET(2);
    MEMBER(member);
    if (!to_member(self->state, args[1], &member) || !check_member_kind(self, &member) ||
        !succeeded(member.bytes.size > ZSET_MAX_MEMBER_SIZE ? ZSET_MEMBER_TOO_LONG : ZSET_OK))
        return NULL;
    return bytes_of(member.bytes.data, member.bytes.size);
}

FUNCTION(_encode_score) {
    TAKE_SET(2);
    score_input score;
    unsigned char key[MAX_SCORE_SIZE];
    if (!to_score(self->state, args[1], &score) || !check_score(&self->shape, &score) ||
        !succeeded(zset_encode_score(self->set, score.fields, score.count, key)))
        return NULL;
    return bytes_of(key, score_size(self));
}

FUNCTION(_encode_increment) {
    TAKE_SET(2);
    score_input by;
    unsigned char key[MAX_SCORE_SIZE + 1], integers = 0;
    if (!to_score(self->state, args[1], &by) || !check_increment(&self->shape, &by) ||
        !succeeded(zset_encode_score(self->set, by.fields, by.count, key)))
        return NULL;
    for (size_t i = 0; i < by.count; i++) integers |= (by.fields[i].integer != 0) << i;
    key[score_size(self)] = integers;
    return bytes_of(key, score_size(self) + 1);
}

FUNCTION(_encode_bound) {
    TAKE_SET(3);
    score_input bound;
    unsigned char key[MAX_SCORE_SIZE];
    if (!to_bound(self->state, args[1], "a bound", &bound) || !check_bound(&self->shape, &bound))
        return NULL;
    if (!bound.count) return bytes_of("", 0);
    zset_status status =
        zset_encode_bound(self->set, bound.fields, bound.count, args[2] == Py_True, key);
    if (status == ZSET_NOT_FOUND) Py_RETURN_NONE;
    return succeeded(status) ? bytes_of(key, score_size(self)) : NULL;
}

FUNCTION(_cursor_key) {
    TAKE_SET(3);
    const char *text = NULL;
    if (!to_text(args[1], "the cursor", &text)) return NULL;
    zset_member cursor = zset_text(text);
    uint32_t flags = args[2] == Py_True ? ZSET_REVERSE : 0;
    SCOPED(drop_memory) void *key = PyMem_Malloc(cursor.size);
    size_t size;
    if (!key) return PyErr_NoMemory();
    if (!succeeded(zset_cursor_key(self->set, cursor, flags, key, cursor.size, &size))) return NULL;
    return bytes_of(key, size);
}

/* ---- Decoding ---- */

FUNCTION(_decode_score) {
    TAKE_SET(2);
    zset_member key;
    zset_score score[ZSET_MAX_FIELDS];
    if (args[1] == Py_None) Py_RETURN_NONE;
    if (!to_bytes(args[1], &key) || !is_valid_key(zset_decode_key(self->set, key, NULL, score)))
        return NULL;
    return from_score(self, score);
}

FUNCTION(_decode_key) {
    TAKE_SET(2);
    zset_member key, member;
    zset_score score[ZSET_MAX_FIELDS];
    if (!to_bytes(args[1], &key) || !is_valid_key(zset_decode_key(self->set, key, &member, score)))
        return NULL;
    return from_entry(self, member, score, AS_ITEM);
}

/* ---- Whole entries. Neither call expires a member, so ranks stand from one to the next ---- */

FUNCTION(_read_key) {
    TAKE_SET(2);
    size_t rank, size, found;
    if (!to_size(self->state, args[1], "rank", &rank)) return NULL;
    LOCK(self);
    PAUSE_COLLECTOR;
    if (zset_key_at(self->set, rank, 0, NULL, 0, &size) == ZSET_NOT_FOUND) Py_RETURN_NONE;
    PyObject *key = bytes_of(NULL, size);
    if (!key) return NULL;
    zset_key_at(self->set, rank, 0, PyBytes_AS_STRING(key), size, &size);
    zset_member payload = {0};
    double deadline = INFINITY;
    zset_columns columns = {.payloads = self->shape.payloads ? &payload : NULL,
                            .deadlines = self->shape.expires ? &deadline : NULL};
    zset_read_columns(self->set, (zset_range){rank, 1}, 0, &columns, 1, &found);
    return Py_BuildValue("Ny#d", key, payload.data, (Py_ssize_t)payload.size, deadline);
}

FUNCTION(_put_key) {
    TAKE_SET(4);
    zset_member key, payload, member;
    zset_score score[ZSET_MAX_FIELDS];
    double deadline = INFINITY;
    bool has_payload = args[2] != Py_None;
    if (!to_bytes(args[1], &key) || (has_payload && !to_bytes(args[2], &payload)) ||
        (args[3] != Py_None && !to_double(self->state, args[3], "a deadline", &deadline)) ||
        !is_valid_key(zset_decode_key(self->set, key, &member, score)))
        return NULL;

    /* A set of strings holds only UTF-8. */
    OWNED *text = from_member(self, member);
    OWNED *value = text && has_payload ? from_payload(self, payload) : NULL;
    if (!text || (has_payload && !value)) return NULL;
    LOCK(self);
    zset_status status = zset_put_key(self->set, key, has_payload ? &payload : NULL,
                                      self->shape.expires ? &deadline : NULL);
    return is_valid_key(status) ? Py_NewRef(Py_None) : NULL;
}

FUNCTION(_next_sequence) {
    TAKE_SET(1);
    unsigned char sequence[FIELD_SIZE];
    zset_next_sequence(self->set, sequence);
    return bytes_of(sequence, sizeof sequence);
}

FUNCTION(_advance_sequence) {
    TAKE_SET(2);
    zset_member sequence;
    if (!to_bytes(args[1], &sequence)) return NULL;
    LOCK(self);
    zset_status status = sequence.size == FIELD_SIZE
                             ? zset_advance_sequence(self->set, sequence.data)
                             : ZSET_CORRUPT;
    return is_valid_key(status) ? Py_NewRef(Py_None) : NULL;
}

/* ---- Places ---- */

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

static PyObject *method__unpack_columns(PyObject *Py_UNUSED(module), PyObject *packed) {
    zset_member bytes;
    return to_bytes(packed, &bytes) ? unpack_columns(bytes) : NULL;
}

PyMethodDef redis_functions[] = {
    ENTRY(_encode_member, FAST, "A member's bytes."),
    ENTRY(_encode_score, FAST, "The score's part of a sort key."),
    ENTRY(_encode_increment, FAST, "The same, and a byte with a bit for each nonzero integer."),
    ENTRY(_encode_bound, FAST, "As zset_encode_bound: None past every score; b'' if it is open."),
    ENTRY(_cursor_key, FAST, "The sort key that a cursor follows."),
    ENTRY(_decode_score, FAST, "The score that a sort key starts with, or None for None."),
    ENTRY(_decode_key, FAST, "The entry that has a sort key."),
    ENTRY(_read_key, FAST, "The sort key, payload's bytes and deadline at a rank, or None."),
    ENTRY(_put_key, FAST, "Adds such an entry. Without a deadline it never expires."),
    ENTRY(_next_sequence, FAST, "As zset_next_sequence."),
    ENTRY(_advance_sequence, FAST, "As zset_advance_sequence."),
    ENTRY(_geo_cover, FAST, "The fields of a zset_geo_covering, for geo_search's keywords."),
    ENTRY(_metres_in, METH_O, "The length of a unit."),
    ENTRY(_unpack_columns, METH_O, "The arrays that a script packed with cmsgpack, as lists."),
    {0},
};
