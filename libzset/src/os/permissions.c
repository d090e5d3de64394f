#include "permissions.h"

#include <unistd.h>

/* On Windows a new file has its folder's permissions, and WASI has none. */
#if defined(_WIN32) || defined(__wasi__)
INTERNAL zset_status permissions_allow_write(const char *path) {
#ifdef _WIN32
    struct stat about;
    if (system_stat(path, &about) == 0 && !(about.st_mode & S_IWUSR)) return fail_with(EACCES);
#endif
    (void)path;
    return ZSET_OK;
}

INTERNAL zset_status permissions_copy(int file, const char *path, const struct stat *old) {
    (void)file, (void)path, (void)old;
    return ZSET_OK;
}
#else
/* Any other error is left to the call that it stops, since some sandboxes deny this one itself. */
INTERNAL zset_status permissions_allow_write(const char *path) {
    bool denied = faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0 && errno == EACCES;
    return denied ? ZSET_SYSTEM : ZSET_OK;
}

#ifdef __linux__
#include <sys/xattr.h>

/* With an ACL, a mode's group bits are only its mask, so the mode alone would open the file to the
 * whole group. And without one, the new file must not keep its folder's default ACL. */
static bool copy_acl(int file, const char *path) {
    static const char name[] = "system.posix_acl_access";
    char acl[4096];
    ssize_t size = getxattr(path, name, acl, sizeof acl);
    if (size >= 0) return fsetxattr(file, name, acl, (size_t)size, 0) == 0;
    if (errno == ENODATA && fgetxattr(file, name, NULL, 0) >= 0)
        return fremovexattr(file, name) == 0;
    return errno == ENODATA || errno == ENOTSUP;
}
#else
#define copy_acl(file, path) ((void)(path), true)
#endif

INTERNAL zset_status permissions_copy(int file, const char *path, const struct stat *old) {
    struct stat now;
    if (!copy_acl(file, path) || fstat(file, &now) != 0) return ZSET_SYSTEM;

    /* Only root may change the owner, but anyone may set a group of their own. Failing that, the
     * new group gets no right that others lack. */
    bool same_group = fchown(file, old->st_uid, old->st_gid) == 0 ||
                      fchown(file, -1, old->st_gid) == 0 || now.st_gid == old->st_gid;
    mode_t others_as_group = (old->st_mode & S_IRWXO) << 3;
    mode_t mode = old->st_mode & (same_group ? 07777 : 00707 | others_as_group);

    /* Some network file systems fail every chmod, even one that changes nothing. */
    return (now.st_mode & 07777) == mode || fchmod(file, mode) == 0 ? ZSET_OK : ZSET_SYSTEM;
}
#endif
