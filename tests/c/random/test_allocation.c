/* Fails each allocation in turn. The driver then requires the right result, or ZSET_NO_MEMORY
 * with every set as it was, and in either case that nothing leaked. */
#include "driver/driver.h"
#include "support/suite.h"

static const char file[] = "allocation.zset";

/* Repeats one step, failing its first request, then its second, until it runs undisturbed. */
static void step_through_failures(driver *d, failure how) {
    const choice_stream start = d->choices;
    for (size_t granted = 0;; granted++) {
        size_t failures = d->heap.failures;
        d->choices = start;
        heap_fail(&d->heap, how, granted);
        driver_step(d);
        if (d->heap.failures == failures) return;
    }
}

static void run_through_failures(plan run, choice_stream input, failure how) {
    run.file = file;
    driver *d = driver_new(run, input);
    while (d->cycles < 1) step_through_failures(d, how);
    assert_true(d->heap.failures > 0);
    driver_free(d);
}

static void fail_within_each_step(failure how) {
    for (size_t combination = 0; combination < KIND_COMBINATIONS; combination++) {
        choice_stream input = choices_of_seed(5000 + 100 * how + combination);
        plan run = draw_plan(&input, combination, combination % 5 ? 40 : 200);
        run_through_failures(run, input, how);
    }
}

TEST(each_allocation_of_each_call_fails_once) {
    fail_within_each_step(FAIL_ONCE);
}

TEST(each_allocation_of_each_call_is_the_first_of_many_to_fail) {
    fail_within_each_step(FAIL_FROM_THEN_ON);
}

TEST(each_allocation_of_each_call_on_records_fails) {
    for (unsigned features = 1; features < FEATURE_COMBINATIONS; features++) {
        choice_stream input = choices_of_seed(5500 + features);
        plan run = draw_plan_with(&input, features, features == WITH_EVERYTHING ? 150 : 30);
        run_through_failures(run, input, choose_one_in(&input, 2) ? FAIL_ONCE : FAIL_FROM_THEN_ON);
    }
}

/* A call that tolerates a failure cannot be repeated as it was, so here the whole run is. */
static bool replay_with_failure(uint64_t seed, unsigned features, failure how, size_t granted) {
    choice_stream input = choices_of_seed(seed);
    plan run = draw_plan_with(&input, features, 24);
    run.options.listpack_entries = 4;
    driver *d = driver_new(run, input);
    heap_fail(&d->heap, how, granted);
    while (d->steps < 80) driver_step(d);
    bool failed = d->heap.failures > 0;
    driver_free(d);
    return failed;
}

TEST(each_allocation_of_a_whole_run_fails) {
    for (uint64_t seed = 6000; seed < 6006; seed++) {
        size_t granted = 0;
        unsigned features = seed < 6004 ? 0 : WITH_EVERYTHING;
        while (
            replay_with_failure(seed, features, seed % 2 ? FAIL_ONCE : FAIL_FROM_THEN_ON, granted))
            granted++;
        assert_true(granted > 0);
    }
}

static void drain_with_no_memory(plan run, choice_stream input) {
    run.audit_interval = 50;
    driver *d = driver_new(run, input);
    while (!d->draining) driver_step(d);
    heap_fail(&d->heap, FAIL_FROM_THEN_ON, 0);
    while (d->draining) driver_step(d);
    assert_int_equal(zset_size(d->subjects[0].set), 0);

    heap_fail(&d->heap, FAIL_NEVER, 0);
    while (zset_size(d->subjects[0].set) < 200) driver_step(d);
    driver_free(d);
}

TEST(a_set_drains_with_no_memory_left_and_then_grows_again) {
    for (size_t combination = 0; combination < KIND_COMBINATIONS; combination += 5) {
        choice_stream input = choices_of_seed(7000 + combination);
        plan run = draw_plan(&input, combination, 3000);
        drain_with_no_memory(run, input);
    }
}

