/* The same random calls on sets large enough for several lanes, slabs and dict segments. */
#include "driver/driver.h"
#include "support/suite.h"

static void run_large(size_t combination, score_shape scores, member_shape members) {
    choice_stream input = choices_of_seed(4000 + combination);
    plan run = draw_plan(&input, combination, 30000);
    run.scores = scores;
    run.members = members;
    run.audit_interval = 250;
    run.default_allocator = combination % 3 == 0;
    driver_run(run, input, 1);
}

TEST(random_scores) {
    run_large(0, RANDOM_SCORES, NUMBERED_MEMBERS);
}

TEST(tied_scores) {
    run_large(2, DECIMAL_SCORES, RELATED_MEMBERS);
}

TEST(equal_scores) {
    run_large(12, EQUAL_SCORES, BINARY_MEMBERS);
}

TEST(arrival_ties) {
    run_large(7, FEW_SCORES, RAGGED_MEMBERS);
}

TEST(rising_integers) {
    run_large(20, RISING_SCORES, RISING_MEMBERS);
}

TEST(places) {
    run_large(8, PLACE_SCORES, NUMBERED_MEMBERS);
}

static void run_records(uint64_t seed, unsigned features, score_shape scores) {
    choice_stream input = choices_of_seed(seed);
    plan run = draw_plan_with(&input, features, 8000);
    run.scores = scores;
    run.audit_interval = 250;
    driver_run(run, input, 1);
}

TEST(everything_with_few_scores) {
    run_records(4100, WITH_EVERYTHING, FEW_SCORES);
}

TEST(weights_that_expire) {
    run_records(4101, WITH_PAYLOADS | WITH_EXPIRY | WITH_TOTALS, WEIGHT_SCORES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_scores),
        cmocka_unit_test(tied_scores),
        cmocka_unit_test(equal_scores),
        cmocka_unit_test(arrival_ties),
        cmocka_unit_test(rising_integers),
        cmocka_unit_test(places),
        cmocka_unit_test(everything_with_few_scores),
        cmocka_unit_test(weights_that_expire),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
