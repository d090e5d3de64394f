/* Durable sets on a real disk: opening, locks, the file's size, and what others may do to it. */
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64

#include "model/format.h"
#include "support/heap.h"
#include "support/suite.h"

#include <math.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static const char board[] = "board.zset";

static void assert_file_equals(const char *path, const zset *set) {
    zset *loaded = set_load(path);
    model found = model_of_snapshot(loaded), expected = model_of_snapshot(set);
    assert_int_equal(fingerprint_of(&found), fingerprint_of(&expected));
    model_free(&found);
    model_free(&expected);
    zset_free(loaded);
}

static zset_options options_of(const zset *set) {
    zset_options options = {.size = sizeof options};
    zset_get_options(set, &options);
    return options;
}

/* ---- Opening -------------------------------------------------------------------------------- */

static void save_filled(zset_options options, size_t count) {
    zset *set = set_filled(options, count);
    assert_ok(zset_save(set, board));
    zset_free(set);
}

static void assert_open_fails(zset_options options, uint32_t flags, zset_status expected) {
    blob before = blob_of_file(board);
    size_t entries = count_entries(".");
    zset *set = NULL;
    options.size = sizeof options;
    assert_status(zset_open(board, &options, flags, NULL, &set), expected);
    assert_null(set);
    assert_true(file_holds(board, before));
    assert_int_equal(count_entries("."), entries);
    free(before.bytes);
}

TEST(a_file_is_made_if_it_is_absent_or_empty) {
    for (int empty = 0; empty < 2; empty++) {
        if (empty) assert_int_equal(truncate(board, 0), 0);
        zset *set = set_open(board, (zset_options){.descending = 1}, 0);
        assert_int_equal(zset_size(set), 0);
        set_add(set, zset_text("tom"), 90);
        assert_ok(zset_close(set));
        set = set_open(board, (zset_options){0}, 0);
        assert_true(options_of(set).descending && set_at(set, 0).score.real == 90);
        zset_free(set);
        assert_int_equal(count_entries("."), 1);
    }
}

TEST(bad_arguments_make_no_file) {
    zset *set = NULL;
    zset_options bad = {.size = sizeof bad, .ties = 7}, timed = {.size = sizeof timed, .ttl = 5};
    assert_status(zset_open(board, &bad, 0, NULL, &set), ZSET_BAD_OPTIONS);
    assert_status(zset_open(board, NULL, ZSET_NX, NULL, &set), ZSET_BAD_FLAGS);
    assert_status(zset_open(board, &timed, 0, &(double){NAN}, &set), ZSET_BAD_TIME);
    assert_system_error(zset_open("missing/board.zset", NULL, 0, NULL, &set), ENOENT);
    assert_system_error(zset_open("", NULL, 0, NULL, &set), ENOENT);
    assert_system_error(zset_open(".", NULL, 0, NULL, &set), EISDIR);
    assert_int_equal(count_entries("."), 0);
#ifdef _WIN32
    assert_system_error(zset_open("NUL", NULL, 0, NULL, &set), EINVAL);
#else
    assert_int_equal(mkfifo("pipe", 0666), 0);
    assert_system_error(zset_open("pipe", NULL, 0, NULL, &set), EINVAL);
#endif
    assert_null(set);
}

TEST(a_file_of_another_kind_is_left_alone) {
    blob_to_file((blob){(uint8_t[]){"name,score\n"}, 11}, board);
    assert_open_fails((zset_options){0}, 0, ZSET_NOT_A_SNAPSHOT);

    zset_queue *queue = NULL;
    assert_int_equal(remove(board), 0);
    assert_ok(zset_queue_open(board, NULL, 0, &queue));
    assert_ok(zset_queue_close(queue));
    assert_open_fails((zset_options){0}, 0, ZSET_QUEUE_FILE);
}

