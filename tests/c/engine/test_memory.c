/* How much a set holds, and that it gives it back. */
#include "model/model.h"
#include "support/heap.h"
#include "support/suite.h"
#include "support/tape.h"

static heap memory;

static zset *metered_set(size_t count) {
    heap_init(&memory);
    return set_filled((zset_options){.allocator = &memory.allocator}, count);
}

static void finish(zset *set) {
    require_sound(set);
    assert_int_equal(zset_memory_usage(set), memory.held);
    zset_free(set);
    assert_int_equal(memory.held, 0);
}

TEST(ten_members_of_14_bytes_hold_at_most_400) {
    zset *set = metered_set(10);
    assert_int_equal(numbered(0).size, 14);
    assert_in_range(memory.held, 10 * 14, 400);
    finish(set);
}

typedef void (*churn)(zset *set, size_t turn, size_t size, tape *input);

/* The peak is given a few laps to settle, and 5% for luck. */
static void assert_steady(churn turn_over, size_t size) {
    zset *set = metered_set(size);
    tape input = tape_of_seed(size);
    size_t turn = 0;
    while (turn < 4 * size + 10000) turn_over(set, turn++, size, &input);
    size_t settled = memory.peak;
    while (turn < 30 * size + 100000) turn_over(set, turn++, size, &input);
    assert_int_equal(zset_size(set), size);
    assert_in_range(memory.peak, settled, settled + settled / 20);
    finish(set);
}

static void slide(zset *set, size_t turn, size_t size, tape *input) {
    (void)input;
    set_add(set, numbered(size + turn), (double)(size + turn));
    assert_ok(zset_remove_range(set, (zset_range){0, 1}, 0, NULL));
}

static void replace_anywhere(zset *set, size_t turn, size_t size, tape *input) {
    set_add(set, numbered(size + turn), (double)tape_below(input, 1000));
    assert_ok(zset_remove(set, set_at(set, tape_below(input, size)).member));
}

static void rescore(zset *set, size_t turn, size_t size, tape *input) {
    set_add(set, numbered(tape_below(input, size)), (double)turn);
}

TEST(a_sliding_window_does_not_grow) {
    assert_steady(slide, 100);
    assert_steady(slide, 20000);
}

TEST(a_set_whose_members_come_and_go_does_not_grow) {
    assert_steady(replace_anywhere, 20000);
}

TEST(a_set_that_is_only_rescored_does_not_grow) {
    assert_steady(rescore, 20000);
}

enum { FULL = 100000 };

static void assert_gave_back_95_percent(zset *set) {
    assert_int_equal(zset_size(set), 0);
    assert_in_range(memory.held, 1, memory.peak / 20);
    finish(set);
}

TEST(a_set_drained_in_order_gives_back_its_memory) {
    zset *set = metered_set(FULL);
    char buffer[14];
    zset_entry entry;
    for (size_t i = 0; i < FULL; i++) assert_ok(zset_pop_min(set, buffer, sizeof buffer, &entry));
    assert_gave_back_95_percent(set);
}

TEST(a_set_drained_at_random_gives_back_its_memory) {
    zset *set = metered_set(FULL);
    for (size_t i = 0; i < FULL; i++) assert_ok(zset_remove(set, numbered(i * 7919 % FULL)));
    assert_gave_back_95_percent(set);
}

TEST(a_set_drained_at_once_gives_back_its_memory) {
    zset *set = metered_set(FULL);
    assert_ok(zset_remove_range(set, (zset_range){1, ZSET_ALL}, 0, NULL));
    assert_ok(zset_remove_range(set, (zset_range){0, ZSET_ALL}, 0, NULL));
    assert_gave_back_95_percent(set);
}

TEST(a_set_thinned_from_the_top_gives_back_its_memory) {
    zset *set = metered_set(FULL);
    size_t full = memory.held;
    for (size_t i = FULL; i-- > 0;)
        if (i % 250) assert_ok(zset_remove(set, numbered(i)));
    assert_in_range(memory.held, 1, full / 20 + (512 << 10));
    finish(set);
}

