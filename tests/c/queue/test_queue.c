/* Queues, with clocks that the tests set. */
#include "driver/queue_driver.h"
#include "model/format.h"
#include "support/suite.h"

#include <math.h>
#include <signal.h>

static const char file[] = "jobs.zset";

/* ---- The model ------------------------------------------------------------------------------ */

static void continue_with(queue_driver *d, zset_queue *queue) {
    require_jobs(queue, &d->jobs);
    assert_ok(zset_queue_close(queue_driver_exchange(d, queue, model_copy(&d->jobs))));
}

static void reload(queue_driver *d) {
    zset_queue *queue = NULL;
    zset_save_job *job = NULL;
    blob snapshot = blob_of_set(zset_queue_jobs(d->queue));
    require_read_as_documented(snapshot.bytes, snapshot.size);
    if (choose_one_in(&d->choices, 4)) {
        assert_ok(zset_queue_begin_save(d->queue, file, &job));
        assert_ok(zset_save_wait(job));
        zset_save_release(job);
        assert_true(file_holds(file, snapshot));
        assert_ok(zset_queue_load(file, &d->heap.allocator, &queue));
    } else {
        assert_ok(
            zset_queue_deserialize(snapshot.bytes, snapshot.size, &d->heap.allocator, &queue));
    }
    free(snapshot.bytes);
    continue_with(d, queue);
}

static void reopen(queue_driver *d) {
    zset_queue *queue = NULL;
    if (!zset_path(zset_queue_jobs(d->queue)))
        assert_ok(zset_save(zset_queue_jobs(d->queue), file));
    assert_ok(zset_queue_close(d->queue));
    d->queue = NULL;
    assert_ok(zset_queue_open(file, &d->options, ZSET_NO_SYNC, &queue));
    continue_with(d, queue);
}

static void run_with(void (*restart)(queue_driver *d), uint64_t first_seed, size_t runs) {
    static const size_t job_names[] = {1, 3, 3, 8, 8, 40};
    for (uint64_t seed = first_seed; seed < first_seed + runs * soak_factor(); seed++) {
        queue_driver *d =
            queue_driver_new(choices_of_seed(seed), job_names[seed % COUNT_OF(job_names)]);
        while (d->steps < 400) {
            queue_driver_step(d);
            if (restart && choose_one_in(&d->choices, 40)) restart(d);
        }
        queue_driver_free(d);
    }
}

TEST(random_calls_have_the_model_s_answers) {
    run_with(NULL, 0, 12);
}

TEST(so_they_do_across_snapshots) {
    run_with(reload, 100000, 12);
}

TEST(so_they_do_across_reopening) {
    run_with(reopen, 200000, 12);
}

TEST(a_call_that_runs_out_of_memory_changes_nothing) {
    for (uint64_t seed = 300000; seed < 300000 + 6 * soak_factor(); seed++) {
        queue_driver *d = queue_driver_new(choices_of_seed(seed), 30);
        if (seed % 3 == 0) reopen(d);
        while (d->steps < 400) {
            failure how = choose_one_in(&d->choices, 2) ? FAIL_ONCE : FAIL_FROM_THEN_ON;
            heap_fail(&d->heap, how, choose_below(&d->choices, 4));
            queue_driver_step(d);
        }
        assert_true(d->heap.failures > 0);
        heap_fail(&d->heap, FAIL_NEVER, 0);
        if (seed % 3 == 0) reopen(d);
        queue_driver_free(d);
    }
}

/* ---- Clocks --------------------------------------------------------------------------------- */

static const zset_clocks start = {1735689600, 500};

static zset_clocks later(double seconds, double step) {
    return (zset_clocks){start.unix_time + seconds + step, start.monotonic + seconds};
}

static zset_queue *queue_new(void) {
    zset_queue *queue = NULL;
    assert_ok(zset_queue_new(NULL, &queue));
    return queue;
}

static void put(zset_queue *queue, zset_clocks now, const char *job, double time, uint32_t flags) {
    assert_ok(zset_queue_put(queue, now, zset_text(job), NULL, time, flags));
}

/* Each job's name is one letter. */
static void assert_order(const zset_queue *queue, const char *expected) {
    const zset *jobs = zset_queue_jobs(queue);
    char found[16] = {0};
    for (size_t rank = 0; rank < zset_size(jobs); rank++)
        found[rank] = *(const char *)set_at(jobs, rank).member.data;
    assert_string_equal(found, expected);
}

