#include "output.h"

enum { ENTRIES_AT_ONCE = 64 };

bool is_ascii(zset_member member) {
    const unsigned char *bytes = member.data;
    uint64_t seen = 0, word;
    if (member.size < sizeof word) {
        for (size_t at = 0; at < member.size; at++) seen |= bytes[at];
    } else {
        size_t last = member.size - sizeof word;
        memcpy(&seen, bytes + last, sizeof word);
        for (size_t at = 0; at < last; at += sizeof word) {
            memcpy(&word, bytes + at, sizeof word);
            seen |= word;
        }
    }
    return !(seen & 0x8080808080808080);
}

PyObject *from_member(const set_object *self, zset_member member) {
    Py_ssize_t size = (Py_ssize_t)member.size;
    if (self->members == ZSET_BYTES_MEMBERS) return PyBytes_FromStringAndSize(member.data, size);
    if (self->members == ZSET_INTEGER_MEMBERS)
        return PyLong_FromLongLong(zset_unpack_integer(member));
    if (size < 2 || !is_ascii(member)) return PyUnicode_DecodeUTF8(member.data, size, NULL);
    PyObject *text = PyUnicode_New(size, 127);
    if (text) memcpy(PyUnicode_1BYTE_DATA(text), member.data, member.size);
    return text;
}

PyObject *tuple_of(PyObject *first, PyObject *second) {
    PyObject *pair = first && second ? PyTuple_New(2) : NULL;
    if (pair) {
        PyTuple_SET_ITEM(pair, 0, first);
        PyTuple_SET_ITEM(pair, 1, second);
    } else {
        Py_XDECREF(first);
        Py_XDECREF(second);
    }
    return pair;
}

PyObject *from_entry(const set_object *self, const zset_entry *entry, entry_form form) {
    if (form == AS_MEMBER) return from_member(self, entry->member);
    if (form == AS_SCORE) return from_score(self, entry->score);
    return tuple_of(from_member(self, entry->member), from_score(self, entry->score));
}

bool put_entries(const set_object *self, PyObject *list, size_t at, const zset_entry *entries,
                 size_t count, entry_form form) {
    for (size_t i = 0; i < count; i++) {
        PyObject *item = from_entry(self, &entries[i], form);
        if (!item) return false;
        PyList_SET_ITEM(list, at + i, item);
    }
    return true;
}

PyObject *from_rank(const set_object *self, size_t rank, uint32_t flags, entry_form form) {
    zset_entry entry;
    size_t count;
    zset_read(self->set, (zset_range){rank, 1}, flags & ZSET_REVERSE, &entry, 1, &count);
    return from_entry(self, &entry, form);
}

PyObject *from_range(const set_object *self, zset_range range, uint32_t flags, entry_form form) {
    OWNED *list = PyList_New((Py_ssize_t)range.count);
    for (size_t done = 0, count; list && done < range.count; done += count) {
        zset_entry entries[ENTRIES_AT_ONCE];
        zset_read(self->set, (zset_range){range.first + done, range.count - done},
                  flags & ZSET_REVERSE, entries, ENTRIES_AT_ONCE, &count);
        if (!put_entries(self, list, done, entries, count, form)) return NULL;
    }
    return Py_XNewRef(list);
}

PyObject *list_items(set_object *self) {
    GUARD_AND_BUILD(self);
    return from_range(self, all_ranks(self), 0, AS_ITEM);
}

PyObject *remove_if_read(set_object *self, zset_range range, uint32_t flags, PyObject *result) {
    if (result) zset_remove_range(self->set, range, flags & ZSET_REVERSE, NULL);
    return result;
}
