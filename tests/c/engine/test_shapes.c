/* Workloads that turn naive structures quadratic. Nothing is timed: at these sizes, O(n) a call
 * is some 10^11 steps, which ctest's timeout ends. */
#include "model/model.h"
#include "support/suite.h"

enum { COUNT = 1 << 19, LONG_PREFIX = 200 };

/* Each returns the rank of the `turn`th member to be added. */
typedef size_t (*sequence)(size_t turn);

static size_t sorted(size_t turn) {
    return turn;
}

static size_t reversed(size_t turn) {
    return COUNT - 1 - turn;
}

static size_t inward(size_t turn) {
    return turn % 2 ? reversed(turn / 2) : turn / 2;
}

static size_t outward(size_t turn) {
    return inward(reversed(turn));
}

static size_t scattered(size_t turn) {
    return (size_t)((uint64_t)turn * 324023 % COUNT);
}

typedef struct {
    sequence order;
    size_t prefix_size;
    bool equal_scores;
} shape;

static zset_member member_of(const shape *workload, size_t rank) {
    static uint8_t bytes[LONG_PREFIX + 8];
    zset_pack_integer((int64_t)rank, bytes + workload->prefix_size);
    return (zset_member){bytes, workload->prefix_size + 8};
}

static void add_rank_and_remove(shape workload) {
    zset *set = set_new((zset_options){0});
    for (size_t turn = 0; turn < COUNT; turn++) {
        size_t rank = workload.order(turn);
        set_add(set, member_of(&workload, rank), workload.equal_scores ? 0 : (double)rank);
    }
    require_valid(set);
    for (size_t rank = 0, found = 0; rank < COUNT; rank++) {
        assert_ok(zset_rank(set, member_of(&workload, rank), 0, &found));
        assert_int_equal(found, rank);
    }
    for (size_t turn = 0; turn < COUNT; turn++)
        assert_ok(zset_remove(set, member_of(&workload, workload.order(turn))));
    assert_int_equal(zset_size(set), 0);
    zset_free(set);
}

TEST(sorted_inserts) {
    add_rank_and_remove((shape){.order = sorted});
}

TEST(reversed_inserts) {
    add_rank_and_remove((shape){.order = reversed});
}

TEST(inserts_that_alternate_between_the_ends) {
    add_rank_and_remove((shape){.order = outward});
}

TEST(inserts_that_close_in_on_the_middle) {
    add_rank_and_remove((shape){.order = inward});
}

TEST(equal_scores) {
    add_rank_and_remove((shape){.order = scattered, .equal_scores = true});
}

TEST(equal_scores_behind_a_long_common_prefix) {
    add_rank_and_remove((shape){scattered, LONG_PREFIX, true});
}

static zset *all_tied(zset_options options) {
    zset *set = set_new(options);
    for (size_t i = 0; i < COUNT; i++) set_add(set, numbered(i), 5);
    return set;
}

TEST(queries_deep_in_a_tie) {
    zset *set = all_tied((zset_options){0});
    for (size_t rank = 0; rank + 1 < COUNT; rank++) {
        size_t shared = 1, count = 0, length = 0;
        zset_range range, here = {rank, 1};
        char cursor[100];
        assert_ok(zset_read_ranks(set, here, ZSET_SHARED, &shared, 1, &count));
        assert_int_equal(shared, 0);
        assert_ok(zset_find_scores(set, zset_real(5), zset_real(5), 0, &range));
        assert_int_equal(range.count, COUNT);
        assert_ok(zset_find_prefix(set, numbered(rank), 0, &range));
        assert_int_equal(range.first, rank);
        assert_ok(zset_cursor(set, here, 0, cursor, sizeof cursor, &length));
        assert_ok(zset_find_page(set, &(zset_member){cursor, length}, 1, 0, &range));
        assert_int_equal(range.first, rank + 1);
    }
    zset_free(set);
}