TEST(each_option_that_differs_is_named_and_the_file_is_left_alone) {
    static const struct {
        zset_options given;
        uint32_t flag; /* which also stands for a given 0 */
        zset_status status;
    } cases[] = {
        {{.scores = ZSET_INTEGER_SCORES}, ZSET_GIVEN_SCORES, ZSET_OTHER_SCORES},
        {{.more_field_count = 1}, ZSET_GIVEN_SCORES, ZSET_OTHER_SCORES},
        {{.members = ZSET_BYTES_MEMBERS}, ZSET_GIVEN_MEMBERS, ZSET_OTHER_MEMBERS},
        {{.descending = 1}, ZSET_GIVEN_DESCENDING, ZSET_OTHER_DESCENDING},
        {{.ties = ZSET_ARRIVAL_TIES}, ZSET_GIVEN_TIES, ZSET_OTHER_TIES},
        {{.listpack_entries = 5}, ZSET_GIVEN_LISTPACK_ENTRIES, ZSET_OTHER_LISTPACK_ENTRIES},
        {{.listpack_value = ZSET_LIMIT_ZERO}, ZSET_GIVEN_LISTPACK_VALUE, ZSET_OTHER_LISTPACK_VALUE},
        {{.ttl = 60}, ZSET_GIVEN_TTL, ZSET_OTHER_TTL},
        {{.payloads = ZSET_BYTES_PAYLOADS}, ZSET_GIVEN_PAYLOADS, ZSET_OTHER_PAYLOADS},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        save_filled((zset_options){0}, 5);
        assert_open_fails(cases[i].given, 0, cases[i].status);
        assert_open_fails(cases[i].given, cases[i].flag, cases[i].status);

        save_filled(cases[i].given, 5);
        zset *expected = set_load(board);
        for (int durable = 0; durable < 2; durable++) {
            assert_open_fails((zset_options){0}, cases[i].flag, cases[i].status);
            zset_free(set_open(board, durable ? cases[i].given : (zset_options){0}, 0));
            assert_file_equals(board, expected);
        }
        zset_free(expected);
    }
}

TEST(one_direction_stands_for_all_fields_unless_they_are_given) {
    zset_options both = {.descending = 1, .more_field_count = 1, .more_fields = {{0, 1}}};
    zset_options first = {.descending = 1, .more_field_count = 1};
    save_filled(both, 5);
    zset_free(set_open(board, (zset_options){.descending = 1}, 0));
    assert_open_fails(first, 0, ZSET_OTHER_DESCENDING);
    save_filled(first, 5);
    assert_open_fails((zset_options){.descending = 1}, 0, ZSET_OTHER_DESCENDING);
    zset_free(set_open(board, (zset_options){.more_field_count = 1}, ZSET_GIVEN_SCORES));
}

static zset_options options_after_opening(zset_options given, uint32_t flags) {
    zset_free(set_open(board, given, flags));
    zset *set = set_load(board);
    zset_options stored = options_of(set);
    zset_free(set);
    return stored;
}

TEST(a_new_ttl_cap_or_clock_is_stored) {
    save_filled((zset_options){.ttl = 60}, 5);
    assert_true(options_after_opening((zset_options){.ttl = INFINITY}, 0).ttl == INFINITY);
    assert_true(options_after_opening((zset_options){.ttl = 5}, 0).ttl == 5);
    assert_int_equal(options_after_opening((zset_options){.max_size = 5}, 0).max_size, 5);
    assert_int_equal(options_after_opening((zset_options){0}, 0).max_size, 5);
    assert_open_fails((zset_options){.ttl = 7, .max_size = 4}, 0, ZSET_OVER_CAP);
    assert_int_equal(options_after_opening((zset_options){0}, ZSET_GIVEN_MAX_SIZE).max_size, 0);
    assert_true(options_after_opening((zset_options){.own_clock = 1}, 0).own_clock);
    assert_open_fails((zset_options){0}, 0, ZSET_OTHER_CLOCK);
}

TEST(what_is_due_at_opening_does_not_count_against_a_new_cap) {
    save_filled((zset_options){.ttl = 60}, 5); /* due at 1000 to 1004 */
    zset *set = NULL;
    zset_options capped = {.size = sizeof capped, .max_size = 2};
    assert_status(zset_open(board, &capped, 0, &(double){1001}, &set), ZSET_OVER_CAP);
    assert_ok(zset_open(board, &capped, 0, &(double){1002}, &set));
    assert_true(zset_size(set) == 2 && zset_time(set) == 1002);
    assert_file_equals(board, set);
    zset_free(set);
}

#ifndef _WIN32 /* which has neither modes nor, without a privilege, links */
TEST(the_path_is_absolute_with_links_followed_and_no_copy_has_one) {
    assert_int_equal(mkdir("inner", 0777) || symlink("inner/board.zset", "link"), 0);
    zset *set = set_open("link", (zset_options){0}, 0), *copy = NULL, *result = NULL;
    char *real = realpath("inner/board.zset", NULL);
    assert_string_equal(zset_path(set), real);
    assert_ok(zset_copy(set, &copy));
    assert_ok(zset_union((const zset *[]){set}, 1, NULL, ZSET_SUM, &result));
    assert_true(!zset_path(copy) && !zset_path(result));
    assert_ok(zset_sync(copy));
    assert_ok(zset_close(copy));
    assert_ok(zset_close(NULL));

    assert_int_equal(chdir("inner"), 0);
    set_add(set, zset_text("tom"), 90);
    assert_ok(zset_save(set, board));
    assert_int_equal(chdir(".."), 0);
    assert_file_equals("link", set);
    assert_int_equal(count_entries("."), 2);
    zset_free(set);
    set_add(result, zset_text("jerry"), 95); /* it outlives the file's set */
    zset_free(result);
    free(real);
}

