/* Many readers at once, making every const call on the same sets. */
#include "driver/driver.h"
#include "support/suite.h"

#include <pthread.h>

enum { READERS = 6 };

typedef struct {
    pthread_t thread;
    const driver *shared;
    uint64_t seed;
} reader;

static void *read_at_random(void *context) {
    const reader *self = context;
    char file[32];
    sprintf(file, "reader-%d.zset", (int)(self->seed % READERS));
    driver_read(self->shared, choices_of_seed(self->seed), 120, file);
    return NULL;
}

static void read_together(const driver *shared) {
    reader readers[READERS];
    for (size_t i = 0; i < READERS; i++) {
        readers[i] = (reader){.shared = shared, .seed = READERS * shared->steps + i};
        assert_int_equal(pthread_create(&readers[i].thread, NULL, read_at_random, &readers[i]), 0);
    }
    for (size_t i = 0; i < READERS; i++) assert_int_equal(pthread_join(readers[i].thread, NULL), 0);
}

/* The readers come in between writes, so they find work half done, such as a dict's growth. */
static void read_while_growing(size_t combination, score_shape scores, unsigned features) {
    choice_stream input = choices_of_seed(8000 + combination);
    plan run = draw_plan(&input, combination, 400);
    draw_features(&input, features, &run);
    if (features & WITH_CAP) run.options.max_size = 350;
    run.options.listpack_entries = run.options.listpack_value = 60;
    run.prefix_size = 0;
    run.scores = scores;
    run.default_allocator = true;

    driver *d = driver_new(run, input);
    for (size_t size = 20; size <= run.ceiling; size *= 4) {
        while (zset_size(d->subjects[0].set) < size) driver_step(d);
        if (features & WITH_TOTALS) {
            assert_ok(zset_keep_totals(d->subjects[0].set));
            d->subjects[0].model.keeps_totals = true;
        }
        read_together(d);
    }
    driver_free(d);
}

TEST(readers_share_a_dictionary) {
    read_while_growing(0, EQUAL_SCORES, 0);
}

TEST(readers_share_a_leaderboard) {
    read_while_growing(7, FEW_SCORES, 0);
}

TEST(readers_share_a_map) {
    read_while_growing(16, PLACE_SCORES, 0);
}

TEST(readers_share_records_and_totals) {
    read_while_growing(3, WEIGHT_SCORES, WITH_EVERYTHING);
}

static void *use_a_private_set(void *seed) {
    choice_stream input = choices_of_seed(*(uint64_t *)seed);
    plan run = draw_plan(&input, (size_t)input.seed, 150);
    if (input.seed % 2) draw_features(&input, WITH_EVERYTHING, &run);
    run.default_allocator = true;
    driver_run(run, input, 1);
    return NULL;
}

/* This comes first, so that the threads also race to be the library's first user. */
TEST(writers_of_separate_sets_share_nothing) {
    pthread_t threads[4];
    uint64_t seeds[COUNT_OF(threads)] = {8100, 8101, 8102, 8103};
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, use_a_private_set, &seeds[i]), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writers_of_separate_sets_share_nothing),
        cmocka_unit_test(readers_share_a_dictionary),
        cmocka_unit_test(readers_share_a_leaderboard),
        cmocka_unit_test(readers_share_a_map),
        cmocka_unit_test(readers_share_records_and_totals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
