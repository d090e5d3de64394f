#include "system.h"

#ifdef _WIN32
#include <io.h>
#include <stdlib.h>
#include <windows.h>

static int fail_as_windows_says(void) {
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND: errno = ENOENT; break;
    case ERROR_FILE_EXISTS: errno = EEXIST; break;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_WRITE_PROTECT: errno = EACCES; break;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: errno = ENOSPC; break;
    case ERROR_LOCK_VIOLATION: errno = EWOULDBLOCK; break;
    default: errno = EIO;
    }
    return -1;
}

static HANDLE handle_of_file(int file) {
    return (HANDLE)_get_osfhandle(file);
}

static OVERLAPPED at_offset(uint64_t offset) {
    return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

/* Sharing everything lets the file be read and replaced while it is open, as on POSIX. */
static HANDLE open_shared(const char *path, DWORD access, DWORD disposition) {
    return CreateFileA(path, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                       disposition, FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

INTERNAL int system_open(const char *path, int flags, mode_t mode) {
    (void)mode;
    DWORD disposition = flags & O_EXCL ? CREATE_NEW : flags & O_CREAT ? OPEN_ALWAYS : OPEN_EXISTING;
    HANDLE opened =
        open_shared(path, GENERIC_READ | (flags & O_RDWR ? GENERIC_WRITE : 0), disposition);
    if (opened == INVALID_HANDLE_VALUE) return fail_as_windows_says();
    int file = _open_osfhandle((intptr_t)opened, O_NOINHERIT);
    if (file < 0) CloseHandle(opened);
    return file;
}

INTERNAL ptrdiff_t system_read(int file, void *buffer, size_t size, uint64_t offset) {
    OVERLAPPED at = at_offset(offset);
    DWORD done;
    if (ReadFile(handle_of_file(file), buffer, (DWORD)size, &done, &at)) return done;
    return GetLastError() == ERROR_HANDLE_EOF ? 0 : fail_as_windows_says();
}

INTERNAL ptrdiff_t system_write(int file, const void *bytes, size_t size, uint64_t offset) {
    OVERLAPPED at = at_offset(offset);
    DWORD done;
    if (WriteFile(handle_of_file(file), bytes, (DWORD)size, &done, &at)) return done;
    return fail_as_windows_says();
}

INTERNAL int system_truncate(int file, uint64_t size) {
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = (LONGLONG)size};
    if (SetFileInformationByHandle(handle_of_file(file), FileEndOfFileInfo, &end, sizeof end))
        return 0;
    return fail_as_windows_says();
}

INTERNAL int system_sync(int file, sync_kind kind) {
    (void)kind;
    return FlushFileBuffers(handle_of_file(file)) ? 0 : fail_as_windows_says();
}

/* A rename is written through instead. */
INTERNAL int system_sync_folder(const char *folder) {
    (void)folder;
    return 0;
}

/* Locks here stop reads, so this one is on a byte that no file reaches. */
INTERNAL int system_lock(int file, lock_kind kind) {
    OVERLAPPED at = at_offset((uint64_t)1 << 62);
    DWORD how = LOCKFILE_FAIL_IMMEDIATELY | (kind == LOCK_EXCLUSIVE ? LOCKFILE_EXCLUSIVE_LOCK : 0);
    BOOL done = kind == LOCK_NONE ? UnlockFileEx(handle_of_file(file), 0, 1, 0, &at)
                                  : LockFileEx(handle_of_file(file), how, 0, 1, 0, &at);
    return done ? 0 : fail_as_windows_says();
}

/* Only a rename with POSIX's semantics, which NTFS has, can replace a file that is open. */
INTERNAL int system_rename(const char *from, const char *to) {
    enum { RENAME_INFO_EX = 22, REPLACE_WITH_POSIX_SEMANTICS = 3 };
    if (MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)) return 0;
    struct {
        DWORD flags;
        HANDLE root;
        DWORD size;
        WCHAR name[PATH_MAX];
    } request = {.flags = REPLACE_WITH_POSIX_SEMANTICS};
    int length = MultiByteToWideChar(CP_ACP, 0, to, -1, request.name, PATH_MAX);
    HANDLE file = open_shared(from, DELETE | GENERIC_WRITE, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE) return fail_as_windows_says();
    request.size = (DWORD)MAX(length - 1, 0) * sizeof(WCHAR);
    BOOL done = SetFileInformationByHandle(file, (FILE_INFO_BY_HANDLE_CLASS)RENAME_INFO_EX,
                                           &request, sizeof request);
    if (done) FlushFileBuffers(file);
    CloseHandle(file);
    errno = EACCES;
    return done ? 0 : -1;
}

INTERNAL bool system_is_at(int file, const char *path) {
    BY_HANDLE_FILE_INFORMATION opened, named;
    HANDLE other = open_shared(path, 0, OPEN_EXISTING);
    errno = ENOENT;
    if (other == INVALID_HANDLE_VALUE) return false;
    bool known = GetFileInformationByHandle(handle_of_file(file), &opened) &&
                 GetFileInformationByHandle(other, &named);
    CloseHandle(other);
    return known && opened.dwVolumeSerialNumber == named.dwVolumeSerialNumber &&
           opened.nFileIndexHigh == named.nFileIndexHigh &&
           opened.nFileIndexLow == named.nFileIndexLow;
}

INTERNAL int system_absolute_path(const char *path, bool resolve, char absolute[PATH_MAX]) {
    (void)resolve;
    return _fullpath(absolute, path, PATH_MAX) ? 0 : -1;
}
#endif
