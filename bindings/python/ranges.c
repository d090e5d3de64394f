/* Ranges by score and by member, and the set's two ends. */
#include "durable.h"
#include "output.h"
#include "record_input.h"

enum { EXCLUDE = ZSET_EXCLUDE_MIN | ZSET_EXCLUDE_MAX };
enum { ROW_FLAGS = EXCLUDE | ZSET_REVERSE | WITH_PAYLOADS };

typedef enum { READ, POP, COUNT, REMOVE, SUM } action;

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

/* The first sum makes the set keep totals. */
static set_access access_for(action what) {
    return what == READ || what == COUNT ? READ_ACCESS : WRITE_ACCESS;
}

static PyObject *sum_of(set_object *self, zset_range range, uint32_t flags) {
    zset_score sums[ZSET_MAX_FIELDS];
    if (!succeeded(zset_keep_totals(self->set)) ||
        !succeeded(zset_sum(self->set, range, flags & ZSET_REVERSE, sums)))
        return NULL;
    return from_score(self, sums);
}

static PyObject *act(set_object *self, const request *asked, zset_range range) {
    if (asked->action == SUM) return sum_of(self, range, asked->flags);
    range = zset_slice(range, asked->offset, asked->limit);
    bool counts = asked->action == COUNT || asked->action == REMOVE;
    PyObject *result =
        counts ? PyLong_FromSize_t(range.count) : entries_in(self, range, asked->flags);
    bool removes = asked->action == POP || asked->action == REMOVE;
    return removes ? remove_if_read(self, range, asked->flags, result) : result;
}

/* ---- By score ---- */

static zset_status find_bounds(const set_object *self, const score_input *min,
                               const score_input *max, uint32_t flags, zset_range *range) {
    if (min->count == 1 && max->count == 1) /* the quicker call */
        return zset_find_scores(self->set, min->fields[0], max->fields[0], flags, range);
    return zset_find_fields(self->set, min->fields, min->count, max->fields, max->count, flags,
                            range);
}

static PyObject *by_score(set_object *self, action what, const signature *takes, Py_ssize_t count,
                          const arguments *given) {
    PyObject *const *values = given->values;
    request asked;
    score_input min, max;
    zset_range range;
    if (!to_request(self, what, takes, count, given, SCORE_BOUNDS, &asked) ||
        !to_bound(self->state, values[MIN], "min", &min) ||
        !to_bound(self->state, values[MAX], "max", &max))
        return NULL;
    GUARD_FOR(self, access_for(what));
    if (!check_bound(&self->shape, &min) || !check_bound(&self->shape, &max) ||
        !succeeded(find_bounds(self, &min, &max, library_flags(given->flags), &range)))
        return NULL;
    return act(self, &asked, range);
}

METHOD(range_by_score) {
    PARSE("range_by_score", 0, 2, {KW_min, KW_max, KW_limit, KW_offset}, ROW_FLAGS);
    return by_score(self, READ, &takes, count, &given);
}

