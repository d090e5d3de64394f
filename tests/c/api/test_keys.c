/* Sort keys: their bytes, their order, and sets rebuilt from them. */
#include "support/choices.h"
#include "support/suite.h"

#include <math.h>

enum { ROOM = 128, SIZE = 200 };

typedef struct {
    unsigned char bytes[ROOM];
    size_t size;
} sort_key;

static zset_member bytes_of(const sort_key *key) {
    return (zset_member){key->bytes, key->size};
}

/* Of the entry that has `index` lower ones. */
static sort_key key_at(const zset *set, bool descending, size_t index) {
    sort_key key;
    assert_ok(zset_key_at(set, index, descending ? ZSET_REVERSE : 0, key.bytes, ROOM, &key.size));
    return key;
}

static int compare_keys(const sort_key *a, const sort_key *b) {
    int order = memcmp(a->bytes, b->bytes, a->size < b->size ? a->size : b->size);
    return order ? order : (a->size > b->size) - (a->size < b->size);
}

static zset_options draw_options(choice_stream *input) {
    zset_options options = {.scores = choose_one_in(input, 2)};
    options.descending = choose_one_in(input, 2);
    options.ties = choose_one_in(input, 2);
    options.more_field_count = (int64_t)choose_below(input, 3);
    for (int64_t i = 0; i < options.more_field_count; i++) {
        options.more_fields[i].scores = choose_one_in(input, 2);
        options.more_fields[i].descending = choose_one_in(input, 2);
    }
    return options;
}

static void draw_score(choice_stream *input, zset_score score[3]) {
    static const zset_score values[] = {
        {0, 0},         {0, 1},         {0, -1},       {0.5, 0},       {0, 255},
        {0, INT64_MIN}, {0, INT64_MAX}, {INFINITY, 0}, {-INFINITY, 0}, {0x1p63, 0}};
    for (size_t i = 0; i < 3; i++) score[i] = CHOOSE_FROM(input, values);
}

static zset *draw_set(choice_stream *input, zset_options options) {
    zset *set = set_new(options);
    while (zset_size(set) < SIZE) {
        zset_score score[3];
        draw_score(input, score);
        zset_record record = {numbered(choose_below(input, 1000)), score, zset_field_count(set),
                              NULL, NULL};
        (void)zset_put(set, &record, 0, NULL); /* a field may not hold the value drawn */
    }
    return set;
}

TEST(a_key_has_the_documented_bytes) {
    zset *set = set_new((zset_options){.scores = ZSET_INTEGER_SCORES,
                                       .descending = 1,
                                       .ties = ZSET_ARRIVAL_TIES,
                                       .more_field_count = 1});
    zset_score score[] = {zset_integer(90), zset_real(-2)};
    assert_ok(zset_put(set, &(zset_record){zset_text("tom"), score, 2, NULL, NULL}, 0, NULL));
    sort_key key = key_at(set, true, 0);
    assert_int_equal(key.size, 27);
    assert_memory_equal(key.bytes,
                        "\x80\0\0\0\0\0\0\x5a"
                        "\xbf\xff\xff\xff\xff\xff\xff\xff"
                        "\x7f\xff\xff\xff\xff\xff\xff\xff"
                        "tom",
                        27);
    zset_next_sequence(set, key.bytes);
    assert_memory_equal(key.bytes, "\x7f\xff\xff\xff\xff\xff\xff\xfe", 8);
    assert_ok(zset_encode_score(set, score, 1, key.bytes));
    assert_memory_equal(key.bytes, "\x80\0\0\0\0\0\0\x5a\x7f\xff\xff\xff\xff\xff\xff\xff", 16);
    zset_free(set);
}

static void check_entry(const zset *set, bool descending, size_t index) {
    sort_key key = key_at(set, descending, index), other;
    zset_member member, decoded_member;
    zset_score score[3], decoded[3];
    size_t count, fields = zset_field_count(set);
    uint32_t flags = descending ? ZSET_REVERSE : 0;
    assert_ok(zset_read_columns(set, (zset_range){index, 1}, flags,
                                &(zset_columns){.members = &member, .scores = score}, 1, &count));
    assert_ok(zset_decode_key(set, bytes_of(&key), &decoded_member, decoded));
    assert_int_equal(decoded_member.size, member.size);
    assert_memory_equal(decoded_member.data, member.data, member.size);
    assert_memory_equal(decoded, score, fields * sizeof *score);
    assert_ok(zset_encode_score(set, score, fields, other.bytes));
    assert_memory_equal(other.bytes, key.bytes, 8 * fields);

    char cursor[ROOM];
    assert_ok(zset_cursor_at(set, index, flags, cursor, ROOM, &count));
    assert_ok(zset_cursor_key(set, zset_text(cursor), flags, other.bytes, ROOM, &other.size));
    bool has_sequence = key.size > 8 * fields + member.size;
    assert_int_equal(other.size, has_sequence ? 8 * fields + 8 : key.size);
    assert_memory_equal(other.bytes, key.bytes, other.size);
}

