/* Whatever happens during a save, the file holds a whole snapshot. Each test has its own folder. */
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64

#include "snapshot/disk.h"
#include "support/entropy.h"
#include "support/suite.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char board[] = "board.zset";
static zset *old_set, *new_set; /* the new one takes several writes */

static int set_up(void **state) {
    old_set = set_filled((zset_options){0}, 5);
    new_set = set_filled((zset_options){0}, 12000);
    enter_folder(state);
    umask(022);
    REQUIRE(zset_save(old_set, board) == ZSET_OK);
    disk_inject(DISK_HEALTHY, 0);
    return 0;
}

static int tear_down(void **state) {
    disk_inject(DISK_HEALTHY, 0);
    disk_restrict(0);
    zset_free(old_set);
    zset_free(new_set);
    return leave_folder(state);
}

static bool holds(const char *path, const zset *set) {
    blob expected = blob_of_set(set);
    bool same = file_holds(path, expected);
    free(expected.bytes);
    return same;
}

static mode_t mode_of(const char *path) {
    struct stat status;
    assert_int_equal(lstat(path, &status), 0);
    return status.st_mode;
}

static void assert_folder_untouched(void) {
    assert_true(holds(board, old_set));
    assert_int_equal(count_entries("."), 1);
}

static void require_anonymous_files(void) {
    int file = open(".", O_TMPFILE | O_WRONLY, 0600);
    if (file < 0) skip();
    close(file);
}

static void assert_saves_by(const char *path, const char *calls) {
    size_t before = count_entries(".");
    disk_inject(DISK_HEALTHY, 0);
    assert_ok(zset_save(new_set, path));
    assert_int_equal(fnmatch(calls, disk_record(), FNM_EXTMATCH), 0);
    assert_true(holds(path, new_set));
    assert_int_equal(count_entries("."), before + 1);
}

TEST(a_save_writes_then_syncs_then_renames_then_syncs_the_folder) {
    disk_restrict(DISK_NO_ANONYMOUS_FILES);
    assert_saves_by("named.zset", "kwfmd");
    disk_restrict(DISK_NO_ANONYMOUS_FILES | DISK_NO_LOCKS);
    assert_saves_by("unlocked.zset", "wfmd");
}

TEST(an_anonymous_file_is_linked_last_or_else_written_again_with_a_name) {
    require_anonymous_files();
    assert_saves_by("anonymous.zset", "kwflmfd");
    disk_restrict(DISK_NO_LINKS);
    assert_saves_by("named.zset", "kwfk+(rw)fmd");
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
    static const mode_t modes[] = {0600, 0666, 0750, 0200};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        assert_int_equal(chmod(board, modes[i]), 0);
        assert_ok(zset_save(old_set, board));
        assert_int_equal(mode_of(board), S_IFREG | modes[i]);
    }
}

TEST(a_group_that_cannot_be_kept_passes_its_rights_to_no_other) {
    assert_int_equal(chmod(board, 0664), 0);
    disk_restrict(DISK_NO_CHOWN);
    assert_ok(zset_save(new_set, board));
    assert_int_equal(mode_of(board), S_IFREG | 0664);

    if (chown(board, -1, getegid() + 1) != 0) skip();
    assert_ok(zset_save(new_set, board));
    assert_int_equal(mode_of(board), S_IFREG | 0644);
}

TEST(without_chmod_a_save_works_if_a_new_file_can_have_the_old_mode) {
    static const mode_t modes[] = {0644, 0640, 0600};
    for (size_t i = 0; i < 2 * COUNT_OF(modes); i++) {
        disk_restrict(DISK_NO_CHMOD | DISK_NO_CHOWN | (i % 2 ? DISK_NO_ANONYMOUS_FILES : 0));
        assert_int_equal(chmod(board, modes[i / 2]), 0);
        assert_ok(zset_save(old_set, board));
        assert_int_equal(mode_of(board), S_IFREG | modes[i / 2]);
        disk_inject(DISK_HEALTHY, 0);
    }
    assert_int_equal(chmod(board, 0666), 0); /* which the umask cuts */
    assert_system_error(zset_save(new_set, board), EPERM);
    assert_folder_untouched();
}

enum { CANNOT_TEST = 77 };

static void assert_child_passes(int status) {
    if (WIFEXITED(status) && WEXITSTATUS(status) == CANNOT_TEST) skip();
    assert_int_equal(status, 0);
}

static int save_onto_read_only_file(size_t user) {
    if (geteuid() == 0 && seteuid((uid_t)user) != 0) return CANNOT_TEST;
    REQUIRE(zset_save(new_set, board) == ZSET_SYSTEM && errno == EACCES);
    REQUIRE(zset_save(new_set, "other.zset") == ZSET_OK && unlink("other.zset") == 0);
    return 0;
}

