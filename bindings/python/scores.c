/* Setting and getting members' scores, one at a time and in batches. */
#include "batch.h"
#include "output.h"

enum { WRITE_FLAGS = ZSET_NX | ZSET_XX | ZSET_GT | ZSET_LT };

bool add_entry(set_object *self, PyObject *key, PyObject *value, uint32_t flags,
               zset_outcome *outcome) {
    MEMBER(member);
    score_input score;
    if (!to_member(self->state, key, &member) || !to_score(self->state, value, &score))
        return false;
    GUARD(self);
    return check_member_kind(self, &member) && check_score_kind(self, &score) &&
           succeeded(zset_add(self->set, member.bytes, score.value, flags, outcome));
}

METHOD(add) {
    PARSE("add", 2, 2, {KW_member, KW_score}, WRITE_FLAGS);
    zset_outcome outcome;
    if (!add_entry(self, given.values[0], given.values[1], given.flags, &outcome)) return NULL;
    return from_outcome(self, outcome);
}

/* The sum's object is made before the write, so that a MemoryError changes nothing. A float can be
 * filled in afterwards, which saves a lookup. An int cannot, so its value is previewed; if that
 * fails, so will the write. */
static PyObject *allocate_sum(const set_object *self, zset_member member, zset_score by) {
    zset_score sum = zset_integer(0);
    if (self->integers) zset_incr_preview(self->set, member, by, 0, &sum);
    return from_score(self, sum);
}

METHOD(incr) {
    PARSE("incr", 1, 2, {KW_member, KW_by}, WRITE_FLAGS);
    MEMBER(member);
    score_input by = {zset_integer(1), false};
    zset_score sum;
    if (!to_member(self->state, given.values[0], &member)) return NULL;
    if (given.values[1] && !to_score(self->state, given.values[1], &by)) return NULL;
    GUARD(self);
    if (!check_member_kind(self, &member) || !check_score_kind(self, &by)) return NULL;
    OWNED *result = allocate_sum(self, member.bytes, by.value);
    if (!result) return NULL;
    zset_status status = zset_incr(self->set, member.bytes, by.value, given.flags, &sum);
    if (status == ZSET_SKIPPED) Py_RETURN_NONE;
    if (!succeeded(status)) return NULL;
    if (!self->integers) ((PyFloatObject *)result)->ob_fval = sum.real;
    return Py_NewRef(result);
}

METHOD(add_many) {
    PARSE("add_many", 1, 1, {KW_items}, WRITE_FLAGS);
    BATCH(all, self);
    size_t added, updated;
    if (!batch_add_items(&all, given.values[0]) ||
        !batch_apply(&all, self, given.flags, &added, &updated))
        return NULL;
    return tuple_of(PyLong_FromSize_t(added), PyLong_FromSize_t(updated));
}

static bool fill_scores(set_object *self, const batch *sought, const char *is_skipped,
                        PyObject *list) {
    enum { AT_ONCE = 256 };
    zset_score scores[AT_ONCE];
    uint8_t found[AT_ONCE];
    GUARD(self);
    if (!check_batch_kind(sought, self)) return false;
    for (size_t i = 0, done = 0; i < (size_t)PyList_GET_SIZE(list); done += !is_skipped[i++]) {
        size_t at = done % AT_ONCE;
        if (at == 0 && !is_skipped[i])
            zset_get_many(self->set, sought->members + done, Py_MIN(sought->count - done, AT_ONCE),
                          scores, found);
        bool present = !is_skipped[i] && found[at];
        PyObject *score = present ? from_score(self, scores[at]) : Py_NewRef(Py_None);
        if (!score) return false;
        PyList_SET_ITEM(list, i, score);
    }
    return true;
}

METHOD(get_many) {
    PARSE("get_many", 1, 1, {KW_members}, 0);
    BATCH(sought, self);
    OWNED *skipped = PyByteArray_FromStringAndSize(NULL, 0);
    if (!skipped || !batch_of_members(&sought, given.values[0], skipped)) return NULL;
    OWNED *list = PyList_New(PyByteArray_GET_SIZE(skipped));
    if (!list || !fill_scores(self, &sought, PyByteArray_AS_STRING(skipped), list)) return NULL;
    return Py_NewRef(list);
}

#define FLAG_PARAMETERS "*, nx=False, xx=False, gt=False, lt=False)\n--\n\n"

PyMethodDef score_methods[] = {
    ENTRY(add, FAST,
          "add($self, /, member, score, " FLAG_PARAMETERS
          "Add a member or set its score, and return the Outcome. O(log n).\n\n"
          "nx only adds, xx only updates; gt and lt update only to a greater or a lesser score."),
    ENTRY(incr, FAST,
          "incr($self, /, member, by=1, " FLAG_PARAMETERS
          "Add to a score, which starts from 0. The new score, or None if a flag stopped it.\n"
          "O(log n)."),
    ENTRY(add_many, FAST,
          "add_many($self, /, items, " FLAG_PARAMETERS
          "Add a mapping or pairs as if one by one, and return (added, updated). The whole batch\n"
          "is validated first. O(k log n)."),
    ENTRY(get_many, FAST,
          "get_many($self, /, members)\n--\n\nA list of scores, with None where absent. O(k)."),
    {0},
};
