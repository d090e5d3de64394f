/* The calls that take arrays: those of the wrong shape, and those long enough for the bulk paths.
 * The driver has the rest. */
#include "model/model.h"
#include "support/choices.h"
#include "support/heap.h"
#include "support/suite.h"

#include <math.h>

/* ---- Errors --------------------------------------------------------------------------------- */

static void assert_refused(zset_options options, zset_member_array members, zset_score_array scores,
                           const double *deadline, zset_status expected, size_t row) {
    zset *set = set_new(options);
    zset_batch_result result = {1, 1, 1, 1};
    size_t invalid = 1;
    assert_status(zset_add_arrays(set, &members, &scores, deadline, 0, &result), expected);
    assert_status(zset_incr_many(set, &members, &scores, deadline, &invalid), expected);
    assert_status(zset_incr_many(set, &members, &scores, deadline, NULL), expected);
    assert_true(result.invalid == row && invalid == row);
    assert_int_equal(result.added + result.updated + result.done + zset_size(set), 0);
    zset_free(set);
}

TEST(arrays_that_do_not_suit_each_other_or_the_set_are_refused) {
    const zset_options plain = {0}, of_integers = {.members = ZSET_INTEGER_MEMBERS};
    const zset_options timed = {.members = ZSET_INTEGER_MEMBERS, .ttl = INFINITY};
    const zset_member_array ids = {3, .integers = (int64_t[]){7, 8, 9}};
    const double reals[3 * (ZSET_MAX_FIELDS + 1)] = {1, 2, NAN};
    const zset_score_array one = {1, 1, .reals = reals};

    for (size_t count = 0; count <= 4; count += 2)
        assert_refused(of_integers, ids, (zset_score_array){count, 1, .reals = reals}, NULL,
                       ZSET_UNEQUAL_LENGTHS, ZSET_ALL);
    for (size_t fields = 0; fields <= ZSET_MAX_FIELDS + 1; fields += ZSET_MAX_FIELDS + 1)
        assert_refused(of_integers, ids, (zset_score_array){3, fields, .reals = reals}, NULL,
                       ZSET_WRONG_FIELD_COUNT, ZSET_ALL);
    assert_refused(of_integers, ids, (zset_score_array){1, 2, .reals = reals}, NULL,
                   ZSET_WRONG_FIELD_COUNT, 0);
    assert_refused(of_integers, ids, (zset_score_array){3, 1, .reals = reals}, NULL, ZSET_NAN, 2);
    assert_refused(plain, ids, one, NULL, ZSET_WRONG_MEMBER_KIND, ZSET_ALL);
    assert_refused(of_integers, ids, one, &(double){5}, ZSET_NO_EXPIRY, ZSET_ALL);
    assert_refused(timed, ids, one, &(double){NAN}, ZSET_BAD_TIME, ZSET_ALL);

    zset *set = set_new(plain);
    assert_status(zset_remove_many(set, &ids, NULL), ZSET_WRONG_MEMBER_KIND);
    assert_status(zset_rank_many(set, &ids, 0, (int64_t[3]){0}), ZSET_WRONG_MEMBER_KIND);
    assert_status(zset_get_reals(set, &ids, (double[3]){0}, NULL), ZSET_WRONG_MEMBER_KIND);
    zset_free(set);
}

TEST(the_first_place_that_is_off_the_map_is_named) {
    zset *set = set_new((zset_options){.members = ZSET_INTEGER_MEMBERS});
    const zset_member_array ids = {3, .integers = (int64_t[]){7, 8, 9}};
    const double lons[] = {13, 15, 181}, lats[] = {38, 86, 0};
    zset_batch_result result;
    assert_status(zset_geo_add_many(set, &ids, lons, lats, NULL, 0, &result), ZSET_BAD_COORDINATES);
    assert_true(result.invalid == 1 && result.done == 0 && zset_size(set) == 0);
    zset_free(set);
}

/* ---- Long arrays ---------------------------------------------------------------------------- */

