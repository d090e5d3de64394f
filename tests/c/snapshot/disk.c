#define _GNU_SOURCE
#include "snapshot/disk.h"

#include "support/require.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/types.h>

ssize_t __real_pread64(int file, void *buffer, size_t size, off64_t offset);
ssize_t __real_pwrite64(int file, const void *data, size_t size, off64_t offset);
int __real_fchmod(int file, mode_t mode);
int __real_fchown(int file, uid_t owner, gid_t group);
int __real_flock(int file, int operation);
int __real_fsync(int file);
int __real_linkat(int from_folder, const char *from, int to_folder, const char *to, int flags);
int __real_open64(const char *path, int flags, ...);
int __real_rename(const char *from, const char *to);

typedef struct {
    disk_fault fault;
    size_t faulty_call, calls;
    void (*action)(void);
    char record[64];
    size_t recorded;
} disk_state;

static disk_state disk;
static unsigned restricted;

void disk_inject(disk_fault fault, size_t call) {
    disk = (disk_state){.fault = fault, .faulty_call = call};
}

bool disk_fault_was_reached(void) {
    return disk.calls > disk.faulty_call;
}

void disk_restrict(unsigned restrictions) {
    restricted = restrictions;
}

void disk_interleave(size_t call, void (*action)(void)) {
    disk = (disk_state){.faulty_call = call, .action = action};
}

static bool lacks(unsigned restriction, int error) {
    if (restricted & restriction) errno = error;
    return restricted & restriction;
}

const char *disk_record(void) {
    return disk.record;
}

static bool is_due(disk_fault fault) {
    return disk.fault == fault && disk.calls == disk.faulty_call;
}

static bool admit(char letter) {
    if (is_due(DISK_KILLS)) raise(SIGKILL);
    if (is_due(DISK_TERMINATES)) raise(SIGTERM);
    if (is_due(DISK_HEALTHY) && disk.action) {
        void (*action)(void) = disk.action;
        disk.action = NULL;
        action();
    }
    bool fails = is_due(DISK_FAILS);
    disk.calls++;
    if (disk.recorded == 0 || disk.record[disk.recorded - 1] != letter) {
        REQUIRE(disk.recorded + 1 < sizeof disk.record);
        disk.record[disk.recorded++] = letter;
    }
    if (fails) errno = ENOSPC;
    return !fails;
}

static bool admit_transfer(char letter, size_t *size) {
    if (!admit(letter)) return false;
    if (disk.fault != DISK_INTERRUPTS) return true;
    *size -= *size / 2;
    if (disk.calls % 2) errno = EINTR;
    return disk.calls % 2 == 0;
}

ssize_t __wrap_pread64(int file, void *buffer, size_t size, off64_t offset) {
    return admit_transfer('r', &size) ? __real_pread64(file, buffer, size, offset) : -1;
}

ssize_t __wrap_pwrite64(int file, const void *data, size_t size, off64_t offset) {
    if (is_due(DISK_KILLS)) REQUIRE(__real_pwrite64(file, data, size / 2, offset) >= 0);
    return admit_transfer('w', &size) ? __real_pwrite64(file, data, size, offset) : -1;
}

int __wrap_fchmod(int file, mode_t mode) {
    return !lacks(DISK_NO_CHMOD, EPERM) && admit('p') ? __real_fchmod(file, mode) : -1;
}

int __wrap_fchown(int file, uid_t owner, gid_t group) {
    return lacks(DISK_NO_CHOWN, EPERM) ? -1 : __real_fchown(file, owner, group);
}

int __wrap_flock(int file, int operation) {
    if (operation == LOCK_UN) return __real_flock(file, operation); /* closing does that too */
    return !lacks(DISK_NO_LOCKS, ENOLCK) && admit('k') ? __real_flock(file, operation) : -1;
}

int __wrap_linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
    if (lacks(DISK_NO_LINKS, ENOENT) || !admit('l')) return -1;
    return __real_linkat(from_folder, from, to_folder, to, flags);
}

int __wrap_open64(const char *path, int flags, ...) {
    bool anonymous = (flags & O_TMPFILE) == O_TMPFILE;
    if (anonymous && lacks(DISK_NO_ANONYMOUS_FILES, EOPNOTSUPP)) return -1;
    va_list rest;
    va_start(rest, flags);
    mode_t mode = anonymous || flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return __real_open64(path, flags, mode);
}

int __wrap_fsync(int file) {
    struct stat status;
    REQUIRE(fstat(file, &status) == 0);
    return admit(S_ISDIR(status.st_mode) ? 'd' : 'f') ? __real_fsync(file) : -1;
}

int __wrap_rename(const char *from, const char *to) {
    return !lacks(DISK_NO_RENAME, EBUSY) && admit('m') ? __real_rename(from, to) : -1;
}