TEST(members_of_many_lengths_leave_no_slabs_behind) {
    zset *set = metered_set(0);
    char name[128] = "";
    for (size_t i = 0; i < FULL; i++) {
        memcpy(name, &i, sizeof i);
        set_add(set, (zset_member){name, 8 + i % 100}, (double)i);
    }
    size_t full = memory.held;
    assert_ok(zset_remove_range(set, (zset_range){0, FULL - 1}, 0, NULL));
    assert_in_range(memory.held, 1, full / 20);
    finish(set);
}

TEST(a_copy_of_a_thinned_set_is_compact) {
    zset *set = metered_set(FULL), *copy = NULL;
    for (size_t i = 0; i < FULL; i++)
        if (i % 20) assert_ok(zset_remove(set, numbered(i)));
    assert_ok(zset_copy(set, &copy));
    zset *fresh = set_filled((zset_options){0}, zset_size(set));
    assert_in_range(zset_memory_usage(copy), 1, zset_memory_usage(fresh) * 11 / 10);
    zset_free(fresh);
    zset_free(set);
    finish(copy);
}

static void ask_for_everything(zset *set, size_t huge) {
    zset_entry entries[10];
    zset_range range;
    size_t count = 0;
    assert_ok(zset_read(set, (zset_range){0, huge}, 0, entries, huge, &count));
    assert_int_equal(count, 10);
    assert_ok(zset_read(set, (zset_range){huge, huge}, ZSET_REVERSE, entries, huge, &count));
    assert_int_equal(count, 0);
    assert_ok(zset_sample(set, huge, 0, NULL, entries, &count));
    assert_int_equal(count, 10);
    assert_ok(zset_find_page(set, NULL, huge, 0, &range));
    assert_int_equal(range.count, 10);
    assert_ok(zset_find_around(set, numbered(4), huge, 0, &range));
    assert_int_equal(range.count, 10);
    assert_ok(zset_intersection_size((const zset *[]){set, set}, 2, huge, &count));
    assert_int_equal(count, 10);

    zset_geo_hit *hits = NULL;
    zset_geo_query anywhere = {.size = sizeof anywhere, .point = &(zset_point){0, 0}};
    assert_ok(zset_geo_search(set, &anywhere, huge, 0, &hits, &count));
    assert_int_equal(count, 10);
    zset_geo_free(hits);
}

TEST(a_huge_limit_offset_or_count_allocates_nothing_huge) {
    static const int32_t limits[] = {ZSET_LIMIT_ZERO, INT32_MAX};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        heap_init(&memory);
        zset_options options = {.listpack_entries = limits[i],
                                .listpack_value = limits[i],
                                .allocator = &memory.allocator};
        zset *set = set_filled(options, 10);
        ask_for_everything(set, INT32_MAX);
        ask_for_everything(set, SIZE_MAX / 2 + 1);
        ask_for_everything(set, ZSET_ALL - 1);
        assert_in_range(memory.peak, 1, 32 << 10);
        finish(set);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ten_members_of_14_bytes_hold_at_most_400),
        cmocka_unit_test(a_sliding_window_does_not_grow),
        cmocka_unit_test(a_set_whose_members_come_and_go_does_not_grow),
        cmocka_unit_test(a_set_that_is_only_rescored_does_not_grow),
        cmocka_unit_test(a_set_drained_in_order_gives_back_its_memory),
        cmocka_unit_test(a_set_drained_at_random_gives_back_its_memory),
        cmocka_unit_test(a_set_drained_at_once_gives_back_its_memory),
        cmocka_unit_test(a_set_thinned_from_the_top_gives_back_its_memory),
        cmocka_unit_test(members_of_many_lengths_leave_no_slabs_behind),
        cmocka_unit_test(a_copy_of_a_thinned_set_is_compact),
        cmocka_unit_test(a_huge_limit_offset_or_count_allocates_nothing_huge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
