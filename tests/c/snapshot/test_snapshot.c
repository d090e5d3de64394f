/* What a reader makes of snapshots that are cut short, damaged or forged. */
#include "driver/driver.h"
#include "model/format.h"
#include "support/suite.h"

#include <math.h>

static const char file[] = "snapshot.zset";

static void assert_read_as(const uint8_t *bytes, size_t size, zset_status expected) {
    blob exact = {must_copy(bytes, size), size};
    heap memory;
    heap_init(&memory);
    zset *from_memory = NULL, *from_file = NULL;
    assert_status(zset_deserialize(exact.bytes, size, &memory.allocator, &from_memory), expected);
    assert_int_equal(from_memory != NULL, expected == ZSET_OK);
    zset_free(from_memory);

    (void)remove(file); /* overwriting a file makes ext4 wait for the disk */
    blob_to_file(exact, file);
    assert_status(zset_load(file, &memory.allocator, &from_file), expected);
    assert_int_equal(from_file != NULL, expected == ZSET_OK);
    zset_free(from_file);

    assert_in_range(memory.peak, 0, format_memory_allowance(size));
    assert_int_equal(memory.held, 0);
    free(exact.bytes);
}

static blob snapshot_of(zset_options options, size_t count) {
    zset *set = set_filled(options, count);
    blob snapshot = blob_of_set(set);
    zset_free(set);
    return snapshot;
}

enum { PLAIN_EXAMPLES = 4, EXAMPLES = PLAIN_EXAMPLES + 3 };

/* Between them: both formats, no entries, both encodings and every layout of an entry. */
static blob example(size_t index) {
    zset_options options = options_of_combination(7 * index);
    options.listpack_entries = index < PLAIN_EXAMPLES ? 4 : 2;
    if (index < PLAIN_EXAMPLES) return snapshot_of(options, 2 * index);
    return snapshot_of(with_records(options), index == PLAIN_EXAMPLES ? 0 : index - 3);
}

TEST(every_truncation_is_called_one) {
    for (size_t i = 0; i < EXAMPLES; i++) {
        blob whole = example(i);
        assert_read_as(whole.bytes, whole.size, ZSET_OK);
        for (size_t size = 0; size < whole.size; size++)
            assert_read_as(whole.bytes, size, ZSET_SNAPSHOT_TRUNCATED);
        free(whole.bytes);
    }
}

TEST(every_flipped_bit_is_noticed) {
    for (size_t i = 0; i < EXAMPLES; i++) {
        blob snapshot = example(i);
        for (size_t bit = 0; bit < 8 * snapshot.size; bit++) {
            snapshot.bytes[bit / 8] ^= 1 << bit % 8;
            assert_read_as(snapshot.bytes, snapshot.size,
                           bit / 8 < AT_VERSION ? ZSET_NOT_A_SNAPSHOT : ZSET_SNAPSHOT_DAMAGED);
            snapshot.bytes[bit / 8] ^= 1 << bit % 8;
        }
        free(snapshot.bytes);
    }
}

TEST(every_flipped_bit_behind_good_checksums_is_judged_as_documented) {
    for (size_t i = 0; i < EXAMPLES; i++) {
        blob snapshot = example(i);
        for (size_t bit = 0; bit < 8 * snapshot.size; bit++) {
            snapshot.bytes[bit / 8] ^= 1 << bit % 8;
            uint8_t *forged = must_copy(snapshot.bytes, snapshot.size);
            snapshot.bytes[bit / 8] ^= 1 << bit % 8;
            format_seal(forged, snapshot.size);
            require_read_as_documented(forged, snapshot.size);
            free(forged);
        }
        free(snapshot.bytes);
    }
}

TEST(other_files_are_not_snapshots) {
    const char *text = "A file of some other kind, and longer than the header of any snapshot.";
    for (size_t size = 1; size <= strlen(text); size++)
        assert_read_as((const uint8_t *)text, size, ZSET_NOT_A_SNAPSHOT);
}

