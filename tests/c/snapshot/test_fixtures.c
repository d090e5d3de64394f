/* Snapshots that libzset did not write, and that every release must load. */
#include "model/format.h"
#include "support/suite.h"

#include <stdio.h>

#define FOLDER FIXTURE_DIR "/format-1/"

enum { FIXTURE_COUNT = 27, MAX_MEMBER = 256 };

typedef struct {
    char path[sizeof FOLDER + 64];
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

static void parse_file_line(fixture *parsed) {
    snprintf(parsed->path, sizeof parsed->path, "%s%s", FOLDER, next_word());
    zset_options options = {.size = sizeof options};
    options.scores = next_option();
    options.members = next_option();
    options.descending = next_option();
    options.ties = next_option();
    options.listpack_entries = next_limit();
    options.listpack_value = next_limit();
    parsed->contents = model_new(options);
}

static void parse_entry_line(model *contents) {
    const char *number = next_word(), *hex = next_word() + strlen("x");
    uint8_t member[MAX_MEMBER];
    size_t size = strlen(hex) / 2;
    REQUIRE(size <= sizeof member);
    for (size_t i = 0; i < size; i++)
        member[i] = (uint8_t)strtol((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
    zset_score score = contents->options.scores == ZSET_INTEGER_SCORES
                           ? zset_integer(strtoll(number, NULL, 10))
                           : zset_real(strtod(number, NULL));
    model_add(contents, (zset_member){member, size}, score, 0);
}

static int read_manifest(void **state) {
    (void)state;
    FILE *manifest = fopen(FOLDER "contents.txt", "r");
    REQUIRE(manifest);
    size_t count = 0;
    for (char line[3 * MAX_MEMBER]; fgets(line, sizeof line, manifest);) {
        const char *kind = strtok(line, " ");
        if (strcmp(kind, "file") == 0) {
            REQUIRE(count < FIXTURE_COUNT);
            parse_file_line(&fixtures[count++]);
        } else if (strcmp(kind, "add") == 0) {
            REQUIRE(count > 0);
            parse_entry_line(&fixtures[count - 1].contents);
        }
    }
    REQUIRE(count == FIXTURE_COUNT);
    return fclose(manifest);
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
        free(snapshot.bytes);
    }
}

/* Arrival numbers are a writer's own choice: only their order must agree. */
TEST(a_set_with_the_same_contents_writes_the_same_entries) {
    for (size_t i = 0; i < FIXTURE_COUNT; i++) {
        const model *contents = &fixtures[i].contents;
        zset *built = set_new(contents->options), *loaded = NULL;
        for (size_t rank = 0; rank < contents->size; rank++) {
            const item *next = model_at(contents, rank, 0);
            assert_ok(zset_add(built, next->member, next->score.fields[0], 0, NULL));
        }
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
        model expected = model_copy(&fixtures[i].contents);
        zset_score tie = expected.options.scores ? zset_integer(90) : zset_real(90);
        zset *set = NULL;
        assert_ok(zset_load(fixtures[i].path, NULL, &set));
        assert_ok(zset_add(set, zset_text("newcomer"), tie, 0, NULL));
        model_add(&expected, zset_text("newcomer"), tie, 0);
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
    return cmocka_run_group_tests(tests, read_manifest, free_fixtures);
}
