/* What leaderboards ask: ranks, standings, pages, and parts of a set. */
#include "array_input.h"
#include "durable.h"
#include "long_read.h"
#include "output.h"
#include "totals.h"

METHOD(rank) {
    PARSE("rank", 1, 1, {KW_member}, RANK_FLAGS);
    MEMBER(member);
    size_t rank;
    if (!to_member(self->state, given.values[0], &member)) return NULL;
    GUARD_FOR(self, access_for(given.flags));
    if (!check_member_kind(self, &member) || !prepare_totals(self, given.flags)) return NULL;
    zset_status status = zset_rank(self->set, member.bytes, given.flags, &rank);
    if (status == ZSET_NOT_FOUND) Py_RETURN_NONE;
    return succeeded(status) ? PyLong_FromSize_t(rank) : NULL;
}

METHOD(standings) {
    PARSE("standings", 1, 1, {KW_limit, KW_offset}, RANK_FLAGS | WITH_PAYLOADS);
    size_t limit = ZSET_ALL, offset = 0;
    if (!to_limit(self->state, given.values[0], &limit) ||
        !to_size(self->state, given.values[1], "offset", &offset))
        return NULL;
    GUARD_FOR(self, access_for(given.flags));
    PAUSE_COLLECTOR;
    if (!prepare_totals(self, given.flags)) return NULL;
    return from_standings(self, zset_slice(all_ranks(self), offset, limit), given.flags);
}

METHOD(around) {
    PARSE("around", 2, 2, {KW_member, KW_each_side}, RANK_FLAGS | WITH_PAYLOADS);
    MEMBER(member);
    size_t each_side = 0;
    zset_range range = {0, 0};
    if (!to_member(self->state, given.values[0], &member) ||
        !to_size(self->state, given.values[1], "each_side", &each_side))
        return NULL;
    GUARD_FOR(self, access_for(given.flags));
    PAUSE_COLLECTOR;
    if (!check_member_kind(self, &member) || !prepare_totals(self, given.flags)) return NULL;
    zset_status status =
        zset_find_around(self->set, member.bytes, each_side, given.flags & ZSET_REVERSE, &range);
    return status == ZSET_NOT_FOUND || succeeded(status) ? from_standings(self, range, given.flags)
                                                         : NULL;
}

METHOD(trim) {
    PARSE("trim", 1, 1, {KW_size}, ZSET_REVERSE | WITH_PAYLOADS);
    size_t size = 0;
    if (!to_size(self->state, given.values[0], "size", &size)) return NULL;
    GUARD_WRITE(self);
    zset_range rest = zset_slice(all_ranks(self), size, ZSET_ALL);
    return remove_if_read(self, rest, given.flags, entries_in(self, rest, given.flags));
}

/* The gap just after a rank, or None if there is no such rank. */
static PyObject *cursor_at(const set_object *self, size_t rank, uint32_t flags) {
    size_t length;
    flags &= ZSET_REVERSE;
    if (zset_cursor_at(self->set, rank, flags, NULL, 0, &length) == ZSET_NOT_FOUND) Py_RETURN_NONE;
    PyObject *text = PyUnicode_New((Py_ssize_t)length, 127);
    if (text) zset_cursor_at(self->set, rank, flags, PyUnicode_DATA(text), length + 1, &length);
    return text;
}

METHOD(cursor) {
    PARSE("cursor", 1, 1, {KW_member}, ZSET_REVERSE);
    MEMBER(member);
    size_t rank;
    if (!to_member(self->state, given.values[0], &member)) return NULL;
    GUARD(self);
    if (!check_member_kind(self, &member)) return NULL;
    zset_status status = zset_rank(self->set, member.bytes, given.flags, &rank);
    if (status == ZSET_NOT_FOUND) Py_RETURN_NONE;
    return succeeded(status) ? cursor_at(self, rank, given.flags) : NULL;
}

METHOD(page) {
    PARSE("page", 1, 1, {KW_limit, KW_after, KW_before}, ZSET_REVERSE | WITH_PAYLOADS);
    bool backward = is_given(given.values[2]);
    if (backward && is_given(given.values[1]))
        return PyErr_Format(PyExc_ValueError, "give after or before, not both");
    PyObject *from = given.values[backward ? 2 : 1];
    size_t limit = 0;
    const char *text = NULL;
    if (!to_size(self->state, given.values[0], "limit", &limit) ||
        (is_given(from) && !to_text(from, "the cursor", &text)))
        return NULL;
    zset_member cursor = zset_text(text ? text : "");
    uint32_t flags = library_flags(given.flags);
    zset_range page;
    GUARD_AND_BUILD(self);
    if (!succeeded(backward
                       ? zset_find_page_before(self->set, cursor, limit, flags, &page)
                       : zset_find_page(self->set, text ? &cursor : NULL, limit, flags, &page)))
        return NULL;
    PyObject *entries = from_range(self, page, given.flags, AS_ITEM);
    if (!entries) return NULL;
    size_t gap = backward ? page.first : page.first + page.count;
    bool has_more = backward ? gap > 0 : gap < zset_size(self->set);
    return tuple_of(entries, has_more ? cursor_at(self, gap - 1, flags) : Py_NewRef(Py_None));
}