TEST(a_newer_version_is_too_new_whatever_follows_it) {
    blob snapshot = example(1);
    format_put(snapshot.bytes + AT_VERSION, 4, 3);
    memset(snapshot.bytes + AT_SCORES, 0xee, snapshot.size - AT_SCORES);
    format_seal_header(snapshot.bytes);
    assert_read_as(snapshot.bytes, snapshot.size, ZSET_SNAPSHOT_TOO_NEW);
    assert_read_as(snapshot.bytes, AT_ENTRIES, ZSET_SNAPSHOT_TOO_NEW);
    free(snapshot.bytes);
}

TEST(a_false_size_reserves_nothing) {
    blob snapshot = example(3);
    const uint64_t sizes[] = {0,
                              AT_ENTRIES,
                              EMPTY_SNAPSHOT_SIZE,
                              snapshot.size - 1,
                              snapshot.size + 1,
                              INT32_MAX,
                              (UINT64_C(1) << 32) + snapshot.size,
                              UINT64_MAX};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        format_put(snapshot.bytes + AT_SIZE, 8, sizes[i]);
        format_put(snapshot.bytes + AT_COUNT, 8, sizes[i] / 64 % INT32_MAX);
        format_seal_header(snapshot.bytes);
        assert_read_as(snapshot.bytes, snapshot.size,
                       sizes[i] > snapshot.size ? ZSET_SNAPSHOT_TRUNCATED : ZSET_SNAPSHOT_DAMAGED);
    }
    free(snapshot.bytes);
}

TEST(bytes_after_the_end_are_damage) {
    blob snapshot = example(2);
    uint8_t *longer = memcpy(must_allocate(snapshot.size + 1), snapshot.bytes, snapshot.size);
    assert_read_as(longer, snapshot.size + 1, ZSET_SNAPSHOT_DAMAGED);
    free(longer);
    free(snapshot.bytes);
}

/* ---- Forgeries: six numbered members, scored 0, 0, 0, 1, 1, 1, and one edit ----------------- */

enum { FORGED_COUNT = 6, MEMBER_SIZE = 14 };

/* Replaces `removed` bytes at `offset`, and expects damage in either encoding. */
static void assert_forgery_rejected(zset_options options, size_t offset, size_t removed,
                                    const void *inserted, size_t inserted_size) {
    for (options.listpack_entries = 2; options.listpack_entries < 100;
         options.listpack_entries *= 8) {
        blob honest = snapshot_of(options, FORGED_COUNT);
        size_t size = honest.size - removed + inserted_size, kept = honest.size - offset - removed;
        uint8_t *forged = must_allocate(size);
        memcpy(forged, honest.bytes, offset);
        memcpy(forged + offset, inserted, inserted_size);
        memcpy(forged + offset + inserted_size, honest.bytes + offset + removed, kept);
        format_seal(forged, size);
        assert_read_as(forged, size, ZSET_SNAPSHOT_DAMAGED);
        free(forged);
        free(honest.bytes);
    }
}

static void assert_field_rejected(zset_options options, size_t offset, size_t width,
                                  uint64_t value) {
    uint8_t field[8];
    format_put(field, width, value);
    assert_forgery_rejected(options, offset, width, field, width);
}

static const zset_options by_member = {0}, by_arrival = {.ties = ZSET_ARRIVAL_TIES};

static size_t score_offset(zset_options options, size_t index) {
    return AT_ENTRIES + index * (8 + (options.ties ? 8 : 0) + 1 + MEMBER_SIZE);
}

static size_t member_offset(zset_options options, size_t index) {
    return score_offset(options, index + 1) - MEMBER_SIZE;
}