static double wait_at(zset_queue *queue, zset_clocks now) {
    zset_job job;
    double wait = -1;
    assert_ok(zset_queue_peek(queue, now, &job, &wait));
    return wait;
}

TEST(jobs_within_a_microsecond_come_in_the_order_put) {
    zset_queue *queue = queue_new();
    double due = start.unix_time + 10;
    put(queue, start, "a", due + 0.9e-6, ZSET_AT);
    put(queue, start, "b", due, ZSET_AT);
    put(queue, start, "c", 10, 0);
    put(queue, start, "d", due - 5e-6, ZSET_AT);
    assert_order(queue, "dabc");
    put(queue, start, "a", due, ZSET_AT);
    assert_order(queue, "dbca");
    assert_ok(zset_queue_close(queue));
}

TEST(a_small_change_of_the_clock_shortens_no_delay_but_moves_a_date) {
    for (int forward = 0; forward < 2; forward++) {
        double step = forward ? 0.5 : -0.5;
        zset_queue *queue = queue_new();
        put(queue, start, "a", 10, 0);
        assert_true(wait_at(queue, later(9.75, step)) == 0.25);
        assert_true(wait_at(queue, later(10, step)) == 0);
        put(queue, later(0, step), "a", start.unix_time + 20, ZSET_AT);
        assert_true(wait_at(queue, later(10, step)) == 10 - step);
        put(queue, later(10, step), "a", 10, 0);
        assert_true(wait_at(queue, later(15, 0)) == 5);
        assert_ok(zset_queue_close(queue));
    }
}

TEST(every_call_that_is_told_the_time_notices_that_the_clock_was_set) {
    for (int call = 0; call < 4; call++) {
        zset_queue *queue = queue_new();
        zset_job job;
        double wait;
        put(queue, start, "a", 0, 0);
        assert_ok(zset_queue_reserve(queue, start, 10, &job, &wait));
        put(queue, start, "b", 20, 0);
        put(queue, start, "c", start.unix_time + 200, ZSET_AT);

        zset_clocks now = later(1, 190);
        if (call == 0) put(queue, now, "a", 10, 0);
        if (call == 1) assert_ok(zset_queue_retry(queue, now, zset_text("a"), job.lease, 10));
        if (call == 2) assert_ok(zset_queue_extend(queue, now, zset_text("a"), job.lease, 10));
        if (call == 3)
            assert_status(zset_queue_reserve(queue, now, 1, &job, &wait), ZSET_NOT_FOUND);
        assert_order(queue, "cab");
        assert_true(set_at(zset_queue_jobs(queue), 2).score.real == start.unix_time + 210);
        assert_ok(zset_queue_close(queue));
    }
}

#ifndef _WIN32 /* which has no limit on a file's size */
#include <sys/resource.h>

TEST(a_peek_goes_by_the_old_times_while_the_disk_refuses_the_new_ones) {
    zset_queue *queue = NULL;
    assert_ok(zset_queue_open(file, NULL, ZSET_NO_SYNC, &queue));
    put(queue, start, "a", 10, 0);

    struct rlimit usual;
    zset_job job = {0};
    double wait = -1;
    assert_true(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1, usual.rlim_max}), 0);
    zset_status peeked = zset_queue_peek(queue, later(1, 60), &job, &wait);
    zset_status retimed = zset_queue_retime(queue, later(1, 60));
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_ok(peeked);
    assert_status(retimed, ZSET_SYSTEM);
    assert_true(job.due == start.unix_time + 10 && wait == 9);

    assert_ok(zset_queue_peek(queue, later(2, 60), &job, &wait));
    assert_true(job.due == start.unix_time + 70 && wait == 8);
    assert_ok(zset_queue_close(queue));
}
#endif

/* ---- Snapshots and errors ------------------------------------------------------------------- */

TEST(a_queue_without_deliveries_saves_the_snapshot_of_1_0) {
    zset_queue *queue = queue_new();
    put(queue, start, "b", 5, 0);
    put(queue, start, "a", start.unix_time + 5, ZSET_AT);
    model expected = model_new((zset_options){.ties = ZSET_ARRIVAL_TIES});
    model_add(&expected, zset_text("b"), zset_real(start.unix_time + 5), 0);
    model_add(&expected, zset_text("a"), zset_real(start.unix_time + 5), 0);
    require_written_as_documented(zset_queue_jobs(queue), &expected);
    model_free(&expected);
    assert_ok(zset_queue_close(queue));
}

