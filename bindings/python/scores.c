/* Setting and getting members' scores, one at a time and in batches. */
#include "batch.h"
#include "output.h"

enum { WRITE_FLAGS = ZSET_NX | ZSET_XX | ZSET_GT | ZSET_LT };

bool add_entry(set_object *self, PyObject *key, PyObject *value, uint32_t flags,
               zset_outcome *outcome) {
    MEMBER(member);
    zset_score score;
    if (!to_member(key, &member) || !to_score(value, self->integers, &score)) return false;
    GUARD(self);
    return suits(self, &member) &&
           succeeded(zset_add(self->set, member.bytes, score, flags, outcome));
}

METHOD(add) {
    PARSE("add", 2, 2, {KW_member, KW_score}, WRITE_FLAGS);
    zset_outcome outcome;
    if (!add_entry(self, given.values[0], given.values[1], given.flags, &outcome)) return NULL;
    return from_outcome(self, outcome);
}

/* The sum's object is made before the write, so that a MemoryError changes nothing. A float can be
 * filled in afterwards. An int cannot, but exact addition is easy to foresee. */
static PyObject *foresee_sum(const set_object *self, zset_member member, zset_score by) {
    if (!self->integers) return PyFloat_FromDouble(0);
    zset_score score = zset_integer(0);
    zset_get(self->set, member, &score);
    int64_t step = fabs(by.real) < 0x1p63 ? (int64_t)by.real : INT64_MIN;
    return PyLong_FromLongLong((int64_t)((uint64_t)score.integer + (uint64_t)(by.integer + step)));
}

METHOD(incr) {
    PARSE("incr", 1, 2, {KW_member, KW_by}, WRITE_FLAGS);
    MEMBER(member);
    zset_score by = zset_integer(1), sum;
    if (!to_member(given.values[0], &member)) return NULL;
    if (given.values[1] && !to_score(given.values[1], self->integers, &by)) return NULL;
    GUARD(self);
    if (!suits(self, &member)) return NULL;
    OWNED *result = foresee_sum(self, member.bytes, by);
    if (!result) return NULL;
    zset_status status = zset_incr(self->set, member.bytes, by, given.flags, &sum);
    if (status == ZSET_SKIPPED) Py_RETURN_NONE;
    if (!succeeded(status)) return NULL;
    if (!self->integers) ((PyFloatObject *)result)->ob_fval = sum.real;
    return Py_NewRef(result);
}

METHOD(add_many) {
    PARSE("add_many", 1, 1, {KW_items}, WRITE_FLAGS);
    BATCH(all, self);
    size_t added, updated;
    if (!batch_add_items(&all, self, given.values[0]) ||
        !batch_apply(&all, self, given.flags, &added, &updated))
        return NULL;
    return tuple_of(PyLong_FromSize_t(added), PyLong_FromSize_t(updated));
}

static bool fill_scores(set_object *self, const batch *sought, const char *is_stranger,
                        PyObject *list) {
    enum { AT_ONCE = 256 };
    zset_score scores[AT_ONCE];
    uint8_t found[AT_ONCE];
    GUARD(self);
    if (!batch_suits(sought, self)) return false;
    for (size_t i = 0, done = 0; i < (size_t)PyList_GET_SIZE(list); done += !is_stranger[i++]) {
        size_t at = done % AT_ONCE;
        if (at == 0 && !is_stranger[i])
            zset_get_many(self->set, sought->members + done, Py_MIN(sought->count - done, AT_ONCE),
                          scores, found);
        bool present = !is_stranger[i] && found[at];
        PyObject *score = present ? from_score(self, scores[at]) : Py_NewRef(Py_None);
        if (!score) return false;
        PyList_SET_ITEM(list, i, score);
    }
    return true;
}

METHOD(get_many) {
    PARSE("get_many", 1, 1, {KW_members}, 0);
    BATCH(sought, self);
    OWNED *strangers = PyByteArray_FromStringAndSize(NULL, 0);
    if (!strangers || !batch_of_members(&sought, given.values[0], strangers)) return NULL;
    OWNED *list = PyList_New(PyByteArray_GET_SIZE(strangers));
    if (!list || !fill_scores(self, &sought, PyByteArray_AS_STRING(strangers), list)) return NULL;
    return Py_NewRef(list);
}

#define FLAG_PARAMETERS "*, nx=False, xx=False, gt=False, lt=False)\n--\n\n"

PyMethodDef score_methods[] = {
    ENTRY(add, FAST,
          "add($self, /, member, score, " FLAG_PARAMETERS
          "Add a member or set its score, and give the Outcome. O(log n).\n\n"
          "nx only adds, xx only updates; gt and lt update only to a greater or a lesser score."),
    ENTRY(incr, FAST,
          "incr($self, /, member, by=1, " FLAG_PARAMETERS
          "Add to a score, which starts from 0. The new score, or None if a flag stopped it.\n"
          "O(log n)."),
    ENTRY(add_many, FAST,
          "add_many($self, /, items, " FLAG_PARAMETERS
          "Add a mapping or pairs as if one by one, and give (added, updated). The whole batch\n"
          "is validated first. O(k log n)."),
    ENTRY(get_many, FAST,
          "get_many($self, /, members)\n--\n\nA list of scores, with None where absent. O(k)."),
    {0},
};
