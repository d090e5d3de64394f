/* Seeded random calls on sets with several fields, payloads, expiry, a cap and totals. */
#include "driver/driver.h"
#include "support/suite.h"

TEST(every_combination_of_features_in_each_encoding) {
    static const int32_t entry_limits[] = {0, ZSET_LIMIT_ZERO, 8};
    for (size_t seed = 0; seed < FEATURE_COMBINATIONS * COUNT_OF(entry_limits); seed++) {
        choice_stream input = choices_of_seed(10000 + seed);
        plan run = draw_plan_with(&input, seed % FEATURE_COMBINATIONS, 150);
        run.options.listpack_entries = entry_limits[seed / FEATURE_COMBINATIONS];
        run.default_allocator = seed % 5 == 0;
        run.audit_interval = 1 + seed % 3;
        driver_run(run, input, 1);
    }
}

TEST(every_feature_at_once_with_every_kind_of_set) {
    for (size_t combination = 0; combination < KIND_COMBINATIONS; combination++) {
        choice_stream input = choices_of_seed(11000 + combination);
        plan run = draw_plan(&input, combination, 100);
        draw_features(&input, WITH_EVERYTHING, &run);
        run.audit_interval = 2;
        driver_run(run, input, 2);
    }
}

TEST(totals_of_every_shape_of_score) {
    for (size_t seed = 0; seed < 2 * (size_t)SCORE_SHAPES; seed++) {
        choice_stream input = choices_of_seed(12000 + seed);
        plan run = draw_plan_with(&input, WITH_TOTALS, 400);
        run.options.scores = (int32_t)(seed / SCORE_SHAPES);
        run.scores = (score_shape)(seed % SCORE_SHAPES);
        run.audit_interval = 3;
        driver_run(run, input, 1);
    }
}

TEST(sets_that_stay_tiny) {
    for (size_t seed = 0; seed < 4 * (size_t)FEATURE_COMBINATIONS; seed++) {
        choice_stream input = choices_of_seed(13000 + seed);
        driver_run(draw_plan_with(&input, seed % FEATURE_COMBINATIONS, 6), input, 10);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_combination_of_features_in_each_encoding),
        cmocka_unit_test(every_feature_at_once_with_every_kind_of_set),
        cmocka_unit_test(totals_of_every_shape_of_score),
        cmocka_unit_test(sets_that_stay_tiny),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
