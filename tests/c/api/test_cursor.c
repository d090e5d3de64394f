/* Whole walks, and cursors that were never issued. The random runs cover single pages. */
#include "driver/driver.h"
#include "support/forged_cursor.h"
#include "support/suite.h"

enum { SIZE = 300, PAGE = 7, ROOM = 128 };

static zset_member cursor_after(const zset *set, zset_range page, uint32_t flags, char text[ROOM]) {
    size_t length = 0;
    assert_ok(zset_cursor(set, page, flags, text, ROOM, &length));
    return (zset_member){text, length};
}

static void walk_while_removing_and_reloading(zset_options options, uint32_t flags) {
    zset *set = set_filled(options, SIZE), *original = set_filled(options, SIZE);
    zset_range page;
    assert_ok(zset_find_page(set, NULL, PAGE, flags, &page));
    size_t seen = 0;
    for (;;) {
        for (size_t i = 0; i < page.count; i++, seen++) {
            size_t rank = page.first + i, original_rank = SIZE;
            zset_entry entry = set_at(set, flags ? zset_size(set) - 1 - rank : rank);
            assert_ok(zset_rank(original, entry.member, flags, &original_rank));
            assert_int_equal(original_rank, seen);
        }
        if (page.count < PAGE) break;

        char text[ROOM];
        zset_member cursor = cursor_after(set, page, flags, text);
        if (seen % 3) assert_ok(zset_remove_range(set, page, flags, NULL));
        set = set_reload(set);
        assert_ok(zset_find_page(set, &cursor, PAGE, flags, &page));
    }
    assert_int_equal(seen, SIZE);
    zset_free(set);
    zset_free(original);
}

TEST(a_walk_sees_each_member_once_across_removals_and_snapshots) {
    for (size_t combination = 0; combination < KIND_COMBINATIONS; combination++) {
        zset_options options = options_of_combination(combination);
        for (uint32_t flags = 0; flags <= ZSET_REVERSE; flags += ZSET_REVERSE) {
            walk_while_removing_and_reloading(options, flags);
            walk_while_removing_and_reloading(with_records(options), flags);
        }
    }
}

static void assert_rejected(const zset *set, zset_member cursor) {
    void *exact = must_copy(cursor.data, cursor.size);
    zset_range page;
    assert_status(zset_find_page(set, &(zset_member){exact, cursor.size}, 1, 0, &page),
                  ZSET_BAD_CURSOR);
    require_entry_or_error(set, (zset_member){exact, cursor.size}, 0, ZSET_BAD_CURSOR);
    require_same_gap_before(set, (zset_member){exact, cursor.size}, 0, ZSET_BAD_CURSOR, NULL);
    free(exact);
}

TEST(text_that_is_no_cursor_is_rejected) {
    static const char *const texts[] = {"", "0", "next", "!!!!!!!!!!!!!!!!!!!!!!!!",
                                        "a cursor, honestly"};
    zset *set = set_filled((zset_options){0}, 10);
    for (size_t i = 0; i < COUNT_OF(texts); i++) assert_rejected(set, zset_text(texts[i]));
    zset_free(set);
}

TEST(a_cursor_that_is_cut_or_altered_is_rejected) {
    for (size_t combination = 0; combination < KIND_COMBINATIONS; combination += 5) {
        zset_options options = options_of_combination(combination);
        zset *set = set_filled(combination % 10 == 5 ? with_records(options) : options, 10);
        char text[ROOM];
        zset_member cursor = cursor_after(set, (zset_range){0, 4}, 0, text);
        for (size_t i = 0; i < cursor.size; i++) {
            assert_rejected(set, (zset_member){text, i});
            for (int change = 1; change < 256; change++) {
                text[i] = (char)(text[i] ^ change);
                assert_rejected(set, cursor);
                text[i] = (char)(text[i] ^ change);
            }
        }
        zset_free(set);
    }
}

TEST(a_forged_cursor_needs_a_whole_arrival_number) {
    zset *set = set_filled((zset_options){.ties = ZSET_ARRIVAL_TIES}, 10);
    const uint8_t contents[2 * CURSOR_HEAD_SIZE + 2] = {CURSOR_BY_ARRIVAL};
    for (size_t size = 0; size <= sizeof contents; size++) {
        zset_range page;
        assert_status(page_after_forgery(set, (zset_member){contents, size}, 1, 0, &page),
                      size == CURSOR_HEAD_SIZE + 8 ? ZSET_OK : ZSET_BAD_CURSOR);
    }
    zset_free(set);
}

TEST(a_cursor_from_a_set_with_other_ties_is_rejected) {
    zset *sets[] = {set_filled((zset_options){0}, 10),
                    set_filled((zset_options){.ties = ZSET_ARRIVAL_TIES}, 10)};
    char text[ROOM];
    assert_rejected(sets[0], cursor_after(sets[1], (zset_range){0, 4}, 0, text));
    assert_rejected(sets[1], cursor_after(sets[0], (zset_range){0, 4}, 0, text));
    zset_free(sets[0]);
    zset_free(sets[1]);
}

TEST(a_cursor_from_a_set_with_other_fields_is_rejected) {
    const zset_options options[] = {
        {0},
        {.more_field_count = 1},
        {.more_field_count = 2},
        {.more_field_count = 1, .more_fields = {{.scores = ZSET_INTEGER_SCORES}}},
        {.more_field_count = 1, .more_fields = {{.descending = 1}}},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        for (size_t j = 0; j < COUNT_OF(options); j++) {
            zset *issuer = set_filled(options[i], 10), *other = set_filled(options[j], 10);
            char text[ROOM];
            if (i != j) assert_rejected(other, cursor_after(issuer, (zset_range){0, 4}, 0, text));
            zset_free(issuer);
            zset_free(other);
        }
    }
}

TEST(a_walk_backward_sees_each_member_once) {
    for (uint32_t flags = 0; flags <= ZSET_REVERSE; flags += ZSET_REVERSE) {
        zset *set = set_filled(with_records((zset_options){.ties = ZSET_ARRIVAL_TIES}), SIZE);
        char text[ROOM];
        size_t length = 0;
        zset_range page = {SIZE, 0};
        while (zset_cursor_at(set, page.first - 1, flags, text, ROOM, &length) == ZSET_OK) {
            size_t end = page.first;
            assert_ok(zset_remove_range(set, page, flags, NULL));
            assert_ok(zset_find_page_before(set, (zset_member){text, length}, PAGE, flags, &page));
            assert_int_equal(page.first + page.count, end);
            assert_int_equal(page.count, end < PAGE ? end : PAGE);
        }
        assert_int_equal(zset_size(set), SIZE % PAGE);
        zset_free(set);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_walk_sees_each_member_once_across_removals_and_snapshots),
        cmocka_unit_test(text_that_is_no_cursor_is_rejected),
        cmocka_unit_test(a_cursor_that_is_cut_or_altered_is_rejected),
        cmocka_unit_test(a_forged_cursor_needs_a_whole_arrival_number),
        cmocka_unit_test(a_cursor_from_a_set_with_other_ties_is_rejected),
        cmocka_unit_test(a_cursor_from_a_set_with_other_fields_is_rejected),
        cmocka_unit_test(a_walk_backward_sees_each_member_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
