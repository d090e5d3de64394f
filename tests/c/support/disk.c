#include "support/disk.h"

#include "support/require.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/types.h>

ssize_t __real_read(int file, void *buffer, size_t size);
ssize_t __real_write(int file, const void *data, size_t size);
int __real_fchmod(int file, mode_t mode);
int __real_fchown(int file, uid_t owner, gid_t group);
int __real_fsync(int file);
int __real_rename(const char *from, const char *to);

typedef struct {
    disk_trouble trouble;
    size_t troubled_call, calls;
    char record[32];
    size_t recorded;
} disk_state;

static disk_state disk;

void disk_arrange(disk_trouble trouble, size_t call) {
    disk = (disk_state){.trouble = trouble, .troubled_call = call};
}

bool disk_was_troubled(void) {
    return disk.calls > disk.troubled_call;
}

const char *disk_record(void) {
    return disk.record;
}

static bool is_due(disk_trouble trouble) {
    return disk.trouble == trouble && disk.calls == disk.troubled_call;
}

static bool admit(char letter) {
    if (is_due(DISK_KILLS)) raise(SIGKILL);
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
    if (disk.trouble != DISK_INTERRUPTS) return true;
    *size -= *size / 2;
    if (disk.calls % 2) errno = EINTR;
    return disk.calls % 2 == 0;
}

ssize_t __wrap_read(int file, void *buffer, size_t size) {
    return admit_transfer('r', &size) ? __real_read(file, buffer, size) : -1;
}

ssize_t __wrap_write(int file, const void *data, size_t size) {
    if (is_due(DISK_KILLS)) REQUIRE(__real_write(file, data, size / 2) >= 0);
    return admit_transfer('w', &size) ? __real_write(file, data, size) : -1;
}

int __wrap_fchmod(int file, mode_t mode) {
    return admit('p') ? __real_fchmod(file, mode) : -1;
}

int __wrap_fchown(int file, uid_t owner, gid_t group) {
    if (disk.trouble != DISK_FORBIDS_CHOWN) return __real_fchown(file, owner, group);
    errno = EPERM;
    return -1;
}

int __wrap_fsync(int file) {
    struct stat status;
    REQUIRE(fstat(file, &status) == 0);
    return admit(S_ISDIR(status.st_mode) ? 'd' : 'f') ? __real_fsync(file) : -1;
}

int __wrap_rename(const char *from, const char *to) {
    return admit('m') ? __real_rename(from, to) : -1;
}
