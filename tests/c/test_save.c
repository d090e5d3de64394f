/* Whatever happens during a save, the file holds a whole snapshot. Each test has its own folder. */
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64

#include "support/disk.h"
#include "support/entropy.h"
#include "support/suite.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char board[] = "board.zset";
static char folder[sizeof "save-XXXXXX"];
static zset *old_set, *new_set; /* the new one takes several writes */
static size_t open_files;

static size_t count_entries(const char *path) {
    DIR *listing = opendir(path);
    REQUIRE(listing);
    size_t count = 0;
    while (readdir(listing)) count++;
    closedir(listing);
    return count - 2; /* . and .. */
}

static int enter_folder(void **state) {
    (void)state;
    old_set = set_filled((zset_options){0}, 5);
    new_set = set_filled((zset_options){0}, 12000);
    REQUIRE(mkdtemp(memcpy(folder, "save-XXXXXX", sizeof folder)) && chdir(folder) == 0);
    open_files = count_entries("/dev/fd");
    umask(022);
    REQUIRE(zset_save(old_set, board) == ZSET_OK);
    disk_arrange(DISK_HEALTHY, 0);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static int leave_folder(void **state) {
    (void)state;
    disk_arrange(DISK_HEALTHY, 0);
    zset_free(old_set);
    zset_free(new_set);
    REQUIRE(count_entries("/dev/fd") == open_files);
    return chdir("..") || nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static bool holds(const char *path, const zset *set) {
    blob found = blob_of_file(path), expected = blob_of_set(set);
    bool same = found.size == expected.size && memcmp(found.bytes, expected.bytes, found.size) == 0;
    free(found.bytes);
    free(expected.bytes);
    return same;
}

static mode_t mode_of(const char *path) {
    struct stat status;
    assert_int_equal(lstat(path, &status), 0);
    return status.st_mode;
}

static void assert_system_error(zset_status status, int error) {
    assert_int_equal(errno, error);
    assert_status(status, ZSET_SYSTEM);
}

static void assert_folder_untouched(void) {
    assert_true(holds(board, old_set));
    assert_int_equal(count_entries("."), 1);
}

TEST(a_save_writes_then_syncs_then_renames_then_syncs_the_folder) {
    assert_ok(zset_save(new_set, "fresh.zset"));
    assert_string_equal(disk_record(), "wfmd");
    assert_true(holds("fresh.zset", new_set));
    assert_int_equal(count_entries("."), 2);
}

TEST(a_path_may_be_absolute_or_in_another_folder) {
    assert_int_equal(mkdir("inner", 0777), 0);
    assert_ok(zset_save(old_set, "inner/board.zset"));
    char *absolute = realpath("inner/board.zset", NULL);
    assert_ok(zset_save(new_set, absolute));
    free(absolute);
    assert_true(holds("inner/board.zset", new_set));
    assert_int_equal(count_entries("inner"), 1);
}

TEST(a_name_may_be_as_long_as_the_system_allows) {
    char name[NAME_MAX + 2] = {0};
    assert_ok(zset_save(new_set, memset(name, 'n', NAME_MAX)));
    assert_true(holds(name, new_set));
    assert_system_error(zset_save(new_set, memset(name, 'n', NAME_MAX + 1)), ENAMETOOLONG);
    assert_int_equal(count_entries("."), 2);
}

TEST(a_new_file_obeys_the_umask_and_an_old_one_keeps_its_permissions) {
    assert_int_equal(mode_of(board), S_IFREG | 0644);
    static const mode_t modes[] = {0600, 0666, 0750, 0400};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        assert_int_equal(chmod(board, modes[i]), 0);
        assert_ok(zset_save(old_set, board));
        assert_int_equal(mode_of(board), S_IFREG | modes[i]);
    }
}

TEST(a_group_that_cannot_be_kept_passes_its_rights_to_no_other) {
    assert_int_equal(chmod(board, 0664), 0);
    disk_arrange(DISK_FORBIDS_CHOWN, 0);
    assert_ok(zset_save(new_set, board));
    assert_int_equal(mode_of(board), S_IFREG | 0644);
}

TEST(symbolic_links_are_followed) {
    assert_int_equal(mkdir("links", 0777), 0);
    assert_int_equal(symlink("../board.zset", "links/near"), 0);
    char absolute[PATH_MAX + sizeof "/near"], *links = realpath("links", NULL);
    snprintf(absolute, sizeof absolute, "%s/near", links);
    free(links);
    assert_int_equal(symlink(absolute, "far"), 0);
    assert_int_equal(chmod(board, 0640), 0);
    assert_ok(zset_save(new_set, "far"));
    assert_true(S_ISLNK(mode_of("far")) && S_ISLNK(mode_of("links/near")));
    assert_int_equal(mode_of(board), S_IFREG | 0640);
    assert_true(holds(board, new_set));
}

TEST(a_link_to_nothing_gets_its_target_made) {
    assert_int_equal(symlink("target.zset", "link"), 0);
    assert_ok(zset_save(new_set, "link"));
    assert_true(S_ISLNK(mode_of("link")));
    assert_true(holds("target.zset", new_set));
}

TEST(a_loop_of_links_is_reported) {
    assert_int_equal(symlink("loop", "loop"), 0);
    assert_system_error(zset_save(new_set, "loop"), ELOOP);
    assert_int_equal(count_entries("."), 2);
}

TEST(a_path_that_cannot_be_a_file_is_reported) {
    assert_system_error(zset_save(new_set, "missing/board.zset"), ENOENT);
    assert_system_error(zset_save(new_set, "board.zset/inner"), ENOTDIR);
    assert_system_error(zset_save(new_set, ""), ENOENT);
    assert_int_equal(mkdir("inner", 0777), 0);
    assert_system_error(zset_save(new_set, "inner"), EISDIR);
    assert_int_equal(rmdir("inner"), 0);
    assert_folder_untouched();

    zset *loaded = NULL;
    assert_system_error(zset_load("missing.zset", NULL, &loaded), ENOENT);
    assert_system_error(zset_load(".", NULL, &loaded), EISDIR);
    assert_null(loaded);
}

TEST(a_path_too_long_for_the_system_is_reported) {
    char path[PATH_MAX + 32] = {0};
    for (size_t size = PATH_MAX - 16; size < sizeof path; size += 8) {
        memset(path, '/', size);
        path[0] = '.';
        path[size - 1] = 'x';
        assert_system_error(zset_save(new_set, path), ENAMETOOLONG);
    }
    assert_folder_untouched();
}

TEST(a_named_pipe_is_neither_waited_for_nor_replaced) {
    zset *loaded = NULL;
    assert_int_equal(mkfifo("pipe", 0666), 0);
    assert_system_error(zset_load("pipe", NULL, &loaded), EINVAL);
    assert_system_error(zset_save(new_set, "pipe"), EINVAL);
    assert_true(S_ISFIFO(mode_of("pipe")));
}

TEST(a_save_without_entropy_is_reported) {
    entropy_fail(ENOSYS);
    zset_status status = zset_save(new_set, board);
    entropy_seed(0);
    assert_system_error(status, ENOSYS);
    assert_folder_untouched();
}

TEST(a_full_disk_leaves_the_old_file) {
    blob whole = blob_of_set(new_set);
    const rlim_t limits[] = {0, 10, 56, 100000, whole.size - 8, whole.size - 1};
    free(whole.bytes);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limits[i], usual.rlim_max}), 0);
        zset_status status = zset_save(new_set, board);
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
        assert_system_error(status, EFBIG);
        assert_folder_untouched();
    }
}

