/* Durable sets and saves among real threads and processes, which interleave as they please. */
#define _GNU_SOURCE
#include "driver/driver.h"
#include "model/format.h"
#include "support/entropy.h"
#include "support/suite.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static const char board[] = "board.zset";

/* In the child of a fork, TSan takes a thread that the parent has yet to join for a leak. */
const char *__tsan_default_options(void) {
    return "report_thread_leaks=0";
}

/* ---- Every call, beside compactions and saves ----------------------------------------------- */

static void run_beside_saves(driver *d) {
    subject *first = &d->subjects[0];
    while (d->cycles < 1) {
        model as_saved = first->model;
        as_saved.time = -INFINITY;
        uint64_t expected = fingerprint_of(&as_saved);
        zset_save_job *job = NULL;
        assert_ok(zset_begin_save(first->set, "saved.zset", &job));
        for (int i = 0; i < 100; i++) driver_step(d);
        assert_ok(zset_save_wait(job));
        zset_save_release(job);
        REQUIRE(fingerprint_of_file("saved.zset") == expected);
    }
}

static atomic_bool keeps_syncing;

static void *sync_until_stopped(void *set) {
    while (keeps_syncing) {
        REQUIRE_STATUS(zset_sync(set), ZSET_OK);
        usleep(200);
    }
    return NULL;
}

TEST(every_call_has_its_usual_answer_on_a_durable_set_that_is_being_saved_and_synced) {
    for (uint64_t seed = 0; seed < 6 * soak_factor(); seed++) {
        choice_stream input = choices_of_seed(14000 + seed);
        plan run = draw_plan_with(
            &input, seed == 1 ? WITH_EVERYTHING : 7 * seed % FEATURE_COMBINATIONS, 60);
        run.audit_interval = 4;
        driver *d = driver_new(run, input);
        zset *set = set_open(board, d->plan.options, ZSET_NO_SYNC);
        zset_free(driver_exchange(d, set, model_new(d->plan.options)));
        pthread_t syncer;
        keeps_syncing = true;
        REQUIRE(pthread_create(&syncer, NULL, sync_until_stopped, set) == 0);
        run_beside_saves(d);
        keeps_syncing = false;
        REQUIRE(pthread_join(syncer, NULL) == 0);
        while (d->subjects[0].model.size < 1) driver_step(d);
        uint64_t expected = fingerprint_of(&d->subjects[0].model);
        driver_free(d);
        REQUIRE(fingerprint_of_file(board) == expected);
        empty_folder();
    }
}

/* ---- Numbered writes, whose count says all that a set must hold ----------------------------- */

enum { SLOTS = 16 };

/* Write n gives two members the score n, in one batch. */
static void write_next(zset *set) {
    size_t number = zset_size(set) ? (size_t)set_at(set, 0).score.real + 1 : 1;
    zset_score score = zset_real((double)number);
    zset_entry batch[] = {{numbered(number % SLOTS), score}, {zset_text("latest"), score}};
    REQUIRE_STATUS(zset_add_many(set, batch, COUNT_OF(batch), 0, NULL, NULL), ZSET_OK);
}

static zset *open_numbered(uint32_t flags) {
    return set_open(board, (zset_options){.descending = 1}, flags);
}

static size_t count_writes(const zset *set) {
    zset_score latest = {0}, score;
    zset_get(set, zset_text("latest"), &latest);
    size_t count = (size_t)latest.real, slots = count < SLOTS ? count : SLOTS;
    REQUIRE(zset_size(set) == slots + (count > 0));
    for (size_t number = count; number > count - slots; number--)
        REQUIRE(zset_get(set, numbered(number % SLOTS), &score) == ZSET_OK &&
                score.real == (double)number);
    return count;
}

static size_t count_writes_in_file(const char *path) {
    zset *set = set_load(path);
    size_t count = count_writes(set);
    zset_free(set);
    return count;
}

/* ---- Threads -------------------------------------------------------------------------------- */

static struct {
    pthread_mutex_t lock;
    zset *set;
} shared = {.lock = PTHREAD_MUTEX_INITIALIZER};