TEST(a_set_that_cannot_be_a_queue_is_refused_and_left_alone) {
    static const zset_options others[] = {{.ties = 0},
                                          {.ties = 1, .descending = 1},
                                          {.ties = 1, .scores = 1},
                                          {.ties = 1, .ttl = 1},
                                          {.ties = 1, .max_size = 9},
                                          {.ties = 1, .more_field_count = 1},
                                          {.ties = 1}};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        zset *set = set_filled(others[i], 3);
        if (i == COUNT_OF(others) - 1) set_add(set, zset_text("never"), INFINITY);
        blob snapshot = blob_of_set(set);
        blob_to_file(snapshot, file);
        zset_queue *queue = NULL;
        assert_status(zset_queue_deserialize(snapshot.bytes, snapshot.size, NULL, &queue),
                      ZSET_NOT_A_QUEUE);
        assert_status(zset_queue_load(file, NULL, &queue), ZSET_NOT_A_QUEUE);
        assert_status(zset_queue_open(file, NULL, 0, &queue), ZSET_NOT_A_QUEUE);
        assert_true(!queue && file_holds(file, snapshot));
        free(snapshot.bytes);
        zset_free(set);
    }
}

TEST(only_a_queue_s_own_options_are_taken) {
    static const zset_options others[] = {{.scores = 1}, {.descending = 1}, {.listpack_entries = 5},
                                          {.ttl = 1},    {.max_size = 9},   {.more_field_count = 1},
                                          {.members = 3}};
    zset_queue *queue = NULL;
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        zset_options options = others[i];
        options.size = sizeof options;
        assert_status(zset_queue_new(&options, &queue), ZSET_BAD_OPTIONS);
        assert_status(zset_queue_open(file, &options, 0, &queue), ZSET_BAD_OPTIONS);
    }
    assert_int_equal(count_entries("."), 0);

    zset_queue *second = NULL;
    assert_ok(zset_queue_open(file, NULL, 0, &queue));
    assert_status(zset_queue_open(file, NULL, 0, &second), ZSET_LOCKED);
    assert_ok(zset_queue_close(queue));
    zset_options bytes = {.size = sizeof bytes, .members = ZSET_BYTES_MEMBERS};
    zset_options payloads = {.size = sizeof payloads, .payloads = ZSET_BYTES_PAYLOADS};
    assert_status(zset_queue_open(file, &bytes, 0, &second), ZSET_OTHER_MEMBERS);
    assert_status(zset_queue_open(file, &payloads, 0, &second), ZSET_OTHER_PAYLOADS);
    assert_ok(zset_queue_close(second));
}

TEST(bad_arguments_are_named_and_change_nothing) {
    static const double bad_times[] = {NAN, INFINITY, -INFINITY},
                        bad_leases[] = {NAN, INFINITY, -1};
    zset_queue *queue = queue_new();
    zset_member a = zset_text("a");
    zset_job job, other;
    double wait;
    put(queue, start, "a", 0, 0);
    put(queue, start, "b", 0, 0);
    assert_ok(zset_queue_reserve(queue, start, 10, &job, &wait));
    blob before = blob_of_set(zset_queue_jobs(queue));

    for (size_t i = 0; i < COUNT_OF(bad_times); i++) {
        assert_status(zset_queue_put(queue, start, a, NULL, bad_times[i], 0), ZSET_BAD_DUE_TIME);
        assert_status(zset_queue_put(queue, start, a, NULL, bad_times[i], ZSET_AT),
                      ZSET_BAD_DUE_TIME);
        assert_status(zset_queue_retry(queue, start, a, job.lease, bad_times[i]),
                      ZSET_BAD_DUE_TIME);
        assert_status(zset_queue_retime(queue, (zset_clocks){bad_times[i], 0}), ZSET_BAD_TIME);
        assert_status(zset_queue_peek(queue, (zset_clocks){0, bad_times[i]}, &other, &wait),
                      ZSET_BAD_TIME);
    }
    for (size_t i = 0; i < COUNT_OF(bad_leases); i++) {
        assert_status(zset_queue_reserve(queue, start, bad_leases[i], &other, &wait),
                      ZSET_BAD_LEASE);
        assert_status(zset_queue_extend(queue, start, a, job.lease, bad_leases[i]), ZSET_BAD_LEASE);
    }
    assert_status(zset_queue_put(queue, start, a, NULL, 0, ZSET_XX), ZSET_BAD_FLAGS);
    assert_status(zset_queue_put(queue, start, a, &a, 0, 0), ZSET_NO_PAYLOADS);
    zset_member huge = {"", ZSET_MAX_MEMBER_SIZE + 1};
    assert_status(zset_queue_put(queue, start, huge, NULL, 0, 0), ZSET_MEMBER_TOO_LONG);

    assert_ok(zset_save(zset_queue_jobs(queue), file));
    assert_true(file_holds(file, before));
    free(before.bytes);
    assert_ok(zset_queue_close(queue));
}

