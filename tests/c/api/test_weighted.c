/* Weighted draws follow their weights. The random runs check only that each draw is possible. */
#include "model/model.h"
#include "support/suite.h"

#include <float.h>
#include <math.h>

enum { DRAWS = 40000 };

static const zset_options layouts[] = {
    {0},
    {.listpack_entries = ZSET_LIMIT_ZERO, .descending = 1},
};

/* Member i weighs weights[i]. */
static zset *set_of_weights(zset_options options, const double *weights, size_t count) {
    options.members = ZSET_INTEGER_MEMBERS;
    zset *set = set_new(options);
    assert_ok(zset_keep_totals(set));
    unsigned char packed[8];
    for (size_t i = 0; i < count; i++)
        set_add(set, zset_pack_integer((int64_t)i, packed), weights[i]);
    return set;
}

static void draw(const zset *set, size_t count, uint32_t flags, uint64_t seed, size_t *members) {
    zset_entry *entries = must_allocate(count * sizeof *entries);
    size_t drawn = 0;
    assert_ok(zset_sample(set, count, flags | ZSET_WEIGHTED, &seed, entries, &drawn));
    assert_int_equal(drawn, count);
    for (size_t i = 0; i < count; i++) members[i] = (size_t)zset_unpack_integer(entries[i].member);
    free(entries);
}

/* Chi-squared, at most six standard deviations above its mean. */
static void assert_in_proportion(const size_t *hits, const double *weights, size_t cells) {
    double draws = 0, whole = 0, statistic = 0, freedom = -1;
    for (size_t i = 0; i < cells; i++) draws += (double)hits[i], whole += weights[i];
    for (size_t i = 0; i < cells; i++) {
        double expected = draws * (weights[i] / whole);
        if (expected == 0) {
            assert_int_equal(hits[i], 0);
            continue;
        }
        statistic += pow((double)hits[i] - expected, 2) / expected;
        freedom++;
    }
    assert_true(draws > 0 && statistic < freedom + 6 * sqrt(2 * freedom));
}

static void assert_draws_follow(zset *set, const double *weights, size_t size) {
    static size_t members[DRAWS];
    size_t *hits = must_allocate(size * sizeof *hits);
    draw(set, DRAWS, ZSET_REPLACE, size, members);
    for (size_t i = 0; i < DRAWS; i++) hits[members[i]]++;
    assert_in_proportion(hits, weights, size);

    memset(hits, 0, size * sizeof *hits);
    for (uint64_t seed = 0; seed < DRAWS; seed++) {
        draw(set, 1, 0, seed, members);
        hits[members[0]]++;
    }
    assert_in_proportion(hits, weights, size);
    free(hits);
    zset_free(set);
}

TEST(draws_are_in_proportion_at_any_scale) {
    enum { SIZE = 1500 };
    static const struct {
        int32_t scores;
        double unit;
        size_t size;
    } cases[] = {
        {ZSET_FLOAT_SCORES, 0.5, 100},         {ZSET_FLOAT_SCORES, 0.1, SIZE},
        {ZSET_FLOAT_SCORES, DBL_MAX / 8, 100}, {ZSET_FLOAT_SCORES, DBL_TRUE_MIN, 100},
        {ZSET_INTEGER_SCORES, 1, SIZE},        {ZSET_INTEGER_SCORES, 0x1p60, 100},
    };
    static double weights[SIZE];
    for (size_t i = 0; i < COUNT_OF(cases) * COUNT_OF(layouts); i++) {
        size_t size = cases[i / 2].size;
        zset_options options = layouts[i % 2];
        options.scores = cases[i / 2].scores;
        for (size_t member = 0; member < size; member++)
            weights[member] = (double)(member % 7) * cases[i / 2].unit;
        zset *set = set_of_weights(options, weights, size);
        for (size_t member = 0; member < size; member++) weights[member] = (double)(member % 7);
        assert_draws_follow(set, weights, size);
    }
}

