#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include "support/process.h"

#include "support/require.h"

#include <dirent.h>
#include <ftw.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char entered[sizeof "test-XXXXXX"];
static size_t open_files;

int enter_folder(void **state) {
    (void)state;
    REQUIRE(mkdtemp(memcpy(entered, "test-XXXXXX", sizeof entered)) && chdir(entered) == 0);
    open_files = count_entries("/dev/fd");
    return 0;
}

int leave_folder(void **state) {
    (void)state;
    REQUIRE(count_entries("/dev/fd") == open_files);
    empty_folder();
    REQUIRE(chdir("..") == 0 && rmdir(entered) == 0);
    *entered = '\0';
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type;
    return walk->level ? remove(path) : 0;
}

void empty_folder(void) {
    REQUIRE(*entered && nftw(".", remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0);
}

size_t count_entries(const char *folder) {
    DIR *listing = opendir(folder);
    REQUIRE(listing);
    size_t count = 0;
    while (readdir(listing)) count++;
    closedir(listing);
    return count - 2; /* . and .. */
}

size_t size_of_file(const char *path) {
    struct stat status;
    REQUIRE(stat(path, &status) == 0);
    return (size_t)status.st_size;
}

int in_child(int (*action)(size_t), size_t argument) {
    pid_t child = fork();
    if (child == 0) _exit(action(argument));
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    return status;
}
