#include "output.h"

#include "recycling.h"

enum { ENTRIES_AT_ONCE = 64 };

static inline PyObject *from_bytes(int32_t kind, zset_member bytes) {
    Py_ssize_t size = (Py_ssize_t)bytes.size;
    if (kind == ZSET_BYTES_MEMBERS) return PyBytes_FromStringAndSize(bytes.data, size);
    if (kind == ZSET_INTEGER_MEMBERS) return PyLong_FromLongLong(zset_unpack_integer(bytes));
    if (size < 2 || !is_ascii(bytes)) return PyUnicode_DecodeUTF8(bytes.data, size, NULL);
    PyObject *text = PyUnicode_New(size, 127);
    if (text) memcpy(PyUnicode_1BYTE_DATA(text), bytes.data, bytes.size);
    return text;
}

PyObject *from_member_of_kind(int32_t kind, zset_member member) {
    return from_bytes(kind, member);
}

PyObject *from_member(const set_object *self, zset_member member) {
    return from_bytes(self->shape.members, member);
}

PyObject *from_payload(const set_object *self, zset_member payload) {
    if (!payload.data) Py_RETURN_NONE;
    return from_bytes(member_kind_of_payloads(self->shape.payloads), payload);
}

PyObject *from_fields(const set_object *self, const zset_score *fields) {
    PAUSE_COLLECTOR;
    OWNED *score = PyTuple_New(self->shape.field_count);
    if (score) PyObject_GC_UnTrack(score); /* it holds only numbers */
    for (size_t i = 0; score && i < self->shape.field_count; i++) {
        PyObject *field = from_field(is_integer_field(&self->shape, i), fields[i]);
        if (!field) return NULL;
        PyTuple_SET_ITEM(score, i, field);
    }
    return Py_XNewRef(score);
}

static PyObject *new_pair(const set_object *self, zset_member member, const zset_score *score) {
    PAUSE_COLLECTOR;
    return tuple_of(from_member(self, member), from_score(self, score));
}

/* Takes over `item`, which may be NULL. */
static inline bool replace_item(PyObject **slot, PyObject *item) {
    if (item) Py_SETREF(*slot, item);
    return item;
}

ALWAYS_INLINE PyObject *recycled_pair(const set_object *self, zset_member member,
                                      const zset_score *score) {
    if (!is_worth_keeping(member)) return new_pair(self, member, score);
    PyObject **slot = next_pair_slot(self->state);
    if (!reuse_tuple(*slot)) {
        Py_XSETREF(*slot, new_pair(self, member, score));
        return Py_XNewRef(*slot);
    }
    const set_shape *shape = &self->shape;
    PyObject **items = ((PyTupleObject *)*slot)->ob_item;
    bool has_member = (shape->members == ZSET_STRING_MEMBERS && reuse_str(items[0], member)) ||
                      replace_item(&items[0], from_bytes(shape->members, member));
    return has_member && ((has_real_scores(shape) && reuse_float(items[1], score->real)) ||
                          replace_item(&items[1], from_score(self, score)))
               ? Py_NewRef(*slot)
               : NULL;
}

PyObject *from_pair(const set_object *self, zset_member member, const zset_score *score) {
    return recycled_pair(self, member, score);
}

/* ---- Lists of entries ---- */

/* Most rows have one field and no payload. zset_read serves those, and is the quicker call. */
static bool has_plain_rows(const set_object *self, uint32_t flags) {
    return self->shape.field_count == 1 && !(flags & WITH_PAYLOADS);
}

/* `rank` is NULL, or the row's first item. `payload` is NULL, or its last. */
ALWAYS_INLINE PyObject *from_row(const set_object *self, const size_t *rank, zset_member member,
                                 const zset_score *score, const zset_member *payload,
                                 entry_form form) {
    if (form != AS_ITEM) return from_entry(self, member, score, form);
    PyObject *row[4];
    size_t count = 0;
    if (rank) row[count++] = PyLong_FromSize_t(*rank);
    row[count++] = from_member(self, member);
    row[count++] = from_score(self, score);
    if (payload) row[count++] = from_payload(self, *payload);
    return tuple_of_items(row, count);
}

