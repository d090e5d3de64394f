/* Snapshots that libzset did not write, and that every release must load. */
#include "model/format.h"
#include "support/suite.h"

#include <math.h>
#include <stdio.h>

enum {
    FORMAT_1_COUNT = 27,
    FORMAT_2_COUNT = 24,
    FIXTURE_COUNT = FORMAT_1_COUNT + FORMAT_2_COUNT,
    MAX_BYTES = 512
};

typedef struct {
    char path[sizeof FIXTURE_DIR + 80];
    model contents;
} fixture;

static fixture fixtures[FIXTURE_COUNT];

static const char *next_word(void) {
    const char *word = strtok(NULL, " \n");
    REQUIRE(word);
    return word;
}

static int32_t next_option(void) {
    return (int32_t)strtol(next_word(), NULL, 10);
}

static int32_t next_limit(void) {
    int32_t limit = next_option();
    return limit ? limit : ZSET_LIMIT_ZERO;
}

static void parse_sections(zset_options *options) {
    options->payloads = next_option();
    options->ttl = strtod(next_word(), NULL);
    options->own_clock = next_option();
    options->max_size = strtoll(next_word(), NULL, 10);
    for (const char *kind; (kind = strtok(NULL, " \n"));) {
        REQUIRE(options->more_field_count < ZSET_MAX_FIELDS - 1);
        options->more_fields[options->more_field_count++] =
            (zset_field){kind[0] - '0', next_option()};
    }
}

static void parse_file_line(int format, fixture *parsed) {
    snprintf(parsed->path, sizeof parsed->path, "%s/format-%d/%s", FIXTURE_DIR, format,
             next_word());
    zset_options options = {.size = sizeof options};
    options.scores = next_option();
    options.members = next_option();
    options.descending = next_option();
    options.ties = next_option();
    options.listpack_entries = next_limit();
    options.listpack_value = next_limit();
    if (format == 2) parse_sections(&options);
    parsed->contents = model_new(options);
}

