/* The calls on many members at once. */
#include "arrays.h"

#include "batch.h"
#include "buffers.h"
#include "durable.h"
#include "output.h"
#include "totals.h"

/* ---- Writes ---- */

/* `invalid` is as in zset_batch_result. */
static bool failed_if_in_row(size_t invalid) {
    return invalid != ZSET_ALL && failed_at(invalid);
}

static bool commit_batch(set_object *self, zset_status status, size_t invalid) {
    return commit(self, status) || failed_if_in_row(invalid);
}

static PyObject *from_counts(const zset_batch_result *result) {
    return tuple_of(PyLong_FromSize_t(result->added), PyLong_FromSize_t(result->updated));
}

/* Under the guard: whether what was converted for `shape` suits the set. Finds the deadline too. */
static bool check_write(const set_object *self, const set_shape *shape, const score_column *scores,
                        ttl_input *ttl) {
    return check_same_members(self, shape->members) &&
           (scores->array.field_count == 1 || check_same_fields(self, shape)) &&
           check_whole(&scores->lost, &self->shape) && (!ttl->given || find_deadline(self, ttl));
}

bool convert_entries(const module_state *state, const set_shape *shape, member_column *members,
                     score_column *scores) {
    return check_row_count(members, scores->fields, "scores") &&
           convert_members(state, shape->members, FOR_WRITE, members) &&
           convert_scores(state, shape, "scores", false, scores);
}

bool fill_from_arrays(zset *set, const member_column *members, const score_column *scores) {
    set_shape shape = shape_of(set);
    zset_batch_result result;
    return check_whole(&scores->lost, &shape) &&
           (succeeded(zset_add_arrays(set, &members->array, &scores->array, NULL, 0, &result)) ||
            failed_if_in_row(result.invalid));
}

/* The parameters of add_many and incr_many. */
enum { KEYS, VALUES, TTL };

static bool add_columns(set_object *self, const arguments *given, ttl_input *ttl,
                        zset_batch_result *result) {
    const module_state *state = self->state;
    const set_shape shape = current_shape(self);
    MEMBERS(members);
    SCORES(scores);
    if (!read_column(state, given->values[KEYS], "members", &members.rows) ||
        !read_scores(state, given->values[VALUES], "scores", shape.field_count > 1, &scores) ||
        !convert_entries(state, &shape, &members, &scores))
        return false;
    GUARD_WRITE(self);
    if (!check_write(self, &shape, &scores, ttl)) return false;
    zset_status status = zset_add_arrays(self->set, &members.array, &scores.array, deadline_of(ttl),
                                         given->flags, result);
    return commit_batch(self, status, result->invalid);
}

static bool add_rows(set_object *self, const arguments *given, ttl_input *ttl,
                     zset_batch_result *result) {
    BATCH(all, self);
    all.expects_triples = true;
    return batch_add_items(&all, given->values[KEYS]) &&
           batch_apply(&all, self, given->flags, ttl, &result->added, &result->updated);
}

METHOD(add_many) {
    PARSE("add_many", 1, 2, {KW_items, KW_scores, KW_ttl}, WRITE_FLAGS);
    ttl_input ttl;
    zset_batch_result result;
    return to_ttl(self->state, given.values[TTL], &ttl) &&
                   (is_given(given.values[VALUES]) ? add_columns : add_rows)(self, &given, &ttl,
                                                                             &result)
               ? from_counts(&result)
               : NULL;
}

/* 1 if `by` is one increment for all, 0 if it has one for each member, or -1. */
static int is_one_increment(const module_state *state, const set_shape *shape, PyObject *by) {
    if (!by || PyLong_Check(by) || PyFloat_Check(by)) return 1;
    if (PyTuple_Check(by) || PyList_Check(by)) return PyTuple_Check(by) && shape->field_count > 1;
    OWNED *is_column = PyObject_CallMethod(state->arrays, "is_column", "(O)", by);
    return is_column ? is_column == Py_False : -1;
}

/* `by` may be NULL. `one` holds it, if it is one for all. */
static bool to_increments(const module_state *state, const set_shape *shape, PyObject *by,
                          const member_column *members, score_input *one, score_column *all) {
    int is_one = is_one_increment(state, shape, by);
    if (!is_one)
        return read_scores(state, by, "by", shape->field_count > 1, all) &&
               check_row_count(members, all->fields, "by") &&
               convert_scores(state, shape, "by", true, all);
    set_one_field(one, zset_integer(1));
    if (is_one < 0 || (by && !to_score(state, by, one)) ||
        (one->container && !check_length(shape, one)))
        return false;
    note_lost_fractions(&all->lost, one->lost_fractions, 0);
    all->array = (zset_score_array){1, one->count, one->fields, NULL, NULL};
    return true;
}

