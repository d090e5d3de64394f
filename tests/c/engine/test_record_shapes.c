/* Workloads that turn naive records and totals quadratic. As in test_shapes.c, nothing is timed:
 * O(n) a call is some 10^11 steps, which ctest's timeout ends. */
#include "model/model.h"
#include "support/suite.h"

#include <math.h>

enum { COUNT = 1 << 19 };

static size_t scattered(size_t turn) {
    return (size_t)((uint64_t)turn * 324023 % COUNT);
}

static void put(zset *set, size_t number, const zset_score *score, const double *deadline) {
    zset_record given = {numbered(number), score, zset_field_count(set), NULL, deadline};
    assert_ok(zset_put(set, &given, 0, NULL));
}

static size_t expire(zset *set, double now, size_t limit) {
    size_t removed = SIZE_MAX;
    assert_ok(zset_expire(set, now, limit, &removed));
    return removed;
}

/* Member i has the score i, and a deadline from 1 to COUNT in no order. */
static zset *set_with_deadlines(void) {
    zset *set = set_new((zset_options){.ttl = INFINITY});
    for (size_t i = 0; i < COUNT; i++)
        put(set, i, &(zset_score){(double)i, 0}, &(double){1 + (double)scattered(i)});
    return set;
}

TEST(finding_that_nothing_is_due_and_then_one_member_at_a_time) {
    zset *set = set_with_deadlines();
    for (size_t tick = 0; tick < COUNT; tick++) {
        assert_int_equal(expire(set, (double)tick + 0.5, ZSET_ALL), 0);
        assert_int_equal(expire(set, (double)tick + 1, ZSET_ALL), 1);
    }
    zset_free(set);
}

TEST(expiring_a_backlog_under_a_limit) {
    zset *set = set_with_deadlines();
    for (size_t left = COUNT / 2; left; left--) assert_int_equal(expire(set, 0.5 * COUNT, 1), 1);
    assert_int_equal(expire(set, 0.5 * COUNT, 1), 0);
    require_valid(set);
    zset_free(set);
}

/* As sessions are: the earliest deadline is always the next to be put off. */
TEST(renewing_each_member_just_before_it_is_due) {
    zset *set = set_new((zset_options){.ttl = COUNT});
    for (size_t tick = 0; tick < 2 * (size_t)COUNT; tick++) {
        size_t number = scattered(tick);
        assert_int_equal(expire(set, (double)tick * 0.999999, ZSET_ALL), 0);
        put(set, number, &(zset_score){(double)number, 0}, NULL);
    }
    assert_int_equal(zset_size(set), COUNT);
    zset_free(set);
}

TEST(totals_between_writes) {
    zset *set = set_new((zset_options){0});
    assert_ok(zset_keep_totals(set));
    for (size_t i = 0; i < COUNT; i++) set_add(set, numbered(i), floor(0.5 * (double)i) + 0.5);
    for (size_t turn = 0; turn < COUNT; turn++) {
        size_t pairs = scattered(turn) / 2, rank = 0, drawn = 0;
        zset_score sum;
        zset_entry entry;
        set_add(set, numbered(COUNT), (double)(COUNT + turn));
        assert_ok(zset_keep_totals(set));
        assert_ok(zset_sum(set, (zset_range){0, 2 * pairs}, 0, &sum));
        assert_true(sum.real == (double)pairs * (double)pairs);
        assert_ok(zset_rank(set, numbered(scattered(turn)), ZSET_DENSE, &rank));
        assert_int_equal(rank, pairs);
        assert_ok(zset_sample(set, 1, ZSET_WEIGHTED, &(uint64_t){turn}, &entry, &drawn));
    }
    require_valid(set);
    zset_free(set);
}

/* Drawing again after a repeat would never get past the giant. */
TEST(drawing_every_member_when_one_has_nearly_all_the_weight) {
    zset *set = set_filled((zset_options){0}, COUNT);
    set_add(set, zset_text("giant"), 1e200);
    assert_ok(zset_keep_totals(set));
    zset_entry *entries = must_allocate(COUNT * sizeof *entries);
    size_t drawn = 0, zeros = 3;
    assert_ok(zset_sample(set, COUNT, ZSET_WEIGHTED, &(uint64_t){1}, entries, &drawn));
    assert_int_equal(drawn, COUNT + 1 - zeros);
    assert_true(entries[0].score.real == 1e200);
    free(entries);
    zset_free(set);
}

TEST(ten_values_in_the_first_field) {
    enum { RUN = COUNT / 10 + 1 };
    zset *set = set_new((zset_options){.more_field_count = 1, .more_fields = {{.descending = 1}}});
    assert_ok(zset_keep_totals(set));
    for (size_t turn = 0; turn < COUNT; turn++) {
        int64_t rank = (int64_t)scattered(turn);
        put(set, turn, (zset_score[]){zset_integer(rank / RUN), zset_integer(-rank)}, NULL);
    }
    require_valid(set);
    for (size_t turn = 0; turn < COUNT; turn++) {
        int64_t expected = (int64_t)scattered(turn);
        zset_score score[] = {zset_integer(expected / RUN), zset_integer(-expected)};
        size_t rank = 0;
        zset_range range;
        assert_ok(zset_rank(set, numbered(turn), turn % 2 ? ZSET_DENSE : ZSET_SHARED, &rank));
        assert_int_equal(rank, expected);
        assert_ok(zset_find_fields(set, score, 1, score, 2, 0, &range));
        assert_int_equal(range.count, expected % RUN + 1);
    }
    zset_free(set);
}

TEST(a_full_set_where_every_write_evicts) {
    zset *set = set_new((zset_options){.descending = 1, .max_size = COUNT / 2});
    for (size_t i = 0; i < COUNT; i++) set_add(set, numbered(i), (double)i);
    size_t full = zset_memory_usage(set);
    for (size_t i = COUNT; i < 2 * (size_t)COUNT; i++) set_add(set, numbered(i), (double)i);
    assert_int_equal(zset_size(set), COUNT / 2);
    assert_true(set_at(set, COUNT / 2 - 1).score.real == 1.5 * COUNT);
    assert_in_range(zset_memory_usage(set), 1, full + full / 4);
    zset_free(set);
}

TEST(payloads_that_keep_changing_size_leave_no_garbage) {
    enum { SIZE = 5000 };
    static const char bytes[600];
    zset *set = set_filled((zset_options){.payloads = ZSET_BYTES_PAYLOADS}, SIZE);
    size_t settled = 0;
    for (size_t turn = 0; turn < COUNT; turn++) {
        zset_member payload = {bytes, scattered(turn) % sizeof bytes};
        assert_ok(zset_set_payload(set, numbered(turn % SIZE), &payload));
        if (turn == SIZE) settled = zset_memory_usage(set);
    }
    require_valid(set);
    assert_in_range(zset_memory_usage(set), 1, 2 * settled);
    zset_free(set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finding_that_nothing_is_due_and_then_one_member_at_a_time),
        cmocka_unit_test(expiring_a_backlog_under_a_limit),
        cmocka_unit_test(renewing_each_member_just_before_it_is_due),
        cmocka_unit_test(totals_between_writes),
        cmocka_unit_test(drawing_every_member_when_one_has_nearly_all_the_weight),
        cmocka_unit_test(ten_values_in_the_first_field),
        cmocka_unit_test(a_full_set_where_every_write_evicts),
        cmocka_unit_test(payloads_that_keep_changing_size_leave_no_garbage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
