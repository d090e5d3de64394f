/* What a sorted set must do, said as plainly as possible: sorted arrays and linear scans. It shares
 * no code with the library. */
#ifndef MODEL_H
#define MODEL_H

#include <stdbool.h>
#include <zset.h>

/* ---- Values --------------------------------------------------------------------------------- */

#define MAX_EXACT_INTEGER (INT64_C(1) << 53)

/* Both return -1, 0 or 1. Scores compare exactly, whichever of their fields is set. */
int compare_members(zset_member a, zset_member b);
int compare_scores(zset_score a, zset_score b);

bool starts_with(zset_member member, zset_member prefix);

/* Bit for bit, so that neither -0 nor the wrong field will do. */
bool identical_scores(zset_score a, zset_score b);

zset_status model_validate_bound(zset_score bound);
zset_status model_validate_member(const zset_options *options, zset_member member);

/* A whole score, or the start of one. */
typedef struct {
    size_t count;
    zset_score fields[ZSET_MAX_FIELDS];
} tuple;

tuple single(zset_score score);
size_t field_count(const zset_options *options);
zset_field field_of(const zset_options *options, size_t index);
bool runs_against_first(const zset_options *options, size_t index);

/* Compares the fields that both have. Returns -1, 0 or 1. */
int compare_tuples(const zset_options *options, const tuple *a, const tuple *b);

/* Also converts `score` to what that field of such a set stores. */
zset_status model_validate_field(const zset_options *options, size_t index, zset_score *score);

/* ---- Sets ----------------------------------------------------------------------------------- */

typedef struct {
    zset_member member;
    zset_member payload; /* `data` is NULL for none */
    uint64_t arrival;
    double deadline; /* INFINITY in a set without expiry */
    tuple score;

    /* Of a queue's job. */
    uint64_t attempts, lease;
    bool delayed;     /* it is due by the monotonic clock, */
    double delay_end; /* at this time */
} item;

typedef struct {
    zset_options options;        /* with the defaults filled in */
    item **by_rank, **by_member; /* the same items, in two orders */
    size_t size, capacity;
    uint64_t next_arrival;
    uint64_t changes, reorderings; /* what zset_revision and zset_order_revision follow */
    double time;
    bool is_skiplist, keeps_totals;
    bool is_queue; /* its snapshot has attempts and leases */
} model;

model model_new(zset_options options);

/* Empty, with the same options, time and arrival counter. */
model model_like(const model *source);

model model_copy(const model *source);
void model_clear(model *m);
void model_free(model *m);

/* Negative if `a` comes before `b` in the set's order. */
int model_order(const model *m, const item *a, const item *b);

const item *model_find(const model *m, zset_member member);
const item *model_at(const model *m, size_t rank, uint32_t flags);
size_t model_rank(const model *m, const item *present, uint32_t flags);

/* How many items come before one that need not be present. */
size_t model_count_before(const model *m, const item *key);

/* The first item, in member order, that starts with `prefix`. */
const item *model_find_prefix(const model *m, zset_member prefix);

/* The ranks of the items that pass `test`, which must lie side by side. */
typedef bool (*item_test)(const item *candidate, const void *context);
zset_range model_select(const model *m, item_test test, const void *context, uint32_t flags);
zset_range model_clamp(const model *m, zset_range range);

/* Copies in an item whose member is absent, keeping its arrival. */
void model_insert(model *m, const item *absent);
void model_remove(model *m, const item *present);
void model_replace(model *m, const item *present, const item *successor);

/* Changes an item's payload and deadline, and nothing else. */
void model_amend(model *m, const item *present, zset_member payload, double deadline);

/* Removes an item without that counting as a reordering. */
void model_expire(model *m, const item *present);

/* The same for every item whose deadline is not after `time`. */
void model_expire_until(model *m, double time);

/* ---- Writes: they take fields that model_validate_field has converted ----------------------- */

typedef struct {
    zset_member member;
    tuple score;
    const zset_member *payload;
    const double *deadline;
} record;

/* To a write, a member that a limit on expiry has left behind is absent. */
const item *model_find_live(const model *m, zset_member member);

zset_outcome model_put(model *m, const record *write, uint32_t flags);
zset_outcome model_add(model *m, zset_member member, zset_score score, uint32_t flags);
void model_set_payload(model *m, const item *present, const zset_member *payload);
void model_set_deadline(model *m, const item *present, double deadline);

/* Takes the increment as it was given, and turns it into the score to put. */
zset_status model_plan_incr(const model *m, record *write, uint32_t flags);

/* ---- Totals --------------------------------------------------------------------------------- */

/* One field's sum over a range. */
typedef struct {
    zset_score value;
    bool overflows;    /* an integer sum is past 64 bits */
    bool may_overflow; /* some order of adding finite floats reaches an infinity */
    double tolerance;  /* how far apart two orders of adding can end */
} field_sum;

field_sum model_sum(const model *m, zset_range range, uint32_t flags, size_t field);

/* ---- Algebra: each `result` is to be freed, whatever the status ----------------------------- */

typedef struct {
    const model *const *inputs;
    size_t count;
    const zset_score *weights;
    zset_aggregate aggregate;
} formula;

zset_status model_union(const formula *terms, model *result);
zset_status model_intersection(const formula *terms, model *result);
zset_status model_difference(const formula *terms, model *result);
model model_subset(const model *m, const zset_member *members, size_t count);
bool model_equal(const model *a, const model *b);

/* ---- Comparing with the library: each aborts on a difference -------------------------------- */

void require_entry(const zset_entry *entry, const item *expected);
void require_score(const zset_score *fields, const tuple *expected);

/* Row `index` of the columns that are not NULL. */
void require_row(const zset_columns *columns, size_t index, const item *expected);

void require_valid(const zset *set);

/* The options, the encoding, the time and every entry. */
void require_match(const zset *set, const model *m);

/* The same for a queue, with each job's attempts and lease, and the form of its snapshot. */
void require_jobs(const zset_queue *queue, const model *m);

/* Whether a replayed set that would fit a listpack is one is the library's choice. */
void take_encoding(model *m, const zset *set);

/* What the set's snapshot, or a file, holds by the documented format. */
model model_of_snapshot(const zset *set);
model model_of_file(const char *path);

/* A hash of what a file must keep: the options, and the items that are not due, in order. The
 * numbers of arrivals and leases are the library's choice, and are left out. */
uint64_t fingerprint_of(const model *m);
uint64_t fingerprint_of_file(const char *path);

#endif
