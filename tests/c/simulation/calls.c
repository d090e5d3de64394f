#define _GNU_SOURCE
#include "simulation/calls.h"

#include "simulation/lockstep.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

int __real_open64(const char *path, int flags, ...);
ssize_t __real_pread64(int file, void *buffer, size_t size, off64_t offset);
ssize_t __real_pwrite64(int file, const void *data, size_t size, off64_t offset);
int __real_ftruncate64(int file, off64_t size);
int __real_fstat64(int file, void *status);
int __real_stat64(const char *path, void *status);
int __real_flock(int file, int operation);
int __real_linkat(int from_folder, const char *from, int to_folder, const char *to, int flags);
int __real_rename(const char *from, const char *to);
int __real_unlink(const char *path);
int __real_close(int file);

call_counts counted;

static bool tracing, playing_dead, ignoring_file_syncs, ignoring_folder_syncs;
static fault injected;
static size_t faulty_call;

/* ---- Files ---------------------------------------------------------------------------------- */

/* By their numbers in the trace. The system reuses an inode, so its latest file has it. */
static struct {
    uint64_t inode;
    bool temporary;
} files[4096];
static size_t file_count;

static const char *name_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool is_temporary(const char *path) {
    return strncmp(name_of(path), ".zset-", strlen(".zset-")) == 0;
}

static uint64_t inode_of(int file, const char *path) {
    struct statx status;
    REQUIRE(statx(file, path, AT_EMPTY_PATH, STATX_INO, &status) == 0);
    return status.stx_ino;
}

static size_t add_file(int file, const char *path) {
    REQUIRE(file_count < COUNT_OF(files));
    files[file_count].inode = inode_of(file, path);
    files[file_count].temporary = !*path || is_temporary(path);
    return file_count++;
}

static size_t find_file(int file, const char *path) {
    uint64_t inode = inode_of(file, path);
    size_t number = file_count - 1;
    while (files[number].inode != inode) REQUIRE(number-- > 0);
    return number;
}

static void trace_naming(const char *from, const char *to) {
    disk_event event = {.kind = RENAMED};
    REQUIRE(snprintf(event.from, MAX_NAME, "%s", name_of(from)) < MAX_NAME);
    REQUIRE(snprintf(event.to, MAX_NAME, "%s", name_of(to)) < MAX_NAME);
    if (*to) {
        event.file = find_file(AT_FDCWD, to);
        files[event.file].temporary = is_temporary(to);
    }
    trace_append(event);
}

void calls_start(const disk_image *image) {
    image_restore(image);
    trace_clear();
    file_count = 0;
    add_file(AT_FDCWD, ".");
    for (size_t i = 0; i < image->count; i++) {
        size_t file = add_file(AT_FDCWD, image->files[i].name);
        trace_naming("", image->files[i].name);
        trace_append((disk_event){WROTE, file, .data = image->files[i].contents});
        trace_append((disk_event){.kind = SYNCED, .file = file});
    }
    trace_append((disk_event){.kind = SYNCED, .file = THE_FOLDER});
    counted = (call_counts){0};
    injected = NO_FAULT;
    tracing = true;
}

void calls_stop(void) {
    tracing = false;
}

/* ---- Faults --------------------------------------------------------------------------------- */

void calls_inject(fault kind, size_t call) {
    injected = kind;
    faulty_call = call;
}

void calls_play_dead(bool dead) {
    playing_dead = dead;
}

void calls_ignore_syncs(bool of_files, bool of_folder) {
    ignoring_file_syncs = of_files;
    ignoring_folder_syncs = of_folder;
}

typedef enum { NEEDS_NO_SPACE, NEEDS_SPACE, WRITES } demand;

static bool is_short_write(size_t call) {
    return injected >= SHORT_WRITE_ONCE && call == faulty_call;
}

static int error_of(size_t call, demand needs) {
    if (call < faulty_call) return 0;
    switch (injected) {
    case NO_SPACE_ONCE: return call == faulty_call ? ENOSPC : 0;
    case IO_ERROR_ONCE: return call == faulty_call ? EIO : 0;
    case IO_ERROR_FROM_THEN_ON: return EIO;
    case NO_SPACE_FROM_THEN_ON: return needs != NEEDS_NO_SPACE ? ENOSPC : 0;
    case SHORT_WRITE_ONCE: return call == faulty_call + 1 && needs == WRITES ? ENOSPC : 0;
    case SHORT_WRITE_FROM_THEN_ON: return call > faulty_call && needs == WRITES ? ENOSPC : 0;
    default: return 0;
    }
}

