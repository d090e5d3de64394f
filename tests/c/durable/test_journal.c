/* The journal's format: files that libzset did not write, and its own when they are damaged. */
#include "driver/driver.h"
#include "model/journal.h"
#include "support/suite.h"

#include <math.h>

static const char board[] = "board.zset";

/* ---- Fixtures ------------------------------------------------------------------------------- */

static void assert_serializes_as(const zset *set, blob expected) {
    blob found = blob_of_set(set);
    assert_int_equal(found.size, expected.size);
    assert_memory_equal(found.bytes, expected.bytes, found.size);
    free(found.bytes);
}

static void open_set_fixture(blob expected, model *contents) {
    zset_options options = {.own_clock = contents->options.own_clock};
    zset *set = set_open(board, options, 0);
    assert_serializes_as(set, expected);
    assert_ok(zset_remove_range(set, (zset_range){0, 1}, 0, NULL));
    assert_ok(zset_close(set));
}

static void open_queue_fixture(model *contents) {
    zset_queue *queue = NULL;
    assert_ok(zset_queue_open(board, NULL, 0, &queue));
    require_jobs(queue, contents);
    assert_ok(zset_queue_cancel(queue, model_at(contents, 0, 0)->member));
    assert_ok(zset_queue_close(queue));
}

/* Each is opened, and loses its first member, which the file must then show. */
static void check_fixture(const char *path) {
    char twin[sizeof FIXTURE_DIR + 80];
    snprintf(twin, sizeof twin, "%.*s.expected", (int)(strlen(path) - strlen(".zset")), path);
    blob file = blob_of_file(path), expected = blob_of_file(twin);
    require_read_as_documented(file.bytes, file.size);
    require_queue_read_as_documented(file.bytes, file.size);
    model contents, rewritten;
    assert_ok(format_read(expected.bytes, expected.size, &contents));
    blob_to_file(file, board);
    if (strstr(path, "journal/queue"))
        open_queue_fixture(&contents);
    else
        open_set_fixture(expected, &contents);

    free(file.bytes);
    file = blob_of_file(board);
    assert_ok(format_read(file.bytes, file.size, &rewritten));
    if (contents.size) model_remove(&contents, model_at(&contents, 0, 0));
    assert_int_equal(fingerprint_of(&rewritten), fingerprint_of(&contents));
    model_free(&contents);
    model_free(&rewritten);
    free(file.bytes);
    free(expected.bytes);
}

TEST(each_fixture_opens_to_its_contents_and_takes_a_write) {
    assert_int_equal(visit_files(FIXTURE_DIR "/journal", ".zset", check_fixture), 12);
}

/* ---- Journals of random changes ------------------------------------------------------------- */

/* The parts of several of the pool's items, which may or may not be in the set. */
static item draw_item(choice_stream *choices, const model *pool, uint64_t *next_arrival) {
    item drawn = *model_at(pool, choose_below(choices, pool->size), 0);
    if (choose_one_in(choices, 2)) return drawn;
    drawn.score = model_at(pool, choose_below(choices, pool->size), 0)->score;
    drawn.payload = model_at(pool, choose_below(choices, pool->size), 0)->payload;
    drawn.arrival = (*next_arrival)++;
    return drawn;
}

static void write_change(byte_writer *body, choice_stream *choices, const model *pool,
                         uint64_t *next_arrival) {
    static const uint8_t kinds[] = {PUT_ENTRY, PUT_ENTRY,     PUT_ENTRY,    PUT_PLACE,
                                    PUT_PLACE, REMOVE_MEMBER, REMOVE_RANGE, REMOVE_DUE};
    uint8_t kind = choose_one_in(choices, 32) ? REMOVE_ALL : CHOOSE_FROM(choices, kinds);
    item first = draw_item(choices, pool, next_arrival),
         last = draw_item(choices, pool, next_arrival);
    if (kind == REMOVE_DUE && !isfinite(first.deadline)) kind = REMOVE_MEMBER;
    if (kind <= PUT_PLACE && !choose_one_in(choices, 16)) first.arrival = (*next_arrival)++;
    format_write_number(body, 1, kind);
    if (kind == PUT_ENTRY) format_write_entry(body, pool, &first);
    if (kind == PUT_PLACE || kind == REMOVE_RANGE) format_write_place(body, pool, &first);
    if (kind == REMOVE_RANGE) format_write_place(body, pool, &last);
    if (kind == REMOVE_MEMBER) format_write_member(body, first.member);
    if (kind == REMOVE_DUE) format_write_real(body, first.deadline);
}

