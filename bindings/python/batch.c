#include "batch.h"

#include "output.h"

batch batch_for(set_object *self) {
    GUARD(self);
    return (batch){.kind = self->members, .integers = self->integers};
}

void drop_batch(batch *all) {
    if (all->kind != ZSET_INTEGER_MEMBERS)
        for (size_t i = 0; i < all->count; i++) Py_DECREF(all->keepers[i].object);
    PyMem_Free(all->keepers);
    PyMem_Free(all->entries);
    PyMem_Free(all->members);
}

bool batch_suits(const batch *all, const set_object *self) {
    return all->kind == self->members ||
           FAIL(PyExc_RuntimeError, "the set's members option changed during the call");
}

/* Keeps a member's bytes alive, in a slot that there is room for. */
static zset_member keep(batch *all, const member_input *member) {
    keeper *slot = &all->keepers[all->count++];
    if (all->kind != ZSET_INTEGER_MEMBERS) {
        slot->object = Py_NewRef(member->copy ? member->copy : member->object);
        return member->bytes;
    }
    return (zset_member){memcpy(slot->packed, member->packed, 8), 8};
}

static bool grow_entries(batch *all) {
    size_t capacity = 2 * all->capacity + 8;
    keeper *keepers = all->keepers;
    zset_entry *entries = all->entries;
    if (!PyMem_Resize(entries, zset_entry, capacity)) return PyErr_NoMemory();
    all->entries = entries;
    if (!PyMem_Resize(keepers, keeper, capacity)) return PyErr_NoMemory();
    all->keepers = keepers;
    all->capacity = capacity;
    if (all->kind == ZSET_INTEGER_MEMBERS)
        for (size_t i = 0; i < all->count; i++) entries[i].member.data = keepers[i].packed;
    return true;
}

static bool add_pair(batch *all, PyObject *pair) {
    OWNED *key = NULL;
    OWNED *value = NULL;
    MEMBER(member);
    zset_score score;
    if (!to_pair(pair, "a (member, score) pair", &key, &value) || !to_member(key, &member))
        return false;
    if (member.kind != all->kind) return raise_wrong_kind(all->kind, key);
    if (!to_score(value, all->integers, &score)) return false;
    if (all->count == all->capacity && !grow_entries(all)) return false;
    zset_entry *entry = &all->entries[all->count];
    *entry = (zset_entry){keep(all, &member), score};
    return true;
}

static PyObject *pairs_of(set_object *self, PyObject *items) {
    if (PyList_CheckExact(items) || PyTuple_CheckExact(items)) return Py_NewRef(items);
    if (PyObject_TypeCheck(items, (PyTypeObject *)self->state->set_type))
        return list_items((set_object *)items);
    OWNED *method = NULL;
    if (!find_attribute(items, "items", &method)) return NULL;
    if (method) return PyObject_CallNoArgs(method);
    if (!find_attribute(items, "keys", &method)) return NULL;
    if (!method) return Py_NewRef(items);
    OWNED *dict = PyObject_CallOneArg((PyObject *)&PyDict_Type, items);
    return dict ? PyDict_Items(dict) : NULL;
}

bool batch_add_items(batch *all, set_object *self, PyObject *items) {
    OWNED *pairs = pairs_of(self, items);
    OWNED *iterator = pairs ? PyObject_GetIter(pairs) : NULL;
    if (!iterator) return false;
    for (;;) {
        OWNED *pair = PyIter_Next(iterator);
        if (!pair) return !PyErr_Occurred();
        if (!add_pair(all, pair)) return false;
    }
}

bool batch_apply(const batch *all, set_object *self, uint32_t flags, size_t *added,
                 size_t *updated) {
    GUARD(self);
    return batch_suits(all, self) &&
           succeeded(zset_add_many(self->set, all->entries, all->count, flags, added, updated));
}

bool batch_of_members(batch *all, PyObject *members, PyObject *strangers) {
    if (PyUnicode_Check(members) || PyBytes_Check(members))
        return FAIL(PyExc_TypeError, "expected an iterable of members, not one %s",
                    Py_TYPE(members)->tp_name);
    OWNED *listed = PySequence_Tuple(members);
    if (!listed) return false;
    Py_ssize_t count = PyTuple_GET_SIZE(listed);
    if (strangers && PyByteArray_Resize(strangers, count) < 0) return false;
    all->keepers = PyMem_New(keeper, count);
    all->members = PyMem_New(zset_member, count);
    if (!all->keepers || !all->members) return PyErr_NoMemory();

    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *object = PyTuple_GET_ITEM(listed, i);
        MEMBER(member);
        if (!(strangers ? to_sought_member : to_member)(object, &member)) return false;
        bool is_stranger = member.kind != all->kind;
        if (strangers)
            PyByteArray_AS_STRING(strangers)[i] = (char)is_stranger;
        else if (is_stranger)
            return raise_wrong_kind(all->kind, object);
        zset_member *slot = &all->members[all->count];
        if (!is_stranger) *slot = keep(all, &member);
    }
    return true;
}
