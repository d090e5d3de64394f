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

/* Also converts `score` to what such a set stores. */
zset_status model_validate_score(const zset_options *options, zset_score *score);

/* ---- Sets ----------------------------------------------------------------------------------- */

typedef struct {
    zset_member member;
    zset_score score;
    uint64_t arrival;
} item;

typedef struct {
    zset_options options;        /* with the defaults filled in */
    item **by_rank, **by_member; /* the same items, in two orders */
    size_t size, capacity;
    uint64_t next_arrival;
    uint64_t changes;
    bool is_skiplist;
} model;

model model_new(zset_options options);
model model_copy(const model *source);
void model_clear(model *m);
void model_free(model *m);

/* Negative if `a` comes before `b` in the set's order. */
int model_order(const model *m, const item *a, const item *b);

const item *model_find(const model *m, zset_member member);
const item *model_at(const model *m, size_t rank, uint32_t flags);
size_t model_rank(const model *m, const item *present, uint32_t flags);

/* The first item, in member order, that starts with `prefix`. */
const item *model_find_prefix(const model *m, zset_member prefix);

/* The ranks of the items that pass `test`, which must lie side by side. */
typedef bool (*item_test)(const item *candidate, const void *context);
zset_range model_select(const model *m, item_test test, const void *context, uint32_t flags);
zset_range model_clamp(const model *m, zset_range range);

/* Copies in an item whose member is absent, keeping its arrival. */
void model_insert(model *m, const item *absent);
void model_remove(model *m, const item *present);

/* These take scores that model_validate_score has converted. */
zset_outcome model_add(model *m, zset_member member, zset_score score, uint32_t flags);
zset_status model_plan_incr(const model *m, zset_member member, zset_score by, uint32_t flags,
                            zset_score *result);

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
void require_valid(const zset *set);

/* The options, the encoding and every entry. */
void require_match(const zset *set, const model *m);

#endif