METHOD(incr_many) {
    PARSE("incr_many", 1, 2, {KW_members, KW_by, KW_ttl}, 0);
    const set_shape shape = current_shape(self);
    MEMBERS(members);
    SCORES(by);
    score_input one;
    ttl_input ttl;
    size_t invalid;
    if (!to_members(self->state, given.values[KEYS], shape.members, FOR_WRITE, &members) ||
        !to_increments(self->state, &shape, given.values[VALUES], &members, &one, &by) ||
        !to_ttl(self->state, given.values[TTL], &ttl))
        return NULL;
    GUARD_WRITE(self);
    if (!check_write(self, &shape, &by, &ttl)) return NULL;
    zset_status status =
        zset_incr_many(self->set, &members.array, &by.array, deadline_of(&ttl), &invalid);
    return commit_batch(self, status, invalid) ? Py_NewRef(Py_None) : NULL;
}

METHOD(discard_many) {
    PARSE("discard_many", 1, 1, {KW_members}, 0);
    MEMBERS(members);
    size_t removed;
    if (!to_members(self->state, given.values[0], current_shape(self).members, FOR_WRITE, &members))
        return NULL;
    GUARD_WRITE(self);
    return check_same_members(self, members.kind) &&
                   commit(self, zset_remove_many(self->set, &members.array, &removed))
               ? PyLong_FromSize_t(removed)
               : NULL;
}

METHOD(geo_add_many) {
    PARSE("geo_add_many", 3, 3, {KW_members, KW_lons, KW_lats}, ZSET_NX | ZSET_XX);
    const module_state *state = self->state;
    MEMBERS(members);
    COLUMN(lons);
    COLUMN(lats);
    zset_batch_result result;
    if (!to_members(state, given.values[0], current_shape(self).members, FOR_WRITE, &members) ||
        !to_reals(state, given.values[1], "lons", &lons) ||
        !to_reals(state, given.values[2], "lats", &lats) ||
        !check_row_count(&members, &lons, "lons") || !check_row_count(&members, &lats, "lats"))
        return NULL;
    GUARD_WRITE(self);
    if (!check_same_members(self, members.kind)) return NULL;
    zset_status status = zset_geo_add_many(self->set, &members.array, lons.reals, lats.reals, NULL,
                                           given.flags, &result);
    return commit_batch(self, status, result.invalid) ? from_counts(&result) : NULL;
}

/* ---- Lookups ---- */

static bool find_ranks(set_object *self, const member_column *members, uint32_t flags,
                       int64_t *ranks) {
    GUARD_FOR(self, access_for(flags));
    return check_same_members(self, members->kind) && prepare_totals(self, flags) &&
           succeeded(zset_rank_many(self->set, &members->array, flags, ranks));
}

static PyObject *from_ranks(const int64_t *ranks, size_t count) {
    OWNED *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        PyObject *rank = ranks[i] < 0 ? Py_NewRef(Py_None) : PyLong_FromLongLong(ranks[i]);
        if (!rank) return NULL;
        PyList_SET_ITEM(list, i, rank);
    }
    return Py_XNewRef(list);
}

METHOD(rank_many) {
    PARSE("rank_many", 1, 1, {KW_members, KW_out}, RANK_FLAGS);
    PyObject *out = given.values[1];
    MEMBERS(members);
    RESULTS(ranks);
    if (!to_members(self->state, given.values[0], current_shape(self).members, FOR_RANK,
                    &members) ||
        !prepare_results(out, OF_INTEGERS, &members.rows, &ranks) ||
        !find_ranks(self, &members, given.flags, ranks.values))
        return NULL;
    spread_results(&members, ranks.values, &(int64_t){-1});
    if (!is_given(out)) return from_ranks(ranks.values, members.rows.count);
    store_results(&ranks);
    return Py_NewRef(out);
}

