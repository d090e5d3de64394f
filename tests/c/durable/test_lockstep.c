/* What happens beside the library's thread, in interleavings that repeat exactly. */
#include "driver/driver.h"
#include "model/format.h"
#include "simulation/calls.h"
#include "simulation/history.h"
#include "simulation/lockstep.h"
#include "support/entropy.h"
#include "support/suite.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static int set_up(void **state) {
    enter_folder(state);
    entropy_seed(0);
    calls_start(&(disk_image){0});
    calls_stop(); /* most of these need no trace */
    return 0;
}

#define IN_LOCKSTEP(test) cmocka_unit_test_setup_teardown(test, set_up, leave_folder)

static bool holds(const char *path, blob expected) {
    return access(path, F_OK) == 0 && file_holds(path, expected);
}

/* ---- Saves ---------------------------------------------------------------------------------- */

/* Only the library calls malloc for itself: the tests' own memory comes from calloc. */
void *__real_malloc(size_t size);
static heap system_memory, *deciding = &system_memory;

void *__wrap_malloc(size_t size) {
    return heap_grants(deciding) ? __real_malloc(size) : NULL;
}

typedef struct {
    zset_save_job *job;
    char path[16];
    blob expected;
} pending_save;

static void finish_save(pending_save *save) {
    if (!save->job) return;
    zset_status status = zset_save_wait(save->job);
    assert_true(zset_save_done(save->job));
    assert_status(zset_save_wait(save->job), status);
    if (status == ZSET_OK)
        REQUIRE(holds(save->path, save->expected) && unlink(save->path) == 0);
    else
        REQUIRE(status == ZSET_NO_MEMORY && system_memory.failures &&
                access(save->path, F_OK) != 0);
    zset_save_release(save->job);
    free(save->expected.bytes);
    save->job = NULL;
}

static void begin_save(zset *set, const model *m, pending_save *save) {
    zset_status status = zset_begin_save(set, save->path, &save->job);
    if (status == ZSET_NO_MEMORY && system_memory.failures) return;
    assert_ok(status);
    model held = model_of_snapshot(set), unexpired = *m;
    unexpired.time = -INFINITY;
    REQUIRE(fingerprint_of(&held) == fingerprint_of(&unexpired));
    save->expected = format_write(&held);
    model_free(&held);
}

/* Returns how many writes ran beside a save. The set is freed with saves still running. */
static size_t save_beside_writes(uint64_t seed, size_t steps, failure how, size_t granted) {
    choice_stream input = choices_of_seed(seed), choices = choices_of_seed(~seed);
    plan run = draw_plan_with(&input, seed % FEATURE_COMBINATIONS, 40);
    run.writes_only = seed % 4;
    driver *d = driver_new(run, input);
    while (d->steps < 30) driver_step(d);

    pending_save saves[] = {{.path = "a.zset"}, {.path = "b.zset"}, {.path = "c.zset"}};
    size_t overlaps = 0;
    lockstep_start(seed, 1 + seed % 3, 1 + seed / 3 % 3);
    heap_init(&system_memory);
    heap_fail(&system_memory, how, granted);
    for (size_t step = 0; step < steps; step++) {
        pending_save *save = &CHOOSE_FROM(&choices, saves);
        if (save->job && zset_save_done(save->job)) finish_save(save);
        if (!save->job && (!step || choose_one_in(&choices, 8)))
            begin_save(d->subjects[0].set, &d->subjects[0].model, save);
        overlaps += save->job && !zset_save_done(save->job);
        driver_step(d);
    }
    driver_free(d);
    for (size_t i = 0; i < COUNT_OF(saves); i++) {
        assert_true(!saves[i].job || zset_save_done(saves[i].job));
        finish_save(&saves[i]);
    }
    heap_fail(&system_memory, FAIL_NEVER, 0);
    lockstep_stop();
    assert_int_equal(count_entries("."), 0);
    return overlaps;
}

