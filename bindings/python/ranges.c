/* Ranges by score and by member, and the set's two ends. */
#include "input.h"
#include "output.h"

enum { EXCLUDE = ZSET_EXCLUDE_MIN | ZSET_EXCLUDE_MAX };

typedef enum { READ, POP, COUNT, REMOVE } action;

/* The order of the parameters: the bounds, which by member include a prefix, and then the rest. */
enum { MIN, MAX, PREFIX, SCORE_BOUNDS = 2, LEX_BOUNDS = 3 };

typedef struct {
    action action;
    uint32_t flags;
    size_t offset, limit;
} request;

static bool to_request(const set_object *self, action what, const signature *takes,
                       Py_ssize_t count, const arguments *given, size_t bounds, request *asked) {
    PyObject *limit = given->values[bounds], *offset = given->values[bounds + 1];
    if (count == 1 && !given->values[MAX])
        return FAIL(PyExc_TypeError,
                    "%s() takes both bounds by position, or one as min= or max=", takes->name);
    *asked = (request){what, given->flags, 0, ZSET_ALL};
    return to_size(self->state, offset, "offset", &asked->offset) &&
           to_limit(self->state, limit, &asked->limit);
}

static PyObject *act(set_object *self, const request *asked, zset_range range) {
    range = zset_slice(range, asked->offset, asked->limit);
    bool counts = asked->action == COUNT || asked->action == REMOVE;
    PyObject *result =
        counts ? PyLong_FromSize_t(range.count) : from_range(self, range, asked->flags, AS_ITEM);
    bool removes = asked->action == POP || asked->action == REMOVE;
    return removes ? remove_if_read(self, range, asked->flags, result) : result;
}

/* ---- By score ---- */

static PyObject *by_score(set_object *self, action what, const signature *takes, Py_ssize_t count,
                          const arguments *given) {
    PyObject *const *values = given->values;
    request asked;
    zset_score min = zset_real(-INFINITY), max = zset_real(INFINITY);
    zset_range range;
    if (!to_request(self, what, takes, count, given, SCORE_BOUNDS, &asked) ||
        (is_given(values[MIN]) && !to_number(self->state, values[MIN], "min", &min)) ||
        (is_given(values[MAX]) && !to_number(self->state, values[MAX], "max", &max)))
        return NULL;

    /* An end that is left open has nothing to exclude, not even an infinite score. */
    uint32_t flags = given->flags & ~(is_given(values[MIN]) ? 0 : ZSET_EXCLUDE_MIN) &
                     ~(is_given(values[MAX]) ? 0 : ZSET_EXCLUDE_MAX);
    GUARD_AND_BUILD(self);
    if (!succeeded(zset_find_scores(self->set, min, max, flags, &range))) return NULL;
    return act(self, &asked, range);
}

METHOD(range_by_score) {
    PARSE("range_by_score", 0, 2, {KW_min, KW_max, KW_limit, KW_offset}, EXCLUDE | ZSET_REVERSE);
    return by_score(self, READ, &takes, count, &given);
}

METHOD(pop_by_score) {
    PARSE("pop_by_score", 0, 2, {KW_min, KW_max, KW_limit}, EXCLUDE | ZSET_REVERSE);
    return by_score(self, POP, &takes, count, &given);
}

METHOD(count_by_score) {
    PARSE("count_by_score", 0, 2, {KW_min, KW_max}, EXCLUDE);
    return by_score(self, COUNT, &takes, count, &given);
}

METHOD(remove_by_score) {
    PARSE("remove_by_score", 0, 2, {KW_min, KW_max}, EXCLUDE);
    return by_score(self, REMOVE, &takes, count, &given);
}

/* ---- By member ---- */

static PyObject *by_lex(set_object *self, action what, const signature *takes, Py_ssize_t count,
                        const arguments *given) {
    PyObject *const *values = given->values;
    bool has_min = is_given(values[MIN]), has_max = is_given(values[MAX]);
    bool has_prefix = is_given(values[PREFIX]);
    request asked;
    MEMBER(min);
    MEMBER(max);
    MEMBER(prefix);
    zset_range range;
    if (!to_request(self, what, takes, count, given, LEX_BOUNDS, &asked) ||
        (has_min && !to_member(self->state, values[MIN], &min)) ||
        (has_max && !to_member(self->state, values[MAX], &max)) ||
        (has_prefix && !to_member(self->state, values[PREFIX], &prefix)))
        return NULL;

    GUARD_AND_BUILD(self);
    if ((has_min && !check_member_kind(self, &min)) ||
        (has_max && !check_member_kind(self, &max)) ||
        (has_prefix && !check_member_kind(self, &prefix)))
        return NULL;
    zset_status status =
        zset_find_members(self->set, has_min ? &min.bytes : NULL, has_max ? &max.bytes : NULL,
                          has_prefix ? &prefix.bytes : NULL, given->flags, &range);
    if (status == ZSET_WRONG_MEMBER_KIND)
        return PyErr_Format(PyExc_TypeError,
                            "this set has members=int, which have no prefix: use min and max");
    return succeeded(status) ? act(self, &asked, range) : NULL;
}