/* The clock is set between the two calls, so the second first moves the job past another. */
TEST(a_borrowed_job_and_payload_may_be_passed_back) {
    for (int call = 0; call < 3; call++) {
        zset_queue *queue = NULL;
        zset_options options = {.size = sizeof options, .payloads = ZSET_BYTES_PAYLOADS};
        assert_ok(zset_queue_new(&options, &queue));
        zset_member payload = zset_text("payload");
        zset_job job;
        double wait;
        assert_ok(zset_queue_put(queue, start, zset_text("a"), &payload, 0, 0));
        put(queue, start, "b, whose name is longer", start.unix_time + 30, ZSET_AT);
        assert_ok(zset_queue_reserve(queue, start, 5, &job, &wait));

        zset_clocks now = later(0, 60);
        if (call == 0) assert_ok(zset_queue_put(queue, now, job.member, &job.payload, -40, 0));
        if (call == 1) assert_ok(zset_queue_retry(queue, now, job.member, job.lease, 0));
        if (call == 2) assert_ok(zset_queue_extend(queue, now, job.member, job.lease, 0));
        assert_order(queue, call == 0 ? "ab" : "ba");
        assert_ok(zset_queue_cancel(queue, zset_text("b, whose name is longer")));
        assert_ok(zset_queue_reserve(queue, now, 5, &job, &wait));
        assert_int_equal(compare_members(job.payload, payload), 0);
        assert_ok(zset_queue_ack(queue, job.member, job.lease));
        assert_ok(zset_queue_close(queue));
    }
}

TEST(a_durable_set_s_file_is_no_queue_even_with_a_queue_s_options) {
    zset_queue *queue = NULL;
    zset_free(set_open("set.zset", (zset_options){.ties = ZSET_ARRIVAL_TIES}, 0));
    blob before = blob_of_file("set.zset");
    assert_status(zset_queue_open("set.zset", NULL, 0, &queue), ZSET_NOT_A_QUEUE);
    assert_true(file_holds("set.zset", before));
    free(before.bytes);
}

TEST(an_opening_that_runs_out_of_memory_keeps_neither_memory_nor_the_lock) {
    heap memory;
    heap_init(&memory);
    zset_options options = {.size = sizeof options, .allocator = &memory.allocator};
    zset_queue *queue = NULL;
    for (size_t granted = 0; !queue; granted++) {
        heap_fail(&memory, FAIL_ONCE, granted);
        zset_status status = zset_queue_open("jobs.zset", &options, 0, &queue);
        assert_true(status == ZSET_OK || (status == ZSET_NO_MEMORY && memory.held == 0));
    }
    assert_ok(zset_queue_close(queue));
    assert_true(memory.failures > 0 && memory.held == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(a_durable_set_s_file_is_no_queue_even_with_a_queue_s_options),
        IN_A_FOLDER(an_opening_that_runs_out_of_memory_keeps_neither_memory_nor_the_lock),
        IN_A_FOLDER(random_calls_have_the_model_s_answers),
        IN_A_FOLDER(so_they_do_across_snapshots),
        IN_A_FOLDER(so_they_do_across_reopening),
        IN_A_FOLDER(a_call_that_runs_out_of_memory_changes_nothing),
        IN_A_FOLDER(jobs_within_a_microsecond_come_in_the_order_put),
        IN_A_FOLDER(a_small_change_of_the_clock_shortens_no_delay_but_moves_a_date),
        IN_A_FOLDER(every_call_that_is_told_the_time_notices_that_the_clock_was_set),
#ifndef _WIN32
        IN_A_FOLDER(a_peek_goes_by_the_old_times_while_the_disk_refuses_the_new_ones),
#endif
        IN_A_FOLDER(a_queue_without_deliveries_saves_the_snapshot_of_1_0),
        IN_A_FOLDER(a_set_that_cannot_be_a_queue_is_refused_and_left_alone),
        IN_A_FOLDER(only_a_queue_s_own_options_are_taken),
        IN_A_FOLDER(bad_arguments_are_named_and_change_nothing),
        IN_A_FOLDER(a_borrowed_job_and_payload_may_be_passed_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
