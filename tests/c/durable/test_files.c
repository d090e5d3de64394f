/* What each system does in its own way: names, and renaming over a file that others have open. */
#define _GNU_SOURCE
#include "support/suite.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

static const char board[] = "board.zset";

/* Each system's own spelling of a name, so that a garbled one does not pass for it. */
#ifdef _WIN32
#include <windows.h>
#define make_folder(name) !CreateDirectoryW(L"" name, NULL)
#define exists(name) (_waccess(L"" name, F_OK) == 0)
#else
#define make_folder(name) mkdir(name, 0777)
#define exists(name) (access(name, F_OK) == 0)
#endif

static size_t size_in_file(const char *path) {
    zset *set = set_load(path);
    size_t size = zset_size(set);
    zset_free(set);
    return size;
}

/* ---- Names ---------------------------------------------------------------------------------- */

static void use_in_every_way(const char *path) {
    zset *set = set_filled((zset_options){0}, 3), *second = NULL;
    zset_save_job *job = NULL;
    assert_ok(zset_save(set, path));
    assert_ok(zset_begin_save(set, path, &job));
    assert_ok(zset_save_wait(job));
    zset_save_release(job);
    zset_free(set);

    set = set_open(path, (zset_options){0}, 0);
    set_add(set, zset_text("tom"), 90);
    assert_ok(zset_save(set, path));
    assert_status(zset_open(zset_path(set), NULL, 0, NULL, &second), ZSET_LOCKED);
    assert_int_equal(size_in_file(zset_path(set)), 4);
    assert_ok(zset_close(set));
    assert_int_equal(size_in_file(path), 4);
}

TEST(paths_are_utf8) {
    assert_int_equal(make_folder("José"), 0);
    use_in_every_way("José/café-玩家.zset");
    assert_true(exists("José/café-玩家.zset"));
}

#define TIMES_4(text) text text text text

TEST(a_path_may_be_longer_than_windows_s_260_characters) {
#define FOLDER TIMES_4(TIMES_4("0123456789"))
    assert_int_equal(make_folder(FOLDER), 0);
    use_in_every_way(FOLDER "/../" FOLDER "/" FOLDER ".zset");
    assert_int_equal(count_entries("."), 1);
    assert_int_equal(rename(FOLDER, "short"), 0);
    assert_true(exists("short/" FOLDER ".zset"));
}

TEST(a_save_removes_what_a_killed_one_left) {
    blob_to_file((blob){(uint8_t[]){0}, 1}, ".zset-save-0123456789abcdef.tmp");
    blob_to_file((blob){(uint8_t[]){0}, 1}, ".zset-save-of-another-program.tmp");
    use_in_every_way(board);
    assert_false(exists(".zset-save-0123456789abcdef.tmp"));
    assert_int_equal(count_entries("."), 2);
}

/* ---- Renames beside other users of the file ------------------------------------------------- */

static atomic_bool is_over;

static void *try_to_take_over(void *other) {
    for (zset *second; !is_over; usleep(2000))
        REQUIRE_STATUS(other ? zset_save(other, board) : zset_open(board, NULL, 0, NULL, &second),
                       ZSET_LOCKED);
    return NULL;
}

TEST(the_lock_holds_through_compactions) {
    zset *set = set_open(board, (zset_options){0}, ZSET_NO_SYNC);
    zset *others[] = {NULL, set_filled((zset_options){0}, 1)};
    pthread_t threads[COUNT_OF(others)];
    for (size_t i = 0; i < COUNT_OF(others); i++)
        REQUIRE(pthread_create(&threads[i], NULL, try_to_take_over, others[i]) == 0);
    for (size_t count = 1; count <= 50 * soak_factor(); count++) {
        set_add(set, numbered(count), 1);
        /* On Windows, a thread that is held up while it has the file open can stop a rename. */
        for (int refusals = 0; zset_save(set, board) != ZSET_OK; refusals++)
            REQUIRE(errno == EACCES && refusals < 3);
        REQUIRE(size_in_file(board) == count);
    }
    is_over = true;
    for (size_t i = 0; i < COUNT_OF(others); i++) REQUIRE(pthread_join(threads[i], NULL) == 0);
    zset_free(others[1]);
    assert_ok(zset_close(set));
}

#ifdef _WIN32
/* fopen does not share the right to delete, so it stops a rename on any file system. */
TEST(a_rename_that_a_reader_stops_leaves_the_file_locked_and_in_use) {
    zset *set = set_open(board, (zset_options){0}, 0), *second = NULL;
    FILE *reader = fopen(board, "rb");
    assert_system_error(zset_save(set, board), EACCES);
    assert_status(zset_open(board, NULL, 0, NULL, &second), ZSET_LOCKED);
    set_add(set, zset_text("tom"), 90);
    assert_ok(zset_close(set));

    set = set_filled((zset_options){0}, 5);
    assert_system_error(zset_save(set, board), EACCES);
    assert_int_equal(size_in_file(board), 1);
    assert_int_equal(count_entries("."), 1);
    assert_int_equal(fclose(reader), 0);
    zset_free(set);
}

TEST(a_read_only_file_and_a_name_that_is_not_utf8_are_refused) {
    zset *set = set_filled((zset_options){0}, 5), *other = NULL;
    assert_ok(zset_save(set, board));
    assert_true(SetFileAttributesA(board, FILE_ATTRIBUTE_READONLY));
    assert_system_error(zset_save(set, board), EACCES);
    assert_system_error(zset_save(set, "."), EISDIR);
    assert_system_error(zset_save(set, "caf\xe9.zset"), EILSEQ);
    assert_system_error(zset_load("caf\xe9.zset", NULL, &other), EILSEQ);
    assert_int_equal(count_entries("."), 1);
    zset_free(set);
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(paths_are_utf8),
        IN_A_FOLDER(a_path_may_be_longer_than_windows_s_260_characters),
        IN_A_FOLDER(a_save_removes_what_a_killed_one_left),
        IN_A_FOLDER(the_lock_holds_through_compactions),
#ifdef _WIN32
        IN_A_FOLDER(a_rename_that_a_reader_stops_leaves_the_file_locked_and_in_use),
        IN_A_FOLDER(a_read_only_file_and_a_name_that_is_not_utf8_are_refused),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
