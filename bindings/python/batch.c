#include "batch.h"

enum { CHUNK_BYTES = 32 * 1024 };

batch batch_for(set_object *self) {
    GUARD(self);
    return (batch){.state = self->state, .kind = self->members};
}

static void release_members(batch *all) {
    if (all->kind != ZSET_INTEGER_MEMBERS)
        for (size_t i = 0; i < all->count; i++) Py_XDECREF(all->storage[i].object);
    all->count = all->size = 0;
}

void drop_batch(batch *all) {
    release_members(all);
    zset_free(all->source);
    PyMem_Free(all->storage);
    PyMem_Free(all->entries);
    PyMem_Free(all->members);
}

bool check_batch_kind(const batch *all, const set_object *self) {
    return all->kind == self->members ||
           FAIL(PyExc_RuntimeError, "the set's members option changed during the call");
}

/* Keeps a member's bytes alive, in the next slot of the storage. */
static zset_member store_member(batch *all, const member_input *member) {
    member_storage *slot = &all->storage[all->count++];
    if (all->kind != ZSET_INTEGER_MEMBERS) {
        slot->object = Py_XNewRef(member->converted ? member->converted : member->object);
        return member->bytes;
    }
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): the caller has made room
    return (zset_member){memcpy(slot->packed, member->bytes.data, 8), 8};
}

/* ---- Writing entries ---- */

static bool write_entries(const batch *all, zset *set, uint32_t flags, size_t *added,
                          size_t *updated) {
    if (all->lost_fraction && options_of(set).scores == ZSET_INTEGER_SCORES)
        return succeeded(ZSET_NOT_WHOLE) || failed_at(all->lost_at);
    zset_status status = zset_add_many(set, all->entries, all->count, flags, added, updated);
    if (succeeded(status)) return true;
    size_t index;
    return zset_validate_entries(set, all->entries, all->count, &index) == status &&
           failed_at(all->written + index);
}

static bool write_chunk(batch *all) {
    if (!write_entries(all, all->target, 0, NULL, NULL)) return false;
    all->written += all->count;
    release_members(all);
    return true;
}

bool batch_apply(const batch *all, set_object *self, uint32_t flags, size_t *added,
                 size_t *updated) {
    GUARD(self);
    return check_batch_kind(all, self) && write_entries(all, self->set, flags, added, updated);
}

/* ---- Collecting entries ---- */

static bool grow_entries(batch *all) {
    size_t capacity = 2 * all->capacity + 8;
    member_storage *storage = all->storage;
    zset_entry *entries = all->entries;
    if (!PyMem_Resize(entries, zset_entry, capacity)) return succeeded(ZSET_NO_MEMORY);
    all->entries = entries;
    if (!PyMem_Resize(storage, member_storage, capacity)) return succeeded(ZSET_NO_MEMORY);
    all->storage = storage;
    all->capacity = capacity;
    if (all->kind == ZSET_INTEGER_MEMBERS)
        for (size_t i = 0; i < all->count; i++) entries[i].member.data = storage[i].packed;
    return true;
}

static inline bool append_entry(batch *all, const member_input *member, zset_score score) {
    if (all->count == all->capacity && !grow_entries(all)) return false;
    zset_entry *entry = &all->entries[all->count];
    *entry = (zset_entry){store_member(all, member), score};
    all->size += sizeof *entry + member->bytes.size;
    return !all->target || all->size < CHUNK_BYTES || write_chunk(all);
}

static bool append_pair(batch *all, PyObject *pair) {
    OWNED *key = NULL;
    OWNED *value = NULL;
    MEMBER(member);
    score_input score;
    size_t index = all->written + all->count;
    if (!to_pair(pair, "a (member, score) pair", &key, &value) ||
        !to_member(all->state, key, &member) ||
        (member.kind != all->kind && !raise_wrong_kind(all->kind, &member)) ||
        !to_score(all->state, value, &score))
        return failed_at(index);
    if (score.lost_fraction && !all->lost_fraction) {
        all->lost_fraction = true;
        all->lost_at = index;
    }
    return append_entry(all, &member, score.value);
}

static zset_status append_borrowed(void *all, const zset_entry *entry) {
    member_input member = {.bytes = entry->member};
    return append_entry(all, &member, entry->score) ? ZSET_OK : ZSET_SKIPPED;
}

/* Makes no Python objects. The members are borrowed, so either the target takes them all under the
 * guard, or they come from a copy, which nothing changes before the batch is applied. */
static bool append_set(batch *all, set_object *other) {
    GUARD(other);
    if (other->members != all->kind && zset_size(other->set))
        return FAIL(PyExc_TypeError, "this set has members=%s, and the other has members=%s",
                    type_of_kind(all->kind)->tp_name, type_of_kind(other->members)->tp_name);
    if (!all->target && !succeeded(zset_copy(other->set, &all->source))) return false;
    const zset *source = all->target ? other->set : all->source;
    return zset_each(source, (zset_range){0, ZSET_ALL}, 0, append_borrowed, all) == ZSET_OK &&
           (!all->target || write_chunk(all));
}

static PyObject *pairs_of(const module_state *state, PyObject *items) {
    if (PyList_CheckExact(items) || PyTuple_CheckExact(items) || PyGen_CheckExact(items))
        return Py_NewRef(items);
    if (PyDict_CheckExact(items))
        return PyObject_CallMethodNoArgs(items, state->keywords[KW_items]);
    return PyObject_CallMethod(state->arrays, "pairs", "(O)", items);
}

bool batch_add_items(batch *all, PyObject *items) {
    if (is_set(all->state, items)) return append_set(all, (set_object *)items);
    OWNED *pairs = pairs_of(all->state, items);
    OWNED *iterator = pairs ? PyObject_GetIter(pairs) : NULL;
    if (!iterator) return false;
    for (;;) {
        OWNED *pair = PyIter_Next(iterator);
        if (!pair) return !PyErr_Occurred();
        if (!append_pair(all, pair)) return false;
    }
}

bool fill_new_set(const module_state *state, zset *set, PyObject *items, bool in_chunks) {
    SCOPED(drop_batch)
    batch all = {state, options_of(set).members, .target = in_chunks ? set : NULL};
    return batch_add_items(&all, items) && write_entries(&all, set, 0, NULL, NULL);
}

/* ---- Collecting members ---- */

bool batch_of_members(batch *all, PyObject *members, PyObject *skipped) {
    OWNED *listed = to_tuple(all->state, "lookup_column", members, "members");
    if (!listed) return false;
    Py_ssize_t count = PyTuple_GET_SIZE(listed);
    if (skipped && PyByteArray_Resize(skipped, count) < 0) return false;
    all->storage = PyMem_New(member_storage, count);
    all->members = PyMem_New(zset_member, count);
    if (!all->storage || !all->members) return PyErr_NoMemory();

    for (size_t i = 0; i < (size_t)count; i++) {
        PyObject *object = PyTuple_GET_ITEM(listed, i);
        MEMBER(member);
        if (!(skipped ? to_lookup_member : to_member)(all->state, object, &member))
            return failed_at(i);
        bool wrong_kind = member.kind != all->kind;
        if (skipped)
            PyByteArray_AS_STRING(skipped)[i] = (char)wrong_kind;
        else if (wrong_kind)
            return raise_wrong_kind(all->kind, &member) || failed_at(i);
        zset_member *slot = &all->members[all->count];
        if (!wrong_kind) *slot = store_member(all, &member);
    }
    return true;
}