static bool find_reals(set_object *self, const member_column *members, double *reals) {
    size_t invalid;
    GUARD(self);
    if (!check_same_members(self, members->kind)) return false;
    if (self->shape.field_count > 1)
        return FAIL(PyExc_ValueError, "out cannot hold scores of several fields: leave it out");
    zset_status status = zset_get_reals(self->set, &members->array, reals, &invalid);
    if (status != ZSET_INEXACT) return succeeded(status);
    return FAIL(PyExc_ValueError, "out cannot hold a score exactly: leave it out, for ints") ||
           failed_at(row_of_member(members, invalid));
}

static PyObject *scores_into(set_object *self, const member_column *members, PyObject *out) {
    RESULTS(reals);
    if (!prepare_results(out, OF_REALS, &members->rows, &reals) ||
        !find_reals(self, members, reals.values))
        return NULL;
    spread_results(members, reals.values, &(double){NAN});
    store_results(&reals);
    return Py_NewRef(out);
}

static void get_scores(const set_object *self, const zset_member *members, size_t count,
                       zset_score *scores, uint8_t *found) {
    if (self->shape.field_count == 1)
        zset_get_many(self->set, members, count, scores, found);
    else
        zset_get_columns(self->set, members, count, &(zset_columns){.scores = scores}, found);
}

static bool fill_scores(set_object *self, const member_column *members, PyObject *list) {
    enum { AT_ONCE = 256 };
    zset_score scores[AT_ONCE];
    uint8_t found[AT_ONCE];
    GUARD(self);
    if (!check_same_members(self, members->kind)) return false;
    size_t width = self->shape.field_count, done = 0, at = 0, count = 0;
    for (size_t row = 0; row < members->rows.count; row++) {
        bool is_sought = !members->is_skipped || !members->is_skipped[row];
        if (is_sought && at == count) {
            count = Py_MIN(members->array.count - done, AT_ONCE / width);
            get_scores(self, members->array.members + done, count, scores, found);
            done += count;
            at = 0;
        }
        PyObject *score =
            is_sought && found[at] ? from_score(self, &scores[at * width]) : Py_NewRef(Py_None);
        if (!score) return false;
        PyList_SET_ITEM(list, row, score);
        at += is_sought;
    }
    return true;
}

METHOD(get_many) {
    PARSE("get_many", 1, 1, {KW_members, KW_out}, 0);
    MEMBERS(members);
    if (!to_members(self->state, given.values[0], current_shape(self).members, FOR_SCORE, &members))
        return NULL;
    if (is_given(given.values[1])) return scores_into(self, &members, given.values[1]);
    OWNED *list = pack_members(&members) ? PyList_New((Py_ssize_t)members.rows.count) : NULL;
    return list && fill_scores(self, &members, list) ? Py_NewRef(list) : NULL;
}

PyMethodDef array_methods[] = {
    ENTRY(
        add_many, FAST,
        "add_many($self, /, items, scores=None, *, nx=False, xx=False, gt=False, lt=False, "
        "ttl=None)\n--\n\n"
        "Add entries as if one by one, and return (added, updated). O(k log n).\n\n"
        "items is a mapping, pairs or (member, score, payload) triples; or with scores, an array\n"
        "or an iterable of members. The whole batch is validated first."),
    ENTRY(incr_many, FAST,
          "incr_many($self, /, members, by=1, *, ttl=None)\n--\n\n"
          "Increment each member in turn, whole or not at all. Members may repeat. O(k log n).\n\n"
          "by is one increment, or one for each member. With several fields, a tuple is one."),
    ENTRY(discard_many, FAST,
          "discard_many($self, /, members)\n--\n\n"
          "Remove members, and return how many were there. O(k log n)."),
    ENTRY(geo_add_many, FAST,
          "geo_add_many($self, /, members, lons, lats, *, nx=False, xx=False)\n--\n\n"
          "Add or move places as if one by one, and return (added, updated). O(k log n)."),
    ENTRY(rank_many, FAST,
          "rank_many($self, /, members, *, reverse=False, shared=False, dense=False, out=None)"
          "\n--\n\n"
          "A list of ranks, with None where absent. O(k log n).\n\n"
          "With out, a writable int64 array, it fills and returns that, with -1 where absent."),
    ENTRY(get_many, FAST,
          "get_many($self, /, members, *, out=None)\n--\n\n"
          "A list of scores, with None where absent. O(k).\n\n"
          "With out, a writable float64 array, it fills and returns that, with NaN where absent."),
    {0},
};