TEST(a_save_holds_the_set_as_it_was_whatever_is_written_meanwhile) {
    size_t runs = FEATURE_COMBINATIONS * soak_factor(), overlaps = 0;
    for (uint64_t seed = 0; seed < runs; seed++)
        overlaps += save_beside_writes(seed, 150, FAIL_NEVER, 0);
    assert_true(overlaps > 20 * runs);
}

TEST(each_malloc_of_a_save_fails_and_no_write_does) {
    for (uint64_t seed = 30; seed < 30 + 2 * soak_factor(); seed++) {
        size_t granted = 0;
        do save_beside_writes(seed, 12, seed % 2 ? FAIL_ONCE : FAIL_FROM_THEN_ON, granted++);
        while (system_memory.failures);
        assert_true(granted > 3);
    }
}

TEST(clearing_a_set_at_any_point_of_its_save_leaves_that_whole) {
    for (size_t turns = 0, done = false; !done; turns++) {
        zset *set = set_filled(turns % 2 ? with_records((zset_options){0}) : (zset_options){0}, 20);
        pending_save save = {.path = BOARD, .expected = blob_of_set(set)};
        lockstep_start(0, 0, 1);
        assert_ok(zset_begin_save(set, save.path, &save.job));
        for (size_t turn = 0; turn < turns; turn++) done = !lockstep_yield();
        zset_clear(set);
        assert_ok(set_try_add(set, zset_text("late"), 0));
        finish_save(&save);
        assert_int_equal(zset_size(set), 1);
        zset_free(set);
        lockstep_stop();
    }
}

TEST(of_saves_to_one_path_the_last_wins_even_if_their_jobs_are_released) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        zset *set = set_filled((zset_options){0}, 30);
        lockstep_start(seed, 1 + seed % 5, 2);
        lockstep_refuse_threads(seed == 0);
        zset_save_job *first = NULL, *job = NULL;
        assert_ok(zset_begin_save(set, BOARD, &first));
        for (size_t i = 0; i < 4; i++) {
            set_add(set, numbered(i), 100);
            assert_ok(zset_begin_save(set, i % 2 ? BOARD : "./" BOARD, &job));
            zset_save_release(job);
        }
        if (seed % 2) {
            set_add(set, numbered(9), 100);
            assert_ok(zset_save(set, BOARD));
        }
        blob last = blob_of_set(set);
        zset_free(set);
        assert_true(holds(BOARD, last));
        assert_ok(zset_save_wait(first));
        zset_save_release(first);
        zset_save_release(NULL);
        free(last.bytes);
        lockstep_stop();
    }
}

TEST(a_job_reports_its_error_and_keeps_to_the_folder_where_it_began) {
    zset *set = set_filled((zset_options){0}, 30);
    zset_save_job *bad = NULL;
    pending_save good = {.path = BOARD, .expected = blob_of_set(set)};
    lockstep_start(0, 0, 0);
    assert_ok(zset_begin_save(set, "missing/" BOARD, &bad));
    assert_ok(zset_begin_save(set, good.path, &good.job));
    assert_false(zset_save_done(bad));

    char here[PATH_MAX];
    assert_non_null(getcwd(here, sizeof here));
    assert_int_equal(chdir(".."), 0);
    zset_free(set);
    assert_int_equal(chdir(here), 0);
    for (int i = 0; i < 2; i++, errno = 0) assert_system_error(zset_save_wait(bad), ENOENT);
    zset_save_release(bad);
    finish_save(&good);
    lockstep_stop();
}