TEST(a_header_field_out_of_range_is_damage) {
    assert_field_rejected(by_member, AT_VERSION, 4, 0);
    assert_field_rejected(by_member, AT_SCORES, 1, 2);
    assert_field_rejected(by_member, AT_MEMBERS, 1, 3);
    assert_field_rejected(by_member, AT_DESCENDING, 1, 2);
    assert_field_rejected(by_arrival, AT_TIES, 1, 2);
    assert_field_rejected(by_member, AT_LISTPACK_ENTRIES, 4, UINT32_C(1) << 31);
    assert_field_rejected(by_member, AT_LISTPACK_VALUE, 4, UINT32_MAX);
    assert_field_rejected(by_member, AT_NEXT_ARRIVAL, 8, 1);
    assert_field_rejected(by_arrival, AT_NEXT_ARRIVAL, 8, (UINT64_C(1) << 62) + 1);
}

TEST(a_false_count_is_damage) {
    const uint64_t counts[] = {0,         FORGED_COUNT - 1, FORGED_COUNT + 1,
                               1000000,   INT32_MAX,        (UINT64_C(1) << 32) + FORGED_COUNT,
                               UINT64_MAX};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        assert_field_rejected(by_member, AT_COUNT, 8, counts[i]);
}

static void assert_score_rejected(size_t index, double score) {
    uint64_t bits;
    memcpy(&bits, &score, sizeof bits);
    assert_field_rejected(by_member, score_offset(by_member, index), 8, bits);
}

TEST(nan_and_negative_zero_are_damage) {
    assert_score_rejected(0, -0.0);
    assert_score_rejected(0, -NAN);
    assert_score_rejected(FORGED_COUNT - 1, NAN);
}

static void assert_member_rejected(zset_options options, size_t index, size_t number) {
    char member[MEMBER_SIZE];
    memcpy(member, numbered(number).data, MEMBER_SIZE);
    assert_forgery_rejected(options, member_offset(options, index), MEMBER_SIZE, member,
                            MEMBER_SIZE);
}

TEST(entries_out_of_order_are_damage) {
    assert_score_rejected(FORGED_COUNT - 1, 0.5);
    assert_member_rejected(by_member, 1, 9);
    assert_field_rejected(by_arrival, score_offset(by_arrival, 2) + 8, 8, 0);
}

TEST(a_repeated_member_is_damage) {
    assert_member_rejected(by_member, 1, 0);
    assert_member_rejected(by_member, 3, 0);
    assert_member_rejected(by_arrival, 2, 0);
}

TEST(an_arrival_from_the_future_is_damage) {
    assert_field_rejected(by_arrival, AT_NEXT_ARRIVAL, 8, FORGED_COUNT - 1);
    assert_field_rejected(by_arrival, score_offset(by_arrival, FORGED_COUNT - 1) + 8, 8,
                          UINT64_MAX);
}

TEST(a_false_member_size_is_damage) {
    static const char *const sizes[] = {"\x0d",
                                        "\x0f",
                                        "\x80\x80\x80\x80\x02",
                                        "\xff\xff\xff\xff\x0f",
                                        "\x8e\x80\x80\x80\x10",
                                        "\x8e\x80\x80\x80\x80\x80\x80\x80\x80\x02"};
    size_t last = member_offset(by_member, FORGED_COUNT - 1) - 1;
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_forgery_rejected(by_member, last, 1, sizes[i], strlen(sizes[i]));
    assert_forgery_rejected(by_member, last, 1, "\x8e\x00", 2); /* right, but not the shortest */
    assert_forgery_rejected(by_member, last, 1 + MEMBER_SIZE, "\x80", 1);
    assert_forgery_rejected(by_member, last, 1 + MEMBER_SIZE, "", 0);
    assert_field_rejected(by_member, AT_MEMBERS, 1, ZSET_INTEGER_MEMBERS);
}

/* ---- Format 2: the sections of six members, or one of their entries, are forged ------------- */

