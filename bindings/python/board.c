/* What leaderboards ask: ranks, standings, pages, and parts of a set. */
#include "batch.h"
#include "output.h"

enum { RANK_FLAGS = ZSET_REVERSE | ZSET_SHARED };

METHOD(rank) {
    PARSE("rank", 1, 1, {KW_member}, RANK_FLAGS);
    MEMBER(member);
    size_t rank;
    if (!to_member(self->state, given.values[0], &member)) return NULL;
    GUARD(self);
    if (!check_member_kind(self, &member)) return NULL;
    zset_status status = zset_rank(self->set, member.bytes, given.flags, &rank);
    if (status == ZSET_NOT_FOUND) Py_RETURN_NONE;
    return succeeded(status) ? PyLong_FromSize_t(rank) : NULL;
}

static PyObject *from_row(const set_object *self, size_t rank, const zset_entry *entry) {
    OWNED *place = PyLong_FromSize_t(rank);
    OWNED *member = from_member(self, entry->member);
    OWNED *score = from_score(self, entry->score);
    return place && member && score ? PyTuple_Pack(3, place, member, score) : NULL;
}

static PyObject *from_rows(const set_object *self, zset_range range, uint32_t flags) {
    enum { AT_ONCE = 64 };
    OWNED *list = PyList_New((Py_ssize_t)range.count);
    for (size_t done = 0, count; list && done < range.count; done += count) {
        zset_entry entries[AT_ONCE];
        size_t ranks[AT_ONCE];
        zset_range rest = zset_slice(range, done, AT_ONCE);
        zset_read(self->set, rest, flags & ZSET_REVERSE, entries, AT_ONCE, &count);
        zset_read_ranks(self->set, rest, flags, ranks, AT_ONCE, &count);
        for (size_t i = 0; i < count; i++) {
            PyObject *row = from_row(self, ranks[i], &entries[i]);
            if (!row) return NULL;
            PyList_SET_ITEM(list, done + i, row);
        }
    }
    return Py_XNewRef(list);
}

METHOD(standings) {
    PARSE("standings", 1, 1, {KW_limit, KW_offset}, RANK_FLAGS);
    size_t limit = ZSET_ALL, offset = 0;
    if (!to_limit(self->state, given.values[0], &limit) ||
        !to_size(self->state, given.values[1], "offset", &offset))
        return NULL;
    GUARD_AND_BUILD(self);
    return from_rows(self, zset_slice(all_ranks(self), offset, limit), given.flags);
}

METHOD(around) {
    PARSE("around", 2, 2, {KW_member, KW_each_side}, RANK_FLAGS);
    MEMBER(member);
    size_t each_side = 0;
    zset_range range = {0, 0};
    if (!to_member(self->state, given.values[0], &member) ||
        !to_size(self->state, given.values[1], "each_side", &each_side))
        return NULL;
    GUARD_AND_BUILD(self);
    if (!check_member_kind(self, &member)) return NULL;
    zset_status status =
        zset_find_around(self->set, member.bytes, each_side, given.flags & ZSET_REVERSE, &range);
    return status == ZSET_NOT_FOUND || succeeded(status) ? from_rows(self, range, given.flags)
                                                         : NULL;
}

METHOD(trim) {
    PARSE("trim", 1, 1, {KW_size}, ZSET_REVERSE);
    size_t size = 0;
    if (!to_size(self->state, given.values[0], "size", &size)) return NULL;
    GUARD_AND_BUILD(self);
    zset_range rest = zset_slice(all_ranks(self), size, ZSET_ALL);
    return remove_if_read(self, rest, given.flags, from_range(self, rest, given.flags, AS_ITEM));
}

static PyObject *cursor_after(const set_object *self, zset_range page, uint32_t flags) {
    size_t length;
    if (zset_cursor(self->set, page, flags, NULL, 0, &length) == ZSET_NOT_FOUND) Py_RETURN_NONE;
    PyObject *text = PyUnicode_New((Py_ssize_t)length, 127);
    if (text) zset_cursor(self->set, page, flags, PyUnicode_DATA(text), length + 1, &length);
    return text;
}

