/* Sizes past 32 bits, for scripts/dev/test-huge. */
#include "model/model.h"
#include "support/suite.h"

#include <stdio.h>

#define GIB (UINT64_C(1) << 30)

static const char file[] = "huge.zset";

static zset *through_a_file(zset *set) {
    assert_ok(zset_save(set, file));
    zset_free(set);
    assert_ok(zset_load(file, NULL, &set));
    assert_int_equal(remove(file), 0);
    return set;
}

/* Small enough to share slabs, so that it is their total which passes 4 GiB. */
enum { MEMBER_SIZE = 100, COUNT = 40000000 };

static zset_member member_at(size_t rank) {
    static uint8_t bytes[MEMBER_SIZE];
    zset_pack_integer((int64_t)rank, bytes);
    zset_pack_integer((int64_t)rank, bytes + MEMBER_SIZE - 8);
    return (zset_member){bytes, MEMBER_SIZE};
}

static double score_at(size_t rank) {
    return (double)(rank - rank % 1000);
}

static void assert_whole(const zset *set) {
    assert_int_equal(zset_size(set), COUNT);
    assert_true(zset_memory_usage(set) > 4 * GIB);
    require_valid(set);
    for (size_t rank = 0, found = 0; rank < COUNT; rank += 7) {
        zset_entry entry = set_at(set, rank);
        require_entry(
            &entry, &(item){.member = member_at(rank), .score = single(zset_real(score_at(rank)))});
        assert_ok(zset_rank(set, member_at(rank), 0, &found));
        assert_int_equal(found, rank);
    }
}

TEST(a_set_past_4_gib) {
    zset *set = set_new((zset_options){0});
    for (size_t turn = 0; turn < COUNT; turn++) {
        size_t rank = turn * 7919 % COUNT;
        set_add(set, member_at(rank), score_at(rank));
    }
    assert_whole(set);
    print_message("%d members hold %zu bytes\n", COUNT, zset_memory_usage(set));
    assert_whole(set = through_a_file(set));
    assert_whole(set = set_reload(set));

    assert_ok(zset_remove_range(set, (zset_range){10, ZSET_ALL}, 0, NULL));
    require_valid(set);
    assert_true(zset_memory_usage(set) < 4 * GIB / 20);
    zset_free(set);
}

/* They tie, and differ in their last byte alone. */
static zset_member longest(uint8_t *bytes, size_t rank) {
    bytes[ZSET_MAX_MEMBER_SIZE - 1] = (uint8_t)rank;
    return (zset_member){bytes, ZSET_MAX_MEMBER_SIZE};
}

static void assert_page_follows_the_first(const zset *set) {
    size_t length = 0;
    zset_range page = {0, 1};
    assert_status(zset_cursor(set, page, 0, NULL, 0, &length), ZSET_SHORT_BUFFER);
    char *text = must_allocate(length + 1);
    assert_ok(zset_cursor(set, page, 0, text, length + 1, &length));
    assert_ok(zset_find_page(set, &(zset_member){text, length}, 1, 0, &page));
    assert_int_equal(page.first, 1);
    free(text);
}

static void hold_longest_members(zset_options options, size_t count) {
    uint8_t *bytes = memset(must_allocate(ZSET_MAX_MEMBER_SIZE + 1), 'm', ZSET_MAX_MEMBER_SIZE + 1);
    zset *set = set_new(options);
    for (size_t rank = count; rank--;) set_add(set, longest(bytes, rank), 1);
    zset_member too_long = {bytes, ZSET_MAX_MEMBER_SIZE + 1};
    assert_status(zset_add(set, too_long, zset_real(1), 0, NULL), ZSET_MEMBER_TOO_LONG);

    set = set_reload(through_a_file(set));
    require_valid(set);
    assert_int_equal(zset_size(set), count);
    assert_page_follows_the_first(set);
    for (size_t rank = 0; rank < count; rank++) {
        assert_int_equal(compare_members(set_at(set, 0).member, longest(bytes, rank)), 0);
        assert_ok(zset_remove(set, longest(bytes, rank)));
    }
    zset_free(set);
    free(bytes);
}

TEST(members_of_512_mib) {
    hold_longest_members((zset_options){0}, 9);
}

TEST(members_of_512_mib_within_the_listpack_limits) {
    hold_longest_members((zset_options){.listpack_value = INT32_MAX}, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_set_past_4_gib),
        cmocka_unit_test(members_of_512_mib),
        cmocka_unit_test(members_of_512_mib_within_the_listpack_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