TEST(a_read_only_file_is_not_replaced) {
    assert_int_equal(chmod(".", 0777) || chmod(board, 0444), 0);
    assert_child_passes(in_child(save_onto_read_only_file, 65534));
    assert_folder_untouched();
}

TEST(a_busy_target_is_reported_as_a_mount_point) {
    disk_restrict(DISK_NO_RENAME);
    assert_status(zset_save(new_set, board), ZSET_MOUNT_POINT);
    assert_int_equal(errno, EBUSY);
    assert_non_null(strstr(zset_strerror(ZSET_MOUNT_POINT), "mount its folder"));
    assert_folder_untouched();
}

/* In a mount namespace of its own, which ends with the process. */
static int save_onto_bind_mount(size_t unused) {
    (void)unused;
    if (unshare(CLONE_NEWNS) != 0 || mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount(board, board, NULL, MS_BIND, NULL) != 0)
        return CANNOT_TEST;
    REQUIRE(zset_save(new_set, board) == ZSET_MOUNT_POINT && errno == EBUSY);
    return 0;
}

TEST(a_bind_mounted_file_is_reported_as_a_mount_point) {
    assert_child_passes(in_child(save_onto_bind_mount, 0));
    assert_folder_untouched();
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

static void fail_each_system_call(void) {
    size_t failures = 0;
    for (size_t call = 0;; call++) {
        disk_inject(DISK_HEALTHY, 0);
        assert_ok(zset_save(old_set, board));
        disk_inject(DISK_FAILS, call);
        zset_status status = zset_save(new_set, board);
        if (!disk_fault_was_reached()) break;
        if (status != ZSET_OK) assert_system_error(status, ENOSPC);
        failures += status != ZSET_OK;

        /* A sync after the rename fails too late to keep the old file. */
        const char *rename = strchr(disk_record(), 'm');
        assert_true(holds(board, rename && rename[1] ? new_set : old_set));
        assert_true(status != ZSET_OK || holds(board, new_set));
        assert_int_equal(count_entries("."), 1);
    }
    assert_true(failures > strlen("pwfmd"));
}

TEST(each_system_call_of_a_save_fails_in_turn) {
    fail_each_system_call();
    disk_restrict(DISK_NO_ANONYMOUS_FILES);
    fail_each_system_call();
}

static disk_fault cause_of_death;

static int save_and_die(size_t call) {
    entropy_seed(call); /* as a new process would have its own */
    disk_inject(cause_of_death, call);
    return zset_save(new_set, board);
}

/* Returns how many of the deaths left a temporary file, which the next save must remove. */
static size_t die_at_each_system_call(disk_fault how) {
    size_t deaths = 0, new_files = 0, orphans = 0;
    cause_of_death = how;
    for (int status; (status = in_child(save_and_die, deaths)) != 0; deaths++) {
        assert_true(WIFSIGNALED(status));
        assert_int_equal(WTERMSIG(status), how == DISK_KILLS ? SIGKILL : SIGTERM);
        new_files += holds(board, new_set);
        assert_true(holds(board, new_set) || (holds(board, old_set) && !new_files));
        orphans += count_entries(".") - 1;
        disk_inject(DISK_HEALTHY, 0);
        assert_ok(zset_save(old_set, board));
        assert_folder_untouched();
    }
    assert_true(holds(board, new_set));
    assert_true(new_files > 0 && deaths - new_files > strlen("kwf"));
    return orphans;
}

TEST(sigterm_at_each_system_call_leaves_a_whole_file_and_no_other) {
    require_anonymous_files();
    assert_int_equal(die_at_each_system_call(DISK_TERMINATES), 0);
}

TEST(sigkill_leaves_an_orphan_only_between_the_link_and_the_rename) {
    require_anonymous_files();
    assert_int_equal(die_at_each_system_call(DISK_KILLS), 1);
}

TEST(without_anonymous_files_the_next_save_removes_each_orphan) {
    disk_restrict(DISK_NO_ANONYMOUS_FILES);
    assert_true(die_at_each_system_call(DISK_KILLS) > strlen("kwf"));
}

static void save_another(void) {
    REQUIRE(zset_save(old_set, "another.zset") == ZSET_OK);
}

TEST(a_save_in_the_middle_of_another_spares_its_temporary_file) {
    for (int named = 0; named < 2; named++) {
        disk_restrict(named ? DISK_NO_ANONYMOUS_FILES : 0);
        size_t call = 0;
        do {
            disk_interleave(call++, save_another);
            assert_ok(zset_save(new_set, board));
            assert_true(holds(board, new_set));
            assert_int_equal(count_entries("."), 2);
        } while (disk_fault_was_reached());
        assert_true(call > strlen("kpwfmd"));
    }
}

static void make_empty_file(const char *path) {
    assert_int_equal(close(creat(path, 0644)), 0);
}

static const char orphan[] = ".zset-save-0123456789abcdef.tmp";

TEST(only_an_unlocked_file_of_a_save_s_own_naming_is_removed) {
    static const char *const others[] = {
        ".zset-0123456789abcdef.tmp", /* 1.0 does not lock its own, so it may be live */
        ".zset-save-0123456789abcdef.tmp~", ".zset-save-0123456789abcde.tmp", ".zset-save-"};
    for (size_t i = 0; i < COUNT_OF(others); i++) make_empty_file(others[i]);
    make_empty_file(orphan);
    disk_restrict(DISK_NO_LOCKS);
    assert_ok(zset_save(old_set, board));
    assert_int_equal(access(orphan, F_OK), 0);
    disk_restrict(0);
    assert_ok(zset_save(old_set, board));
    assert_int_not_equal(access(orphan, F_OK), 0);
    assert_int_equal(count_entries("."), 1 + COUNT_OF(others));
}

TEST(an_orphan_in_a_large_folder_is_removed_in_the_end) {
    char name[NAME_MAX];
    for (int i = 0; i < 500; i++) {
        snprintf(name, sizeof name, "%0200d", i);
        make_empty_file(name);
    }
    make_empty_file(orphan);
    for (int saves = 0; access(orphan, F_OK) == 0; saves++) {
        assert_true(saves < 200);
        disk_inject(DISK_HEALTHY, 0);
        assert_ok(zset_save(old_set, board));
    }
}

TEST(interrupted_and_short_transfers_are_resumed) {
    disk_inject(DISK_INTERRUPTS, 0);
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
        disk_inject(DISK_FAILS, call);
        zset_status status = zset_load(board, NULL, &loaded);
        assert_int_equal(disk_fault_was_reached(), !loaded);
        if (!loaded) assert_system_error(status, ENOSPC);
    }
    assert_true(call > 1);
    zset_free(loaded);
}