enum { WRITERS = 4, WRITES_EACH = 100 };

static void *write_sync_and_load(void *unused) {
    for (size_t i = 0; i < WRITES_EACH * soak_factor(); i++) {
        pthread_mutex_lock(&shared.lock);
        write_next(shared.set);
        size_t written = count_writes(shared.set);
        pthread_mutex_unlock(&shared.lock);
        REQUIRE_STATUS(zset_sync(shared.set), ZSET_OK);
        REQUIRE(i % 4 || count_writes_in_file(board) >= written);
    }
    return unused;
}

/* A save is a read, so several may run at once. */
static void *save_to_own_path(void *unused) {
    for (int i = 0; i < 5; i++) REQUIRE_STATUS(zset_save(shared.set, board), ZSET_OK);
    return unused;
}

static void run_together(void *(*run)(void *)) {
    pthread_t threads[WRITERS];
    for (size_t i = 0; i < WRITERS; i++) REQUIRE(pthread_create(&threads[i], NULL, run, NULL) == 0);
    for (size_t i = 0; i < WRITERS; i++) REQUIRE(pthread_join(threads[i], NULL) == 0);
}

TEST(threads_sync_and_load_beside_each_other_s_writes) {
    shared.set = open_numbered(ZSET_NO_SYNC);
    run_together(write_sync_and_load);
    run_together(save_to_own_path);
    assert_ok(zset_close(shared.set));
    assert_int_equal(count_writes_in_file(board), WRITERS * WRITES_EACH * soak_factor());
}

#ifndef _WIN32 /* which has no fork. The Python suite kills writers there too */
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static int save_in_child(size_t count) {
    REQUIRE_STATUS(set_try_add(shared.set, zset_text("child"), 1), ZSET_FORKED);
    REQUIRE_STATUS(zset_save(shared.set, "child.zset"), ZSET_OK);
    zset_free(shared.set);
    return count_writes_in_file("child.zset") != count;
}

TEST(forks_amid_compactions_and_saves) {
#ifdef __SANITIZE_ADDRESS__
    skip(); /* gcc 12's ASan can leave its allocator locked in the child */
#endif
    shared.set = open_numbered(ZSET_NO_SYNC);
    for (size_t forks = 1; forks <= 10 * soak_factor(); forks++) {
        zset_save_job *job = NULL;
        assert_ok(zset_begin_save(shared.set, "saved.zset", &job));
        for (int i = 0; i < 20; i++) write_next(shared.set);
        assert_int_equal(in_child(save_in_child, 20 * forks), 0);
        assert_ok(zset_save_wait(job));
        zset_save_release(job);
        assert_int_equal(count_writes_in_file("saved.zset"), 20 * (forks - 1));
        assert_int_equal(count_writes_in_file(board), 20 * forks);
    }
    assert_ok(zset_close(shared.set));
}

/* ---- kill -9 -------------------------------------------------------------------------------- */

enum { MAX_JOBS = 1 << 22 };

/* In memory that outlives the processes that are killed. */
static struct {
    atomic_size_t acknowledged; /* writes, or jobs that were put */
    size_t clock;
    enum __attribute__((packed)) { PENDING, DONE, ACKED } jobs[MAX_JOBS];
} *progress;

static int share_progress(void **state) {
    progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(progress != MAP_FAILED);
    return enter_folder(state);
}

static int unshare_progress(void **state) {
    return munmap(progress, sizeof *progress) || leave_folder(state);
}