/* These two make a row of each entry in a range of up to ENTRIES_AT_ONCE. `ranks` may be NULL. */
ALWAYS_INLINE bool fill_plain_rows(const set_object *self, zset_range range, uint32_t flags,
                                   entry_form form, const size_t *ranks, PyObject **rows) {
    zset_entry entries[ENTRIES_AT_ONCE];
    size_t count;
    zset_read(self->set, range, flags & ZSET_REVERSE, entries, ENTRIES_AT_ONCE, &count);
    bool recycles = form == AS_ITEM && !ranks && count <= RECENT_PAIRS;
    for (size_t i = 0; i < count; i++) {
        const zset_entry *entry = &entries[i];
        rows[i] = recycles ? recycled_pair(self, entry->member, &entry->score)
                           : from_row(self, ranks ? &ranks[i] : NULL, entry->member, &entry->score,
                                      NULL, form);
        if (!rows[i]) return false;
    }
    return true;
}

static bool fill_rows(const set_object *self, zset_range range, uint32_t flags, entry_form form,
                      const size_t *ranks, PyObject **rows) {
    zset_member members[ENTRIES_AT_ONCE], payloads[ENTRIES_AT_ONCE];
    zset_score scores[ENTRIES_AT_ONCE * ZSET_MAX_FIELDS];
    zset_columns columns = {members, scores, flags & WITH_PAYLOADS ? payloads : NULL, NULL};
    size_t count;
    zset_read_columns(self->set, range, flags & ZSET_REVERSE, &columns, ENTRIES_AT_ONCE, &count);
    for (size_t i = 0; i < count; i++) {
        rows[i] = from_row(self, ranks ? &ranks[i] : NULL, members[i],
                           &scores[i * self->shape.field_count],
                           columns.payloads ? &payloads[i] : NULL, form);
        if (!rows[i]) return false;
    }
    return true;
}

ALWAYS_INLINE PyObject *list_rows(const set_object *self, zset_range range, uint32_t flags,
                                  entry_form form, bool ranked) {
    OWNED *list = check_rows(self, flags) ? PyList_New((Py_ssize_t)range.count) : NULL;
    for (size_t done = 0; list && done < range.count; done += ENTRIES_AT_ONCE) {
        zset_range some = {range.first + done, Py_MIN(range.count - done, ENTRIES_AT_ONCE)};
        size_t ranks[ENTRIES_AT_ONCE], count;
        PyObject **rows = PySequence_Fast_ITEMS(list) + done;
        if (ranked)
            zset_read_ranks(self->set, some, library_flags(flags), ranks, some.count, &count);
        if (!(has_plain_rows(self, flags)
                  ? fill_plain_rows(self, some, flags, form, ranked ? ranks : NULL, rows)
                  : fill_rows(self, some, flags, form, ranked ? ranks : NULL, rows)))
            return NULL;
    }
    return Py_XNewRef(list);
}

PyObject *from_range(const set_object *self, zset_range range, uint32_t flags, entry_form form) {
    return list_rows(self, range, flags, form, false);
}

PyObject *from_standings(const set_object *self, zset_range range, uint32_t flags) {
    return list_rows(self, range, flags, AS_ITEM, true);
}

PyObject *from_rank(const set_object *self, size_t rank, uint32_t flags, entry_form form) {
    zset_range range = {rank, 1};
    PyObject *row = NULL;
    if (has_plain_rows(self, flags))
        fill_plain_rows(self, range, flags, form, NULL, &row);
    else
        fill_rows(self, range, flags, form, NULL, &row);
    return row;
}

PyObject *from_member_and(const set_object *self, zset_member member, PyObject *value,
                          uint32_t flags) {
    if (!(flags & WITH_PAYLOADS)) return tuple_of(from_member(self, member), value);
    zset_member payload;
    uint8_t found;
    zset_get_columns(self->set, &member, 1, &(zset_columns){.payloads = &payload}, &found);
    PyObject *row[] = {from_member(self, member), value, from_payload(self, payload)};
    return tuple_of_items(row, Py_ARRAY_LENGTH(row));
}