/* `data` is NULL for the word "-". */
static zset_member next_bytes(uint8_t bytes[MAX_BYTES]) {
    const char *word = next_word(), *hex = word + strlen("x");
    size_t size = strlen(hex) / 2;
    REQUIRE(size <= MAX_BYTES);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)strtol((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
    return (zset_member){word[0] == 'x' ? bytes : NULL, size};
}

static void parse_entry_line(int format, model *contents) {
    record write = {.score.count = field_count(&contents->options)};
    for (size_t i = 0; i < write.score.count; i++)
        write.score.fields[i] = field_of(&contents->options, i).scores == ZSET_INTEGER_SCORES
                                    ? zset_integer(strtoll(next_word(), NULL, 10))
                                    : zset_real(strtod(next_word(), NULL));
    uint8_t member_bytes[MAX_BYTES], payload_bytes[MAX_BYTES];
    write.member = next_bytes(member_bytes);
    double deadline = format == 2 ? strtod(next_word(), NULL) : INFINITY;
    zset_member payload = format == 2 ? next_bytes(payload_bytes) : (zset_member){NULL, 0};
    write.deadline = &deadline;
    write.payload = payload.data ? &payload : NULL;
    model_put(contents, &write, 0);
}

static void read_manifest(int format, fixture *parsed, size_t expected_count) {
    char line[5 * MAX_BYTES];
    snprintf(line, sizeof line, "%s/format-%d/contents.txt", FIXTURE_DIR, format);
    FILE *manifest = fopen(line, "r");
    REQUIRE(manifest);
    size_t count = 0;
    while (fgets(line, sizeof line, manifest)) {
        const char *kind = strtok(line, " ");
        if (strcmp(kind, "file") == 0) {
            REQUIRE(count < expected_count);
            parse_file_line(format, &parsed[count++]);
        } else if (strcmp(kind, "add") == 0) {
            REQUIRE(count > 0);
            parse_entry_line(format, &parsed[count - 1].contents);
        }
    }
    REQUIRE(count == expected_count && fclose(manifest) == 0);
}

static int read_manifests(void **state) {
    (void)state;
    read_manifest(1, fixtures, FORMAT_1_COUNT);
    read_manifest(2, fixtures + FORMAT_1_COUNT, FORMAT_2_COUNT);
    return 0;
}

static int free_fixtures(void **state) {
    (void)state;
    for (size_t i = 0; i < FIXTURE_COUNT; i++) model_free(&fixtures[i].contents);
    return 0;
}

TEST(each_fixture_loads_to_its_contents) {
    for (size_t i = 0; i < FIXTURE_COUNT; i++) {
        zset *set = NULL;
        assert_ok(zset_load(fixtures[i].path, NULL, &set));
        require_match(set, &fixtures[i].contents);
        zset_free(set);
    }
}

TEST(each_fixture_is_written_back_byte_for_byte) {
    for (size_t i = 0; i < FIXTURE_COUNT; i++) {
        blob snapshot = blob_of_file(fixtures[i].path);
        require_read_as_documented(snapshot.bytes, snapshot.size);
        zset *set = NULL;
        assert_ok(zset_deserialize(snapshot.bytes, snapshot.size, NULL, &set));
        blob again = blob_of_set(set);
        assert_int_equal(again.size, snapshot.size);
        assert_memory_equal(again.bytes, snapshot.bytes, again.size);
        zset_free(set);
        free(again.bytes);
        free(snapshot.bytes);
    }
}

static void put_item(zset *set, const item *entry, const zset_options *options) {
    zset_record given = {entry->member, entry->score.fields, entry->score.count,
                         entry->payload.data ? &entry->payload : NULL,
                         options->ttl ? &entry->deadline : NULL};
    assert_ok(zset_put(set, &given, 0, NULL));
}

/* Arrival numbers are a writer's own choice: only their order must agree. */
TEST(a_set_with_the_same_contents_writes_the_same_entries) {
    for (size_t i = 0; i < FIXTURE_COUNT; i++) {
        const model *contents = &fixtures[i].contents;
        zset *built = set_new(contents->options), *loaded = NULL;
        for (size_t rank = 0; rank < contents->size; rank++)
            put_item(built, model_at(contents, rank, 0), &contents->options);
        blob ours = blob_of_set(built), theirs = blob_of_file(fixtures[i].path);
        assert_int_equal(ours.size, theirs.size);
        if (contents->options.ties == ZSET_MEMBER_TIES)
            assert_memory_equal(ours.bytes, theirs.bytes, ours.size);

        model written;
        assert_ok(format_read(ours.bytes, ours.size, &written));
        assert_ok(zset_load(fixtures[i].path, NULL, &loaded));
        require_match(loaded, &written);

        model_free(&written);
        free(ours.bytes);
        free(theirs.bytes);
        zset_free(built);
        zset_free(loaded);
    }
}

TEST(a_newcomer_to_a_loaded_set_arrives_last) {
    for (size_t i = 0; i < FIXTURE_COUNT; i++) {
        if (!fixtures[i].contents.size) continue;
        model expected = model_copy(&fixtures[i].contents);
        item newcomer = {.member = zset_text("newcomer"),
                         .deadline = INFINITY,
                         .score = model_at(&expected, expected.size / 2, 0)->score};
        zset *set = NULL;
        assert_ok(zset_load(fixtures[i].path, NULL, &set));
        put_item(set, &newcomer, &expected.options);
        model_put(&expected, &(record){newcomer.member, newcomer.score, NULL, &newcomer.deadline},
                  0);
        require_match(set, &expected);
        model_free(&expected);
        zset_free(set);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fixture_loads_to_its_contents),
        cmocka_unit_test(each_fixture_is_written_back_byte_for_byte),
        cmocka_unit_test(a_set_with_the_same_contents_writes_the_same_entries),
        cmocka_unit_test(a_newcomer_to_a_loaded_set_arrives_last),
    };
    return cmocka_run_group_tests(tests, read_manifests, free_fixtures);
}