/* `meanwhile` runs until the child has made some progress. */
static void run_and_kill(void (*work)(uint32_t flags), void (*meanwhile)(void), size_t round) {
    size_t start = progress->acknowledged;
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        entropy_seed(round);
        work(round % 4 ? ZSET_NO_SYNC : 0);
    }
    int status = 0;
    if (round % 5 == 4) usleep(round * 97 % 2000); /* perhaps while it opens the file */
    while (round % 5 != 4 && progress->acknowledged <= start + round * 7 % 40) {
        assert_int_equal(waitpid(child, &status, WNOHANG), 0);
        if (meanwhile && progress->acknowledged > start) meanwhile();
        usleep(100);
    }
    assert_int_equal(kill(child, SIGKILL), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

static void write_for_ever(uint32_t flags) {
    zset *set = open_numbered(flags);
    for (size_t count = count_writes(set);; progress->acknowledged = ++count) write_next(set);
}

static void read_beside_writer(void) {
    zset *second = NULL;
    size_t before = progress->acknowledged, found = count_writes_in_file(board);
    assert_in_range(found, before, progress->acknowledged + 2);
    assert_status(zset_open(board, NULL, 0, NULL, &second), ZSET_LOCKED);
}

TEST(a_killed_writer_loses_no_acknowledged_write) {
    for (size_t round = 0, found = 0; round < 20 * soak_factor(); round++) {
        run_and_kill(write_for_ever, read_beside_writer, round);
        size_t least = progress->acknowledged > found ? progress->acknowledged : found;
        found = count_writes_in_file(board);
        assert_in_range(found, least, least + 1);
        if (round % 2) continue;
        zset *set = open_numbered(0);
        assert_int_equal(count_writes(set), found);
        assert_ok(zset_close(set));
        assert_int_equal(count_entries("."), 1);
    }
}

static zset_queue *open_queue(uint32_t flags) {
    zset_queue *queue = NULL;
    zset_options options = {.size = sizeof options, .members = ZSET_INTEGER_MEMBERS};
    REQUIRE_STATUS(zset_queue_open(board, &options, flags, &queue), ZSET_OK);
    return queue;
}

static zset_clocks tick(void) {
    double now = (double)progress->clock++;
    return (zset_clocks){1e9 + now, now};
}

static void do_a_job(zset_queue *queue) {
    zset_job job;
    double wait;
    unsigned char packed[8];
    if (zset_queue_reserve(queue, tick(), 5, &job, &wait) == ZSET_NOT_FOUND) return;
    int64_t number = zset_unpack_integer(job.member);
    REQUIRE(progress->jobs[number] != ACKED);
    if (number % 3 == 0 && job.attempts == 1) return; /* its worker hangs */
    progress->jobs[number] = DONE;
    REQUIRE_STATUS(zset_queue_ack(queue, zset_pack_integer(number, packed), job.lease), ZSET_OK);
    progress->jobs[number] = ACKED;
}

static void work_for_ever(uint32_t flags) {
    zset_queue *queue = open_queue(flags);
    for (size_t number = progress->acknowledged;; number++) {
        unsigned char packed[8];
        REQUIRE(number < MAX_JOBS);
        zset_member job = zset_pack_integer((int64_t)number, packed);
        REQUIRE_STATUS(zset_queue_put(queue, tick(), job, NULL, 20, 0), ZSET_OK);
        progress->acknowledged = number + 1;
        for (int i = 0; i < 2; i++) do_a_job(queue);
    }
}

TEST(a_killed_worker_loses_no_job_and_none_that_it_acked_comes_back) {
    for (size_t round = 0; round < 20 * soak_factor(); round++)
        run_and_kill(work_for_ever, NULL, round);
    zset_queue *queue = open_queue(ZSET_NO_SYNC);
    while (zset_size(zset_queue_jobs(queue))) do_a_job(queue);
    assert_ok(zset_queue_close(queue));
    for (size_t number = 0; number < progress->acknowledged; number++)
        assert_int_not_equal(progress->jobs[number], PENDING);
}

#define WITH_PROGRESS(test) cmocka_unit_test_setup_teardown(test, share_progress, unshare_progress)
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(
            every_call_has_its_usual_answer_on_a_durable_set_that_is_being_saved_and_synced),
        IN_A_FOLDER(threads_sync_and_load_beside_each_other_s_writes),
#ifndef _WIN32
        WITH_PROGRESS(a_killed_writer_loses_no_acknowledged_write),
        WITH_PROGRESS(a_killed_worker_loses_no_job_and_none_that_it_acked_comes_back),
        IN_A_FOLDER(forks_amid_compactions_and_saves),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