/* The id and the size of a section, each below 256. */
#define SECTION(id, size) id "\0\0\0" size "\0\0\0"
#define CAP_OF_9 SECTION("\x07", "\x08") "\x09\0\0\0\0\0\0\0"
#define END "\0\0\0\0"
#define assert_sections(text, expected) assert_sections_read_as(text, sizeof(text) - 1, expected)

static void assert_sections_read_as(const char *sections, size_t added, zset_status expected) {
    blob plain = snapshot_of(by_member, FORGED_COUNT);
    size_t size = plain.size + added;
    uint8_t *forged = memcpy(must_allocate(size), plain.bytes, AT_ENTRIES);
    memcpy(forged + AT_ENTRIES, sections, added);
    memcpy(forged + AT_ENTRIES + added, plain.bytes + AT_ENTRIES, plain.size - AT_ENTRIES);
    format_put(forged + AT_VERSION, 4, 2);
    format_seal(forged, size);
    assert_read_as(forged, size, expected);
    require_read_as_documented(forged, size);
    free(forged);
    free(plain.bytes);
}

TEST(an_unknown_section_is_skipped_if_even_and_too_new_if_odd) {
    assert_sections(CAP_OF_9 END, ZSET_OK);
    assert_sections(SECTION("\x02", "\x00") END, ZSET_OK);
    assert_sections(SECTION("\x06", "\x03") "xyz" CAP_OF_9 SECTION("\x08", "\x01") "x" END,
                    ZSET_OK);
    assert_sections(CAP_OF_9 "\xfe\xff\xff\xff\0\0\0\0" END, ZSET_OK);
    assert_sections(SECTION("\x0d", "\x00") END, ZSET_SNAPSHOT_TOO_NEW);
    assert_sections(CAP_OF_9 "\xff\xff\xff\xff\x01\0\0\0x" END, ZSET_SNAPSHOT_TOO_NEW);
}

TEST(an_unknown_section_may_be_larger_than_a_reader_s_buffer) {
    enum { SIZE = 300000, WHOLE = 4 + 4 + SIZE + 4 };
    uint8_t *sections = must_allocate(WHOLE);
    format_put(sections, 4, 2);
    format_put(sections + 4, 4, SIZE);
    assert_sections_read_as((const char *)sections, WHOLE, ZSET_OK);
    free(sections);
}

TEST(sections_out_of_order_or_of_a_false_size_are_damage) {
    assert_sections(CAP_OF_9 CAP_OF_9 END, ZSET_SNAPSHOT_DAMAGED);
    assert_sections(CAP_OF_9 SECTION("\x02", "\x00") END, ZSET_SNAPSHOT_DAMAGED);
    assert_sections(SECTION("\x02", "\x00") SECTION("\x02", "\x00") END, ZSET_SNAPSHOT_DAMAGED);
    assert_sections(SECTION("\x07", "\x04") "\x09\0\0\0" END, ZSET_SNAPSHOT_DAMAGED);
    assert_sections(SECTION("\x07", "\x09") "\x09\0\0\0\0\0\0\0\0" END, ZSET_SNAPSHOT_DAMAGED);
    assert_sections(SECTION("\x01", "\x00") END, ZSET_SNAPSHOT_DAMAGED);
    assert_sections("\x02\0\0\0\xff\xff\xff\xff" END, ZSET_SNAPSHOT_DAMAGED);
}

static model model_of_records(void) {
    blob honest = snapshot_of(with_records(by_member), FORGED_COUNT);
    model contents;
    assert_ok(format_read(honest.bytes, honest.size, &contents));
    free(honest.bytes);
    return contents;
}

static void assert_model_rejected(model *contents) {
    for (int32_t limit = 2; limit < 100; limit *= 8) {
        contents->options.listpack_entries = limit;
        blob forged = format_write(contents);
        assert_read_as(forged.bytes, forged.size, ZSET_SNAPSHOT_DAMAGED);
        free(forged.bytes);
    }
    model_free(contents);
}

