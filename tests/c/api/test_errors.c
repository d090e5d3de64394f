/* Errors that the random runs cannot draw, and the words for them. */
#include "driver/driver.h"
#include "support/entropy.h"
#include "support/suite.h"

#include <errno.h>
#include <math.h>

TEST(the_library_is_the_version_of_its_header) {
    assert_string_equal(zset_version(), ZSET_VERSION);
}

TEST(every_status_has_its_own_message) {
    static const zset_status spans[][2] = {
        {ZSET_OK, ZSET_FORKED},
        {ZSET_BAD_OPTIONS, ZSET_UNEQUAL_LENGTHS},
        {ZSET_NAN, ZSET_BAD_SCORE},
        {ZSET_WRONG_MEMBER_KIND, ZSET_MEMBER_TOO_LONG},
        {ZSET_LEX_UNEQUAL_SCORES, ZSET_BAD_STEP},
        {ZSET_NO_INPUTS, ZSET_BAD_AGGREGATE},
        {ZSET_BAD_COORDINATES, ZSET_NO_SHAPE},
        {ZSET_NOT_A_SNAPSHOT, ZSET_DURABLE},
        {ZSET_WRONG_FIELD_COUNT, ZSET_BAD_WEIGHT},
        {ZSET_OTHER_SCORES, ZSET_OVER_CAP},
        {ZSET_NOT_A_QUEUE, ZSET_BAD_LEASE},
    };
    const char *unknown = zset_strerror(-1);
    assert_true(strlen(unknown) > 0);
    assert_string_equal(zset_strerror(INT32_MAX), unknown);

    for (zset_status status = 0; status < STATUS_LIMIT; status++) {
        bool known = false;
        for (size_t i = 0; i < COUNT_OF(spans); i++)
            known |= status >= spans[i][0] && status <= spans[i][1];
        assert_int_equal(strcmp(zset_strerror(status), unknown) != 0, known);
        for (zset_status other = 0; known && other < status; other++)
            assert_string_not_equal(zset_strerror(status), zset_strerror(other));
    }
}

TEST(messages_name_the_option_that_would_help) {
    assert_non_null(strstr(zset_strerror(ZSET_INEXACT), "integer"));
    assert_non_null(strstr(zset_strerror(ZSET_WRONG_MEMBER_KIND), "members"));
    assert_non_null(strstr(zset_strerror(ZSET_LEX_ARRIVAL_TIES), "ties"));
    assert_non_null(strstr(zset_strerror(ZSET_NO_PAYLOADS), "payloads"));
    assert_non_null(strstr(zset_strerror(ZSET_NO_EXPIRY), "ttl"));
}

TEST(no_options_are_the_defaults) {
    zset *set = NULL;
    assert_ok(zset_new(NULL, &set));
    model defaults = model_new((zset_options){0});
    require_match(set, &defaults);
    assert_ok(zset_check(set, NULL));
    zset_free(set);
    zset_free(NULL);
    zset_geo_free(NULL);
}

TEST(options_out_of_range_are_rejected) {
    heap memory;
    heap_init(&memory);
    zset_allocator no_allocate = memory.allocator, no_release = memory.allocator;
    no_allocate.allocate = NULL;
    no_release.release = NULL;
    zset_options bad[] = {
        {.scores = -1},
        {.scores = 2},
        {.members = -1},
        {.members = 3},
        {.ties = -1},
        {.ties = 2},
        {.listpack_entries = -2},
        {.listpack_value = -2},
        {.listpack_value = INT32_MIN},
        {.allocator = &no_allocate},
        {.allocator = &no_release},
        {.ttl = -1},
        {.ttl = -INFINITY},
        {.ttl = NAN},
        {.max_size = -1},
        {.payloads = -1},
        {.payloads = 3},
        {.more_field_count = -1},
        {.more_field_count = ZSET_MAX_FIELDS},
        {.more_field_count = (INT64_C(1) << 32) + 1},
        {.more_field_count = 1, .more_fields = {{.scores = 2}}},
        {.more_field_count = 7, .more_fields = {[6] = {.scores = -1}}},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        zset *set = NULL;
        bad[i].size = sizeof bad[i];
        assert_status(zset_new(&bad[i], &set), ZSET_BAD_OPTIONS);
        assert_null(set);
    }
}

TEST(a_reader_rejects_half_an_allocator) {
    heap memory;
    heap_init(&memory);
    memory.allocator.release = NULL;
    zset *set = NULL;
    blob snapshot = blob_of_file(FIXTURE_DIR "/format-1/empty.zset");
    assert_status(zset_deserialize(snapshot.bytes, snapshot.size, &memory.allocator, &set),
                  ZSET_BAD_OPTIONS);
    assert_status(zset_load(FIXTURE_DIR "/format-1/empty.zset", &memory.allocator, &set),
                  ZSET_BAD_OPTIONS);
    assert_int_equal(memory.requests, 0);
    free(snapshot.bytes);
}

