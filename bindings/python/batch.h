/* Many entries, given as rows, and converted before the set is touched. */
#ifndef ZSET_PYTHON_BATCH_H
#define ZSET_PYTHON_BATCH_H

#include "record_input.h"

/* What holds a member's bytes. */
typedef union {
    PyObject *object; /* a str or a bytes, or NULL if they are borrowed from a set */
    unsigned char packed[8];
} member_storage;

typedef struct {
    PyObject *object; /* NULL for none */
    zset_member bytes;
} batch_payload;

typedef struct {
    const module_state *state;
    set_shape shape; /* that it is converted for */
    size_t count, capacity;
    member_storage *storage;
    zset_entry *entries;
    zset_score *fields;      /* with several fields: all of each entry's, in place of its `score` */
    batch_payload *payloads; /* if the set has that option */
    bool expects_triples;    /* whether a third item is a payload even if it has not */
    zset *source;            /* a private copy of a set, from which the entries borrow */
    clock_reading time;      /* so that two sets with one clock read it once */
    lost_fractions lost;
    zset *target;         /* if not NULL, a new set that takes the entries a chunk at a time */
    size_t written, size; /* how many it has taken, and the bytes of those that wait */
} batch;

batch batch_for(set_object *self);
void drop_batch(batch *all);
#define BATCH(name, self) SCOPED(drop_batch) batch name = batch_for(self)

/* Appends a mapping, or an iterable of pairs and triples. */
bool batch_add_items(batch *all, PyObject *items);

/* Adds those entries to the set. `ttl` may be NULL. */
bool batch_apply(batch *all, set_object *self, uint32_t flags, ttl_input *ttl, size_t *added,
                 size_t *updated);

/* Adds items to a set that no other code can reach yet, and that the caller frees on failure. So
 * they need not all be validated first, and `in_chunks` holds only a few at a time. `clock` is the
 * set's, or NULL. */
bool fill_new_set(const module_state *state, zset *set, PyObject *clock, PyObject *items,
                  bool in_chunks);

/* Gives such a set its time, if it has a ttl. `reading` is as read_clock's `last`. */
bool start_time(const module_state *state, zset *set, PyObject *clock, clock_reading *reading);

#endif