enum { ROWS = 33000, SOME = 3000, STRIDE = 7919 }; /* a set is filled in parts from 2^15 rows on */

typedef enum { SPREAD, FEW, SKEWED, ONE_FOR_ALL } spread;

typedef struct {
    zset_options options;
    spread scores;
    bool repeats, durable;
} scenario;

static struct {
    int64_t integers[ROWS];
    char texts[ROWS][16];
    zset_member members[ROWS];
    double reals[ROWS];
} rows;

static double draw_real(choice_stream *input, spread shape) {
    if (shape == FEW) return (double)choose_below(input, 3);
    double real = (double)choose_below(input, 1 << 24) - (1 << 23);
    return shape == SKEWED && choose_one_in(input, 1000) ? real * 0x1p29 : real;
}

/* Members are numbers below `range`, which repeat once that many have been drawn. */
static zset_member_array draw_rows(choice_stream *input, const scenario *run, size_t count,
                                   size_t range) {
    bool are_integers = run->options.members == ZSET_INTEGER_MEMBERS;
    for (size_t i = 0; i < count; i++) {
        int number = (int)(i * STRIDE % range) - 100;
        rows.integers[i] = number;
        rows.members[i] =
            are_integers
                ? zset_pack_integer(number, (unsigned char *)rows.texts[i])
                : (zset_member){rows.texts[i], (size_t)sprintf(rows.texts[i], "user:%d", number)};
        rows.reals[i] =
            i && run->scores == ONE_FOR_ALL ? rows.reals[0] : draw_real(input, run->scores);
    }
    return are_integers ? (zset_member_array){count, .integers = rows.integers}
                        : (zset_member_array){count, .members = rows.members};
}

static zset_score_array scores_of(const scenario *run, size_t count) {
    return (zset_score_array){run->scores == ONE_FOR_ALL ? 1 : count, 1, .reals = rows.reals};
}

/* Both of these fail ever later allocations, until the call goes through. */
static void fill(zset *set, model *m, heap *memory, zset_member_array members,
                 zset_score_array scores) {
    zset_batch_result result;
    for (size_t granted = 0;; granted += 1 + granted / 2) {
        heap_fail(memory, FAIL_ONCE, granted);
        zset_status status = zset_add_arrays(set, &members, &scores, NULL, 0, &result);
        if (status == ZSET_OK) break;
        assert_status(status, ZSET_NO_MEMORY);
        assert_true(result.done == 0 && zset_memory_usage(set) == memory->held);
        require_match(set, m);
    }
    size_t tally[3] = {0};
    for (size_t i = 0; i < members.count; i++) {
        zset_score score = zset_real(rows.reals[i]);
        assert_ok(model_validate_field(&m->options, 0, &score));
        tally[model_add(m, rows.members[i], score, 0)]++;
    }
    assert_true(result.added == tally[ZSET_ADDED] && result.updated == tally[ZSET_UPDATED]);
    require_match(set, m);
}

static void increment(zset *set, model *m, heap *memory, zset_member_array members,
                      zset_score_array by) {
    for (size_t granted = 0;; granted += 1 + granted / 2) {
        heap_fail(memory, FAIL_FROM_THEN_ON, granted);
        zset_status status = zset_incr_many(set, &members, &by, NULL, NULL);
        if (status == ZSET_OK) break;
        assert_status(status, ZSET_NO_MEMORY);
        require_match(set, m);
    }
    for (size_t i = 0; i < members.count; i++) {
        record write = {.member = rows.members[i], .score = single(zset_real(rows.reals[i]))};
        if (model_plan_incr(m, &write, 0) == ZSET_OK) model_put(m, &write, 0);
    }
    require_match(set, m);
}

