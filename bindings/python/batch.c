#include "batch.h"

#include "durable.h"
#include "long_read.h"

enum { CHUNK_BYTES = 32 * 1024 };

batch batch_for(set_object *self) {
    return (batch){.state = self->state, .shape = current_shape(self)};
}

static void release_members(batch *all) {
    if (all->shape.members != ZSET_INTEGER_MEMBERS)
        for (size_t i = 0; i < all->count; i++) Py_XDECREF(all->storage[i].object);
    if (all->payloads)
        for (size_t i = 0; i < all->count; i++) Py_XDECREF(all->payloads[i].object);
    all->count = all->size = 0;
}

void drop_batch(batch *all) {
    release_members(all);
    zset_free(all->source);
    Py_XDECREF(all->time.clock);
    PyMem_Free(all->storage);
    PyMem_Free(all->entries);
    if (all->fields) PyMem_Free(all->fields);
    if (all->payloads) PyMem_Free(all->payloads);
}

static PyObject *holder_of(const member_input *value) {
    return value->converted ? value->converted : value->object;
}

/* Keeps a member's bytes alive, in the next slot of the storage. */
static zset_member store_member(batch *all, const member_input *member) {
    member_storage *slot = &all->storage[all->count++];
    if (all->shape.members != ZSET_INTEGER_MEMBERS) {
        slot->object = Py_XNewRef(holder_of(member));
        return member->bytes;
    }
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): the caller has made room
    return (zset_member){memcpy(slot->packed, member->bytes.data, 8), 8};
}

/* ---- Writing entries ---- */

typedef struct {
    uint32_t flags;
    const double *deadline;
    size_t *added, *updated;
    const set_object *owner; /* NULL for a new set */
} write_request;

static const write_request plain_write = {0};

static bool was_written(const write_request *how, zset_status status) {
    return how->owner && status != ZSET_OK ? raise_write_error(how->owner, status)
                                           : succeeded(status);
}

static bool write_records(const batch *all, zset *set, const write_request *how) {
    SCOPED(drop_memory) void *memory = PyMem_New(zset_record, all->count);
    zset_record *records = memory;
    if (!records) return succeeded(ZSET_NO_MEMORY);
    size_t width = all->shape.field_count, index;
    for (size_t i = 0; i < all->count; i++) {
        const zset_entry *entry = &all->entries[i];
        bool has_payload = all->payloads && all->payloads[i].object;
        records[i] =
            (zset_record){entry->member, all->fields ? &all->fields[i * width] : &entry->score,
                          width, has_payload ? &all->payloads[i].bytes : NULL, how->deadline};
    }
    zset_status status =
        zset_put_many(set, records, all->count, how->flags, how->added, how->updated, NULL);
    return was_written(how, status) ||
           (zset_validate_records(set, records, all->count, &index) == status &&
            failed_at(all->written + index));
}

static bool write_entries(const batch *all, zset *set, const write_request *how) {
    if (all->shape.field_count > 1 || all->payloads || how->deadline)
        return write_records(all, set, how);
    size_t index;
    zset_status status =
        zset_add_many(set, all->entries, all->count, how->flags, how->added, how->updated);
    return was_written(how, status) ||
           (zset_validate_entries(set, all->entries, all->count, &index) == status &&
            failed_at(all->written + index));
}

static bool write_chunk(batch *all) {
    if (!check_whole(&all->lost, &all->shape) || !write_entries(all, all->target, &plain_write))
        return false;
    all->written += all->count;
    release_members(all);
    return true;
}

bool batch_apply(batch *all, set_object *self, uint32_t flags, ttl_input *ttl, size_t *added,
                 size_t *updated) {
    GUARD_OR_RETURN(self, WRITE_ACCESS, &all->time, false);
    if (!check_same_fields(self, &all->shape)) return false;
    if (all->shape.payloads != self->shape.payloads) return raise_option_changed("payloads");
    write_request how = {flags, ttl ? deadline_of(ttl) : NULL, added, updated, self};
    return check_same_members(self, all->shape.members) && check_whole(&all->lost, &self->shape) &&
           (!how.deadline || find_deadline(self, ttl)) && write_entries(all, self->set, &how) &&
           commit(self, ZSET_OK);
}

/* ---- Collecting entries ---- */

/* Unlike PyMem_Resize, it keeps the array if it fails. */
#define GROW(array, count)                                                                         \
    (resized = PyMem_Realloc(array, (count) * sizeof *(array)), resized && ((array) = resized))

static bool grow_entries(batch *all) {
    size_t capacity = 2 * all->capacity + 8, width = all->shape.field_count;
    void *resized;
    if (!GROW(all->entries, capacity) || !GROW(all->storage, capacity) ||
        (width > 1 && !GROW(all->fields, capacity * width)) ||
        (all->shape.payloads && !GROW(all->payloads, capacity)))
        return succeeded(ZSET_NO_MEMORY);
    all->capacity = capacity;
    if (all->shape.members == ZSET_INTEGER_MEMBERS)
        for (size_t i = 0; i < all->count; i++)
            all->entries[i].member.data = all->storage[i].packed;
    return true;
}

