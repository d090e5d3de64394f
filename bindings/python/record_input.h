/* What a write gives a member: a score of one field or several, a payload and a ttl.
 * As in input.h, each is converted first and checked against the set under the guard. */
#ifndef ZSET_PYTHON_RECORD_INPUT_H
#define ZSET_PYTHON_RECORD_INPUT_H

#include "input.h"

/* ---- Scores ---- */

typedef struct {
    const char *container;  /* "tuple", "list" or "an array", or NULL for a number */
    size_t count;           /* as given: past ZSET_MAX_FIELDS, none is converted */
    uint8_t lost_fractions; /* a bit for each field, as in number_input */
    zset_score fields[ZSET_MAX_FIELDS];
} score_input;

static inline void set_one_field(score_input *score, zset_score value) {
    score->container = NULL;
    score->count = 1;
    score->lost_fractions = 0;
    score->fields[0].real = value.real;
    score->fields[0].integer = value.integer;
}

bool to_fields(const module_state *state, PyObject *sequence, score_input *score);

ALWAYS_INLINE bool to_score(const module_state *state, PyObject *object, score_input *score) {
    if (PyFloat_CheckExact(object)) {
        set_one_field(score, zset_real(PyFloat_AS_DOUBLE(object)));
        return true;
    }
    if (PyTuple_Check(object) || PyList_Check(object) ||
        (!PyLong_Check(object) && is_array_of_fields(object)))
        return to_fields(state, object, score);
    number_input number;
    if (!to_number(state, object, &number)) return false;
    set_one_field(score, number.value);
    score->lost_fractions = number.lost_fraction;
    return true;
}

/* None, or NULL, makes a bound of no fields: an open end. */
ALWAYS_INLINE bool to_bound(const module_state *state, PyObject *object, const char *name,
                            score_input *bound) {
    bound->container = NULL;
    bound->count = 0;
    return !is_given(object) || to_score(state, object, bound) ||
           append_to_error(" (for %s)", name);
}

/* Raises if a tuple is given to a set of one field, or has too few or too many for the set. */
bool check_field_count(const set_shape *shape, const score_input *score, size_t least);

static inline bool check_bound(const set_shape *shape, const score_input *bound) {
    return !bound->container || check_field_count(shape, bound, 0);
}

/* libzset checks the rest. */
static inline bool check_fractions(const set_shape *shape, const score_input *score) {
    return !(score->lost_fractions & shape->integer_fields) || succeeded(ZSET_NOT_WHOLE);
}

static inline bool check_length(const set_shape *shape, const score_input *score) {
    return LIKELY(!score->container && shape->field_count == 1) ||
           check_field_count(shape, score, shape->field_count);
}

static inline bool check_score(const set_shape *shape, const score_input *score) {
    return check_length(shape, score) && check_fractions(shape, score);
}

/* A number will do, for the first field. */
static inline bool check_increment(const set_shape *shape, const score_input *by) {
    return by->container ? check_score(shape, by) : check_fractions(shape, by);
}

/* ---- Batches, which are converted for the shape that the set had when the call began ---- */

static inline set_shape current_shape(set_object *self) {
    LOCK(self);
    return self->shape;
}

bool raise_option_changed(const char *option);

static inline bool check_same_members(const set_object *self, int32_t members) {
    return members == self->shape.members || raise_option_changed("members");
}

static inline bool check_same_fields(const set_object *self, const set_shape *shape) {
    return shape->field_count == self->shape.field_count || raise_option_changed("scores");
}

typedef struct {
    uint8_t fields;                /* those in which a score lost one, as in score_input */
    size_t first[ZSET_MAX_FIELDS]; /* the index of the first such score, for each */
} lost_fractions;

static inline void note_lost_fractions(lost_fractions *lost, uint8_t fields, size_t index) {
    for (size_t i = 0; UNLIKELY(fields) && i < ZSET_MAX_FIELDS; i++)
        if ((fields & ~lost->fields) >> i & 1) lost->first[i] = index;
    lost->fields |= fields;
}

/* Whether no score lost a fraction in a field that holds integers. */
bool check_whole(const lost_fractions *lost, const set_shape *shape);

/* ---- Payloads ---- */

/* A payload converts as a member does. Its `object` stays NULL if none is given. */
static inline bool to_payload(const module_state *state, PyObject *object, member_input *payload) {
    return !is_given(object) || to_member(state, object, payload) ||
           append_to_error(" (for payload)");
}

bool check_payload(const set_shape *shape, const member_input *payload);

static inline bool check_has_payloads(const set_shape *shape) {
    return shape->payloads || succeeded(ZSET_NO_PAYLOADS);
}

/* ---- Times to live ---- */

typedef struct {
    bool given;
    double seconds, deadline;
} ttl_input;

/* Seconds or a timedelta, which may be NaN or infinite. */
bool to_seconds(const module_state *state, PyObject *object, double *seconds);

static inline bool to_ttl(const module_state *state, PyObject *object, ttl_input *ttl) {
    ttl->given = is_given(object);
    return !ttl->given || to_seconds(state, object, &ttl->seconds);
}

/* Checks a ttl that was given, and sets its deadline from the time that the guard has read. */
bool find_deadline(const set_object *self, ttl_input *ttl);

/* As libzset takes it. */
static inline const double *deadline_of(const ttl_input *ttl) {
    return ttl->given ? &ttl->deadline : NULL;
}

/* ---- A single write's payload= and ttl= ---- */

typedef struct {
    member_input payload;
    ttl_input ttl;
} extras_input;

static inline void drop_extras(extras_input *extras) {
    drop_member(&extras->payload);
}
#define EXTRAS(name) SCOPED(drop_extras) extras_input name = {0}

static inline bool to_extras(const module_state *state, PyObject *payload, PyObject *ttl,
                             extras_input *extras) {
    return to_payload(state, payload, &extras->payload) && to_ttl(state, ttl, &extras->ttl);
}

/* Checks them, and points the record at those that were given. */
static inline bool attach_extras(const set_object *self, extras_input *extras,
                                 zset_record *record) {
    if (extras->payload.object) {
        if (!check_payload(&self->shape, &extras->payload)) return false;
        record->payload = &extras->payload.bytes;
    }
    if (!extras->ttl.given) return true;
    record->deadline = &extras->ttl.deadline;
    return find_deadline(self, &extras->ttl);
}

#endif