TEST(a_power_cut_during_a_save_leaves_the_old_file_or_the_new) {
    zset *set = set_filled((zset_options){0}, 20);
    disk_image old = {1, {{BOARD, blob_of_set(set)}}};
    set_add(set, numbered(3), 100);
    blob new = blob_of_set(set);
    calls_start(&old);
    size_t start = trace_length();
    zset_save_job *job = NULL;
    lockstep_start(0, 2, 2);
    assert_ok(zset_begin_save(set, BOARD, &job));
    zset_clear(set);
    assert_ok(zset_save_wait(job));
    size_t acknowledged = trace_length();
    zset_save_release(job);
    zset_free(set);
    lockstep_stop();
    calls_stop();

    choice_stream choices = choices_of_seed(0);
    for (size_t cut = start; cut <= acknowledged; cut++) {
        for (fate unsynced = 0; unsynced < FATE_COUNT; unsynced++) {
            disk_image image = trace_cut_power(cut, unsynced, &choices);
            image_restore(&image);
            assert_true(holds(BOARD, new) ||
                        (cut < acknowledged && holds(BOARD, old.files[0].contents)));
            image_free(&image);
        }
    }
    image_free(&old);
    free(new.bytes);
}

/* ---- Threads -------------------------------------------------------------------------------- */

TEST(no_call_of_1_0_starts_a_thread_and_the_library_s_own_block_signals) {
    size_t before = threads_requested;
    choice_stream input = choices_of_seed(1);
    plan run = draw_plan_with(&input, WITH_EVERYTHING, 150);
    run.file = BOARD;
    driver_run(run, input, 1);
    assert_int_equal(threads_requested, before);

    zset *set = set_filled((zset_options){0}, 5);
    zset_save_job *job = NULL;
    assert_ok(zset_begin_save(set, BOARD, &job));
    zset_save_release(job);
    zset_free(set);
    assert_int_equal(threads_requested, before + 1);
    assert_int_equal(threads_with_signals, 0);
}

enum { WRITERS = 8, WRITES_EACH = 6 };

static struct {
    pthread_mutex_t lock;
    zset *set;
    size_t synced_at[WRITERS * WRITES_EACH], next;
} shared = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void *write_and_sync(void *unused) {
    for (int i = 0; i < WRITES_EACH; i++) {
        pthread_mutex_lock(&shared.lock);
        size_t number = shared.next++;
        set_add(shared.set, numbered(number), (double)number);
        pthread_mutex_unlock(&shared.lock);
        REQUIRE_STATUS(zset_sync(shared.set), ZSET_OK);
        shared.synced_at[number] = trace_length();
    }
    return unused;
}

static void require_synced_writes_survive(size_t count) {
    for (size_t number = 0; number < count; number++) {
        disk_image image = trace_cut_power(shared.synced_at[number], ALL_LOST, NULL);
        const blob *file = image_find(&image, BOARD);
        model contents;
        REQUIRE(file && format_read(file->bytes, file->size, &contents) == ZSET_OK);
        assert_non_null(model_find(&contents, numbered(number)));
        model_free(&contents);
        image_free(&image);
    }
}

TEST(threads_that_wait_together_share_a_sync_and_each_is_safe_when_it_returns) {
    size_t runs = 8 * soak_factor(), syncs = 0;
    for (uint64_t seed = 0; seed < runs; seed++) {
        calls_start(&(disk_image){0});
        lockstep_start(seed, 1, 1 + seed % 2);
        shared.set = set_open(BOARD, (zset_options){0}, ZSET_NO_SYNC);
        shared.next = 0;
        pthread_t writers[WRITERS];
        for (size_t i = 0; i < WRITERS; i++)
            REQUIRE(pthread_create(&writers[i], NULL, write_and_sync, NULL) == 0);
        for (size_t i = 0; i < WRITERS; i++) REQUIRE(pthread_join(writers[i], NULL) == 0);
        assert_ok(zset_close(shared.set));
        lockstep_stop();
        calls_stop();
        syncs += counted.syncs;
        require_synced_writes_survive(COUNT_OF(shared.synced_at));
    }
    assert_true(syncs < runs * COUNT_OF(shared.synced_at));
}