TEST(popping_the_earliest_of_a_tie_from_its_far_end) {
    zset *set = all_tied((zset_options){.ties = ZSET_ARRIVAL_TIES});
    for (size_t i = 0; i < COUNT; i++) {
        char buffer[14];
        zset_entry entry;
        assert_ok(zset_pop_max(set, buffer, sizeof buffer, &entry));
        assert_memory_equal(buffer, numbered(i).data, sizeof buffer);
    }
    zset_free(set);
}

TEST(endless_rescoring_of_one_member) {
    zset *set = all_tied((zset_options){0});
    size_t before = zset_memory_usage(set);
    const size_t ranks[] = {0, COUNT / 2, COUNT - 1}; /* at the scores 4, 5 and 6 */
    for (size_t turn = 0, rank = 0; turn < 2 * (size_t)COUNT; turn++) {
        zset_member moving = numbered(COUNT / 2);
        set_add(set, moving, (double)(4 + turn % 3));
        assert_ok(zset_rank(set, moving, 0, &rank));
        assert_int_equal(rank, ranks[turn % 3]);
    }
    require_valid(set);
    assert_in_range(zset_memory_usage(set), 1, before + before / 100);
    zset_free(set);
}

TEST(small_inputs_against_a_large_one) {
    zset *large = set_filled((zset_options){0}, COUNT), *small = set_filled((zset_options){0}, 2);
    for (size_t turn = 0; turn < COUNT / 4; turn++) {
        zset *common = NULL, *rest = NULL;
        assert_ok(zset_intersection((const zset *[]){large, small}, 2, NULL, ZSET_MAX, &common));
        assert_ok(zset_difference((const zset *[]){small, large}, 2, &rest));
        assert_true(zset_equal(common, small));
        assert_int_equal(zset_size(rest), 0);
        zset_free(common);
        zset_free(rest);
    }
    zset_free(large);
    zset_free(small);
}

TEST(a_snapshot_whose_header_allows_a_listpack_of_any_size) {
    zset *set = set_reload(all_tied((zset_options){.listpack_entries = INT32_MAX}));
    zset_options options = {.size = sizeof options};
    zset_get_options(set, &options);
    assert_int_equal(options.listpack_entries, INT32_MAX);
    assert_string_equal(zset_encoding(set), "skiplist");
    require_valid(set);
    zset_free(set);
}

TEST(a_difference_of_one_large_set_and_many_small_ones) {
    enum { SMALL_SETS = 1 << 16 };
    static zset *sets[1 + SMALL_SETS];
    zset *rest = NULL;
    sets[0] = set_filled((zset_options){0}, COUNT);
    for (size_t i = 1; i <= SMALL_SETS; i++)
        set_add(sets[i] = set_new((zset_options){0}), numbered(2 * i), 0);
    assert_ok(zset_difference((const zset *const *)sets, COUNT_OF(sets), &rest));
    assert_int_equal(zset_size(rest), COUNT - SMALL_SETS);
    for (size_t id = 0; id < COUNT; id++) {
        zset_score score;
        bool subtracted = id % 2 == 0 && id >= 2 && id <= 2 * (size_t)SMALL_SETS;
        assert_status(zset_get(rest, numbered(id), &score), subtracted ? ZSET_NOT_FOUND : ZSET_OK);
    }
    for (size_t i = 0; i <= SMALL_SETS; i++) zset_free(sets[i]);
    zset_free(rest);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorted_inserts),
        cmocka_unit_test(reversed_inserts),
        cmocka_unit_test(inserts_that_alternate_between_the_ends),
        cmocka_unit_test(inserts_that_close_in_on_the_middle),
        cmocka_unit_test(equal_scores),
        cmocka_unit_test(equal_scores_behind_a_long_common_prefix),
        cmocka_unit_test(queries_deep_in_a_tie),
        cmocka_unit_test(popping_the_earliest_of_a_tie_from_its_far_end),
        cmocka_unit_test(endless_rescoring_of_one_member),
        cmocka_unit_test(small_inputs_against_a_large_one),
        cmocka_unit_test(a_difference_of_one_large_set_and_many_small_ones),
        cmocka_unit_test(a_snapshot_whose_header_allows_a_listpack_of_any_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
