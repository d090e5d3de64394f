/* For LD_PRELOAD: every sync fails with EIO while the file that $FAIL_SYNC names exists. */
#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int fsync(int fd) {
    const char *trigger = getenv("FAIL_SYNC");
    if (!trigger || access(trigger, F_OK) != 0) return (int)syscall(SYS_fsync, fd);
    errno = EIO;
    return -1;
}

int fdatasync(int fildes) {
    return fsync(fildes);
}
