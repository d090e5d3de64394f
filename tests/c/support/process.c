#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include "support/process.h"

#include "support/require.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char entered[sizeof "test-XXXXXX"];
static size_t open_files;

#ifdef _WIN32
#include <windows.h>

#define mkdtemp(name) (_mktemp(name) && mkdir(name) == 0)

static size_t count_open_files(void) {
    int lowest_free = dup(STDERR_FILENO); /* which grows if any stays open */
    close(lowest_free);
    return (size_t)lowest_free;
}

/* In UTF-16, as names may be in any script. */
static void empty_current_folder(void) {
    WIN32_FIND_DATAW found;
    HANDLE search = FindFirstFileW(L"*", &found);
    do {
        const WCHAR *name = found.cFileName;
        if (!(found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)) {
            REQUIRE(SetFileAttributesW(name, FILE_ATTRIBUTE_NORMAL) && DeleteFileW(name));
        } else if (name[0] != L'.') {
            REQUIRE(SetCurrentDirectoryW(name));
            empty_current_folder();
            REQUIRE(SetCurrentDirectoryW(L"..") && RemoveDirectoryW(name));
        }
    } while (FindNextFileW(search, &found));
    FindClose(search);
}
#else
#include <ftw.h>

static size_t count_open_files(void) {
    return count_entries("/dev/fd");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type;
    return walk->level ? remove(path) : 0;
}

static void empty_current_folder(void) {
    REQUIRE(nftw(".", remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0);
}
#endif

int enter_folder(void **state) {
    (void)state;
    memcpy(entered, "test-XXXXXX", sizeof entered);
    REQUIRE(mkdtemp(entered) && chdir(entered) == 0);
    open_files = count_open_files();
    return 0;
}

int leave_folder(void **state) {
    (void)state;
    REQUIRE(count_open_files() == open_files);
    empty_folder();
    REQUIRE(chdir("..") == 0 && rmdir(entered) == 0);
    *entered = '\0';
    return 0;
}

void empty_folder(void) {
    REQUIRE(*entered);
    empty_current_folder();
}

size_t visit_files(const char *folder, const char *suffix, void (*visit)(const char *path)) {
    DIR *listing = opendir(folder);
    REQUIRE(listing);
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *last_dot = strrchr(entry->d_name, '.');
        if (!last_dot || strcmp(last_dot, suffix) != 0) continue;
        char path[4096];
        REQUIRE((size_t)snprintf(path, sizeof path, "%s/%s", folder, entry->d_name) < sizeof path);
        visit(path);
        count++;
    }
    closedir(listing);
    return count;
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

#if !defined(_WIN32) && !defined(__wasm__)
#include <sys/wait.h>

int in_child(int (*action)(size_t), size_t argument) {
    pid_t child = fork();
    if (child == 0) _exit(action(argument));
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    return status;
}
#endif
