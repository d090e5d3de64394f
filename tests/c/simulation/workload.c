#include "simulation/workload.h"

#include "driver/driver.h"
#include "driver/queue_driver.h"
#include "model/format.h"
#include "simulation/lockstep.h"
#include "support/entropy.h"
#include "support/process.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    workload *work;
    history *past;
    choice_stream choices;
    size_t step, step_began_at;

    /* One of the two. While the file is closed, it holds an empty set or queue in memory. */
    driver *sets;
    queue_driver *jobs;

    call_counts before_open;
    size_t refusals;
} life;

static model *model_of(const life *l) {
    return l->jobs ? &l->jobs->jobs : &l->sets->subjects[0].model;
}

static const zset *set_of(const life *l) {
    return l->jobs ? zset_queue_jobs(l->jobs->queue) : l->sets->subjects[0].set;
}

static bool file_exists(void) {
    FILE *file = fopen(BOARD, "rb"); /* which no fault reaches */
    bool has_bytes = file && fgetc(file) != EOF;
    if (file) fclose(file);
    return has_bytes;
}

static uint64_t state_in_file(void) {
    return file_exists() ? fingerprint_of_file(BOARD) : NO_FILE;
}

static void require_file_allowed(const life *l) {
    REQUIRE(history_allows(l->past, state_in_file()));
}

/* Any call may fail once the disk has, and must then say why. */
static bool went_through(zset_status status) {
    if (status == ZSET_OK) return true;
    if (!counted.failures) REQUIRE_STATUS(status, ZSET_OK);
    if (status != ZSET_FILE_FAILED) REQUIRE_STATUS(status, ZSET_SYSTEM);
    if (errno != ENOSPC && errno != EIO) FAIL("errno is %s", strerror(errno));
    return false;
}

static void heal(void) {
    calls_inject(NO_FAULT, 0);
}

/* ---- Opening and closing -------------------------------------------------------------------- */

static zset_status close_file(life *l) {
    model empty = model_new(model_of(l)->options);
    if (l->jobs) {
        zset_queue *queue = NULL;
        REQUIRE_STATUS(zset_queue_new(&l->jobs->options, &queue), ZSET_OK);
        return zset_queue_close(queue_driver_exchange(l->jobs, queue, empty));
    }
    return zset_close(driver_exchange(l->sets, set_new(empty.options), empty));
}

/* Notes the states that opening leads through, and leaves the last in `contents`. */
static const double *draw_changes_at_open(life *l, model *contents) {
    zset_options *options = &contents->options;
    const double *now = NULL;
    if (options->ttl && choose_one_in(&l->choices, 2)) {
        now = &l->sets->now;
        model_expire_until(contents, contents->time = *now);
        history_add(l->past, fingerprint_of(contents), trace_length());
    }
    if (options->ttl && choose_one_in(&l->choices, 3))
        options->ttl =
            choose_one_in(&l->choices, 3) ? INFINITY : 1 + (double)choose_below(&l->choices, 8);
    if (options->ttl && choose_one_in(&l->choices, 4)) options->own_clock = 1;
    if (l->sets && l->work->features & WITH_CAP && choose_one_in(&l->choices, 3))
        options->max_size = (int64_t)(contents->size + choose_below(&l->choices, 4));
    history_add(l->past, fingerprint_of(contents), trace_length());
    return now;
}

static bool try_open(life *l, model contents, const double *now) {
    uint32_t flags = l->work->no_sync ? ZSET_NO_SYNC : 0;
    if (l->jobs) {
        zset_queue *queue = NULL;
        if (!went_through(zset_queue_open(BOARD, &l->jobs->options, flags, &queue))) return false;
        require_jobs(queue, &contents);
        zset_queue_close(queue_driver_exchange(l->jobs, queue, contents));
        return true;
    }
    zset *set = NULL;
    uint32_t all_given = 2 * ZSET_GIVEN_PAYLOADS - ZSET_GIVEN_SCORES;
    if (!went_through(zset_open(BOARD, &contents.options, flags | all_given, now, &set)))
        return false;
    take_encoding(&contents, set);
    require_match(set, &contents);
    zset_free(driver_exchange(l->sets, set, contents));
    return true;
}