METHOD(page) {
    PARSE("page", 1, 1, {KW_limit, KW_after}, ZSET_REVERSE);
    size_t limit = 0;
    const char *cursor = NULL;
    zset_range page;
    if (!to_size(self->state, given.values[0], "limit", &limit) ||
        (is_given(given.values[1]) && !to_text(given.values[1], "the cursor", &cursor)))
        return NULL;
    zset_member after = zset_text(cursor ? cursor : "");
    GUARD_AND_BUILD(self);
    if (!succeeded(zset_find_page(self->set, cursor ? &after : NULL, limit, given.flags, &page)))
        return NULL;
    return tuple_of(from_range(self, page, given.flags, AS_ITEM),
                    cursor_after(self, page, given.flags));
}

static bool take_subset(set_object *self, const batch *wanted, zset **subset) {
    GUARD(self);
    return check_batch_kind(wanted, self) &&
           succeeded(zset_subset(self->set, wanted->members, wanted->count, subset));
}

METHOD(subset) {
    PARSE("subset", 1, 1, {KW_members}, 0);
    BATCH(wanted, self);
    zset *subset;
    if (!batch_of_members(&wanted, given.values[0], NULL) || !take_subset(self, &wanted, &subset))
        return NULL;
    return wrap_set((PyTypeObject *)self->state->set_type, subset);
}

METHOD(sample) {
    PARSE("sample", 1, 1, {KW_count, KW_seed}, ZSET_REPLACE);
    size_t wanted = 0;
    bool seeded = is_given(given.values[1]);
    if (!to_size(self->state, given.values[0], "count", &wanted)) return NULL;
    OWNED *integer = seeded ? to_int(self->state, given.values[1], "seed") : NULL;
    if (seeded && !integer) return NULL;
    uint64_t seed = seeded ? PyLong_AsUnsignedLongLongMask(integer) : 0;

    GUARD_AND_BUILD(self);
    size_t size = zset_size(self->set);
    if (!(given.flags & ZSET_REPLACE) || !size) wanted = Py_MIN(wanted, size);
    SCOPED(drop_memory) void *memory = PyMem_New(zset_entry, wanted);
    zset_entry *entries = memory;
    if (!entries) return PyErr_NoMemory();
    if (!succeeded(
            zset_sample(self->set, wanted, given.flags, seeded ? &seed : NULL, entries, &wanted)))
        return NULL;
    OWNED *list = PyList_New((Py_ssize_t)wanted);
    return list && put_entries(self, list, 0, entries, wanted, AS_ITEM) ? Py_NewRef(list) : NULL;
}

#define RANK_PARAMETERS "reverse=False, shared=False)\n--\n\n"

PyMethodDef board_methods[] = {
    ENTRY(
        rank, FAST,
        "rank($self, /, member, *, " RANK_PARAMETERS
        "The member's place from 0, or None. With shared, ties rank alike: 0, 1, 1, 3. O(log n)."),
    ENTRY(standings, FAST,
          "standings($self, /, limit, *, offset=0, " RANK_PARAMETERS
          "(rank, member, score) rows. O(log n + k), at any offset."),
    ENTRY(around, FAST,
          "around($self, /, member, each_side, *, " RANK_PARAMETERS
          "(rank, member, score) rows around a member, or [] if it is absent. The window slides\n"
          "at either end to stay full. O(log n + k)."),
    ENTRY(trim, FAST,
          "trim($self, /, size, *, reverse=False)\n--\n\n"
          "Keep the first size entries, and return those removed. O(log n + k)."),
    ENTRY(page, FAST,
          "page($self, /, limit, *, after=None, reverse=False)\n--\n\n"
          "(entries, cursor). Pass the cursor as after; it survives writes, and is None when\n"
          "nothing follows. O(log n + k)."),
    ENTRY(subset, FAST,
          "subset($self, /, members)\n--\n\n"
          "A new set of those members that are present, in the same order. O(k log k)."),
    ENTRY(sample, FAST,
          "sample($self, /, count, *, replace=False, seed=None)\n--\n\n"
          "Entries drawn uniformly; without replace, at most all of them. O(k log n)."),
    {0},
};