TEST(a_huge_weight_that_has_gone_leaves_no_trace) {
    enum { SIZE = 400 };
    double weights[SIZE];
    for (size_t i = 0; i < SIZE; i++) weights[i] = 0.1 * (double)(1 + i % 5);
    zset *set = set_of_weights(layouts[1], weights, SIZE);
    unsigned char packed[8];
    for (size_t i = 0; i < SIZE; i += 3) {
        set_add(set, zset_pack_integer((int64_t)i, packed), 1e290);
        set_add(set, zset_pack_integer((int64_t)i, packed), weights[i]);
    }
    assert_draws_follow(set, weights, SIZE);
}

TEST(a_second_draw_is_in_proportion_among_those_that_are_left) {
    enum { SIZE = 6, PAIRS = SIZE * SIZE };
    const double weights[SIZE] = {3, 0, 1, 10, 3, 0.5}, whole = 17.5;
    double chances[PAIRS];
    for (size_t first = 0; first < SIZE; first++)
        for (size_t second = 0; second < SIZE; second++)
            chances[first * SIZE + second] =
                first == second ? 0 : weights[first] * weights[second] / (whole - weights[first]);

    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        zset *set = set_of_weights(layouts[i], weights, SIZE);
        size_t hits[PAIRS] = {0}, members[4];
        for (uint64_t seed = 0; seed < DRAWS; seed++) {
            draw(set, 2 + seed % 3, 0, seed, members);
            hits[members[0] * SIZE + members[1]]++;
        }
        assert_in_proportion(hits, chances, PAIRS);
        zset_free(set);
    }
}

/* Each giant outweighs all that are below it so far that subtracting it from a sum leaves noise. */
TEST(light_members_keep_their_proportions_once_the_giants_are_drawn) {
    enum { GIANTS = 4, LIGHT = 200, SIZE = GIANTS + LIGHT };
    double weights[SIZE] = {DBL_MAX / 2, 1e200, 0x1p62, 1e-10};
    for (size_t i = GIANTS; i < SIZE; i++) weights[i] = 1e-100 * (double)(i % 4);

    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        zset *set = set_of_weights(layouts[i], weights, SIZE);
        size_t hits[SIZE] = {0}, members[GIANTS + 1];
        for (uint64_t seed = 0; seed < DRAWS / 4; seed++) {
            draw(set, GIANTS + 1, 0, seed, members);
            for (size_t giant = 0; giant < GIANTS; giant++) assert_int_equal(members[giant], giant);
            hits[members[GIANTS]]++;
        }
        assert_in_proportion(hits + GIANTS, weights + GIANTS, LIGHT);
        zset_free(set);
    }
}

TEST(a_seed_gives_the_same_draw_in_both_encodings) {
    enum { SIZE = 100 };
    double weights[SIZE];
    for (size_t i = 0; i < SIZE; i++) weights[i] = 0.1 * (double)(1 + i % 9);
    zset *listpack = set_of_weights((zset_options){0}, weights, SIZE);
    zset *skiplist =
        set_of_weights((zset_options){.listpack_entries = ZSET_LIMIT_ZERO}, weights, SIZE);
    for (uint64_t seed = 2; seed < 200; seed++) {
        size_t ours[SIZE], theirs[SIZE], count = (size_t)seed / 2;
        draw(listpack, count, seed % 2 ? ZSET_REPLACE : 0, seed, ours);
        draw(skiplist, count, seed % 2 ? ZSET_REPLACE : 0, seed, theirs);
        assert_memory_equal(ours, theirs, count * sizeof *ours);
    }
    zset_free(listpack);
    zset_free(skiplist);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(draws_are_in_proportion_at_any_scale),
        cmocka_unit_test(a_huge_weight_that_has_gone_leaves_no_trace),
        cmocka_unit_test(a_second_draw_is_in_proportion_among_those_that_are_left),
        cmocka_unit_test(light_members_keep_their_proportions_once_the_giants_are_drawn),
        cmocka_unit_test(a_seed_gives_the_same_draw_in_both_encodings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