/* `payload` may be NULL. */
static inline bool append_entry(batch *all, const member_input *member, const zset_score *score,
                                const member_input *payload) {
    if (all->count == all->capacity && !grow_entries(all)) return false;
    size_t at = all->count, width = all->shape.field_count;
    all->entries[at] = (zset_entry){store_member(all, member), *score};
    all->size += sizeof(zset_entry) + member->bytes.size;
    if (all->fields) memcpy(&all->fields[at * width], score, width * sizeof *score);
    if (all->payloads) {
        all->payloads[at] = payload ? (batch_payload){Py_NewRef(holder_of(payload)), payload->bytes}
                                    : (batch_payload){0};
        all->size += all->payloads[at].bytes.size;
    }
    return !all->target || all->size < CHUNK_BYTES || write_chunk(all);
}

static bool append_with_payload(batch *all, const member_input *member, const zset_score *score,
                                PyObject *object) {
    MEMBER(payload);
    if (!check_has_payloads(&all->shape) || !to_payload(all->state, object, &payload) ||
        (payload.object && !check_payload(&all->shape, &payload)))
        return failed_at(all->written + all->count);
    return append_entry(all, member, score, payload.object ? &payload : NULL);
}

static bool append_row(batch *all, PyObject *item) {
    const set_shape *shape = &all->shape;
    const char *what = shape->payloads ? "a (member, score) pair, or a triple with a payload"
                                       : "a (member, score) pair";
    OWNED *row = to_row(item, what, shape->payloads || all->expects_triples ? 3 : 2);
    MEMBER(member);
    score_input score;
    size_t index = all->written + all->count;
    if (!row || !to_member(all->state, PyTuple_GET_ITEM(row, 0), &member) ||
        (member.kind != shape->members && !raise_wrong_kind(shape->members, &member)) ||
        !to_score(all->state, PyTuple_GET_ITEM(row, 1), &score) || !check_length(shape, &score))
        return failed_at(index);
    note_lost_fractions(&all->lost, score.lost_fractions, index);
    if (PyTuple_GET_SIZE(row) == 2) return append_entry(all, &member, score.fields, NULL);
    return append_with_payload(all, &member, score.fields, PyTuple_GET_ITEM(row, 2));
}

static bool append_borrowed(batch *all, const zset *source) {
    enum { AT_ONCE = 128 };
    zset_member members[AT_ONCE];
    zset_score scores[AT_ONCE];
    size_t width = all->shape.field_count;
    for (size_t done = 0, count; done < zset_size(source); done += count) {
        zset_read_columns(source, (zset_range){done, ZSET_ALL}, 0,
                          &(zset_columns){.members = members, .scores = scores}, AT_ONCE / width,
                          &count);
        for (size_t i = 0; i < count; i++)
            if (!append_entry(all, &(member_input){.bytes = members[i]}, &scores[i * width], NULL))
                return false;
    }
    return true;
}

static bool check_alike(const set_shape *mine, const set_shape *other) {
    if (other->members != mine->members)
        return FAIL(PyExc_TypeError, "this set has members=%s, and the other has members=%s",
                    type_of_kind(mine->members)->tp_name, type_of_kind(other->members)->tp_name);
    return other->field_count == mine->field_count ||
           FAIL(mine->field_count == 1 ? PyExc_TypeError : PyExc_ValueError,
                "the sets' scores differ in their number of fields: %d here, and %d in the other",
                mine->field_count, other->field_count);
}

/* Makes no Python objects. The members are borrowed, so either the target takes them all under the
 * guard, or they come from a copy, which nothing changes before the batch is applied. */
static bool append_set(batch *all, set_object *other) {
    GUARD_OR_RETURN(other, LONG_READ_ACCESS, &all->time, false);
    if (zset_size(other->set) && !check_alike(&all->shape, &other->shape)) return false;
    if (all->target) return append_borrowed(all, other->set) && write_chunk(all);
    return succeeded(copy_guarded(other, &all->source)) && append_borrowed(all, all->source);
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
        OWNED *item = PyIter_Next(iterator);
        if (!item) return !PyErr_Occurred();
        if (!append_row(all, item)) return false;
    }
}

bool start_time(const module_state *state, zset *set, PyObject *clock, clock_reading *reading) {
    double now;
    return !shape_of(set).expires ||
           (read_clock(state, clock, reading, &now) && succeeded(zset_expire(set, now, 0, NULL)));
}

bool fill_new_set(const module_state *state, zset *set, PyObject *clock, PyObject *items,
                  bool in_chunks) {
    SCOPED(drop_batch)
    batch all = {state, shape_of(set), .target = in_chunks ? set : NULL};
    return start_time(state, set, clock, &all.time) && batch_add_items(&all, items) &&
           check_whole(&all.lost, &all.shape) && write_entries(&all, set, &plain_write);
}
