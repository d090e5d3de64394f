/* Weighted samples. A draw is a point in the sum of the scores, which the lanes turn into an index.
 *
 * Without replacement, the entries that are left form intervals between those drawn. A draw picks
 * an interval by its weight, from a tree of sums, and splits it. An interval's weight is the
 * difference of two prefix sums. That loses little, since the entries ascend by weight: all that
 * precede an interval weigh at most n times what it does. */
#include <float.h>

#include "../os/random.h"
#include "../set/totals.h"
#include "sample.h"

typedef struct {
    size_t first, end;
    double before, through; /* the weight of the entries before `first`, and before `end` */
} rank_interval;

/* Weights are scaled, so that their sum cannot overflow and tiny ones keep their precision. */
static double scale_for(double highest) {
    return highest > 0x1p960 ? 1 / HUGE_UNIT : highest < 0x1p-900 ? 0x1p900 : 1;
}

static double weight_before(const zset *set, size_t index, double scale) {
    summary sum;
    set_summarize(set, 0, index, &sum);
    return summary_weight(&sum.words[SUM_LOW], 1, scale);
}

/* From 0 up to 1. */
static double random_fraction(uint64_t *state) {
    return (double)(random_next(state) >> 11) * 0x1p-53;
}

/* Returns an index, and leaves the weight before it in `search`. */
static size_t draw_within(const zset *set, const rank_interval *some, weight_search *search,
                          uint64_t *state) {
    search->point = some->before + random_fraction(state) * (some->through - some->before);
    search->before = 0;
    size_t index = set_seek_weight(set, search);
    if (index >= some->first && index < some->end) return index;

    /* Rounding has left it just outside. */
    index = MIN(MAX(index, some->first), some->end - 1);
    search->before = weight_before(set, index, search->scale);
    return index;
}

/* The tree's nodes count from 1, and interval i is node `size` + i. */
static void set_interval(rank_interval *intervals, double *tree, size_t size, size_t i,
                         rank_interval some) {
    intervals[i] = some;
    tree[size + i] = some.first < some.end ? MAX(some.through - some.before, DBL_TRUE_MIN) : 0;
    for (size_t at = (size + i) / 2; at > 0; at /= 2) tree[at] = tree[2 * at] + tree[2 * at + 1];
}

static size_t pick_interval(const double *tree, size_t size, uint64_t *state) {
    size_t at = 1;
    while (at < size) {
        double left = tree[2 * at];
        bool goes_left = !tree[2 * at + 1] || (left && random_fraction(state) * tree[at] < left);
        at = 2 * at + !goes_left;
    }
    return at - size;
}

static zset_status draw_without_replacement(const zset *set, rank_interval all,
                                            weight_search search, size_t count, uint64_t *state,
                                            zset_entry *entries) {
    const size_t size = count + 1, each = sizeof(rank_interval) + 2 * sizeof(double);
    rank_interval *intervals = scratch_allocate(set_allocator(set), size, each);
    if (!intervals) return ZSET_NO_MEMORY;
    double *tree = memset(intervals + size, 0, 2 * size * sizeof *tree);
    set_interval(intervals, tree, size, 0, all);
    for (size_t i = 0; i < count; i++) {
        size_t picked = pick_interval(tree, size, state);
        rank_interval old = intervals[picked];
        size_t index = draw_within(set, &old, &search, state);
        entries[i] = sampled_entry(set, index);
        double before = search.before;
        double through =
            before + weight_of(set->layout, key_of_stored(set_integers(set), entries[i].score),
                               search.scale);
        set_interval(intervals, tree, size, picked,
                     (rank_interval){old.first, index, old.before, before});
        set_interval(intervals, tree, size, i + 1,
                     (rank_interval){index + 1, old.end, through, old.through});
    }
    scratch_release(set_allocator(set), intervals, size, each);
    return ZSET_OK;
}

INTERNAL zset_status sample_by_weight(const zset *set, size_t *count, bool replace, uint64_t *state,
                                      zset_entry *entries) {
    TRY(set_expect_totals(set));
    size_t size = set_size(set);
    double highest = size ? weight_of(set->layout, set_item_at(set, size - 1).key, 1) : 0;
    if (set_index_of_key(set, KEY_OF_ZERO) > 0 || isinf(highest)) return ZSET_BAD_WEIGHT;
    weight_search search = {.scale = scale_for(highest)};
    rank_interval all = {set_index_of_key(set, KEY_OF_ZERO + 1), size, 0,
                         weight_before(set, size, search.scale)};
    if (!replace || all.first == all.end) *count = MIN(*count, all.end - all.first);
    if (!replace) return draw_without_replacement(set, all, search, *count, state, entries);
    for (size_t i = 0; i < *count; i++)
        entries[i] = sampled_entry(set, draw_within(set, &all, &search, state));
    return ZSET_OK;
}
