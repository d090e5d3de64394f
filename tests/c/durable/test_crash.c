/* Durable sets and queues on the simulated disk: a power cut after each change to it, and a failure
 * of each file call. */
#include "driver/driver.h"
#include "simulation/workload.h"
#include "support/suite.h"

static history past;

/* The seeds go through every combination of a set's features, with a queue after each three sets.
 */
static workload workload_of(uint64_t seed, size_t steps) {
    choice_stream choices = choices_of_seed(seed);
    workload work = {.seed = seed, .steps = steps, .queue = seed % 4 == 3};
    work.features = (unsigned)(seed - seed / 4) * 7 % FEATURE_COMBINATIONS;
    work.no_sync = choose_one_in(&choices, 2);
    work.without_threads = choose_one_in(&choices, 5);
    work.from_snapshot = choose_one_in(&choices, 4);
    return work;
}

/* A run that never meets its fault has nothing new to show. */
static size_t run_and_cut_power(workload *work, bool strict) {
    size_t first_cut = workload_run(work, &past);
    if (work->fault && !counted.failures) return 0;
    choice_stream choices = choices_of_seed(work->seed + work->faulty_call);
    return history_count_losses(&past, first_cut, &choices, strict);
}

TEST(a_power_cut_at_any_moment_leaves_an_acknowledged_state) {
    size_t runs = 44 * soak_factor(), renames = 0;
    for (uint64_t seed = 0; seed < runs; seed++) {
        workload work = workload_of(seed, 50);
        run_and_cut_power(&work, true);
        renames += counted.renames;
    }
    assert_true(renames > 2 * runs); /* so there were compactions */
}

TEST(so_does_a_second_one_during_recovery_or_after_it) {
    for (uint64_t seed = 100000; seed < 100000 + 44 * soak_factor(); seed++) {
        workload work = workload_of(seed, 26);
        work.power_cut_after = 18;
        run_and_cut_power(&work, true);
    }
}

static void fail_each_call(workload work, fault kind) {
    work.steady_clock = true;
    workload_run(&work, &past);
    size_t calls = counted.calls, failures = 0;
    for (work.fault = kind; work.faulty_call < calls; work.faulty_call++) {
        run_and_cut_power(&work, true);
        failures += counted.failures;
    }
    assert_true(failures > 0);
}

TEST(each_file_call_fails_in_turn_in_each_way) {
    for (uint64_t seed = 200000; seed < 200000 + 12 * soak_factor(); seed++) {
        fault kind = (fault)(1 + (seed + seed / 12) % (FAULT_COUNT - 1));
        fail_each_call(workload_of(seed, 14), kind);
    }
}

static void require_losses(bool without_file_syncs, bool without_folder_syncs) {
    calls_ignore_syncs(without_file_syncs, without_folder_syncs);
    for (uint64_t seed = 2; seed < 4; seed++) {
        workload work = workload_of(seed, 20);
        assert_true(run_and_cut_power(&work, false) > 0);
    }
    calls_ignore_syncs(false, false);
}

TEST(these_tests_notice_a_file_that_is_not_synced) {
    require_losses(true, false);
}

TEST(these_tests_notice_a_folder_that_is_not_synced) {
    require_losses(false, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(a_power_cut_at_any_moment_leaves_an_acknowledged_state),
        IN_A_FOLDER(so_does_a_second_one_during_recovery_or_after_it),
        IN_A_FOLDER(each_file_call_fails_in_turn_in_each_way),
        IN_A_FOLDER(these_tests_notice_a_file_that_is_not_synced),
        IN_A_FOLDER(these_tests_notice_a_folder_that_is_not_synced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