static int open_as_nobody(size_t unused) {
    (void)unused;
    zset *set = NULL;
    REQUIRE(geteuid() != 0 || seteuid(65534) == 0);
    return zset_open(board, NULL, 0, NULL, &set) == ZSET_SYSTEM ? errno : 0;
}

TEST(the_file_and_its_folder_must_be_writable) {
    zset_free(set_open(board, (zset_options){0}, 0));
    assert_int_equal(chmod(".", 0777) || chmod(board, 0444), 0);
    assert_int_equal(WEXITSTATUS(in_child(open_as_nobody, 0)), EACCES);
    assert_int_equal(chmod(".", 0555) || chmod(board, 0666), 0);
    assert_int_equal(WEXITSTATUS(in_child(open_as_nobody, 0)), EACCES);
    assert_int_equal(chmod(".", 0700), 0);
}
#endif

/* ---- One writer ----------------------------------------------------------------------------- */

static zset_status save_in_background(zset *set, const char *path) {
    zset_save_job *job = NULL;
    assert_ok(zset_begin_save(set, path, &job));
    zset_status status = zset_save_wait(job);
    zset_save_release(job);
    return status;
}

TEST(an_open_file_is_locked_under_every_name_until_it_is_closed) {
    zset *set = set_open(board, (zset_options){0}, 0), *other = set_filled((zset_options){0}, 5);
    zset *second = NULL;
#ifdef _WIN32 /* where links need a privilege */
    static const char *const names[] = {board, ".\\board.zset", "BOARD.zset"};
#else
    static const char *const names[] = {board, "./board.zset", "link"};
    assert_int_equal(symlink(board, "link"), 0);
#endif
    size_t entries = count_entries(".");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_status(zset_open(names[i], NULL, 0, NULL, &second), ZSET_LOCKED);
        assert_int_equal(errno, EWOULDBLOCK);
        assert_status(zset_save(other, names[i]), ZSET_LOCKED);
        assert_status(save_in_background(other, names[i]), ZSET_LOCKED);
        assert_int_equal(count_entries("."), entries);
        assert_ok(zset_save(set, names[i]));
    }
    assert_ok(zset_close(set));
    assert_ok(zset_save(other, board));
    set = set_open(board, (zset_options){0}, 0);
    assert_true(zset_equal(set, other));
    zset_free(set);
    zset_free(other);
}

TEST(saving_to_its_own_path_compacts_the_file_which_keeps_its_permissions) {
    for (int background = 0; background < 2; background++) {
        zset *set = set_open(board, (zset_options){0}, ZSET_NO_SYNC);
        struct stat before, after;
        assert_int_equal(chmod(board, 0640) || stat(board, &before), 0);
        for (int i = 0; i < 2000; i++) set_add(set, numbered(i % 4), i);
        assert_ok(background ? save_in_background(set, board) : zset_save(set, board));
        set_add(set, zset_text("later"), background);
        assert_file_equals(board, set);
        assert_ok(zset_close(set));

        assert_int_equal(stat(board, &after), 0);
        assert_int_equal(after.st_mode, before.st_mode);
        assert_in_range(after.st_size, 1, 1000);
    }
}

/* With structures of their usual sizes, which split and merge while the thread reads them. */
TEST(a_large_set_is_saved_and_compacted_beside_its_writes) {
    enum { COUNT = 20000, STRIDE = 7919 };
    save_filled((zset_options){.ties = ZSET_ARRIVAL_TIES}, COUNT);
    zset *set = set_open(board, (zset_options){0}, ZSET_NO_SYNC);
    blob before = blob_of_set(set);
    zset_save_job *save = NULL, *compaction = NULL;
    assert_ok(zset_begin_save(set, "saved.zset", &save));
    assert_ok(zset_begin_save(set, board, &compaction));
    for (size_t i = 0; i < COUNT; i++) {
        set_add(set, numbered(i * STRIDE % (2 * COUNT)), (double)(i * STRIDE % 5000));
        if (i % 500 == 0)
            assert_ok(zset_remove_range(set, (zset_range){i * STRIDE % COUNT, 300}, 0, NULL));
    }
    assert_ok(zset_save_wait(compaction));
    assert_ok(zset_save_wait(save));
    assert_true(file_holds("saved.zset", before));
    blob after = blob_of_set(set);
    assert_ok(zset_close(set));

    set = set_load(board);
    assert_ok(zset_save(set, "saved.zset"));
    assert_true(file_holds("saved.zset", after));
    zset_free(set);
    zset_save_release(save);
    zset_save_release(compaction);
    free(before.bytes);
    free(after.bytes);
}