TEST(options_from_a_later_header_work_unless_they_use_a_new_field) {
    struct {
        zset_options known;
        int64_t newer;
    } options = {{.size = sizeof options, .descending = 1}, 0};
    zset *set = NULL;
    assert_ok(zset_new(&options.known, &set));

    options.known.descending = 0;
    zset_get_options(set, &options.known);
    assert_int_equal(options.known.descending, 1);
    zset_free(set);

    options.known.size = sizeof options;
    options.newer = 1;
    assert_status(zset_new(&options.known, &set), ZSET_BAD_OPTIONS);
}

TEST(a_cast_to_an_unknown_kind_is_rejected) {
    zset *set = set_filled((zset_options){.payloads = ZSET_BYTES_PAYLOADS}, 3);
    assert_status(zset_cast_payloads(set, ZSET_WITHOUT_PAYLOADS), ZSET_BAD_OPTIONS);
    assert_status(zset_cast_payloads(set, 3), ZSET_BAD_OPTIONS);
    assert_status(zset_cast_members(set, -1), ZSET_BAD_OPTIONS);
    assert_status(zset_cast_members(set, 3), ZSET_BAD_OPTIONS);
    require_valid(set);
    zset_free(set);
}

TEST(integer_members_are_big_endian_with_the_sign_flipped) {
    unsigned char bytes[8];
    assert_memory_equal(zset_pack_integer(INT64_MIN, bytes).data, "\0\0\0\0\0\0\0\0", 8);
    assert_memory_equal(zset_pack_integer(-1, bytes).data, "\x7f\xff\xff\xff\xff\xff\xff\xff", 8);
    assert_memory_equal(zset_pack_integer(0x0102030405060708, bytes).data, "\x81\2\3\4\5\6\7\10",
                        8);
}

TEST(a_member_past_the_limit_is_rejected) {
    zset *set = set_filled((zset_options){0}, 3);
    void *untouched = must_allocate(ZSET_MAX_MEMBER_SIZE + 1);
    zset_entry batch[] = {{zset_text("fine"), zset_real(1)},
                          {{untouched, ZSET_MAX_MEMBER_SIZE + 1}, zset_real(1)}};
    zset_member too_long = batch[1].member;
    assert_status(zset_add(set, too_long, zset_real(1), 0, NULL), ZSET_MEMBER_TOO_LONG);
    assert_status(zset_incr(set, too_long, zset_real(1), 0, NULL), ZSET_MEMBER_TOO_LONG);
    assert_status(zset_geo_add(set, too_long, (zset_point){0, 0}, 0, NULL), ZSET_MEMBER_TOO_LONG);
    assert_status(zset_add_many(set, batch, 2, 0, NULL, NULL), ZSET_MEMBER_TOO_LONG);
    assert_int_equal(zset_size(set), 3);
    free(untouched);
    zset_free(set);
}

TEST(a_payload_past_the_limit_is_rejected) {
    zset *set = set_filled((zset_options){.payloads = ZSET_BYTES_PAYLOADS}, 3);
    uint64_t revision = zset_revision(set);
    void *untouched = must_allocate(ZSET_MAX_PAYLOAD_SIZE + 1);
    zset_member too_long = {untouched, ZSET_MAX_PAYLOAD_SIZE + 1};
    zset_score one = zset_real(1);
    zset_record batch[] = {{zset_text("fine"), &one, 1, NULL, NULL},
                           {numbered(0), &one, 1, &too_long, NULL}};
    size_t index = 0;
    assert_status(zset_put(set, &batch[1], 0, NULL), ZSET_PAYLOAD_TOO_LONG);
    assert_status(zset_put_incr(set, &batch[1], 0, NULL), ZSET_PAYLOAD_TOO_LONG);
    assert_status(zset_geo_put(set, &batch[1], (zset_point){0, 0}, 0, NULL), ZSET_PAYLOAD_TOO_LONG);
    assert_status(zset_set_payload(set, numbered(0), &too_long), ZSET_PAYLOAD_TOO_LONG);
    assert_status(zset_put_many(set, batch, 2, 0, NULL, NULL, NULL), ZSET_PAYLOAD_TOO_LONG);
    assert_status(zset_validate_records(set, batch, 2, &index), ZSET_PAYLOAD_TOO_LONG);
    assert_int_equal(index, 1);
    assert_int_equal(zset_revision(set), revision);
    free(untouched);
    zset_free(set);
}

