/* Setting and incrementing one member's score. */
#include "durable.h"
#include "output.h"
#include "record_input.h"

/* Whether libzset's quicker calls, which take no record, can make this write. */
static bool is_plain(const set_object *self, const zset_record *record) {
    return self->shape.field_count == 1 && !record->payload && !record->deadline;
}

/* `extras` may be NULL. */
ALWAYS_INLINE bool add_entry(set_object *self, PyObject *key, PyObject *value, extras_input *extras,
                             uint32_t flags, zset_outcome *outcome) {
    MEMBER(member);
    score_input score;
    if (!to_member(self->state, key, &member) || !to_score(self->state, value, &score))
        return false;
    GUARD_WRITE(self);
    zset_record record = {member.bytes, score.fields, score.count, NULL, NULL};
    if (!check_member_kind(self, &member) || !check_score(&self->shape, &score) ||
        (extras && !attach_extras(self, extras, &record)))
        return false;
    return commit(self, is_plain(self, &record)
                            ? zset_add(self->set, member.bytes, score.fields[0], flags, outcome)
                            : zset_put(self->set, &record, flags, outcome));
}

bool assign_score(set_object *self, PyObject *key, PyObject *value) {
    return add_entry(self, key, value, NULL, 0, NULL);
}

/* The parameters of add and incr. */
enum { KEY, VALUE, PAYLOAD, TTL };

static bool add_with_extras(set_object *self, const arguments *given, zset_outcome *outcome) {
    PyObject *const *values = given->values;
    EXTRAS(extras);
    return to_extras(self->state, values[PAYLOAD], values[TTL], &extras) &&
           add_entry(self, values[KEY], values[VALUE], &extras, given->flags, outcome);
}

METHOD(add) {
    PARSE("add", 2, 2, {KW_member, KW_score, KW_payload, KW_ttl}, WRITE_FLAGS);
    PyObject *const *values = given.values;
    zset_outcome outcome;
    bool added = values[PAYLOAD] || values[TTL]
                     ? add_with_extras(self, &given, &outcome)
                     : add_entry(self, values[KEY], values[VALUE], NULL, given.flags, &outcome);
    return added ? from_outcome(self, outcome) : NULL;
}

/* The sum's object is made before the write, so that a MemoryError changes nothing. A float can be
 * filled in afterwards, which saves a lookup. An int or a tuple cannot, so its value is previewed;
 * if that fails, so will the write. */
ALWAYS_INLINE PyObject *allocate_sum(const set_object *self, const zset_record *by) {
    const set_shape *shape = &self->shape;
    if (shape->field_count == 1 && !shape->integer_fields) return PyFloat_FromDouble(0);
    zset_score sum[ZSET_MAX_FIELDS];
    zset_status status = is_plain(self, by)
                             ? zset_incr_preview(self->set, by->member, *by->score, 0, sum)
                             : zset_put_incr_preview(self->set, by, 0, sum);
    return status == ZSET_OK ? from_score(self, sum) : Py_NewRef(Py_None);
}

/* `extras` may be NULL. */
ALWAYS_INLINE PyObject *increment(set_object *self, const arguments *given, extras_input *extras) {
    MEMBER(member);
    score_input by;
    zset_score sum[ZSET_MAX_FIELDS];
    if (!given->values[VALUE]) set_one_field(&by, zset_integer(1));
    if (!to_member(self->state, given->values[KEY], &member) ||
        (given->values[VALUE] && !to_score(self->state, given->values[VALUE], &by)))
        return NULL;
    GUARD_WRITE(self);
    zset_record record = {member.bytes, by.fields, by.count, NULL, NULL};
    if (!check_member_kind(self, &member) || !check_increment(&self->shape, &by) ||
        (extras && !attach_extras(self, extras, &record)))
        return NULL;
    OWNED *result = allocate_sum(self, &record);
    if (!result) return NULL;
    zset_status status = is_plain(self, &record)
                             ? zset_incr(self->set, member.bytes, by.fields[0], given->flags, sum)
                             : zset_put_incr(self->set, &record, given->flags, sum);
    if (status == ZSET_SKIPPED) return commit(self, ZSET_OK) ? Py_NewRef(Py_None) : NULL;
    if (!commit(self, status)) return NULL;
    if (PyFloat_CheckExact(result)) ((PyFloatObject *)result)->ob_fval = sum[0].real;
    return Py_NewRef(result);
}

METHOD(incr) {
    PARSE("incr", 1, 2, {KW_member, KW_by, KW_payload, KW_ttl}, WRITE_FLAGS);
    if (!given.values[PAYLOAD] && !given.values[TTL]) return increment(self, &given, NULL);
    EXTRAS(extras);
    return to_extras(self->state, given.values[PAYLOAD], given.values[TTL], &extras)
               ? increment(self, &given, &extras)
               : NULL;
}

#define FLAG_PARAMETERS "*, nx=False, xx=False, gt=False, lt=False"
#define EXTRA_PARAMETERS ", payload=None, ttl=None)\n--\n\n"

PyMethodDef score_methods[] = {
    ENTRY(add, FAST,
          "add($self, /, member, score, " FLAG_PARAMETERS EXTRA_PARAMETERS
          "Add a member or set its score, and return the Outcome. O(log n).\n\n"
          "nx only adds, xx only updates; gt and lt update only to a greater or a lesser score.\n"
          "Unless one of them stops the write, it stores the payload and restarts the member's "
          "time."),
    ENTRY(incr, FAST,
          "incr($self, /, member, by=1, " FLAG_PARAMETERS EXTRA_PARAMETERS
          "Add to a score, which starts from 0. The new score, or None if a flag or the cap\n"
          "stopped it. With several fields, by is a tuple, or a number for the first. O(log n)."),
    {0},
};