#define assert_edit_rejected(part, value)                                                          \
    do {                                                                                           \
        model contents = model_of_records();                                                       \
        contents.part = (value);                                                                   \
        assert_model_rejected(&contents);                                                          \
    } while (0)

TEST(an_option_out_of_range_is_damage) {
    assert_edit_rejected(options.more_fields[0].scores, 2);
    assert_edit_rejected(options.more_fields[1].descending, 2);
    assert_edit_rejected(options.payloads, 3);
    assert_edit_rejected(options.ttl, -1);
    assert_edit_rejected(options.ttl, NAN);
    assert_edit_rejected(options.own_clock, 2);
    assert_edit_rejected(options.max_size, INT64_MIN);
    assert_edit_rejected(options.max_size, FORGED_COUNT - 1);
}

TEST(a_later_field_or_a_deadline_that_no_set_holds_is_damage) {
    assert_edit_rejected(by_rank[2]->score.fields[1].real, -0.0);
    assert_edit_rejected(by_rank[0]->score.fields[1].real, NAN);
    assert_edit_rejected(by_rank[3]->deadline, NAN);
    assert_edit_rejected(by_rank[3]->deadline, -INFINITY);
}

TEST(entries_out_of_order_in_a_later_field_are_damage) {
    assert_edit_rejected(options.more_fields[0].descending, 0);
    assert_edit_rejected(by_rank[0]->score.fields[2].integer, 5);
}

TEST(a_false_payload_size_is_damage) {
    static const char *const sizes[] = {"\x07", "\x09", "\x81\x80\x80\x80\x02",
                                        "\xff\xff\xff\xff\x0f", "\x88\x80\x80\x80\x10"};
    zset_options options = {.payloads = ZSET_BYTES_PAYLOADS};
    blob honest = snapshot_of(options, FORGED_COUNT);
    size_t last = honest.size - CHECKSUM_SIZE - strlen("payload") - 1;
    assert_int_equal(honest.bytes[last], strlen("payload") + 1);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_forgery_rejected(options, last, 1, sizes[i], strlen(sizes[i]));
    assert_forgery_rejected(options, last, 1, "\x88\x00", 2); /* right, but not the shortest */
    assert_forgery_rejected(options, last, 1 + strlen("payload"), "", 0);
    free(honest.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_truncation_is_called_one),
        cmocka_unit_test(every_flipped_bit_is_noticed),
        cmocka_unit_test(every_flipped_bit_behind_good_checksums_is_judged_as_documented),
        cmocka_unit_test(other_files_are_not_snapshots),
        cmocka_unit_test(a_newer_version_is_too_new_whatever_follows_it),
        cmocka_unit_test(a_false_size_reserves_nothing),
        cmocka_unit_test(bytes_after_the_end_are_damage),
        cmocka_unit_test(a_header_field_out_of_range_is_damage),
        cmocka_unit_test(a_false_count_is_damage),
        cmocka_unit_test(nan_and_negative_zero_are_damage),
        cmocka_unit_test(entries_out_of_order_are_damage),
        cmocka_unit_test(a_repeated_member_is_damage),
        cmocka_unit_test(an_arrival_from_the_future_is_damage),
        cmocka_unit_test(a_false_member_size_is_damage),
        cmocka_unit_test(an_unknown_section_is_skipped_if_even_and_too_new_if_odd),
        cmocka_unit_test(an_unknown_section_may_be_larger_than_a_reader_s_buffer),
        cmocka_unit_test(sections_out_of_order_or_of_a_false_size_are_damage),
        cmocka_unit_test(an_option_out_of_range_is_damage),
        cmocka_unit_test(a_later_field_or_a_deadline_that_no_set_holds_is_damage),
        cmocka_unit_test(entries_out_of_order_in_a_later_field_are_damage),
        cmocka_unit_test(a_false_payload_size_is_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