static void open_file(life *l) {
    require_file_allowed(l);
    model contents = file_exists() ? model_of_file(BOARD) : model_new(model_of(l)->options);
    contents.options.allocator = model_of(l)->options.allocator;
    contents.options.size = sizeof contents.options;
    history_add(l->past, fingerprint_of(&contents), trace_length());
    const double *now = draw_changes_at_open(l, &contents);
    if (!try_open(l, contents, now)) {
        require_file_allowed(l);
        heal();
        REQUIRE(try_open(l, contents, now));
    }
    if (!now) history_acknowledge(l->past, !l->work->no_sync);
    l->before_open = counted;
}

static void close_and_acknowledge(life *l) {
    if (went_through(close_file(l))) history_acknowledge(l->past, true);
    REQUIRE(counted.failures || count_entries(".") == 1);
}

static void crash(life *l) {
    calls_play_dead(true);
    close_file(l);
    calls_play_dead(false);
}

/* ---- Writes --------------------------------------------------------------------------------- */

/* With a write that would otherwise change nothing. */
static zset_status probe(life *l) {
    zset_member absent = zset_text("absentee");
    return l->jobs ? zset_queue_cancel(l->jobs->queue, absent)
                   : zset_remove(l->sets->subjects[0].set, absent);
}

/* The write may or may not have been applied. Reads go on, and no write does. */
static void reopen_failed_file(life *l) {
    uint64_t before = history_latest(l->past), after = l->work->outcomes[l->step];
    history_add(l->past, after, l->step_began_at);
    heal();
    require_valid(set_of(l));
    model held = model_of_snapshot(set_of(l));
    held.time = zset_time(set_of(l));
    REQUIRE(fingerprint_of(&held) == before || fingerprint_of(&held) == after);
    model_free(&held);

    REQUIRE_STATUS(probe(l), ZSET_FILE_FAILED);
    REQUIRE(!went_through(zset_sync(set_of(l))));
    REQUIRE(!went_through(close_file(l)));
    open_file(l);
}

static void handle_refusal(life *l) {
    fault kind = l->work->fault;
    bool once = kind == NO_SPACE_ONCE || kind == IO_ERROR_ONCE || kind == SHORT_WRITE_ONCE;
    REQUIRE(counted.lasting_failures > 0); /* a failed compaction fails no write */
    /* A failed sync stops the set, and so does a refused record that cannot be erased. */
    if (probe(l) != ZSET_NOT_FOUND) {
        REQUIRE(counted.failed_syncs > 0 || counted.failures > 1);
        reopen_failed_file(l);
        return;
    }
    REQUIRE(counted.failed_syncs == l->before_open.failed_syncs);
    REQUIRE(!l->refusals || !once);
    if (!l->refusals++)
        l->past->refused =
            (past_state){l->work->outcomes[l->step], l->step_began_at, trace_length()};
    if (l->jobs)
        require_jobs(l->jobs->queue, model_of(l));
    else
        require_match(set_of(l), model_of(l));
}

static void write_once(life *l) {
    l->step_began_at = trace_length();
    uint64_t before = history_latest(l->past);
    if (l->jobs)
        queue_driver_step(l->jobs);
    else
        driver_step(l->sets);
    if (l->jobs ? l->jobs->refusal : l->sets->refusal) {
        handle_refusal(l);
        return;
    }
    uint64_t state = fingerprint_of(model_of(l));
    history_add(l->past, state, l->step_began_at);
    if (l->sets && l->sets->only_expired) return;
    if (state != before) history_acknowledge(l->past, !l->work->no_sync);
}

static void load_beside_writer(const life *l) {
    zset *set = NULL;
    if (l->jobs || !went_through(zset_load(BOARD, NULL, &set))) return;
    model loaded = model_of_snapshot(set);
    REQUIRE(history_allows(l->past, fingerprint_of(&loaded)) && !zset_path(set));
    model_free(&loaded);
    zset_free(set);
}