/* Whether a call on an open file, or else on a path, goes ahead. If not, errno is set. */
static bool admit(int file, const char *path, demand needs) {
    lockstep_chance();
    if (!tracing) return true;
    int error = playing_dead ? EIO : error_of(counted.calls++, needs);
    if (error && !playing_dead) {
        counted.failures++;
        counted.lasting_failures +=
            path ? !is_temporary(path) : !files[find_file(file, "")].temporary;
    }
    if (error) errno = error;
    return !error;
}

/* ---- The wrapped calls ---------------------------------------------------------------------- */

int __wrap_open64(const char *path, int flags, ...) {
    bool anonymous = (flags & O_TMPFILE) == O_TMPFILE;
    va_list rest;
    va_start(rest, flags);
    mode_t mode = anonymous || flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);

    bool creates = anonymous || (flags & O_CREAT && access(path, F_OK) != 0);
    if (!admit(-1, path, creates ? NEEDS_SPACE : NEEDS_NO_SPACE)) return -1;
    int file = __real_open64(path, flags, mode);
    if (file < 0 || !tracing || !creates) return file;
    add_file(file, "");
    if (!anonymous) trace_naming("", path);
    return file;
}

ssize_t __wrap_pread64(int file, void *buffer, size_t size, off64_t offset) {
    return admit(file, NULL, NEEDS_NO_SPACE) ? __real_pread64(file, buffer, size, offset) : -1;
}

ssize_t __wrap_pwrite64(int file, const void *data, size_t size, off64_t offset) {
    if (!admit(file, NULL, WRITES)) return -1;
    if (tracing && size > 1 && is_short_write(counted.calls - 1))
        size = faulty_call % 2 ? size / 2 : size - 1;
    REQUIRE(__real_pwrite64(file, data, size, offset) == (ssize_t)size);
    if (tracing)
        trace_append((disk_event){WROTE, find_file(file, ""), (size_t)offset,
                                  .data = {(uint8_t *)data, size}});
    return (ssize_t)size;
}

int __wrap_ftruncate64(int file, off64_t size) {
    if (!admit(file, NULL, NEEDS_NO_SPACE) || __real_ftruncate64(file, size) != 0) return -1;
    if (tracing) trace_append((disk_event){RESIZED, find_file(file, ""), .offset = (size_t)size});
    return 0;
}

int __wrap_fsync(int file) {
    bool admitted = admit(file, NULL, NEEDS_NO_SPACE);
    if (!tracing || playing_dead) return admitted ? 0 : -1;

    size_t number = find_file(file, "");
    counted.syncs++;
    counted.failed_syncs += !admitted && number != THE_FOLDER && !files[number].temporary;
    if (!(number == THE_FOLDER ? ignoring_folder_syncs : ignoring_file_syncs))
        trace_append((disk_event){.kind = admitted ? SYNCED : FAILED_TO_SYNC, .file = number});
    lockstep_chance(); /* what is written from here on is not covered */
    return admitted ? 0 : -1;
}

int __wrap_fdatasync(int file) {
    return __wrap_fsync(file);
}

int __wrap_fstat64(int file, void *status) {
    return admit(file, NULL, NEEDS_NO_SPACE) ? __real_fstat64(file, status) : -1;
}

int __wrap_stat64(const char *path, void *status) {
    return admit(-1, path, NEEDS_NO_SPACE) ? __real_stat64(path, status) : -1;
}

int __wrap_flock(int file, int operation) {
    return admit(file, NULL, NEEDS_NO_SPACE) ? __real_flock(file, operation) : -1;
}

int __wrap_linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
    if (!admit(-1, to, NEEDS_SPACE) || __real_linkat(from_folder, from, to_folder, to, flags) != 0)
        return -1;
    if (tracing) trace_naming("", to);
    return 0;
}

int __wrap_rename(const char *from, const char *to) {
    if (!admit(-1, from, NEEDS_SPACE) || __real_rename(from, to) != 0) return -1;
    if (tracing) trace_naming(from, to);
    counted.renames += tracing;
    return 0;
}

int __wrap_unlink(const char *path) {
    if (!admit(-1, path, NEEDS_NO_SPACE) || __real_unlink(path) != 0) return -1;
    if (tracing) trace_naming(path, "");
    return 0;
}

/* The descriptor is released even if the call fails. */
int __wrap_close(int file) {
    bool admitted = admit(file, NULL, NEEDS_NO_SPACE);
    REQUIRE(__real_close(file) == 0);
    return admitted ? 0 : -1;
}
