/* Samples are uniform, and depend on nothing but the seed and the contents. */
#include "model/model.h"
#include "support/suite.h"

#include <math.h>

enum { EXPECTED_HITS = 200 };

static size_t rank_of(const zset *set, zset_member member) {
    size_t rank = 0;
    assert_ok(zset_rank(set, member, 0, &rank));
    return rank;
}

/* Chi-squared, within five standard deviations of its mean. */
static void assert_uniform(const size_t *hits, size_t cells) {
    double statistic = 0, freedom = (double)cells - 1;
    for (size_t i = 0; i < cells; i++)
        statistic += pow((double)hits[i] - EXPECTED_HITS, 2) / EXPECTED_HITS;
    assert_true(fabs(statistic - freedom) < 5 * sqrt(2 * freedom));
}

static void assert_first_and_last_are_uniform(size_t size, size_t count, uint32_t flags) {
    zset *set = set_filled((zset_options){0}, size);
    zset_entry *entries = must_allocate(count * sizeof *entries);
    size_t *firsts = must_allocate(size * sizeof *firsts),
           *lasts = must_allocate(size * sizeof *lasts);
    for (uint64_t seed = 0; seed < size * EXPECTED_HITS; seed++) {
        size_t drawn = 0;
        assert_ok(zset_sample(set, count, flags, seed % 2 ? &seed : NULL, entries, &drawn));
        firsts[rank_of(set, entries[0].member)]++;
        lasts[rank_of(set, entries[count - 1].member)]++;
    }
    assert_uniform(firsts, size);
    assert_uniform(lasts, size);
    free(firsts);
    free(lasts);
    free(entries);
    zset_free(set);
}

TEST(every_member_is_as_likely_in_every_place) {
    assert_first_and_last_are_uniform(200, 3, 0);
    assert_first_and_last_are_uniform(200, 3, ZSET_REPLACE);
    assert_first_and_last_are_uniform(60, 40, 0);
    assert_first_and_last_are_uniform(60, 60, 0);
}

TEST(every_pair_is_as_likely) {
    enum { SIZE = 10, PAIRS = SIZE * (SIZE - 1) };
    zset *set = set_filled((zset_options){0}, SIZE);
    size_t hits[PAIRS] = {0}, drawn = 0;
    for (uint64_t seed = 0; seed < (uint64_t)PAIRS * EXPECTED_HITS; seed++) {
        zset_entry pair[2];
        assert_ok(zset_sample(set, 2, 0, &seed, pair, &drawn));
        size_t first = rank_of(set, pair[0].member), second = rank_of(set, pair[1].member);
        hits[first * (SIZE - 1) + second - (second > first)]++;
    }
    assert_uniform(hits, PAIRS);
    zset_free(set);
}

TEST(a_seed_gives_the_same_draw_in_both_encodings) {
    zset *listpack = set_filled((zset_options){0}, 100);
    zset *skiplist = set_filled((zset_options){.listpack_entries = ZSET_LIMIT_ZERO}, 100);
    for (uint64_t seed = 0; seed < 200; seed++) {
        zset_entry ours[100], theirs[100];
        size_t count = (size_t)seed / 2, drawn = 0;
        uint32_t flags = seed % 2 ? ZSET_REPLACE : 0;
        assert_ok(zset_sample(listpack, count, flags, &seed, ours, &drawn));
        assert_ok(zset_sample(skiplist, count, flags, &seed, theirs, &drawn));
        for (size_t i = 0; i < count; i++)
            assert_int_equal(compare_members(ours[i].member, theirs[i].member), 0);
    }
    zset_free(listpack);
    zset_free(skiplist);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_member_is_as_likely_in_every_place),
        cmocka_unit_test(every_pair_is_as_likely),
        cmocka_unit_test(a_seed_gives_the_same_draw_in_both_encodings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