TEST(keys_ascend_and_hold_their_entries) {
    for (uint64_t seed = 0; seed < 60; seed++) {
        choice_stream input = choices_of_seed(seed);
        zset_options options = draw_options(&input);
        zset *set = draw_set(&input, options);
        for (size_t i = 0; i < SIZE; i++) check_entry(set, options.descending, i);
        for (size_t i = 1; i < SIZE; i++) {
            sort_key low = key_at(set, options.descending, i - 1);
            sort_key high = key_at(set, options.descending, i);
            assert_true(compare_keys(&low, &high) < 0);
        }
        zset_free(set);
    }
}

TEST(a_bound_cuts_the_keys_where_it_cuts_the_set) {
    for (uint64_t seed = 0; seed < 60; seed++) {
        choice_stream input = choices_of_seed(seed);
        zset_options options = draw_options(&input);
        zset *set = draw_set(&input, options);
        for (size_t step = 0; step < 200; step++) {
            zset_score bound[3];
            draw_score(&input, bound);
            size_t count = 1 + choose_below(&input, zset_field_count(set)), before = 0;
            bool past = choose_one_in(&input, 2);
            sort_key cut = {.size = 8 * zset_field_count(set)};
            zset_status status = zset_encode_bound(set, bound, count, past, cut.bytes);
            for (size_t i = 0; i < SIZE; i++) {
                sort_key key = key_at(set, options.descending, i);
                before += status == ZSET_NOT_FOUND || compare_keys(&key, &cut) < 0;
            }
            zset_range range;
            assert_ok(
                zset_find_fields(set, NULL, 0, bound, count, past ? 0 : ZSET_EXCLUDE_MAX, &range));
            assert_int_equal(before, range.count);
        }
        zset_free(set);
    }
}

TEST(a_set_rebuilt_from_its_keys_has_the_same_snapshot) {
    for (uint64_t seed = 0; seed < 60; seed++) {
        choice_stream input = choices_of_seed(seed);
        zset_options options = draw_options(&input);
        zset *set = draw_set(&input, options), *copy = set_new(options);
        assert_ok(zset_remove_range(set, (zset_range){0, SIZE / 2}, 0, NULL));
        for (size_t i = 0; i < SIZE; i++) {
            sort_key key = key_at(set, false, i * 7 % (SIZE / 2));
            assert_ok(zset_put_key(copy, bytes_of(&key), NULL, NULL));
        }
        unsigned char sequence[8];
        zset_next_sequence(set, sequence);
        assert_ok(zset_advance_sequence(copy, sequence));
        blob expected = blob_of_set(set), actual = blob_of_set(copy);
        assert_int_equal(actual.size, expected.size);
        assert_memory_equal(actual.bytes, expected.bytes, expected.size);
        free(expected.bytes);
        free(actual.bytes);
        zset_free(set);
        zset_free(copy);
    }
}

TEST(a_key_brings_its_payload_and_its_deadline) {
    zset *set = set_new((zset_options){.payloads = ZSET_BYTES_PAYLOADS, .ttl = INFINITY});
    zset_member tom = zset_text("tom"), payload = zset_text("Tom");
    double deadline = 7;
    assert_ok(zset_put_key(set, (zset_member){"\x80\0\0\0\0\0\0\0tom", 11}, &payload, &deadline));
    uint8_t found;
    deadline = 0;
    assert_ok(zset_get_columns(
        set, &tom, 1, &(zset_columns){.payloads = &payload, .deadlines = &deadline}, &found));
    assert_true(found && deadline == 7 && payload.size == 3);
    zset_free(set);
}