/* ---- The file's size ------------------------------------------------------------------------ */

enum { BULK = 600, BULK_PAYLOAD = 4000 }; /* 2.4 MB, which is well past the allowance of 1 MiB */

static size_t size_bound(const zset *set) {
    size_t size = 0;
    assert_status(zset_serialize(set, NULL, 0, &size), ZSET_SHORT_BUFFER);
    return 3 * size + (1 << 20);
}

static void put_bulk(zset *set, size_t count, size_t distinct) {
    static char bytes[BULK_PAYLOAD];
    for (size_t i = 0; i < count; i++) {
        memcpy(bytes, &i, sizeof i);
        zset_record given = {numbered(i % distinct), &(zset_score){.real = (double)i}, 1,
                             &(zset_member){bytes, sizeof bytes}, &(double){1000}};
        assert_ok(zset_put(set, &given, 0, NULL));
    }
}

typedef enum {
    OVERWRITE,
    REMOVE_EACH,
    REMOVE_RANGE,
    CLEAR,
    EXPIRE,
    DROP_PAYLOADS,
    WASTE_COUNT
} waste;

static void make_waste(zset *set, waste how) {
    put_bulk(set, BULK, how == OVERWRITE ? 10 : BULK);
    for (size_t i = 1; i < BULK; i++) {
        if (how == REMOVE_EACH) assert_ok(zset_remove(set, numbered(i)));
        if (how == DROP_PAYLOADS) assert_ok(zset_set_payload(set, numbered(i), NULL));
    }
    if (how == REMOVE_RANGE) assert_ok(zset_remove_range(set, (zset_range){2, ZSET_ALL}, 0, NULL));
    if (how == CLEAR) zset_clear(set);
    if (how == EXPIRE) assert_ok(zset_expire(set, 1000, ZSET_ALL, NULL));
}

static void await_size(size_t bound) {
    for (int waited = 0; size_of_file(board) > bound; waited++) {
        assert_true(waited < 30000); /* it would otherwise hang */
        usleep(1000);
    }
}

TEST(the_file_shrinks_to_its_bound_by_itself_and_on_closing) {
    zset_options options = {.payloads = ZSET_BYTES_PAYLOADS, .ttl = INFINITY};
    for (int run = 0; run < 2 * WASTE_COUNT; run++) {
        zset *set = set_open(board, options, ZSET_NO_SYNC), *copy = NULL;
        make_waste(set, (waste)(run / 2));
        assert_ok(zset_copy(set, &copy));
        if (run % 2) {
            if (run / 2 == EXPIRE) assert_ok(zset_sync(set));
            await_size(size_bound(copy));
        }
        assert_ok(zset_close(set));
        assert_in_range(size_of_file(board), 1, size_bound(copy));
        assert_file_equals(board, copy);
        assert_int_equal(count_entries("."), 1);
        empty_folder();
        zset_free(copy);
    }
}

/* ---- A disk that misbehaves ----------------------------------------------------------------- */

TEST(a_file_that_is_truncated_while_open_harms_no_set_and_a_save_restores_it) {
    zset *set = set_open(board, (zset_options){.payloads = 1, .ttl = INFINITY}, ZSET_NO_SYNC);
    for (off_t size = 0; size <= 200; size += 200) {
        put_bulk(set, 10, 10);
        assert_int_equal(truncate(board, size), 0);
        assert_ok(zset_save(set, board));
        assert_file_equals(board, set);
        assert_int_equal(truncate(board, size), 0);
        put_bulk(set, BULK, 10);
        assert_int_equal(truncate(board, size), 0);
        assert_ok(zset_save(set, board));
        assert_file_equals(board, set);
    }
    assert_ok(zset_close(set));
}

