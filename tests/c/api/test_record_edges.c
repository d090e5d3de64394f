/* Edges of sums, the cap and the set's time that the random runs seldom reach. */
#include "model/model.h"
#include "support/suite.h"

#include <float.h>
#include <math.h>

/* The sum of a second field that holds each of `values` in turn, `repeats` times over. */
static zset_score sum_of(int32_t kind, const zset_score *values, size_t count, size_t repeats) {
    zset *set = set_new((zset_options){.more_field_count = 1, .more_fields = {{kind, 0}}});
    for (size_t i = 0; i < count * repeats; i++) {
        zset_score score[] = {zset_real((double)i), values[i / repeats]};
        assert_ok(zset_put(set, &(zset_record){numbered(i), score, 2, NULL, NULL}, 0, NULL));
    }
    zset_score sums[2];
    assert_ok(zset_keep_totals(set));
    assert_ok(zset_sum(set, (zset_range){0, ZSET_ALL}, 0, sums));
    zset_free(set);
    return sums[1];
}

TEST(one_infinity_outweighs_floats_that_overflow_the_other_way) {
    const zset_score values[] = {{-DBL_MAX, 0}, {-DBL_MAX, 0}, {INFINITY, 0}, {-INFINITY, 0}};
    for (size_t repeats = 1; repeats <= 1000; repeats *= 10) {
        assert_true(sum_of(ZSET_FLOAT_SCORES, values, 3, repeats).real == INFINITY);
        assert_true(sum_of(ZSET_FLOAT_SCORES, values, 4, repeats).real == 0);
    }
}

TEST(floats_that_overflow_both_ways_do_not_sum_to_zero) {
    const zset_score values[] = {{DBL_MAX, 0}, {DBL_MAX, 0}, {DBL_MAX, 0}, {-DBL_MAX, 0}};
    for (size_t repeats = 1; repeats <= 1000; repeats *= 10)
        assert_true(sum_of(ZSET_FLOAT_SCORES, values, 4, repeats).real == INFINITY);
}

TEST(an_integer_sum_may_pass_64_bits_on_its_way) {
    const zset_score values[] = {{0, INT64_MAX}, {0, INT64_MAX}, {0, INT64_MIN}, {0, INT64_MIN}};
    for (size_t repeats = 1; repeats <= 1000; repeats *= 10)
        assert_true(sum_of(ZSET_INTEGER_SCORES, values, 4, repeats).integer ==
                    -2 * (int64_t)repeats);
}

TEST(a_full_set_within_the_listpack_limit_stays_a_listpack) {
    zset *set = set_filled((zset_options){.descending = 1, .max_size = 128}, 1000);
    assert_int_equal(zset_size(set), 128);
    assert_string_equal(zset_encoding(set), "listpack");
    require_valid(set);
    zset_free(set);
}

TEST(a_ttl_too_short_to_move_the_time_expires_at_once) {
    zset *set = set_new((zset_options){.ttl = 1e-9});
    assert_ok(zset_expire(set, 1735689600, ZSET_ALL, NULL));
    set_add(set, zset_text("fleeting"), 1);
    assert_int_equal(zset_size(set), 0);
    zset_free(set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_infinity_outweighs_floats_that_overflow_the_other_way),
        cmocka_unit_test(floats_that_overflow_both_ways_do_not_sum_to_zero),
        cmocka_unit_test(an_integer_sum_may_pass_64_bits_on_its_way),
        cmocka_unit_test(a_full_set_within_the_listpack_limit_stays_a_listpack),
        cmocka_unit_test(a_ttl_too_short_to_move_the_time_expires_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