TEST(what_no_set_holds_is_rejected) {
    zset *set = set_new((zset_options){.ties = ZSET_ARRIVAL_TIES});
    static const zset_member keys[] = {
        {"\x80\0\0\0\0\0\0\0\x40\0\0\0\0\0\0", 15},     /* cut short */
        {"\xff\xf8\0\0\0\0\0\0\x40\0\0\0\0\0\0\0", 16}, /* NaN */
        {"\x80\0\0\0\0\0\0\0\x3f\0\0\0\0\0\0\0", 16},   /* before the first arrival */
        {"\x80\0\0\0\0\0\0\0\x40\0\0\0\0\0\0\0z", 17}}; /* tom's score and arrival */
    set_add(set, zset_text("tom"), 0);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        assert_status(zset_put_key(set, keys[i], NULL, NULL), ZSET_CORRUPT);
    assert_status(zset_advance_sequence(set, (const unsigned char *)"\x80\0\0\0\0\0\0\1"),
                  ZSET_CORRUPT);

    unsigned char key[8];
    zset_score scores[] = {zset_real(NAN), zset_real(1)};
    assert_status(zset_encode_score(set, scores, 1, key), ZSET_NAN);
    assert_status(zset_encode_score(set, scores, 2, key), ZSET_WRONG_FIELD_COUNT);
    assert_status(zset_encode_bound(set, scores, 1, 0, key), ZSET_NAN);
    assert_status(zset_encode_bound(set, scores, 0, 0, key), ZSET_WRONG_FIELD_COUNT);
    assert_int_equal(zset_size(set), 1);
    zset_free(set);
}

TEST(a_durable_set_takes_no_keys) {
    zset *set;
    (void)remove("keys.zset");
    assert_ok(zset_open("keys.zset", NULL, ZSET_NO_SYNC, NULL, &set));
    zset_member key = {"\x80\0\0\0\0\0\0\0", 8};
    assert_status(zset_put_key(set, key, NULL, NULL), ZSET_DURABLE);
    assert_status(zset_advance_sequence(set, key.data), ZSET_DURABLE);
    assert_ok(zset_close(set));
    assert_int_equal(remove("keys.zset"), 0);
}

TEST(a_running_save_holds_no_later_key) {
    choice_stream input = choices_of_seed(1);
    zset_options options = {.ties = ZSET_ARRIVAL_TIES};
    zset *source = draw_set(&input, options), *set = set_new(options), *saved;
    for (size_t i = 0; i < SIZE; i += 2) {
        sort_key key = key_at(source, false, i);
        assert_ok(zset_put_key(set, bytes_of(&key), NULL, NULL));
    }
    blob expected = blob_of_set(set);
    zset_save_job *job;
    assert_ok(zset_begin_save(set, "running.zset", &job));
    assert_ok(zset_advance_sequence(set, (const unsigned char *)"\x41\0\0\0\0\0\0\0"));
    for (size_t i = 1; i < SIZE; i += 2) {
        sort_key key = key_at(source, false, i);
        assert_ok(zset_put_key(set, bytes_of(&key), NULL, NULL));
    }
    assert_ok(zset_save_wait(job));
    zset_save_release(job);
    assert_ok(zset_load("running.zset", NULL, &saved));
    blob actual = blob_of_set(saved);
    assert_int_equal(actual.size, expected.size);
    assert_memory_equal(actual.bytes, expected.bytes, expected.size);
    assert_int_equal(zset_size(set), SIZE);
    assert_int_equal(remove("running.zset"), 0);
    free(expected.bytes);
    free(actual.bytes);
    zset_free(saved);
    zset_free(source);
    zset_free(set);
}

TEST(altered_keys_leave_a_valid_set) {
    for (uint64_t seed = 0; seed < 60; seed++) {
        choice_stream input = choices_of_seed(seed);
        zset_options options = draw_options(&input);
        zset *set = draw_set(&input, options);
        for (size_t step = 0; step < 200; step++) {
            sort_key key = key_at(set, false, choose_below(&input, SIZE));
            size_t at = choose_below(&input, key.size);
            key.bytes[at] = choose_byte(&input);
            if (choose_one_in(&input, 3)) key.size = at;
            void *bytes = must_copy(key.bytes, key.size);
            zset_status status = zset_put_key(set, (zset_member){bytes, key.size}, NULL, NULL);
            assert_true(status == ZSET_OK || status == ZSET_CORRUPT);
            free(bytes);
        }
        assert_ok(zset_check(set, NULL));
        zset_free(set_reload(set));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_has_the_documented_bytes),
        cmocka_unit_test(keys_ascend_and_hold_their_entries),
        cmocka_unit_test(a_bound_cuts_the_keys_where_it_cuts_the_set),
        cmocka_unit_test(a_set_rebuilt_from_its_keys_has_the_same_snapshot),
        cmocka_unit_test(a_key_brings_its_payload_and_its_deadline),
        cmocka_unit_test(what_no_set_holds_is_rejected),
        cmocka_unit_test(a_durable_set_takes_no_keys),
        cmocka_unit_test(a_running_save_holds_no_later_key),
        cmocka_unit_test(altered_keys_leave_a_valid_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
