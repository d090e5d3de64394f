/* Seeded random calls against the model, with every invariant checked after each. */
#include "driver/driver.h"
#include "support/suite.h"

TEST(every_combination_of_options) {
    static const int32_t entry_limits[] = {0, ZSET_LIMIT_ZERO, 8};
    for (size_t seed = 0; seed < KIND_COMBINATIONS * COUNT_OF(entry_limits); seed++) {
        choice_stream input = choices_of_seed(seed);
        plan run = draw_plan(&input, seed, 150);
        run.options.listpack_entries = entry_limits[seed / KIND_COMBINATIONS];
        run.default_allocator = seed % 5 == 0;
        driver_run(run, input, 2);
    }
}

TEST(every_pairing_of_score_and_member_shapes) {
    for (size_t pairing = 0; pairing < (size_t)SCORE_SHAPES * MEMBER_SHAPES; pairing++) {
        choice_stream input = choices_of_seed(1000 + pairing);
        plan run = draw_plan(&input, pairing, 400);
        run.options.ties = ZSET_MEMBER_TIES;
        run.scores = (score_shape)(pairing % SCORE_SHAPES);
        run.members = (member_shape)(pairing / SCORE_SHAPES);
        driver_run(run, input, 1);
    }
}

TEST(ties_behind_every_length_of_prefix) {
    for (size_t length = 0; length <= 300; length += length < 20 || length > 250 ? 1 : 7) {
        choice_stream input = choices_of_seed(2000 + length);
        plan run = draw_plan(&input, 2 * (length % 8), 100);
        run.options.listpack_entries = ZSET_LIMIT_ZERO;
        run.scores = length % 3 ? EQUAL_SCORES : FEW_SCORES;
        run.prefix_size = length;
        driver_run(run, input, 1);
    }
}

TEST(sets_that_stay_tiny) {
    for (size_t seed = 0; seed < 4 * (size_t)KIND_COMBINATIONS; seed++) {
        choice_stream input = choices_of_seed(3000 + seed);
        plan run = draw_plan(&input, seed, 6);
        driver_run(run, input, 20);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_combination_of_options),
        cmocka_unit_test(every_pairing_of_score_and_member_shapes),
        cmocka_unit_test(ties_behind_every_length_of_prefix),
        cmocka_unit_test(sets_that_stay_tiny),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