static void *sync_once(void *status) {
    *(zset_status *)status = zset_sync(shared.set);
    shared.synced_at[0] = trace_length();
    return NULL;
}

/* A write that memory refuses is erased from the file with a sync of its own. */
static void sync_beside_an_erasure(uint64_t seed, size_t faulty_call) {
    static const char long_member[300];
    heap memory;
    heap_init(&memory);
    calls_start(&(disk_image){0});
    lockstep_start(seed, 4, 1);
    shared.set = set_open(BOARD, (zset_options){.allocator = &memory.allocator}, ZSET_NO_SYNC);
    set_add(shared.set, numbered(0), 0);
    heap_fail(&memory, FAIL_FROM_THEN_ON, 0);
    calls_inject(IO_ERROR_ONCE, counted.calls + faulty_call);

    pthread_t syncer;
    zset_status status;
    REQUIRE(pthread_create(&syncer, NULL, sync_once, &status) == 0);
    REQUIRE(set_try_add(shared.set, (zset_member){long_member, sizeof long_member}, 1) != ZSET_OK);
    REQUIRE(pthread_join(syncer, NULL) == 0);
    zset_free(shared.set);
    lockstep_stop();
    calls_stop();
    if (status == ZSET_OK) require_synced_writes_survive(1);
}

TEST(a_sync_does_not_succeed_on_writes_that_another_has_failed_to_store) {
    for (uint64_t seed = 0; seed < 40 * soak_factor(); seed++)
        for (size_t call = 0; call < 12; call++) sync_beside_an_erasure(seed, call);
}

/* ---- Compaction ----------------------------------------------------------------------------- */

/* Calls `check` between the steps of two compactions, with writes going on. */
static void at_each_step_of_compactions(void (*check)(zset *set)) {
    calls_start(&(disk_image){0});
    lockstep_start(0, 0, 1);
    zset *set = set_open(BOARD, (zset_options){0}, ZSET_NO_SYNC);
    size_t renames = counted.renames, with_two_files = 0;
    for (size_t i = 0; counted.renames < renames + 2; i++) {
        assert_true(i < 1000);
        set_add(set, numbered(i % 3), (double)i);
        for (int turn = 0; turn < 4 && lockstep_yield(); turn++) {
            with_two_files += count_entries(".") == 2;
            check(set);
        }
    }
    assert_true(with_two_files > 4);
    assert_ok(zset_close(set));
    lockstep_stop();
    calls_stop();
    assert_int_equal(count_entries("."), 1);
}

static void require_one_writer(zset *set) {
    zset *other = NULL, *loaded = set_load(BOARD);
    assert_true(zset_equal(loaded, set));
    assert_status(zset_open(BOARD, NULL, 0, NULL, &other), ZSET_LOCKED);
    assert_status(zset_save(loaded, BOARD), ZSET_LOCKED);
    zset_free(loaded);
}

TEST(a_file_has_one_writer_at_each_step_of_a_compaction) {
    at_each_step_of_compactions(require_one_writer);
}

/* Here the compactions also run on between the steps of the rival's calls. */
TEST(a_rival_that_is_overtaken_by_a_compaction_is_still_locked_out) {
    for (uint64_t seed = 0; seed < 4 * soak_factor(); seed++) {
        lockstep_start(seed, 1 + seed % 4, 4 + seed % 16);
        zset *set = set_open(BOARD, (zset_options){0}, ZSET_NO_SYNC);
        for (size_t i = 0; i < 120; i++) {
            set_add(set, numbered(i % 3), (double)i);
            require_one_writer(set);
        }
        assert_ok(zset_close(set));
        lockstep_stop();
    }
}