METHOD(pop_by_score) {
    PARSE("pop_by_score", 0, 2, {KW_min, KW_max, KW_limit}, ROW_FLAGS);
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

METHOD(sum_by_score) {
    PARSE("sum_by_score", 0, 2, {KW_min, KW_max}, EXCLUDE);
    return by_score(self, SUM, &takes, count, &given);
}

/* ---- By rank ---- */

/* An end of a slice. */
static bool to_rank(const module_state *state, PyObject *object, const char *name,
                    Py_ssize_t *rank) {
    if (!is_given(object)) return true;
    OWNED *integer = to_int(state, object, name);
    if (integer) *rank = PyNumber_AsSsize_t(integer, NULL); /* clamps */
    return integer;
}

METHOD(sum_by_rank) {
    PARSE("sum_by_rank", 0, 2, {KW_start, KW_stop}, ZSET_REVERSE);
    Py_ssize_t start = 0, stop = PY_SSIZE_T_MAX;
    if (!to_rank(self->state, given.values[0], "start", &start) ||
        !to_rank(self->state, given.values[1], "stop", &stop))
        return NULL;
    GUARD_FOR(self, access_for(SUM));
    Py_ssize_t length = PySlice_AdjustIndices((Py_ssize_t)zset_size(self->set), &start, &stop, 1);
    return sum_of(self, (zset_range){(size_t)start, (size_t)length}, given.flags);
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

    GUARD_FOR(self, access_for(what));
    if ((has_min && !check_member_kind(self, &min)) ||
        (has_max && !check_member_kind(self, &max)) ||
        (has_prefix && !check_member_kind(self, &prefix)))
        return NULL;
    zset_status status =
        zset_find_members(self->set, has_min ? &min.bytes : NULL, has_max ? &max.bytes : NULL,
                          has_prefix ? &prefix.bytes : NULL, library_flags(given->flags), &range);
    if (status == ZSET_WRONG_MEMBER_KIND)
        return PyErr_Format(PyExc_TypeError,
                            "this set has members=int, which have no prefix: use min and max");
    return succeeded(status) ? act(self, &asked, range) : NULL;
}

METHOD(range_by_lex) {
    PARSE("range_by_lex", 0, 2, {KW_min, KW_max, KW_prefix, KW_limit, KW_offset}, ROW_FLAGS);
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

static PyObject *entry_at(const set_object *self, size_t rank, uint32_t flags) {
    PAUSE_COLLECTOR;
    return from_rank(self, rank, flags, AS_ITEM);
}

static PyObject *pop_end(set_object *self, zset_status (*find)(const zset *, zset_range *),
                         uint32_t flags) {
    zset_range range;
    GUARD_WRITE(self);
    if (!check_rows(self, flags)) return NULL;
    if (find(self->set, &range) != ZSET_OK) return PyErr_Format(PyExc_KeyError, "the set is empty");
    return remove_if_read(self, range, 0, entry_at(self, range.first, flags));
}

METHOD(pop_min) {
    PARSE("pop_min", .flags = WITH_PAYLOADS);
    return pop_end(self, zset_find_min, given.flags);
}

METHOD(pop_max) {
    PARSE("pop_max", .flags = WITH_PAYLOADS);
    return pop_end(self, zset_find_max, given.flags);
}

static PyObject *method_popitem(set_object *self, PyObject *Py_UNUSED(none)) {
    return pop_end(self, find_last, 0);
}

#define BY_SCORE "($self, /, min=None, max=None, *, exclude_min=False, exclude_max=False"
#define BY_LEX "($self, /, min=None, max=None, *, prefix=None, exclude_min=False, exclude_max=False"

PyMethodDef range_methods[] = {
    ENTRY(range_by_score, FAST,
          "range_by_score" BY_SCORE
          ", reverse=False, offset=0, limit=None, with_payloads=False)\n--\n\n"
          "The entries with scores from min to max. O(log n + k), at any offset.\n\n"
          "Give both bounds by position, or either by keyword. With several fields, a number\n"
          "or a shorter tuple stands for every score that starts so."),
    ENTRY(pop_by_score, FAST,
          "pop_by_score" BY_SCORE ", reverse=False, limit=None, with_payloads=False)\n--\n\n"
          "Remove and return the entries with scores from min to max. O(log n + k)."),
    ENTRY(count_by_score, FAST,
          "count_by_score" BY_SCORE ")\n--\n\nHow many scores lie from min to max. O(log n)."),
    ENTRY(remove_by_score, FAST,
          "remove_by_score" BY_SCORE ")\n--\n\n"
          "Remove the entries with scores from min to max; how many. O(log n + k)."),
    ENTRY(sum_by_score, FAST,
          "sum_by_score" BY_SCORE ")\n--\n\n"
          "The sum of the scores from min to max, field by field. O(log n), once the first call\n"
          "has made the set keep totals, in O(n)."),
    ENTRY(sum_by_rank, FAST,
          "sum_by_rank($self, /, start=0, stop=None, *, reverse=False)\n--\n\n"
          "The sum of the scores in a slice of ranks. O(log n), on sum_by_score's terms."),
    ENTRY(range_by_lex, FAST,
          "range_by_lex" BY_LEX
          ", reverse=False, offset=0, limit=None, with_payloads=False)\n--\n\n"
          "The entries with members from min to max, or with a prefix. O(log n + k).\n\n"
          "All scores must be equal, and ties by member."),
    ENTRY(count_by_lex, FAST,
          "count_by_lex" BY_LEX ")\n--\n\nHow many entries range_by_lex would return. O(log n)."),
    ENTRY(remove_by_lex, FAST,
          "remove_by_lex" BY_LEX ")\n--\n\n"
          "Remove the entries that range_by_lex would return; how many. O(log n + k)."),
    ENTRY(pop_min, FAST,
          "pop_min($self, /, *, with_payloads=False)\n--\n\n"
          "Remove and return the entry with the lowest score. O(log n)."),
    ENTRY(pop_max, FAST,
          "pop_max($self, /, *, with_payloads=False)\n--\n\n"
          "Remove and return the entry with the highest score. O(log n)."),
    ENTRY(popitem, METH_NOARGS,
          "popitem($self, /)\n--\n\nRemove and return the last entry. O(log n)."),
    {0},
};