static zset_status subset_of(set_object *self, const zset_member_array *wanted, size_t bytes,
                             zset **subset) {
    const zset *set = self->set;
    LONG_READ(self, bytes);
    return zset_subset(set, wanted->members, wanted->count, subset);
}

static bool take_subset(set_object *self, const member_column *wanted, zset **subset,
                        PyObject **clock) {
    size_t bytes = wanted->array.count * sizeof(zset_entry); /* as an estimate */
    GUARD_FOR(self, bytes < LONG_READ_BYTES ? READ_ACCESS : LONG_READ_ACCESS);
    *clock = Py_XNewRef(self->clock);
    return check_same_members(self, wanted->kind) &&
           succeeded(subset_of(self, &wanted->array, bytes, subset));
}

METHOD(subset) {
    PARSE("subset", 1, 1, {KW_members}, 0);
    MEMBERS(wanted);
    OWNED *clock = NULL;
    zset *subset;
    if (!to_members(self->state, given.values[0], current_shape(self).members, FOR_SUBSET,
                    &wanted) ||
        !pack_members(&wanted) || !take_subset(self, &wanted, &subset, &clock))
        return NULL;
    return wrap_set((PyTypeObject *)self->state->set_type, subset, clock);
}

/* A drawn entry has only the first field of its score. */
static PyObject *from_drawn(const set_object *self, const zset_entry *entries, size_t count,
                            uint32_t flags) {
    OWNED *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        zset_member member = entries[i].member;
        PyObject *row = has_plain_rows(self, flags)
                            ? from_pair(self, member, &entries[i].score)
                            : from_member_and(self, member, score_of(self, member), flags);
        if (!row) return NULL;
        PyList_SET_ITEM(list, i, row);
    }
    return Py_XNewRef(list);
}

METHOD(sample) {
    PARSE("sample", 1, 1, {KW_count, KW_seed}, ZSET_REPLACE | ZSET_WEIGHTED | WITH_PAYLOADS);
    size_t wanted = 0;
    bool seeded = is_given(given.values[1]);
    if (!to_size(self->state, given.values[0], "count", &wanted)) return NULL;
    OWNED *integer = seeded ? to_int(self->state, given.values[1], "seed") : NULL;
    if (seeded && !integer) return NULL;
    uint64_t seed = seeded ? PyLong_AsUnsignedLongLongMask(integer) : 0;

    GUARD_FOR(self, access_for(given.flags));
    PAUSE_COLLECTOR;
    if (!check_rows(self, given.flags) || !prepare_totals(self, given.flags)) return NULL;
    size_t size = zset_size(self->set);
    if (!(given.flags & ZSET_REPLACE) || !size) wanted = Py_MIN(wanted, size);
    SCOPED(drop_memory) void *memory = PyMem_New(zset_entry, wanted);
    zset_entry *entries = memory;
    if (!entries) return PyErr_NoMemory();
    if (!succeeded(zset_sample(self->set, wanted, library_flags(given.flags), seeded ? &seed : NULL,
                               entries, &wanted)))
        return NULL;
    return from_drawn(self, entries, wanted, given.flags);
}

#define RANK_PARAMETERS "reverse=False, shared=False, dense=False"
#define ROW_PARAMETERS ", with_payloads=False)\n--\n\n"

PyMethodDef board_methods[] = {
    ENTRY(rank, FAST,
          "rank($self, /, member, *, " RANK_PARAMETERS ")\n--\n\n"
          "The member's place from 0, or None. O(log n).\n\n"
          "With shared, ties rank alike: 0, 1, 1, 3. With dense, they leave no gap: 0, 1, 1, 2;\n"
          "the first such call makes the set keep totals, in O(n)."),
    ENTRY(standings, FAST,
          "standings($self, /, limit, *, offset=0, " RANK_PARAMETERS ROW_PARAMETERS
          "(rank, member, score) rows. O(log n + k), at any offset."),
    ENTRY(around, FAST,
          "around($self, /, member, each_side, *, " RANK_PARAMETERS ROW_PARAMETERS
          "(rank, member, score) rows around a member, or [] if it is absent. The window slides\n"
          "at either end to stay full. O(log n + k)."),
    ENTRY(trim, FAST,
          "trim($self, /, size, *, reverse=False" ROW_PARAMETERS
          "Keep the first size entries, and return those removed. O(log n + k)."),
    ENTRY(page, FAST,
          "page($self, /, limit, *, after=None, before=None, reverse=False" ROW_PARAMETERS
          "(entries, cursor). Pass the cursor as after; it survives writes, and is None when\n"
          "nothing follows. O(log n + k).\n\n"
          "With before, the entries precede that cursor, and the new cursor leads further back."),
    ENTRY(cursor, FAST,
          "cursor($self, /, member, *, reverse=False)\n--\n\n"
          "A cursor for the gap just after a member, or None if it is absent. O(log n)."),
    ENTRY(subset, FAST,
          "subset($self, /, members)\n--\n\n"
          "A new set of those members that are present, in the same order. O(k log k)."),
    ENTRY(
        sample, FAST,
        "sample($self, /, count, *, replace=False, seed=None, weighted=False" ROW_PARAMETERS
        "Entries drawn uniformly, or if weighted in proportion to their scores; without replace,\n"
        "at most all of them. O(k log n)."),
    {0},
};