TEST(a_second_truncation_at_any_step_of_a_compaction_is_mended_too) {
    for (size_t turns = 0, taken = 0; turns <= taken + 1; turns++) {
        lockstep_start(0, 0, 1);
        zset *set = set_open(BOARD, (zset_options){0}, ZSET_NO_SYNC), *copy = NULL;
        assert_int_equal(truncate(BOARD, 0), 0);
        set_add(set, numbered(0), 0); /* which notices, and begins the compaction */
        for (taken = 0; taken < turns && lockstep_yield();) taken++;
        set_add(set, numbered(1), 0);
        assert_int_equal(truncate(BOARD, 0), 0);
        set_add(set, numbered(2), 0);
        assert_ok(zset_copy(set, &copy));
        assert_ok(zset_close(set));
        lockstep_stop();
        set = set_load(BOARD);
        assert_true(zset_equal(set, copy));
        zset_free(set);
        zset_free(copy);
        empty_folder();
    }
}

/* Every other member is due, so that they leave in several steps. Some limits leave a few behind.
 */
TEST(a_compaction_amid_an_expiry_has_all_of_it_or_none) {
    for (uint64_t seed = 0; seed < 40 * soak_factor(); seed++) {
        lockstep_start(seed, 1, 1 + seed % 8);
        zset *set = set_open(BOARD, (zset_options){.ttl = INFINITY}, ZSET_NO_SYNC);
        for (size_t i = 0; i < 20; i++) {
            zset_record given = {numbered(i), &(zset_score){0}, 1, NULL, &(double){i % 2 ? 5 : 50}};
            assert_ok(zset_put(set, &given, 0, NULL));
        }
        while (lockstep_yield()) continue;
        zset_save_job *job = NULL;
        assert_ok(zset_begin_save(set, BOARD, &job));
        assert_ok(zset_expire(set, 10, seed % 3 ? ZSET_ALL : 7, NULL));
        assert_ok(zset_save_wait(job));
        zset_save_release(job);

        zset *loaded = set_load(BOARD);
        REQUIRE(zset_size(loaded) == 10 || zset_size(loaded) == 20);
        zset_free(loaded);
        zset_free(set);
        lockstep_stop();
        empty_folder();
    }
}

/* ---- Memory --------------------------------------------------------------------------------- */

static void require_file_agrees(const driver *d) {
    if (d->plan.options.ttl) REQUIRE_STATUS(zset_sync(d->subjects[0].set), ZSET_OK);
    REQUIRE(fingerprint_of_file(BOARD) == fingerprint_of(&d->subjects[0].model));
}

static zset *open_through_failures(driver *d, failure how) {
    zset *set = NULL;
    for (size_t granted = 0, held = d->heap.held; !set; granted++) {
        heap_fail(&d->heap, how, granted);
        zset_status status = zset_open(BOARD, &d->plan.options, 0, NULL, &set);
        REQUIRE(status == ZSET_OK || (status == ZSET_NO_MEMORY && d->heap.held == held));
    }
    return set;
}

/* The set's allocator and malloc fail as one. The driver lets no removal fail. */
TEST(after_each_allocation_that_fails_memory_and_the_file_agree) {
    for (uint64_t seed = 0; seed < 12 * soak_factor(); seed++) {
        choice_stream input = choices_of_seed(16000 + seed);
        plan run = draw_plan_with(&input, seed * 7 % FEATURE_COMBINATIONS, 24);
        failure how = seed / 2 % 2 ? FAIL_ONCE : FAIL_FROM_THEN_ON;
        run.writes_only = true;
        driver *d = driver_new(run, input);
        deciding = &d->heap;
        lockstep_start(seed, 4, 4);
        zset_free(driver_exchange(d, open_through_failures(d, how), model_new(d->plan.options)));
        for (int step = 0; step < 70; step++) {
            const choice_stream start = d->choices;
            for (size_t granted = 0, failures = SIZE_MAX; failures != d->heap.failures; granted++) {
                failures = d->heap.failures;
                d->choices = start;
                heap_fail(&d->heap, how, granted);
                driver_step(d);
                require_file_agrees(d);
            }
        }
        model last = model_copy(&d->subjects[0].model);
        model_expire_until(&last, last.time);
        last.time = -INFINITY;
        heap_fail(&d->heap, FAIL_FROM_THEN_ON, 0);
        assert_ok(zset_close(d->subjects[0].set));
        d->subjects[0].set = NULL;
        zset *reopened = open_through_failures(d, how);
        take_encoding(&last, reopened);
        driver_exchange(d, reopened, last);
        driver_free(d);
        deciding = &system_memory;
        lockstep_stop();
        assert_int_equal(count_entries("."), 1);
        empty_folder();
    }
}

