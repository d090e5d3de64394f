/* Edges of sums, the cap, expiry and equality that the random runs seldom reach. */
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

TEST(a_ttl_too_short_to_move_the_time_lasts_until_it_moves) {
    zset *set = set_new((zset_options){.ttl = 1e-9});
    assert_ok(zset_expire(set, 1735689600, ZSET_ALL, NULL));
    set_add(set, zset_text("fleeting"), 1);
    assert_int_equal(zset_size(set), 1);
    assert_ok(zset_expire(set, nextafter(1735689600, INFINITY), ZSET_ALL, NULL));
    assert_int_equal(zset_size(set), 0);
    zset_free(set);
}

TEST(a_deadline_counts_from_the_time_of_the_set) {
    zset *set = set_new((zset_options){.ttl = INFINITY}), *plain = set_new((zset_options){0});
    double deadline = 0;
    assert_status(zset_deadline_after(plain, 1, &deadline), ZSET_NO_EXPIRY);
    assert_status(zset_deadline_after(set, 1, &deadline), ZSET_NO_TIME);
    assert_ok(zset_expire(set, 1000, ZSET_ALL, NULL));
    assert_status(zset_deadline_after(set, NAN, &deadline), ZSET_BAD_TIME);
    static const double cases[][2] = {
        {2.5, 1002.5}, {0, 1000}, {-1, 999}, {1e-300, 1000 + 0x1p-43}, {INFINITY, INFINITY}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(zset_deadline_after(set, cases[i][0], &deadline));
        assert_true(deadline == cases[i][1]);
    }
    zset_free(set), zset_free(plain);
}

TEST(a_union_keeps_a_member_whose_set_is_at_an_earlier_time) {
    zset *late = set_new((zset_options){.ttl = 10}), *early = set_new((zset_options){.ttl = 10}),
         *both;
    assert_ok(zset_expire(late, 1000, ZSET_ALL, NULL));
    assert_ok(zset_expire(early, 900, ZSET_ALL, NULL));
    set_add(late, zset_text("a"), 1);
    set_add(early, zset_text("z"), 1);
    assert_ok(zset_union((const zset *[]){late, early}, 2, NULL, ZSET_SUM, &both));
    assert_ok(zset_expire(both, 900, ZSET_ALL, NULL));
    assert_int_equal(zset_size(both), 2);
    zset_free(late), zset_free(early), zset_free(both);
}

/* A full set of members 0 to 9, of which 0 to 4 are overdue. */
static zset *set_with_a_backlog(void) {
    zset *set = set_filled(
        (zset_options){.payloads = ZSET_BYTES_PAYLOADS, .ttl = INFINITY, .max_size = 10}, 10);
    assert_ok(zset_expire(set, 1004, 0, NULL));
    return set;
}

TEST(an_overdue_member_is_there_to_read_but_absent_to_a_write) {
    zset *set = set_with_a_backlog();
    zset_member overdue = numbered(4), payload;
    zset_score score;
    assert_ok(zset_get(set, overdue, &score));
    assert_true(score.real == 1);
    assert_status(zset_set_payload(set, overdue, NULL), ZSET_NOT_FOUND);
    assert_status(zset_set_deadline(set, overdue, INFINITY), ZSET_NOT_FOUND);
    assert_status(zset_incr(set, overdue, zset_real(50), ZSET_XX, NULL), ZSET_SKIPPED);

    double deadline = 0;
    uint8_t found = 0;
    assert_ok(zset_incr(set, overdue, zset_real(50), ZSET_NX, NULL));
    assert_ok(zset_get_columns(set, &overdue, 1, &(zset_columns){NULL, &score, &payload, &deadline},
                               &found));
    assert_true(found && score.real == 50 && !payload.data && deadline == INFINITY);
    assert_int_equal(zset_size(set), 10);
    zset_free(set);
}

TEST(a_full_set_drops_overdue_members_before_any_other) {
    zset *set = set_with_a_backlog();
    for (size_t i = 0; i < 6; i++) {
        zset_outcome outcome = -1;
        assert_ok(zset_add(set, numbered(100 + i), zset_real(100), 0, &outcome));
        assert_int_equal(outcome, i < 5 ? ZSET_ADDED : ZSET_UNCHANGED);
    }
    assert_int_equal(zset_size(set), 10);
    assert_int_equal(compare_members(set_at(set, 0).member, numbered(5)), 0);
    zset_free(set);
}

static zset *set_of_one(zset_field later, zset_score value) {
    zset *set = set_new((zset_options){.more_field_count = 1, .more_fields = {later}});
    zset_score score[] = {zset_real(1), value};
    assert_ok(zset_put(set, &(zset_record){zset_text("one"), score, 2, NULL, NULL}, 0, NULL));
    return set;
}

TEST(later_fields_are_equal_by_value_whatever_their_kind_and_direction) {
    const int64_t integers[] = {0,         -7,       MAX_EXACT_INTEGER, MAX_EXACT_INTEGER + 1,
                                INT64_MIN, INT64_MAX};
    const double reals[] = {0, -7, -7.5, 0x1p53, -0x1p63, 0x1p63, INFINITY};
    for (size_t i = 0; i < COUNT_OF(integers); i++) {
        for (size_t j = 0; j < COUNT_OF(reals); j++) {
            zset_score integer = zset_integer(integers[i]), real = zset_real(reals[j]);
            zset *a = set_of_one((zset_field){ZSET_INTEGER_SCORES, 1}, integer);
            zset *b = set_of_one((zset_field){ZSET_FLOAT_SCORES, 0}, real);
            assert_int_equal(zset_equal(a, b), compare_scores(integer, real) == 0);
            assert_int_equal(zset_equal(b, a), compare_scores(integer, real) == 0);
            zset_free(a);
            zset_free(b);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_infinity_outweighs_floats_that_overflow_the_other_way),
        cmocka_unit_test(floats_that_overflow_both_ways_do_not_sum_to_zero),
        cmocka_unit_test(an_integer_sum_may_pass_64_bits_on_its_way),
        cmocka_unit_test(a_full_set_within_the_listpack_limit_stays_a_listpack),
        cmocka_unit_test(a_ttl_too_short_to_move_the_time_lasts_until_it_moves),
        cmocka_unit_test(a_deadline_counts_from_the_time_of_the_set),
        cmocka_unit_test(a_union_keeps_a_member_whose_set_is_at_an_earlier_time),
        cmocka_unit_test(an_overdue_member_is_there_to_read_but_absent_to_a_write),
        cmocka_unit_test(a_full_set_drops_overdue_members_before_any_other),
        cmocka_unit_test(later_fields_are_equal_by_value_whatever_their_kind_and_direction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
