/* How much a set holds, and that it gives it back. */
#include "model/model.h"
#include "support/choices.h"
#include "support/heap.h"
#include "support/suite.h"

static heap memory;

static zset *metered_set(size_t count) {
    heap_init(&memory);
    return set_filled((zset_options){.allocator = &memory.allocator}, count);
}

static void finish(zset *set) {
    require_valid(set);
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

typedef void (*churn)(zset *set, size_t turn, size_t size, choice_stream *input);

/* The peak is given a few laps to settle, and 5% for luck. */
static void assert_steady(churn turn_over, size_t size) {
    zset *set = metered_set(size);
    choice_stream input = choices_of_seed(size);
    size_t turn = 0;
    while (turn < 4 * size + 10000) turn_over(set, turn++, size, &input);
    size_t settled = memory.peak;
    while (turn < 30 * size + 100000) turn_over(set, turn++, size, &input);
    assert_int_equal(zset_size(set), size);
    assert_in_range(memory.peak, settled, settled + settled / 20);
    finish(set);
}

static void slide(zset *set, size_t turn, size_t size, choice_stream *input) {
    (void)input;
    set_add(set, numbered(size + turn), (double)(size + turn));
    assert_ok(zset_remove_range(set, (zset_range){0, 1}, 0, NULL));
}

static void replace_anywhere(zset *set, size_t turn, size_t size, choice_stream *input) {
    set_add(set, numbered(size + turn), (double)choose_below(input, 1000));
    assert_ok(zset_remove(set, set_at(set, choose_below(input, size)).member));
}

static void rescore(zset *set, size_t turn, size_t size, choice_stream *input) {
    set_add(set, numbered(choose_below(input, size)), (double)turn);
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

/* ---- Memory follows the size down ---- */

/* Members of `shortest` to `longest` bytes, at least 8, that differ in their first 8. */
typedef struct {
    size_t shortest, longest;
} lengths;

static zset_member sized_member(lengths range, size_t id) {
    static uint8_t bytes[64 << 10];
    zset_pack_integer((int64_t)id, bytes);
    return (zset_member){bytes, range.shortest + id * 31 % (range.longest - range.shortest + 1)};
}

static zset *scattered_set(lengths range, size_t count) {
    zset *set = metered_set(0);
    choice_stream input = choices_of_seed(count);
    for (size_t id = 0; id < count; id++)
        set_add(set, sized_member(range, id), (double)choose_below(&input, 1000000000));
    return set;
}

static void assert_within(size_t times, size_t more, const zset *set) {
    zset *copy = NULL, *packed = NULL;
    assert_ok(zset_copy(set, &copy));
    assert_ok(zset_difference(&set, 1, &packed)); /* which always builds afresh */
    assert_in_range(zset_memory_usage(set), 1, times * zset_memory_usage(copy) + more);
    assert_in_range(zset_memory_usage(copy), 1, zset_memory_usage(packed) * 3 / 2);
    zset_free(copy);
    zset_free(packed);
}

static void trim_and_compare(lengths range, size_t count, size_t kept) {
    zset *set = scattered_set(range, count);
    assert_ok(zset_remove_range(set, (zset_range){kept, ZSET_ALL}, 0, NULL));
    assert_within(2, 2048, set);
    finish(set);
}

TEST(a_trimmed_set_is_within_twice_a_copy) {
    trim_and_compare((lengths){14, 14}, 10000, 10);
    trim_and_compare((lengths){14, 14}, 1000000, 130000);
    trim_and_compare((lengths){8, 200}, 1000000, 1000);
}

static void thin_in_steps(lengths range, size_t count, bool by_rank) {
    zset *set = scattered_set(range, count);
    for (size_t size = count * 7 / 8; size > 0; size = size * 7 / 8) {
        if (by_rank) assert_ok(zset_remove_range(set, (zset_range){size, ZSET_ALL}, 0, NULL));
        for (size_t id = zset_size(set); id-- > size;)
            assert_ok(zset_remove(set, sized_member(range, id)));
        assert_within(3, 6144, set);
    }
    finish(set);
}

TEST(a_shrinking_set_stays_within_three_times_a_copy) {
    static const lengths ranges[] = {{14, 14}, {8, 200}, {112, 120}, {200, 600}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        thin_in_steps(ranges[i], FULL / (1 + i), false);
        thin_in_steps(ranges[i], FULL / (1 + i), true);
    }
}

TEST(three_members_past_the_listpack_value_hold_under_600) {
    zset *set = scattered_set((lengths){65, 65}, 3);
    assert_string_equal(zset_encoding(set), "skiplist");
    assert_in_range(memory.held, 3 * 65, 599);
    finish(set);
}

/* Each allocation of a large piece can cost the process a memory mapping. */
TEST(long_members_share_their_allocations) {
    const lengths range = {3000, 3000};
    enum { COUNT = 30000 };
    zset *set = scattered_set(range, COUNT);
    assert_in_range(memory.requests, 1, COUNT / 8);
    size_t full = memory.held;
    for (size_t id = 0; id < COUNT; id += 2) assert_ok(zset_remove(set, sized_member(range, id)));
    assert_in_range(memory.held, 1, full / 100 * 55);
    finish(set);
}

TEST(members_that_come_and_go_at_any_size_stop_allocating) {
    static const lengths ranges[] = {{14, 14}, {300, 300}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        zset *set = scattered_set(ranges[i], 1000);
        choice_stream input = choices_of_seed(i);
        for (size_t id = 1000; id < 4000; id++) {
            double score = (double)choose_below(&input, 1000000000);
            set_add(set, sized_member(ranges[i], id), score);
            size_t requests = 0;
            for (size_t turn = 0; turn < 68; turn++) {
                if (turn == 4) requests = memory.requests;
                set_add(set, sized_member(ranges[i], SIZE_MAX), 2e9);
                assert_ok(zset_remove(set, sized_member(ranges[i], id)));
                assert_ok(zset_remove(set, sized_member(ranges[i], SIZE_MAX)));
                set_add(set, sized_member(ranges[i], id), score);
            }
            assert_in_range(memory.requests, requests, requests + 16); /* a leaf may refit */
        }
        finish(set);
    }
}

/* The revision stands after a failure, so members that were borrowed before it must too. */
TEST(a_write_that_fails_moves_no_member) {
    enum { COUNT = 1500 };
    const lengths range = {8, 300};
    static zset_entry before[COUNT], after[COUNT];
    zset *set = metered_set(0);
    choice_stream input = choices_of_seed(1);
    for (size_t turn = 0, count = 0; turn < 3 * (size_t)COUNT; turn++) {
        zset_score score = zset_real((double)choose_below(&input, 100));
        assert_ok(zset_read(set, (zset_range){0, COUNT}, 0, before, COUNT, &count));
        for (size_t granted = 0;; granted++) {
            heap_fail(&memory, FAIL_FROM_THEN_ON, granted);
            if (zset_add(set, sized_member(range, turn % COUNT), score, 0, NULL) == ZSET_OK) break;
            assert_ok(zset_read(set, (zset_range){0, COUNT}, 0, after, COUNT, &count));
            assert_memory_equal(before, after, count * sizeof *after);
        }
    }
    assert_true(memory.failures > 100);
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
        cmocka_unit_test(a_trimmed_set_is_within_twice_a_copy),
        cmocka_unit_test(a_shrinking_set_stays_within_three_times_a_copy),
        cmocka_unit_test(three_members_past_the_listpack_value_hold_under_600),
        cmocka_unit_test(long_members_share_their_allocations),
        cmocka_unit_test(members_that_come_and_go_at_any_size_stop_allocating),
        cmocka_unit_test(a_write_that_fails_moves_no_member),
        cmocka_unit_test(a_copy_of_a_thinned_set_is_compact),
        cmocka_unit_test(a_huge_limit_offset_or_count_allocates_nothing_huge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