TEST(each_system_call_of_a_save_fails_in_turn) {
    size_t call = 0;
    for (;; call++) {
        disk_arrange(DISK_FAILS, call);
        zset_status status = zset_save(new_set, board);
        if (!disk_was_troubled()) break;
        assert_system_error(status, ENOSPC);

        /* The folder's sync comes after the rename, too late to keep the old file. */
        assert_true(holds(board, strchr(disk_record(), 'd') ? new_set : old_set));
        assert_int_equal(count_entries("."), 1);
    }
    assert_true(call > strlen("wfmd"));
}

static bool save_is_killed_at(size_t call) {
    pid_t child = fork();
    if (child == 0) {
        entropy_seed(call); /* as a new process would have its own */
        disk_arrange(DISK_KILLS, call);
        _exit(zset_save(new_set, board));
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
    return status != 0;
}

TEST(a_kill_at_each_system_call_leaves_a_whole_file) {
    size_t kills = 0, old_files = 0;
    for (; save_is_killed_at(kills); kills++) {
        old_files += holds(board, old_set);
        assert_true(holds(board, old_set) || holds(board, new_set));
    }
    assert_true(holds(board, new_set));
    assert_true(kills > strlen("wfmd"));
    assert_int_equal(old_files, kills - 1);
}

TEST(interrupted_and_short_transfers_are_resumed) {
    disk_arrange(DISK_INTERRUPTS, 0);
    zset *loaded = NULL;
    assert_ok(zset_save(new_set, board));
    assert_ok(zset_load(board, NULL, &loaded));
    assert_true(zset_equal(loaded, new_set));
    zset_free(loaded);
}

TEST(each_read_of_a_load_fails_in_turn) {
    assert_ok(zset_save(new_set, board));
    zset *loaded = NULL;
    size_t call = 0;
    for (; !loaded; call++) {
        disk_arrange(DISK_FAILS, call);
        zset_status status = zset_load(board, NULL, &loaded);
        assert_int_equal(disk_was_troubled(), !loaded);
        if (!loaded) assert_system_error(status, ENOSPC);
    }
    assert_true(call > 1);
    zset_free(loaded);
}

#define IN_A_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(a_save_writes_then_syncs_then_renames_then_syncs_the_folder),
        IN_A_FOLDER(a_path_may_be_absolute_or_in_another_folder),
        IN_A_FOLDER(a_name_may_be_as_long_as_the_system_allows),
        IN_A_FOLDER(a_new_file_obeys_the_umask_and_an_old_one_keeps_its_permissions),
        IN_A_FOLDER(a_group_that_cannot_be_kept_passes_its_rights_to_no_other),
        IN_A_FOLDER(symbolic_links_are_followed),
        IN_A_FOLDER(a_link_to_nothing_gets_its_target_made),
        IN_A_FOLDER(a_loop_of_links_is_reported),
        IN_A_FOLDER(a_path_that_cannot_be_a_file_is_reported),
        IN_A_FOLDER(a_path_too_long_for_the_system_is_reported),
        IN_A_FOLDER(a_named_pipe_is_neither_waited_for_nor_replaced),
        IN_A_FOLDER(a_save_without_entropy_is_reported),
        IN_A_FOLDER(a_full_disk_leaves_the_old_file),
        IN_A_FOLDER(each_system_call_of_a_save_fails_in_turn),
        IN_A_FOLDER(a_kill_at_each_system_call_leaves_a_whole_file),
        IN_A_FOLDER(interrupted_and_short_transfers_are_resumed),
        IN_A_FOLDER(each_read_of_a_load_fails_in_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
