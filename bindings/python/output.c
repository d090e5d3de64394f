#include "output.h"

enum { ENTRIES_AT_ONCE = 64 };

bool is_ascii(zset_member text) {
    const unsigned char *bytes = text.data;
    uint64_t seen = 0, word;
    if (text.size < sizeof word) {
        for (size_t at = 0; at < text.size; at++) seen |= bytes[at];
    } else {
        size_t last = text.size - sizeof word;
        memcpy(&seen, bytes + last, sizeof word);
        for (size_t at = 0; at < last; at += sizeof word) {
            memcpy(&word, bytes + at, sizeof word);
            seen |= word;
        }
    }
    return !(seen & 0x8080808080808080);
}

static inline PyObject *from_bytes(int32_t kind, zset_member bytes) {
    Py_ssize_t size = (Py_ssize_t)bytes.size;
    if (kind == ZSET_BYTES_MEMBERS) return PyBytes_FromStringAndSize(bytes.data, size);
    if (kind == ZSET_INTEGER_MEMBERS) return PyLong_FromLongLong(zset_unpack_integer(bytes));
    if (size < 2 || !is_ascii(bytes)) return PyUnicode_DecodeUTF8(bytes.data, size, NULL);
    PyObject *text = PyUnicode_New(size, 127);
    if (text) memcpy(PyUnicode_1BYTE_DATA(text), bytes.data, bytes.size);
    return text;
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
    for (size_t i = 0; score && i < self->shape.field_count; i++) {
        PyObject *field = from_field(is_integer_field(&self->shape, i), fields[i]);
        if (!field) return NULL;
        PyTuple_SET_ITEM(score, i, field);
    }
    return Py_XNewRef(score);
}

/* ---- Lists of entries ---- */

typedef struct {
    zset_member members[ENTRIES_AT_ONCE], payloads[ENTRIES_AT_ONCE];
    zset_score scores[ENTRIES_AT_ONCE * ZSET_MAX_FIELDS];
} entry_columns;

/* Reads the first entries of a range, and returns how many. */
static size_t read_entries(const set_object *self, zset_range range, uint32_t flags,
                           entry_columns *read) {
    zset_columns columns = {read->members, read->scores,
                            flags & WITH_PAYLOADS ? read->payloads : NULL, NULL};
    size_t count;
    zset_read_columns(self->set, range, flags & ZSET_REVERSE, &columns, ENTRIES_AT_ONCE, &count);
    return count;
}

static inline PyObject *from_read(const set_object *self, const entry_columns *read, size_t at,
                                  uint32_t flags, entry_form form) {
    const zset_score *score = &read->scores[at * self->shape.field_count];
    if (!(flags & WITH_PAYLOADS)) return from_entry(self, read->members[at], score, form);
    PyObject *row[] = {from_member(self, read->members[at]), from_score(self, score),
                       from_payload(self, read->payloads[at])};
    return tuple_of_items(row, Py_ARRAY_LENGTH(row));
}

PyObject *from_rank(const set_object *self, size_t rank, uint32_t flags, entry_form form) {
    entry_columns read;
    read_entries(self, (zset_range){rank, 1}, flags, &read);
    return from_read(self, &read, 0, flags, form);
}

PyObject *from_range(const set_object *self, zset_range range, uint32_t flags, entry_form form) {
    OWNED *list = check_rows(self, flags) ? PyList_New((Py_ssize_t)range.count) : NULL;
    for (size_t done = 0, count; list && done < range.count; done += count) {
        entry_columns read;
        zset_range rest = {range.first + done, range.count - done};
        count = read_entries(self, rest, flags, &read);
        for (size_t i = 0; i < count; i++) {
            PyObject *item = from_read(self, &read, i, flags, form);
            if (!item) return NULL;
            PyList_SET_ITEM(list, done + i, item);
        }
    }
    return Py_XNewRef(list);
}

static PyObject *from_standing(const set_object *self, size_t rank, const entry_columns *read,
                               size_t at, uint32_t flags) {
    PyObject *row[4] = {PyLong_FromSize_t(rank), from_member(self, read->members[at]),
                        from_score(self, &read->scores[at * self->shape.field_count])};
    if (!(flags & WITH_PAYLOADS)) return tuple_of_items(row, 3);
    row[3] = from_payload(self, read->payloads[at]);
    return tuple_of_items(row, 4);
}

PyObject *from_standings(const set_object *self, zset_range range, uint32_t flags) {
    OWNED *list = check_rows(self, flags) ? PyList_New((Py_ssize_t)range.count) : NULL;
    for (size_t done = 0, count; list && done < range.count; done += count) {
        entry_columns read;
        size_t ranks[ENTRIES_AT_ONCE];
        zset_range rest = {range.first + done, range.count - done};
        count = read_entries(self, rest, flags, &read);
        zset_read_ranks(self->set, rest, library_flags(flags), ranks, count, &count);
        for (size_t i = 0; i < count; i++) {
            PyObject *row = from_standing(self, ranks[i], &read, i, flags);
            if (!row) return NULL;
            PyList_SET_ITEM(list, done + i, row);
        }
    }
    return Py_XNewRef(list);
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

PyObject *remove_if_read(set_object *self, zset_range range, uint32_t flags, PyObject *result) {
    if (result) zset_remove_range(self->set, range, flags & ZSET_REVERSE, NULL);
    return result;
}
