/* A vector that is being run: its sets, the current step's arguments, and its answer so far. */
#ifndef VECTOR_RUN_H
#define VECTOR_RUN_H

#include "vectors/step.h"

#include <zset.h>

enum { VECTOR_MAX_SETS = 12, VECTOR_MAX_SCRATCH = 8, VECTOR_START_TIME = 1000 };

/* No zset_status: what a binding's iterator makes of a zset_order_revision that has moved. */
enum { VECTOR_CHANGED = -1 };

typedef struct {
    const char *name; /* the encoding that every set must have, unless it is "default" */
    int32_t listpack_entries, listpack_value;
} vector_layout;

typedef struct {
    const vector_layout *layout;
    struct {
        char name[16];
        zset *set;
    } sets[VECTOR_MAX_SETS];
    bool has_been_large; /* a set has, and so may stay a skiplist in any layout */
    char cursor[1024];
    double clock;
    struct {
        uint64_t order_revision;
        char mark[1024];
        size_t mark_size; /* 0 before the first entry */
        uint32_t flags;
    } loop;

    /* Of the current step. */
    const char *line;
    vector_step step;
    zset *set, *made; /* the set that its first argument names, and the one that it makes */
    uint32_t flags;
    size_t answered;
    void *scratch[VECTOR_MAX_SCRATCH];
    size_t scratch_count;
} vector_run;

typedef struct {
    const char *name;
    zset_status (*perform)(vector_run *run);
} vector_call;

/* Each ends with a NULL name. */
extern const vector_call vector_member_calls[], vector_range_calls[], vector_set_calls[],
    vector_geo_calls[], vector_record_calls[], vector_array_calls[];

/* Fails the test, naming the step. */
void require(const vector_run *run, bool condition, const char *claim);

/* Zeroed memory that lasts until the step ends. */
void *scratch(vector_run *run, size_t count, size_t size);

/* Where the set of that name is kept; it holds NULL until one is made. */
zset **slot_named(vector_run *run, const char *name);
zset_options options_of(const zset *set);

/* Arguments. The set is argument 0. An option that was not given is NULL, or `fallback`. */
vector_value *argument(const vector_run *run, size_t index);
vector_value *option(const vector_run *run, const char *name);
bool has_option(const vector_run *run, const char *name);
int64_t integer_option(const vector_run *run, const char *name, int64_t fallback);
size_t size_option(const vector_run *run, const char *name, size_t fallback);
const char *text_option(const vector_run *run, const char *name, const char *fallback);
zset_member as_member(vector_value *value);
zset_score as_score(const vector_value *value);
bool is_nil(const vector_value *value);

/* Returns how many fields it wrote. That may be one too many, for the library to refuse. */
typedef zset_score score_fields[ZSET_MAX_FIELDS + 1];
size_t as_fields(const vector_value *value, score_fields fields);

double deadline_after(const vector_run *run, const vector_value *ttl);

/* The step's `ttl` as a deadline, or NULL. */
const double *deadline_option(vector_run *run);

/* The member of argument 1, with the step's payload and deadline but no score. */
zset_record record_argument(vector_run *run);

size_t as_size(const vector_value *value);
zset_member *member_arguments(vector_run *run, size_t *count);

/* Each compares one more value with the step's answer. */
void answer_word(vector_run *run, const char *word);
void answer_truth(vector_run *run, bool truth);
void answer_size(vector_run *run, size_t size);
void answer_integer(vector_run *run, int64_t integer);
void answer_real(vector_run *run, double real);
void answer_member(vector_run *run, zset_member member);
void answer_score(vector_run *run, const zset_score *fields);
void answer_payload(vector_run *run, zset_member payload);

/* These two look the member up, for its later fields and for the payload if the step asks for it.
 */
void answer_entry(vector_run *run, const zset_entry *entry);
void answer_asked_payload(vector_run *run, zset_member member);

void answer_outcome(vector_run *run, zset_outcome outcome);

/* Turns ZSET_NOT_FOUND and ZSET_SKIPPED into the answer `nil`. */
zset_status or_nil(vector_run *run, zset_status status);

#endif