TEST(records_drain_and_expire_with_no_memory_left) {
    for (uint64_t seed = 7100; seed < 7103; seed++) {
        choice_stream input = choices_of_seed(seed);
        plan run = draw_plan_with(&input, WITH_EVERYTHING, 1500);
        drain_with_no_memory(run, input);
    }
}

/* Every request that a large set makes as it grows fails once, whatever structure it is for. */
TEST(a_large_set_survives_a_failure_at_each_stage_of_its_growth) {
    enum { COUNT = 40000, STRIDE = 7919 };
    heap memory;
    heap_init(&memory);
    zset *set = set_new((zset_options){.allocator = &memory.allocator});
    for (size_t i = 0; i < COUNT; i++) {
        size_t number = i * STRIDE % COUNT;
        for (size_t granted = 0; zset_size(set) == i; granted++) {
            heap_fail(&memory, FAIL_ONCE, granted);
            zset_status status =
                zset_add(set, numbered(number), zset_real((double)number), 0, NULL);
            assert_status(status, zset_size(set) == i ? ZSET_NO_MEMORY : ZSET_OK);
            assert_int_equal(zset_memory_usage(set), memory.held);
        }
    }
    require_valid(set);
    for (size_t rank = 0; rank < COUNT; rank++)
        assert_int_equal(compare_members(set_at(set, rank).member, numbered(rank)), 0);
    zset_free(set);
    assert_int_equal(memory.held, 0);
}

/* False once the batch runs undisturbed. */
static bool fail_a_batch(const zset_entry *batch, size_t count, bool drained, size_t granted) {
    heap memory;
    heap_init(&memory);
    zset_options options = {.allocator = &memory.allocator};
    zset *set = set_filled(options, drained ? 200 : 0);
    assert_ok(zset_remove_range(set, (zset_range){0, ZSET_ALL}, 0, NULL));
    model expected = model_new(options);
    expected.is_skiplist = drained;

    heap_fail(&memory, FAIL_ONCE, granted);
    size_t added = 0, updated = 0;
    zset_status status = zset_add_many(set, batch, count, 0, &added, &updated);
    assert_status(status, added + updated == count ? ZSET_OK : ZSET_NO_MEMORY);
    for (size_t i = 0; i < added + updated; i++)
        model_add(&expected, batch[i].member, batch[i].score, 0);
    require_match(set, &expected);

    model_free(&expected);
    zset_free(set);
    assert_int_equal(memory.held, 0);
    return memory.failures > 0;
}

/* An empty set is filled in bulk, and ends as a listpack if the batch repeats a few members. */
TEST(each_allocation_of_a_batch_into_an_empty_set_fails) {
    enum { COUNT = 400 };
    unsigned char packed[COUNT][8];
    zset_entry batch[COUNT];
    for (int64_t distinct = 4; distinct <= COUNT; distinct *= 100) {
        for (int i = 0; i < COUNT; i++)
            batch[i] = (zset_entry){zset_pack_integer(i % distinct, packed[i]), zset_real(i)};
        for (int drained = 0; drained < 2; drained++) {
            size_t granted = 0;
            while (fail_a_batch(batch, COUNT, drained, granted)) granted++;
            assert_true(granted > 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_allocation_of_each_call_fails_once),
        cmocka_unit_test(each_allocation_of_each_call_is_the_first_of_many_to_fail),
        cmocka_unit_test(each_allocation_of_a_whole_run_fails),
        cmocka_unit_test(a_set_drains_with_no_memory_left_and_then_grows_again),
        cmocka_unit_test(a_large_set_survives_a_failure_at_each_stage_of_its_growth),
        cmocka_unit_test(each_allocation_of_a_batch_into_an_empty_set_fails),
        cmocka_unit_test(each_allocation_of_each_call_on_records_fails),
        cmocka_unit_test(records_drain_and_expire_with_no_memory_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
