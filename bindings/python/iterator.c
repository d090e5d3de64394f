/* Iterators. Each reads a few entries ahead, and fails once the set's order has changed.
 *
 * Two kinds of change let it go on. After a write of a payload, ranks stand but borrowed members do
 * not, so it reads those again. Expiry moves ranks too, and gives no warning. So over a set with a
 * ttl it keeps copies of the members that it has read, to skip those that have gone, and a mark of
 * the last, to find its rank again. */
#include "output.h"
#include "views.h"

enum { FIRST_READ = 4, LATER_READS = 32, MOST_COPIED = 4096, MARK_OVERHEAD = 80 };

typedef struct {
    view_object view;
    uint64_t generation, order_revision; /* the set's, when the loop began */
    uint64_t revision;                   /* when the entries were read */
    bool finished;
    size_t rank; /* of the entry after those read */
    size_t next, count;
    char *copies; /* with a ttl: what `members` and `mark` point into */
    zset_member mark;
    zset_member members[LATER_READS];
    zset_score scores[LATER_READS]; /* with several fields, of fewer entries */
} iterator_object;

static bool note_revisions(iterator_object *self, set_object *owner) {
    LOCK(owner);
    if (!check_open(owner)) return false;
    self->generation = owner->generation;
    self->order_revision = zset_order_revision(owner->set);
    self->revision = zset_revision(owner->set);
    return true;
}

PyObject *iterator_new(set_object *owner, entry_form form, uint32_t flags) {
    iterator_object *self =
        (iterator_object *)view_allocate(owner->state->iterator_type, owner, form, flags);
    if (!self) return NULL;
    self->finished = false;
    self->copies = NULL;
    self->rank = self->next = self->count = 0;
    if (!note_revisions(self, owner)) Py_CLEAR(self);
    return (PyObject *)self;
}

static void iterator_dealloc(iterator_object *self) {
    if (self->copies) PyMem_Free(self->copies);
    view_dealloc(&self->view);
}

/* Copies the members just read, and marks the last. It lowers `count` to copy few long ones. */
static bool copy_members(iterator_object *self, size_t *count) {
    size_t size = 0, taken = 0;
    while (taken < *count && size < MOST_COPIED) size += self->members[taken++].size;
    size_t mark_room = self->members[taken - 1].size + MARK_OVERHEAD;
    char *copies = PyMem_Realloc(self->copies, size + mark_room);
    if (!copies) return succeeded(ZSET_NO_MEMORY);
    self->copies = copies;
    for (zset_member *member = self->members; member < self->members + taken; member++) {
        member->data = memcpy(copies, member->data, member->size);
        copies += member->size;
    }
    *count = taken;
    self->mark.data = copies;
    zset_mark(self->view.owner->set, self->rank + taken - 1, self->view.flags, copies, mark_room,
              &self->mark.size);
    return true;
}

static bool read_ahead(iterator_object *self) {
    const set_object *owner = self->view.owner;
    uint64_t revision = zset_revision(owner->set);
    if (self->copies && self->revision != revision)
        zset_find_mark(owner->set, self->mark, self->view.flags, &self->rank);
    self->revision = revision;
    size_t count = self->rank ? LATER_READS / owner->shape.field_count : FIRST_READ;
    zset_read_columns(owner->set, (zset_range){self->rank, ZSET_ALL}, self->view.flags,
                      &(zset_columns){.members = self->members, .scores = self->scores}, count,
                      &count);
    if (count && owner->shape.expires && !copy_members(self, &count)) return false;
    self->rank += count;
    self->next = 0;
    self->count = count;
    self->finished = !count;
    return true;
}

static bool raise_changed(void) {
    return FAIL(PyExc_RuntimeError, "the set changed during iteration");
}

/* The set has been written to since the entries were read. Passes over those that are no good. */
static bool skip_stale(iterator_object *self) {
    const set_object *owner = self->view.owner;
    if (self->order_revision != zset_order_revision(owner->set)) return raise_changed();
    if (!owner->shape.expires) {
        self->rank -= self->count - self->next;
        self->next = self->count;
    }
    zset_score score;
    while (self->next < self->count &&
           zset_get(owner->set, self->members[self->next], &score) != ZSET_OK)
        self->next++;
    return true;
}

static bool is_ready(iterator_object *self) {
    const set_object *owner = self->view.owner;
    if (self->finished) return false;
    if (UNLIKELY(self->generation != owner->generation)) return raise_changed();
    if (UNLIKELY(self->revision != zset_revision(owner->set)) && !skip_stale(self)) return false;
    return self->next < self->count || (read_ahead(self) && !self->finished);
}

static PyObject *iterator_next(iterator_object *self) {
    set_object *owner = self->view.owner;
    GUARD(owner);
    if (!is_ready(self)) return NULL;
    zset_member member = self->members[self->next];
    const zset_score *score = &self->scores[self->next * owner->shape.field_count];
    PyObject *item = from_entry(owner, member, score, self->view.form);
    self->next += item != NULL;
    return item;
}

static PyType_Slot iterator_slots[] = {
    {Py_tp_iter, PyObject_SelfIter},
    {Py_tp_iternext, iterator_next},
    {Py_tp_traverse, view_traverse},
    {Py_tp_dealloc, iterator_dealloc},
    {0},
};

PyType_Spec iterator_spec = {"zset.ZSetIterator", sizeof(iterator_object), 0,
                             VIEW_FLAGS | Py_TPFLAGS_IMMUTABLETYPE, iterator_slots};
