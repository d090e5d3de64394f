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

/* ---- Rows: tuples of a member and its score ---- */

typedef struct {
    const size_t *rank; /* NULL, or the row's first item */
    zset_member member;
    const zset_score *score;
    const zset_member *payload; /* NULL, or its last */
} row_values;

ALWAYS_INLINE PyObject *new_row(const set_object *self, row_values row) {
    PyObject *items[4];
    size_t count = 0;
    if (row.rank) items[count++] = PyLong_FromSize_t(*row.rank);
    items[count++] = from_member(self, row.member);
    items[count++] = from_score(self, row.score);
    if (row.payload) items[count++] = from_payload(self, *row.payload);
    return tuple_of_items(items, count);
}

/* These give a new value to an item of a tuple that is being reused. */

static inline bool replace_item(PyObject **item, PyObject *value) {
    if (value) Py_SETREF(*item, value);
    return value;
}

ALWAYS_INLINE bool refill_text(PyObject **item, int32_t kind, zset_member bytes) {
    return (kind == ZSET_STRING_MEMBERS && reuse_str(*item, bytes)) ||
           replace_item(item, from_bytes(kind, bytes));
}

static bool refill_payload(PyObject **item, const set_shape *shape, zset_member payload) {
    return payload.data ? refill_text(item, member_kind_of_payloads(shape->payloads), payload)
                        : replace_item(item, Py_NewRef(Py_None));
}

static inline bool refill_field(PyObject **item, bool is_integer, zset_score field) {
    return (!is_integer && reuse_float(*item, field.real)) ||
           replace_item(item, from_field(is_integer, field));
}

static bool refill_fields(PyObject **item, const set_object *self, const zset_score *fields) {
    PyObject **items = reuse_tuple(*item, self->shape.field_count);
    if (!items) return replace_item(item, from_fields(self, fields));
    for (size_t i = 0; i < self->shape.field_count; i++)
        if (!refill_field(&items[i], is_integer_field(&self->shape, i), fields[i])) return false;
    return true;
}

ALWAYS_INLINE bool refill_row(PyObject **items, const set_object *self, row_values row) {
    const set_shape *shape = &self->shape;
    if (row.rank && !replace_item(items++, PyLong_FromSize_t(*row.rank))) return false;
    return refill_text(&items[0], shape->members, row.member) &&
           (shape->field_count == 1 ? refill_field(&items[1], shape->integer_fields, *row.score)
                                    : refill_fields(&items[1], self, row.score)) &&
           (!row.payload || refill_payload(&items[2], shape, *row.payload));
}

ALWAYS_INLINE PyObject *recycled_row(const set_object *self, row_values row) {
    bool is_kept = is_worth_keeping(row.member) && (!row.payload || is_worth_keeping(*row.payload));
    PyObject **slot = is_kept ? next_row_slot(self->state) : NULL;
    PyObject **items = slot ? reuse_tuple(*slot, 2U + !!row.rank + !!row.payload) : NULL;
    if (items) return refill_row(items, self, row) ? Py_NewRef(*slot) : NULL;
    PAUSE_COLLECTOR;
    PyObject *made = new_row(self, row);
    if (slot) Py_XSETREF(*slot, Py_XNewRef(made));
    return made;
}

PyObject *from_pair(const set_object *self, zset_member member, const zset_score *score) {
    return recycled_row(self, (row_values){NULL, member, score, NULL});
}

/* ---- Lists of entries ---- */

/* A list that is longer than the recent rows would find them all still in use. */
ALWAYS_INLINE PyObject *list_item(const set_object *self, row_values row, entry_form form,
                                  size_t length) {
    if (form != AS_ITEM) return from_entry(self, row.member, row.score, form);
    return length <= RECENT_ROWS ? recycled_row(self, row) : new_row(self, row);
}

/* These two make a row of each entry in a range of up to ENTRIES_AT_ONCE. `ranks` may be NULL. */
ALWAYS_INLINE bool fill_plain_rows(const set_object *self, zset_range range, uint32_t flags,
                                   entry_form form, const size_t *ranks, PyObject **rows) {
    zset_entry entries[ENTRIES_AT_ONCE];
    size_t count;
    zset_read(self->set, range, flags & ZSET_REVERSE, entries, ENTRIES_AT_ONCE, &count);
    for (size_t i = 0; i < count; i++) {
        row_values row = {ranks ? &ranks[i] : NULL, entries[i].member, &entries[i].score, NULL};
        rows[i] = list_item(self, row, form, count);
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
        row_values row = {ranks ? &ranks[i] : NULL, members[i],
                          &scores[i * self->shape.field_count],
                          columns.payloads ? &payloads[i] : NULL};
        rows[i] = list_item(self, row, form, count);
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
