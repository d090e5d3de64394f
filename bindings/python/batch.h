/* Many members or entries, converted before the set is touched. */
#ifndef ZSET_PYTHON_BATCH_H
#define ZSET_PYTHON_BATCH_H

#include "input.h"

/* What a member's bytes lie in. */
typedef union {
    PyObject *object;
    unsigned char packed[8];
} keeper;

typedef struct {
    int32_t kind;
    bool integers;
    size_t count, capacity;
    keeper *keepers;
    zset_entry *entries;  /* from batch_add_items */
    zset_member *members; /* from batch_of_members */
} batch;

batch batch_for(set_object *self);
void drop_batch(batch *all);
#define BATCH(name, self) SCOPED(drop_batch) batch name = batch_for(self)

/* Appends a mapping, or an iterable of pairs. */
bool batch_add_items(batch *all, set_object *self, PyObject *items);

/* Adds those entries to the set. */
bool batch_apply(const batch *all, set_object *self, uint32_t flags, size_t *added,
                 size_t *updated);

/* Takes an iterable of members. With `strangers`, a bytearray, those of another kind are no error:
 * they are left out, and it gets a flag for each of the iterable's items that says so. */
bool batch_of_members(batch *all, PyObject *members, PyObject *strangers);

/* Under the guard: whether the set is still of the kind that the batch was converted for. */
bool batch_suits(const batch *all, const set_object *self);

#endif