#define WITH_A_BOARD(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_A_BOARD(a_save_writes_then_syncs_then_renames_then_syncs_the_folder),
        WITH_A_BOARD(an_anonymous_file_is_linked_last_or_else_written_again_with_a_name),
        WITH_A_BOARD(a_path_may_be_absolute_or_in_another_folder),
        WITH_A_BOARD(a_name_may_be_as_long_as_the_system_allows),
        WITH_A_BOARD(a_new_file_obeys_the_umask_and_an_old_one_keeps_its_permissions),
        WITH_A_BOARD(a_group_that_cannot_be_kept_passes_its_rights_to_no_other),
        WITH_A_BOARD(without_chmod_a_save_works_if_a_new_file_can_have_the_old_mode),
        WITH_A_BOARD(a_read_only_file_is_not_replaced),
        WITH_A_BOARD(a_busy_target_is_reported_as_a_mount_point),
        WITH_A_BOARD(a_bind_mounted_file_is_reported_as_a_mount_point),
        WITH_A_BOARD(symbolic_links_are_followed),
        WITH_A_BOARD(a_link_to_nothing_gets_its_target_made),
        WITH_A_BOARD(a_loop_of_links_is_reported),
        WITH_A_BOARD(a_path_that_cannot_be_a_file_is_reported),
        WITH_A_BOARD(a_path_too_long_for_the_system_is_reported),
        WITH_A_BOARD(a_named_pipe_is_neither_waited_for_nor_replaced),
        WITH_A_BOARD(a_save_without_entropy_is_reported),
        WITH_A_BOARD(a_full_disk_leaves_the_old_file),
        WITH_A_BOARD(each_system_call_of_a_save_fails_in_turn),
        WITH_A_BOARD(sigterm_at_each_system_call_leaves_a_whole_file_and_no_other),
        WITH_A_BOARD(sigkill_leaves_an_orphan_only_between_the_link_and_the_rename),
        WITH_A_BOARD(without_anonymous_files_the_next_save_removes_each_orphan),
        WITH_A_BOARD(a_save_in_the_middle_of_another_spares_its_temporary_file),
        WITH_A_BOARD(only_an_unlocked_file_of_a_save_s_own_naming_is_removed),
        WITH_A_BOARD(an_orphan_in_a_large_folder_is_removed_in_the_end),
        WITH_A_BOARD(interrupted_and_short_transfers_are_resumed),
        WITH_A_BOARD(each_read_of_a_load_fails_in_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