TEST(expiry_makes_no_file_call) {
    zset *set = set_filled((zset_options){.ttl = 60}, 20);
    assert_ok(zset_save(set, BOARD));
    zset_free(set);
    disk_image image = {1, {{BOARD, blob_of_file(BOARD)}}};
    calls_start(&image);
    lockstep_start(0, 0, 0);
    set = set_open(BOARD, (zset_options){0}, 0);
    size_t calls = counted.calls, removed = 0;
    assert_ok(zset_expire(set, 1018, ZSET_ALL, &removed));
    assert_true(removed == 19 && counted.calls == calls);
    zset_free(set);
    lockstep_stop();
    calls_stop();
    image_free(&image);
}

/* ---- Forks ---------------------------------------------------------------------------------- */

static zset *forked_set;
static zset_save_job *forked_job;

static int use_durable_set(size_t size) {
    calls_stop();
    entropy_seed(1);
    zset *other = NULL;
    REQUIRE_STATUS(zset_add(forked_set, zset_text("child"), zset_real(1), 0, NULL), ZSET_FORKED);
    REQUIRE(errno == EWOULDBLOCK);
    REQUIRE_STATUS(zset_remove(forked_set, numbered(0)), ZSET_FORKED);
    REQUIRE_STATUS(zset_remove_all(forked_set), ZSET_FORKED);
    REQUIRE(zset_save(forked_set, BOARD) != ZSET_OK && zset_size(forked_set) == size);
    REQUIRE_STATUS(zset_save(forked_set, "child.zset"), ZSET_OK);
    zset_free(forked_set);
    REQUIRE_STATUS(zset_open(BOARD, NULL, 0, NULL, &other), ZSET_LOCKED);
    return 0;
}

static void fork_and_use(zset *set) {
    forked_set = set;
    assert_int_equal(in_child(use_durable_set, zset_size(set)), 0);
    zset *saved = set_load("child.zset");
    assert_true(zset_equal(saved, set));
    zset_free(saved);
    assert_int_equal(remove("child.zset"), 0);
    require_one_writer(set);
}

/* qemu 7.2 crashes when the child of a process with threads starts one. */
static void skip_under_qemu(void) {
    if (getenv("UNDER_QEMU")) skip();
}

TEST(a_child_forked_at_each_step_of_a_compaction_reads_and_saves_but_does_not_write) {
    skip_under_qemu();
    at_each_step_of_compactions(fork_and_use);
}