static void take_step(life *l) {
    switch (choose_below(&l->choices, 40)) {
    case 0:
        close_and_acknowledge(l);
        open_file(l);
        break;
    case 1:
        crash(l);
        open_file(l);
        break;
    case 2:
        if (went_through(zset_save(set_of(l), BOARD))) history_acknowledge(l->past, true);
        break;
    case 3:
    case 4:
        if (!went_through(zset_sync(set_of(l)))) break;
        /* An expiry that the disk refuses fails no sync. */
        if (!counted.failures || l->past->written == l->past->count - 1)
            history_acknowledge(l->past, true);
        break;
    case 5: load_beside_writer(l); break;
    default: write_once(l);
    }
    if (!l->work->fault) l->work->outcomes[l->step] = history_latest(l->past);
    if (counted.failures) require_file_allowed(l);
}

/* ---- A whole run ---------------------------------------------------------------------------- */

static size_t start_from(life *l, const disk_image *image) {
    calls_start(image);
    l->past->count = 0;
    l->past->refused = (past_state){0};
    history_add(l->past, state_in_file(), 0);
    history_acknowledge(l->past, true);
    return trace_length();
}

static disk_image draw_first_image(life *l) {
    if (!l->work->from_snapshot) return (disk_image){0};
    for (int i = 0; i < 12; i++) {
        if (l->jobs)
            queue_driver_step(l->jobs);
        else
            driver_step(l->sets);
    }
    if (l->jobs) model_of(l)->is_queue = true;
    return (disk_image){1, {{BOARD, format_write(model_of(l))}}};
}

static void note_moved_job(void *context) {
    life *l = context;
    history_add(l->past, fingerprint_of(model_of(l)), l->step_began_at);
}

static void start_driver(life *l) {
    choice_stream input = choices_of_seed(l->work->seed);
    entropy_seed(l->work->seed);
    if (l->work->queue) {
        l->jobs = queue_driver_new(input, 12);
        l->jobs->disk_may_fail = true;
        l->jobs->steady_clock = l->work->steady_clock;
        l->jobs->after_moving_a_job = note_moved_job;
        l->jobs->context = l;
        return;
    }
    plan run = draw_plan_with(&input, l->work->features, 14);
    run.writes_only = true;
    l->sets = driver_new(run, input);
    l->sets->disk_may_fail = true;
}

static size_t cut_power_and_restart(life *l) {
    crash(l);
    size_t cut = trace_length() - choose_below(&l->choices, 3);
    disk_image image = trace_cut_power(cut, EACH_AT_RANDOM, &l->choices);
    size_t start = start_from(l, &image);
    image_free(&image);
    /* The leases of deliveries that were lost may come again. */
    if (l->jobs) model_clear(&l->jobs->leases);
    open_file(l);
    return start;
}

size_t workload_run(workload *work, history *past) {
    enum { STEPS_WITH_FAULT = 3, STEPS_AFTER_FAULT = 2 };
    static const size_t own_odds[] = {2, 4, 4, 12}, other_odds[] = {1, 2, 3, 10};
    life l = {work, past, .choices = choices_of_seed(~work->seed)};
    snprintf(current_conditions, sizeof current_conditions,
             "workload %" PRIu64 ", fault %d at call %zu", work->seed, work->fault,
             work->faulty_call);
    past->count = 0;
    start_driver(&l);
    disk_image image = draw_first_image(&l);
    size_t start = start_from(&l, &image), odds = choose_below(&l.choices, 16);
    image_free(&image);
    calls_inject(work->fault, work->faulty_call);
    lockstep_start(work->seed, own_odds[odds % 4], other_odds[odds / 4]);
    lockstep_refuse_threads(work->without_threads);

    open_file(&l);
    for (size_t since_fault = 0; l.step < work->steps; l.step++) {
        if (l.step && l.step == work->power_cut_after) start = cut_power_and_restart(&l);
        if (work->fault && counted.calls <= work->faulty_call)
            start = trace_length();
        else if (work->fault && ++since_fault > STEPS_WITH_FAULT)
            heal();
        if (since_fault > STEPS_WITH_FAULT + STEPS_AFTER_FAULT) break;
        take_step(&l);
    }
    close_and_acknowledge(&l);
    require_file_allowed(&l);

    lockstep_stop();
    lockstep_refuse_threads(false);
    calls_stop();
    if (l.jobs)
        queue_driver_free(l.jobs);
    else
        driver_free(l.sets);
    return start;
}