/* Each of these makes the file longer again, which must not hide what is missing. */
TEST(a_truncation_is_noticed_before_a_long_record_or_one_that_is_erased) {
    static const char payload[100000];
    for (int refused = 0; refused < 2; refused++) {
        heap memory;
        heap_init(&memory);
        zset_options options = {.payloads = 1, .ttl = INFINITY, .allocator = &memory.allocator};
        zset *set = set_open(board, options, ZSET_NO_SYNC), *copy = NULL;
        put_bulk(set, 10, 10);
        assert_int_equal(truncate(board, 200), 0);
        heap_fail(&memory, refused ? FAIL_ONCE : FAIL_NEVER, 0);
        zset_member given = {payload, refused ? 10000 : sizeof payload};
        assert_status(zset_set_payload(set, numbered(0), &given),
                      refused ? ZSET_NO_MEMORY : ZSET_OK);
        assert_ok(zset_copy(set, &copy));
        assert_ok(zset_close(set));
        assert_file_equals(board, copy);
        zset_free(copy);
        empty_folder();
    }
}

#ifndef _WIN32 /* which has no limit on a file's size */
#include <sys/resource.h>

static void limit_file_size(rlim_t size) {
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    limit.rlim_cur = size < limit.rlim_max ? size : limit.rlim_max;
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
    signal(SIGXFSZ, SIG_IGN);
}

TEST(a_full_disk_refuses_writes_until_there_is_room_again) {
    zset *set = set_open(board, (zset_options){0}, ZSET_NO_SYNC);
    zset_status status = ZSET_OK;
    size_t added = 0;
    limit_file_size(100001);
    while ((status = set_try_add(set, numbered(added), 1)) == ZSET_OK) added++;
    int error = errno;
    zset_status of_removal = zset_remove_range(set, (zset_range){1, 5}, 0, NULL);
    limit_file_size(RLIM_INFINITY);
    assert_true(status == ZSET_SYSTEM && error == EFBIG && of_removal == ZSET_SYSTEM);
    assert_int_equal(zset_size(set), added);
    assert_file_equals(board, set);

    set_add(set, zset_text("later"), 2);
    assert_file_equals(board, set);
    assert_ok(zset_close(set));
}

TEST(a_clear_that_cannot_be_logged_fails_the_set) {
    zset *set = set_open(board, (zset_options){0}, 0);
    set_add(set, zset_text("tom"), 90);
    limit_file_size(1);
    zset_status status = zset_remove_all(set);
    size_t size = zset_size(set);
    zset_clear(set);
    limit_file_size(RLIM_INFINITY);
    assert_true(status == ZSET_SYSTEM && size == 1 && zset_size(set) == 0);
    assert_status(set_try_add(set, zset_text("jerry"), 95), ZSET_FILE_FAILED);
    assert_int_equal(errno, EFBIG);
    assert_status(zset_close(set), ZSET_FILE_FAILED);

    set = set_open(board, (zset_options){0}, 0);
    assert_int_equal(zset_size(set), 1);
    zset_free(set);
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(a_file_is_made_if_it_is_absent_or_empty),
        IN_A_FOLDER(bad_arguments_make_no_file),
        IN_A_FOLDER(a_file_of_another_kind_is_left_alone),
        IN_A_FOLDER(each_option_that_differs_is_named_and_the_file_is_left_alone),
        IN_A_FOLDER(one_direction_stands_for_all_fields_unless_they_are_given),
        IN_A_FOLDER(a_new_ttl_cap_or_clock_is_stored),
        IN_A_FOLDER(what_is_due_at_opening_does_not_count_against_a_new_cap),
        IN_A_FOLDER(an_open_file_is_locked_under_every_name_until_it_is_closed),
        IN_A_FOLDER(saving_to_its_own_path_compacts_the_file_which_keeps_its_permissions),
        IN_A_FOLDER(a_large_set_is_saved_and_compacted_beside_its_writes),
        IN_A_FOLDER(the_file_shrinks_to_its_bound_by_itself_and_on_closing),
        IN_A_FOLDER(a_file_that_is_truncated_while_open_harms_no_set_and_a_save_restores_it),
        IN_A_FOLDER(a_truncation_is_noticed_before_a_long_record_or_one_that_is_erased),
#ifndef _WIN32
        IN_A_FOLDER(the_path_is_absolute_with_links_followed_and_no_copy_has_one),
        IN_A_FOLDER(the_file_and_its_folder_must_be_writable),
        IN_A_FOLDER(a_full_disk_refuses_writes_until_there_is_room_again),
        IN_A_FOLDER(a_clear_that_cannot_be_logged_fails_the_set),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