static pid_t fork_a_sleeper(void) {
    pid_t child = fork();
    if (child == 0) _exit(raise(SIGSTOP));
    int status = 0;
    assert_true(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
    return child;
}

TEST(a_child_forked_at_each_step_of_a_compaction_keeps_no_lock_once_its_parent_dies) {
    for (size_t turns = 0, done = false; !done; turns++) {
        calls_start(&(disk_image){0});
        lockstep_start(0, 0, 1);
        zset *set = set_open(BOARD, (zset_options){0}, 0);
        zset_save_job *job = NULL;
        assert_ok(zset_begin_save(set, BOARD, &job));
        for (size_t turn = 0; turn < turns; turn++) done = !lockstep_yield();
        pid_t child = fork_a_sleeper();
        zset_save_wait(job);
        zset_save_release(job);
        calls_play_dead(true);
        zset_free(set);
        calls_play_dead(false);
        lockstep_stop();
        calls_stop();

        set = NULL;
        zset_status status = zset_open(BOARD, NULL, 0, NULL, &set);
        assert_true(kill(child, SIGKILL) == 0 && waitpid(child, NULL, 0) == child);
        assert_ok(status);
        zset_free(set);
    }
}

static int use_set_being_saved(size_t unused) {
    (void)unused;
    entropy_seed(1);
    zset_status status = zset_save_wait(forked_job);
    REQUIRE(zset_save_done(forked_job) && (status == ZSET_FORKED || status == ZSET_OK));
    zset_save_release(forked_job);
    set_add(forked_set, zset_text("child"), 1);
    pending_save own = {.path = "child.zset", .expected = blob_of_set(forked_set)};
    REQUIRE_STATUS(zset_begin_save(forked_set, own.path, &own.job), ZSET_OK);
    zset_clear(forked_set);
    zset_free(forked_set);
    REQUIRE(zset_save_wait(own.job) == ZSET_OK && holds(own.path, own.expected));
    return status;
}

TEST(a_child_forked_at_each_step_of_a_save_owns_the_set_but_not_the_save) {
    skip_under_qemu();
    forked_set = set_filled((zset_options){0}, 8);
    pending_save save = {.path = BOARD, .expected = blob_of_set(forked_set)};
    lockstep_start(0, 0, 1);
    assert_ok(zset_begin_save(forked_set, save.path, &save.job));
    forked_job = save.job;
    size_t interrupted = 0;
    do {
        set_add(forked_set, numbered(interrupted % 8), -(double)interrupted);
        int status = in_child(use_set_being_saved, 0);
        assert_true(WIFEXITED(status));
        interrupted += WEXITSTATUS(status) == ZSET_FORKED;
    } while (lockstep_yield());
    assert_true(interrupted > 4);
    finish_save(&save);
    zset_free(forked_set);
    lockstep_stop();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_LOCKSTEP(no_call_of_1_0_starts_a_thread_and_the_library_s_own_block_signals),
        IN_LOCKSTEP(a_child_forked_at_each_step_of_a_compaction_reads_and_saves_but_does_not_write),
        IN_LOCKSTEP(a_child_forked_at_each_step_of_a_save_owns_the_set_but_not_the_save),
        IN_LOCKSTEP(a_save_holds_the_set_as_it_was_whatever_is_written_meanwhile),
        IN_LOCKSTEP(each_malloc_of_a_save_fails_and_no_write_does),
        IN_LOCKSTEP(clearing_a_set_at_any_point_of_its_save_leaves_that_whole),
        IN_LOCKSTEP(of_saves_to_one_path_the_last_wins_even_if_their_jobs_are_released),
        IN_LOCKSTEP(a_job_reports_its_error_and_keeps_to_the_folder_where_it_began),
        IN_LOCKSTEP(a_power_cut_during_a_save_leaves_the_old_file_or_the_new),
        IN_LOCKSTEP(threads_that_wait_together_share_a_sync_and_each_is_safe_when_it_returns),
        IN_LOCKSTEP(a_sync_does_not_succeed_on_writes_that_another_has_failed_to_store),
        IN_LOCKSTEP(after_each_allocation_that_fails_memory_and_the_file_agree),
        IN_LOCKSTEP(a_second_truncation_at_any_step_of_a_compaction_is_mended_too),
        IN_LOCKSTEP(a_compaction_amid_an_expiry_has_all_of_it_or_none),
        IN_LOCKSTEP(a_child_forked_at_each_step_of_a_compaction_keeps_no_lock_once_its_parent_dies),
        IN_LOCKSTEP(expiry_makes_no_file_call),
        IN_LOCKSTEP(a_file_has_one_writer_at_each_step_of_a_compaction),
        IN_LOCKSTEP(a_rival_that_is_overtaken_by_a_compaction_is_still_locked_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