METHOD(range_by_lex) {
    PARSE("range_by_lex", 0, 2, {KW_min, KW_max, KW_prefix, KW_limit, KW_offset},
          EXCLUDE | ZSET_REVERSE);
    return by_lex(self, READ, &takes, count, &given);
}

METHOD(count_by_lex) {
    PARSE("count_by_lex", 0, 2, {KW_min, KW_max, KW_prefix}, EXCLUDE);
    return by_lex(self, COUNT, &takes, count, &given);
}

METHOD(remove_by_lex) {
    PARSE("remove_by_lex", 0, 2, {KW_min, KW_max, KW_prefix}, EXCLUDE);
    return by_lex(self, REMOVE, &takes, count, &given);
}

/* ---- The ends ---- */

static zset_status find_last(const zset *set, zset_range *range) {
    *range = (zset_range){zset_size(set) - 1, 1};
    return zset_size(set) ? ZSET_OK : ZSET_NOT_FOUND;
}

static PyObject *pop_end(set_object *self, zset_status (*find)(const zset *, zset_range *)) {
    zset_range range;
    GUARD_AND_BUILD(self);
    if (find(self->set, &range) != ZSET_OK) return PyErr_Format(PyExc_KeyError, "the set is empty");
    return remove_if_read(self, range, 0, from_rank(self, range.first, 0, AS_ITEM));
}

static PyObject *method_pop_min(set_object *self, PyObject *Py_UNUSED(none)) {
    return pop_end(self, zset_find_min);
}

static PyObject *method_pop_max(set_object *self, PyObject *Py_UNUSED(none)) {
    return pop_end(self, zset_find_max);
}

static PyObject *method_popitem(set_object *self, PyObject *Py_UNUSED(none)) {
    return pop_end(self, find_last);
}

#define BY_SCORE "($self, /, min=None, max=None, *, exclude_min=False, exclude_max=False"
#define BY_LEX "($self, /, min=None, max=None, *, prefix=None, exclude_min=False, exclude_max=False"

PyMethodDef range_methods[] = {
    ENTRY(range_by_score, FAST,
          "range_by_score" BY_SCORE ", reverse=False, offset=0, limit=None)\n--\n\n"
          "The entries with scores from min to max. O(log n + k), at any offset.\n\n"
          "Give both bounds by position, or either by keyword."),
    ENTRY(pop_by_score, FAST,
          "pop_by_score" BY_SCORE ", reverse=False, limit=None)\n--\n\n"
          "Remove and return the entries with scores from min to max. O(log n + k)."),
    ENTRY(count_by_score, FAST,
          "count_by_score" BY_SCORE ")\n--\n\nHow many scores lie from min to max. O(log n)."),
    ENTRY(remove_by_score, FAST,
          "remove_by_score" BY_SCORE ")\n--\n\n"
          "Remove the entries with scores from min to max; how many. O(log n + k)."),
    ENTRY(range_by_lex, FAST,
          "range_by_lex" BY_LEX ", reverse=False, offset=0, limit=None)\n--\n\n"
          "The entries with members from min to max, or with a prefix. O(log n + k).\n\n"
          "All scores must be equal, and ties by member."),
    ENTRY(count_by_lex, FAST,
          "count_by_lex" BY_LEX ")\n--\n\nHow many entries range_by_lex would return. O(log n)."),
    ENTRY(remove_by_lex, FAST,
          "remove_by_lex" BY_LEX ")\n--\n\n"
          "Remove the entries that range_by_lex would return; how many. O(log n + k)."),
    ENTRY(pop_min, METH_NOARGS,
          "pop_min($self, /)\n--\n\nRemove and return the entry with the lowest score. O(log n)."),
    ENTRY(pop_max, METH_NOARGS,
          "pop_max($self, /)\n--\n\nRemove and return the entry with the highest score. O(log n)."),
    ENTRY(popitem, METH_NOARGS,
          "popitem($self, /)\n--\n\nRemove and return the last entry. O(log n)."),
    {0},
};