static void look_up_and_remove(zset *set, model *m, zset_member_array members) {
    static int64_t ranks[SOME];
    static double reals[SOME];
    assert_ok(zset_rank_many(set, &members, ZSET_REVERSE, ranks));
    assert_ok(zset_get_reals(set, &members, reals, NULL));
    for (size_t i = 0; i < members.count; i++) {
        const item *found = model_find(m, rows.members[i]);
        assert_int_equal(ranks[i], found ? (int64_t)model_rank(m, found, ZSET_REVERSE) : -1);
        assert_true(found ? !compare_scores(found->score.fields[0], zset_real(reals[i]))
                          : isnan(reals[i]));
    }

    size_t removed = 0, size = m->size;
    assert_ok(zset_remove_many(set, &members, &removed));
    for (size_t i = 0; i < members.count; i++) {
        const item *found = model_find(m, rows.members[i]);
        if (found) model_remove(m, found);
    }
    assert_int_equal(removed, size - m->size);
    require_match(set, m);
}

static void run_long_arrays(scenario run) {
    heap memory;
    heap_init(&memory);
    run.options.allocator = &memory.allocator;
    choice_stream input = choices_of_seed(run.scores);
    zset *set =
        run.durable ? set_open("board.zset", run.options, ZSET_NO_SYNC) : set_new(run.options);
    model m = model_new(run.options);
    fill(set, &m, &memory, draw_rows(&input, &run, ROWS, ROWS - run.repeats),
         scores_of(&run, ROWS));

    uint64_t as_saved = fingerprint_of(&m);
    zset_save_job *job = NULL;
    assert_ok(zset_begin_save(set, "saved.zset", &job));
    increment(set, &m, &memory, draw_rows(&input, &run, SOME, run.repeats ? SOME / 2 : 2 * ROWS),
              scores_of(&run, SOME));
    heap_fail(&memory, FAIL_FROM_THEN_ON, 0);
    look_up_and_remove(set, &m, draw_rows(&input, &run, SOME, ROWS + SOME));
    assert_ok(zset_save_wait(job));
    zset_save_release(job);
    assert_int_equal(fingerprint_of_file("saved.zset"), as_saved);

    assert_ok(zset_close(set));
    if (run.durable) assert_int_equal(fingerprint_of_file("board.zset"), fingerprint_of(&m));
    assert_int_equal(memory.held, 0);
    model_free(&m);
}

TEST(integers_with_scores_that_are_spread) {
    run_long_arrays((scenario){{.members = ZSET_INTEGER_MEMBERS, .scores = ZSET_INTEGER_SCORES},
                               .scores = SPREAD});
}

TEST(strings_with_outlying_scores) {
    run_long_arrays((scenario){{.descending = 1}, .scores = SKEWED});
}

TEST(few_scores_in_order_of_arrival) {
    run_long_arrays((scenario){{.descending = 1, .ties = ZSET_ARRIVAL_TIES}, .scores = FEW});
}

TEST(one_score_for_all) {
    run_long_arrays((scenario){{.members = ZSET_INTEGER_MEMBERS}, .scores = ONE_FOR_ALL});
}

TEST(a_member_that_the_last_row_repeats) {
    run_long_arrays((scenario){
        {.members = ZSET_INTEGER_MEMBERS, .ties = ZSET_ARRIVAL_TIES}, SPREAD, .repeats = true});
}

TEST(a_durable_set_that_reaches_its_cap) {
    run_long_arrays(
        (scenario){{.max_size = ROWS + 10, .ties = ZSET_ARRIVAL_TIES}, SPREAD, .durable = true});
}

TEST(a_durable_set_with_repeats) {
    run_long_arrays((scenario){.scores = FEW, .repeats = true, .durable = true});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_that_do_not_suit_each_other_or_the_set_are_refused),
        cmocka_unit_test(the_first_place_that_is_off_the_map_is_named),
        IN_A_FOLDER(integers_with_scores_that_are_spread),
        IN_A_FOLDER(strings_with_outlying_scores),
        IN_A_FOLDER(few_scores_in_order_of_arrival),
        IN_A_FOLDER(one_score_for_all),
        IN_A_FOLDER(a_member_that_the_last_row_repeats),
        IN_A_FOLDER(a_durable_set_that_reaches_its_cap),
        IN_A_FOLDER(a_durable_set_with_repeats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
