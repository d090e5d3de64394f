/* Turns a choice stream into calls on a few sets, and holds every answer to the model's. The seeded
 * tests, the allocation-failure tests, the thread test and the operation fuzzer are all this
 * driver.
 *
 * The first set grows to a ceiling, drains to nothing and grows again. The others are smaller, or
 * are results made from it, and serve as further inputs. */
#ifndef DRIVER_H
#define DRIVER_H

#include "model/model.h"
#include "support/choices.h"
#include "support/heap.h"

enum {
    KIND_COMBINATIONS = 2 * 3 * 2 * 2, /* scores, members, descending, ties */
    SUBJECT_COUNT = 3,
    MAX_DRAWN_MEMBER = 5000,
    MAX_CURSOR = 2 * MAX_DRAWN_MEMBER,
    STATUS_LIMIT = 128
};

/* What a run's first set may have beyond a score for each member. */
enum {
    WITH_FIELDS = 1 << 0,
    WITH_PAYLOADS = 1 << 1,
    WITH_EXPIRY = 1 << 2,
    WITH_CAP = 1 << 3,
    WITH_TOTALS = 1 << 4,
    FEATURE_COMBINATIONS = 1 << 5,
    WITH_EVERYTHING = FEATURE_COMBINATIONS - 1
};

/* The shapes of most of a run's scores and members. A few of every other shape get in too, but
 * for EQUAL_SCORES, which lex ranges need, and WEIGHT_SCORES, which weighted draws need. */
typedef enum {
    EQUAL_SCORES,
    FEW_SCORES,
    DECIMAL_SCORES,
    RANDOM_SCORES,
    NEIGHBOURING_SCORES,
    RISING_SCORES,
    FALLING_SCORES,
    EXTREME_SCORES,
    PLACE_SCORES,
    WEIGHT_SCORES,
    CANCELLING_SCORES,
    SCORE_SHAPES
} score_shape;

typedef enum {
    NUMBERED_MEMBERS,
    RISING_MEMBERS,
    BINARY_MEMBERS,
    RELATED_MEMBERS,
    RAGGED_MEMBERS,
    MEMBER_SHAPES
} member_shape;

typedef enum { SHORT_PAYLOADS, EVEN_PAYLOADS, RAGGED_PAYLOADS, PAYLOAD_SHAPES } payload_shape;

typedef struct {
    zset_options options; /* of the first set */
    unsigned features;
    score_shape scores, more_scores[ZSET_MAX_FIELDS - 1];
    member_shape members;
    payload_shape payloads;
    double start_time;
    size_t totals_size; /* the first set keeps no totals until it has been this large */
    size_t prefix_size;
    size_t ceiling;
    size_t audit_interval; /* steps between O(n) checks, and between O(n) calls */
    bool default_allocator;
    bool writes_only; /* and only to the first set */
    const char *file; /* to save to and load from, or NULL */
} plan;

/* A cursor or a mark, and the entry that it follows. */
typedef struct {
    size_t size; /* 0 if there is none */
    char bytes[MAX_CURSOR];
    uint32_t direction;
    uint8_t member[MAX_DRAWN_MEMBER];
    size_t member_size;
    tuple score;
    uint64_t arrival;
} saved_gap;

typedef struct {
    zset *set;
    model model;

    /* After the last step: the set's numbers, the model's, and an entry that was read. */
    uint64_t revision, order_revision, changes, reorderings;
    zset_member borrowed_member, borrowed_payload;
    size_t borrowed_rank;

    saved_gap cursor, mark;
} subject;

typedef struct scratch_block scratch_block;

typedef struct {
    plan plan;
    choice_stream choices;
    heap heap;
    subject subjects[SUBJECT_COUNT];
    size_t steps, cycles; /* a cycle is a growth and a drain */
    size_t serial;        /* behind rising and falling values */
    size_t cycle_start;   /* as a step */
    size_t steps_at_cap;  /* in this cycle */
    double now;
    bool draining;
    bool reads_only;

    /* With this, a write may return ZSET_SYSTEM or ZSET_FILE_FAILED. That step then leaves the
     * model as it was and the set unchecked, and its status in `refusal`. */
    bool disk_may_fail;
    zset_status refusal;
    bool only_expired; /* the last step was a zset_expire */

    /* The step under way. */
    bool errors[STATUS_LIMIT]; /* the call must return one of these, if there are any */
    bool may_run_out;
    size_t earlier_failures;
    scratch_block *scratch;
} driver;

zset_options options_of_combination(size_t combination);

/* Everything but the ceiling and the file comes from the choice stream. */
plan draw_plan(choice_stream *input, size_t combination, size_t ceiling);

/* Gives a plan those features, in forms that come from the choice stream. */
void draw_features(choice_stream *input, unsigned features, plan *run);

/* Both of those, for any kind of set. */
plan draw_plan_with(choice_stream *input, unsigned features, size_t ceiling);

driver *driver_new(plan run, choice_stream input);
void driver_step(driver *d);

/* Puts another set, with its model, in place of the first, which it returns. */
zset *driver_exchange(driver *d, zset *set, model contents);

/* Frees the sets, and requires that nothing leaked. */
void driver_free(driver *d);

/* All three, until the first set has grown and drained so many times. */
void driver_run(plan run, choice_stream input, size_t cycles);

/* Takes `steps` that make only const calls, on the sets of `d`. */
void driver_read(const driver *d, choice_stream input, size_t steps, const char *file);

#endif
