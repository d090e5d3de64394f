/* Replacing a file so that its path always holds the old contents or the new, whole. */
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "file.h"
#include "random.h"

#ifdef _WIN32
#define SEPARATORS "/\\:"
#else
#define SEPARATORS "/"
#endif

enum { TEMPORARY_NAME_SIZE = sizeof ".zset-0123456789abcdef.tmp" };

/* The length of the folder's part of a path, with its last separator. */
static size_t folder_length(const char *path) {
    size_t length = strlen(path);
    while (length && !strchr(SEPARATORS, path[length - 1])) length--;
    return length;
}

/* Puts `name` after the first `kept` bytes of a path. */
static zset_status set_name(char path[PATH_MAX], size_t kept, const char *name) {
    size_t size = strlen(name) + 1;
    if (size > PATH_MAX - kept) return fail_with(ENAMETOOLONG);
    memcpy(path + kept, name, size);
    return ZSET_OK;
}

/* ---- What differs between systems ---- */

#ifdef _WIN32
#include <windows.h>

static zset_status follow_links(char path[PATH_MAX]) {
    (void)path;
    return ZSET_OK;
}

static int inherit_access(int file, const char *path, const struct stat *old) {
    (void)file, (void)path, (void)old;
    return 0;
}

static int sync_file(int file) {
    return _commit(file);
}

static zset_status rename_durably(const char *from, const char *to) {
    bool moved = MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);
    return moved ? ZSET_OK : fail_with(EACCES);
}
#else
/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static zset_status follow_links(char path[PATH_MAX]) {
    for (int hops = 0; hops < 40; hops++) {
        char link[PATH_MAX];
        ssize_t length = readlink(path, link, sizeof link - 1);
        if (length < 0) return ZSET_OK;
        link[length] = '\0';
        TRY(set_name(path, link[0] == '/' ? 0 : folder_length(path), link));
    }
    return fail_with(ELOOP);
}

#ifdef __linux__
#include <sys/xattr.h>

/* With an access list, a mode's group bits are only its mask, so the mode alone would open the
 * file to the whole group. And without one, the new file must not keep its folder's default. */
static bool inherit_access_list(int file, const char *path) {
    static const char name[] = "system.posix_acl_access";
    char list[4096];
    ssize_t size = getxattr(path, name, list, sizeof list);
    if (size >= 0) return fsetxattr(file, name, list, (size_t)size, 0) == 0;
    return errno == ENOTSUP ||
           (errno == ENODATA && (fremovexattr(file, name) == 0 || errno == ENODATA));
}
#else
#define inherit_access_list(file, path) ((void)(path), true)
#endif

static int inherit_access(int file, const char *path, const struct stat *old) {
    if (!inherit_access_list(file, path)) return -1;
    /* Only root may give a file away, but anyone may keep a group of their own. Failing that, the
     * old group's rights must not pass to another. */
    bool same_group =
        fchown(file, old->st_uid, old->st_gid) == 0 || fchown(file, -1, old->st_gid) == 0;
    mode_t others_as_group = (old->st_mode & S_IRWXO) << 3;
    return fchmod(file, old->st_mode & (same_group ? 07777 : 00707 | others_as_group));
}

static int sync_file(int file) {
    return fsync(file);
}

static zset_status rename_durably(const char *from, const char *to) {
    char name[PATH_MAX];
    TRY(set_name(name, 0, from));
    TRY(set_name(name, folder_length(from), "."));
    int folder = open(name, O_RDONLY | OPEN_FLAGS);
    if (folder < 0) return ZSET_SYSTEM;
    /* EINVAL is a file system on which folders need no syncing. */
    bool done = rename(from, to) == 0 && (fsync(folder) == 0 || errno == EINVAL);
    file_close(folder);
    return done ? ZSET_OK : ZSET_SYSTEM;
}
#endif

/* ---- Replacing ---- */

static zset_status name_temporary(char path[PATH_MAX], const char *target) {
    uint32_t unique[2];
    char name[TEMPORARY_NAME_SIZE];
    TRY(random_from_system(unique, sizeof unique));
    (void)snprintf(name, sizeof name, ".zset-%08x%08x.tmp", (unsigned)unique[0],
                   (unsigned)unique[1]);
    TRY(set_name(path, 0, target));
    return set_name(path, folder_length(target), name);
}

static zset_status fill_file(int file, const char *path, const struct stat *old,
                             file_producer produce, const void *source) {
    zset_status status = produce(file, source);
    if (status == ZSET_OK &&
        ((old && inherit_access(file, path, old) != 0) || sync_file(file) != 0))
        status = ZSET_SYSTEM;
    if (status == ZSET_OK) return close(file) == 0 ? ZSET_OK : ZSET_SYSTEM;
    file_close(file);
    return status;
}

INTERNAL zset_status file_replace(const char *path, file_producer produce, const void *source) {
    char target[PATH_MAX], temporary[PATH_MAX];
    struct stat old;
    /* The system follows the links first, so that one which it would refuse stays refused. */
    bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT) return ZSET_SYSTEM;
    if (exists) TRY(expect_regular(&old));
    TRY(set_name(target, 0, path));
    TRY(follow_links(target));
    TRY(name_temporary(temporary, target));

    int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | OPEN_FLAGS, exists ? 0600 : 0666);
    if (file < 0) return ZSET_SYSTEM;
    zset_status status = fill_file(file, target, exists ? &old : NULL, produce, source);
    if (status == ZSET_OK) status = rename_durably(temporary, target);
    if (status != ZSET_OK) {
        int error = errno;
        unlink(temporary);
        errno = error;
    }
    return status;
}