static journal_writer draw_journal(choice_stream *choices, const model *pool) {
    uint64_t next_arrival = pool->next_arrival + 5, salt = choose_word(choices);
    journal_writer out = journal_begin(pool, salt, choose_word(choices) >> 3);
    for (int records = 0; records < 8; records++) {
        byte_writer body = {0};
        for (size_t changes = choose_below(choices, 4); changes--;)
            write_change(&body, choices, pool, &next_arrival);
        journal_append(&out, &body, 0);
    }
    return out;
}

TEST(random_journals_and_their_forgeries_are_read_as_documented) {
    for (uint64_t seed = 0; seed < 2 * FEATURE_COMBINATIONS * soak_factor(); seed++) {
        choice_stream input = choices_of_seed(15000 + seed), choices = choices_of_seed(seed);
        plan run = draw_plan_with(&input, seed % FEATURE_COMBINATIONS, 12);
        run.writes_only = true;
        driver *d = driver_new(run, input);
        const model *pool = &d->subjects[0].model;
        while (d->steps < 20 || !pool->size) driver_step(d);

        for (int journals = 0; journals < 4; journals++) {
            byte_writer file = draw_journal(&choices, pool).file;
            size_t start = (size_t)format_get(file.bytes + AT_SIZE, 8);
            for (int forgeries = 0; forgeries < 4; forgeries++) {
                require_read_as_documented(file.bytes, file.size);
                file.bytes[start + choose_below(&choices, file.size - start)] ^=
                    1 << forgeries * 7 % 8;
                journal_mend(file.bytes, file.size);
            }
            free(file.bytes);
        }
        driver_free(d);
    }
}

#define assert_body(options, text, expected)                                                       \
    assert_body_reads_as(options, text, sizeof(text) - 1, expected)

static void assert_body_reads_as(zset_options options, const char *text, size_t size,
                                 zset_status expected) {
    model empty = model_new(options), contents;
    journal_writer out = journal_begin(&empty, 1, 0);
    byte_writer body = {0};
    format_write_bytes(&body, text, size);
    journal_append(&out, &body, 0);
    assert_status(format_read(out.file.bytes, out.file.size, &contents), expected);
    require_read_as_documented(out.file.bytes, out.file.size);
    model_free(&contents);
    free(out.file.bytes);
}

#define ZERO "\0\0\0\0\0\0\0\0"
#define NOT_A_NUMBER "\0\0\0\0\0\0\xf8\x7f"
#define INFINITE "\0\0\0\0\0\0\xf0\x7f"

TEST(a_whole_record_with_changes_that_are_not_valid_is_damage) {
    const zset_options plain = {0}, capped = {.max_size = 1}, timed = {.ttl = 1};
    const zset_options arrival = {.ties = ZSET_ARRIVAL_TIES},
                       integers = {.members = ZSET_INTEGER_MEMBERS};
    assert_body(plain, "\1" ZERO "\1a", ZSET_OK);
    assert_body(plain, "\0", ZSET_JOURNAL_DAMAGED);
    assert_body(plain, "\7", ZSET_JOURNAL_DAMAGED);
    assert_body(plain, "\1" ZERO "\2a", ZSET_JOURNAL_DAMAGED);
    assert_body(plain, "\1" NOT_A_NUMBER "\1a", ZSET_JOURNAL_DAMAGED);
    assert_body(plain, "\3\xff\xff\xff\xff\x0f", ZSET_JOURNAL_DAMAGED);
    assert_body(integers, "\1" ZERO "\1a", ZSET_JOURNAL_DAMAGED);
    assert_body(plain, "\5" ZERO, ZSET_JOURNAL_DAMAGED);
    assert_body(timed, "\5" INFINITE, ZSET_JOURNAL_DAMAGED);
    assert_body(timed, "\1" ZERO NOT_A_NUMBER "\1a", ZSET_JOURNAL_DAMAGED);
    assert_body(capped, "\1" ZERO "\1a\1" ZERO "\1b", ZSET_JOURNAL_DAMAGED);
    assert_body(capped, "\1" ZERO "\1a\3\1a\1" ZERO "\1b", ZSET_OK);
    assert_body(arrival, "\1" ZERO "\0\0\0\0\0\0\0\x40\1a", ZSET_JOURNAL_DAMAGED);
    assert_body(arrival, "\1" ZERO ZERO "\1a\1" ZERO ZERO "\1b", ZSET_JOURNAL_DAMAGED);
}

/* ---- Damage against a torn end -------------------------------------------------------------- */

enum { WRITES = 5 };

/* A file in which each write added a member. */
typedef struct {
    blob file;
    size_t ends[WRITES + 1]; /* of the snapshot, and of each write's record */
} sample;