/* The one field is all that there is to read. */
TEST(a_count_past_the_most_fields_is_rejected_unread) {
    zset *set = set_filled(with_records((zset_options){0}), 3);
    zset_score *one = must_allocate(sizeof *one);
    const size_t counts[] = {ZSET_MAX_FIELDS + 1, 256 + 3, SIZE_MAX};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        zset_record given = {numbered(0), one, counts[i], NULL, &(double){5}};
        zset_range range;
        assert_status(zset_put(set, &given, 0, NULL), ZSET_WRONG_FIELD_COUNT);
        assert_status(zset_put_incr(set, &given, 0, NULL), ZSET_WRONG_FIELD_COUNT);
        assert_status(zset_find_fields(set, one, 1, one, counts[i], 0, &range),
                      ZSET_WRONG_FIELD_COUNT);
    }
    free(one);
    zset_free(set);
}

TEST(a_set_with_several_fields_has_no_covering) {
    zset *set = set_filled(with_records((zset_options){0}), 3);
    zset_member centre = numbered(0);
    zset_geo_query query = {.size = sizeof query, .member = &centre, .shape = ZSET_GEO_RADIUS};
    zset_geo_covering covering;
    assert_status(zset_geo_cover(set, &query, INFINITY, &covering), ZSET_SEVERAL_FIELDS);
    zset_free(set);
}

TEST(a_mark_that_is_cut_short_is_rejected) {
    zset *set = set_filled(with_records((zset_options){0}), 3);
    size_t rank = 0;
    for (size_t size = 0; size < 3 * sizeof(double); size++) {
        void *mark = must_allocate(size);
        assert_status(zset_find_mark(set, (zset_member){mark, size}, 0, &rank), ZSET_BAD_CURSOR);
        free(mark);
    }
    zset_free(set);
}

static void assert_no_entropy(zset_status status) {
    assert_status(status, ZSET_SYSTEM);
    assert_int_equal(errno, ENOSYS);
    errno = 0;
}

TEST(a_set_gets_no_hash_key_without_entropy) {
    heap memory;
    heap_init(&memory);
    zset_options options = {.listpack_entries = 4, .allocator = &memory.allocator};
    zset *full = set_filled(options, 4), *large = set_filled(options, 50), *result = NULL;
    blob snapshot = blob_of_set(large);
    size_t held = memory.held;

    entropy_fail(ENOSYS);
    assert_no_entropy(zset_add(full, zset_text("fifth"), zset_real(1), 0, NULL));
    assert_no_entropy(zset_copy(large, &result));
    assert_no_entropy(zset_union((const zset *[]){full, large}, 2, NULL, ZSET_SUM, &result));
    assert_no_entropy(zset_deserialize(snapshot.bytes, snapshot.size, &memory.allocator, &result));
    entropy_seed(0);

    assert_null(result);
    assert_int_equal(memory.held, held);
    assert_int_equal(zset_size(full), 4);
    assert_string_equal(zset_encoding(full), "listpack");
    free(snapshot.bytes);
    zset_free(full);
    zset_free(large);
}

TEST(only_an_unseeded_sample_needs_entropy) {
    zset *set = set_filled((zset_options){0}, 200);
    zset_entry entry;
    size_t drawn = 0;
    entropy_fail(ENOSYS);
    assert_no_entropy(zset_sample(set, 1, 0, NULL, &entry, &drawn));
    assert_ok(zset_sample(set, 1, 0, &(uint64_t){1}, &entry, &drawn));
    entropy_seed(0);
    zset_free(set);
}

TEST(no_message_speaks_a_binding_s_language) {
    static const char *const foreign[] = {"Python", "Lua", "=", "None", "nil"};
    for (zset_status status = 0; status < STATUS_LIMIT; status++)
        for (size_t i = 0; i < COUNT_OF(foreign); i++)
            assert_null(strstr(zset_strerror(status), foreign[i]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_library_is_the_version_of_its_header),
        cmocka_unit_test(every_status_has_its_own_message),
        cmocka_unit_test(messages_name_the_option_that_would_help),
        cmocka_unit_test(no_options_are_the_defaults),
        cmocka_unit_test(options_out_of_range_are_rejected),
        cmocka_unit_test(a_reader_rejects_half_an_allocator),
        cmocka_unit_test(options_from_a_later_header_work_unless_they_use_a_new_field),
        cmocka_unit_test(a_cast_to_an_unknown_kind_is_rejected),
        cmocka_unit_test(integer_members_are_big_endian_with_the_sign_flipped),
        cmocka_unit_test(a_member_past_the_limit_is_rejected),
        cmocka_unit_test(a_set_gets_no_hash_key_without_entropy),
        cmocka_unit_test(only_an_unseeded_sample_needs_entropy),
        cmocka_unit_test(no_message_speaks_a_binding_s_language),
        cmocka_unit_test(a_payload_past_the_limit_is_rejected),
        cmocka_unit_test(a_count_past_the_most_fields_is_rejected_unread),
        cmocka_unit_test(a_set_with_several_fields_has_no_covering),
        cmocka_unit_test(a_mark_that_is_cut_short_is_rejected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