/* It is synced after `synced` writes, and then closed or not. */
static sample make_sample(size_t synced, bool closed) {
    sample made;
    zset *set = set_open(board, (zset_options){0}, ZSET_NO_SYNC);
    for (size_t i = 0; i < WRITES; i++) {
        if (i == synced) assert_ok(zset_sync(set));
        set_add(set, numbered(i), 1);
    }
    if (closed) assert_ok(zset_close(set));
    made.file = blob_of_file(board);
    if (!closed) zset_free(set);

    size_t end = made.ends[0] = (size_t)format_get(made.file.bytes + AT_SIZE, 8);
    for (size_t written = 0, body; written < WRITES; written += body > 0) {
        body = (size_t)format_get(made.file.bytes + end, 6);
        made.ends[written + 1] = end += AT_BODY + body;
    }
    if (!closed) made.file.size = end + 40; /* a few of its zeros will do */
    assert_int_equal(remove(board), 0);
    return made;
}

static size_t writes_before(const sample *made, size_t offset) {
    size_t writes = 0;
    while (writes < WRITES && made->ends[writes + 1] <= offset) writes++;
    return writes;
}

static void assert_refused_and_untouched(blob file, zset_status expected) {
    zset *set = NULL;
    blob_to_file(file, board);
    assert_status(zset_open(board, NULL, 0, NULL, &set), expected);
    assert_status(zset_load(board, NULL, &set), expected);
    assert_true(file_holds(board, file));
}

/* What was dropped must not come back behind a later write of the same size. */
static void assert_opens_with(blob file, size_t writes) {
    blob_to_file(file, board);
    zset *set = set_open(board, (zset_options){0}, ZSET_NO_SYNC);
    assert_int_equal(zset_size(set), writes);
    set_add(set, numbered(WRITES), 1);
    zset *loaded = set_load(board);
    assert_true(zset_equal(loaded, set));
    zset_free(loaded);
    zset_free(set);
}

static void damage_each_byte(size_t synced, bool closed) {
    sample made = make_sample(synced, closed);
    size_t highest_mark = made.ends[closed ? WRITES : synced];
    for (size_t at = made.ends[0] - 1; at < made.file.size; at++) {
        made.file.bytes[at] ^= 1 << at % 8;
        require_read_as_documented(made.file.bytes, made.file.size);
        if (at < highest_mark)
            assert_refused_and_untouched(made.file, at < made.ends[0] ? ZSET_SNAPSHOT_DAMAGED
                                                                      : ZSET_JOURNAL_DAMAGED);
        else
            assert_opens_with(made.file, writes_before(&made, at));
        made.file.bytes[at] ^= 1 << at % 8;
    }
    free(made.file.bytes);
}

TEST(damage_below_the_highest_mark_is_an_error_and_above_it_a_torn_end) {
    damage_each_byte(2, false);
}

TEST(closing_puts_the_mark_above_every_write) {
    damage_each_byte(0, true);
}

TEST(a_file_that_is_cut_short_keeps_its_whole_records) {
    sample made = make_sample(2, true);
    for (size_t size = 1; size <= made.file.size; size++) {
        blob part = {made.file.bytes, size};
        if (size < made.ends[0])
            assert_refused_and_untouched(part, ZSET_SNAPSHOT_TRUNCATED);
        else
            assert_opens_with(part, writes_before(&made, size));
    }
    free(made.file.bytes);
}

TEST(another_file_s_records_and_misplaced_ones_do_not_count) {
    sample ours = make_sample(0, false), theirs = make_sample(0, true);
    size_t size = ours.ends[3] - ours.ends[2];
    memcpy(theirs.file.bytes, ours.file.bytes, ours.ends[2]);
    assert_opens_with(theirs.file, 2);
    memcpy(ours.file.bytes + ours.ends[2], ours.file.bytes + ours.ends[3], size);
    assert_opens_with(ours.file, 2);
    free(ours.file.bytes);
    free(theirs.file.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(each_fixture_opens_to_its_contents_and_takes_a_write),
        IN_A_FOLDER(random_journals_and_their_forgeries_are_read_as_documented),
        IN_A_FOLDER(a_whole_record_with_changes_that_are_not_valid_is_damage),
        IN_A_FOLDER(damage_below_the_highest_mark_is_an_error_and_above_it_a_torn_end),
        IN_A_FOLDER(closing_puts_the_mark_above_every_write),
        IN_A_FOLDER(a_file_that_is_cut_short_keeps_its_whole_records),
        IN_A_FOLDER(another_file_s_records_and_misplaced_ones_do_not_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
