#include "system.h"

#ifdef _WIN32
#include <io.h>
#include <stdio.h>
#include <wchar.h>
#include <windows.h>

/* ---- Errors ---- */

static int errno_of(DWORD error) {
    switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME: return ENOENT;
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME: return EINVAL;
    case ERROR_FILENAME_EXCED_RANGE:
    case ERROR_INSUFFICIENT_BUFFER: return ENAMETOOLONG;
    case ERROR_NO_UNICODE_TRANSLATION: return EILSEQ;
    case ERROR_FILE_EXISTS: return EEXIST;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION: return EACCES;
    case ERROR_WRITE_PROTECT: return EROFS;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return ENOSPC;
    case ERROR_FILE_TOO_LARGE: return EFBIG;
    case ERROR_TOO_MANY_OPEN_FILES: return EMFILE;
    case ERROR_LOCK_VIOLATION: return EWOULDBLOCK;
    default: return EIO;
    }
}

static int fail_with_code(DWORD error) {
    errno = errno_of(error);
    return -1;
}

static int result_of(BOOL succeeded) {
    return succeeded ? 0 : fail_with_code(GetLastError());
}

/* ---- Paths ---- */

#define LONG_PREFIX L"\\\\?\\"
#define LONG_SHARE_PREFIX LONG_PREFIX L"UNC"

/* The absolute path in UTF-16. One of MAX_PATH or more needs a prefix, which also turns off the
 * handling of "..", and so comes last. */
static int to_wide(const char *path, WCHAR wide[PATH_MAX]) {
    WCHAR given[PATH_MAX];
    if (!*path) return fail_with_code(ERROR_PATH_NOT_FOUND);
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given, PATH_MAX))
        return result_of(FALSE);
    DWORD length = GetFullPathNameW(given, PATH_MAX, wide, NULL);
    if (!length) return result_of(FALSE);
    if (length + wcslen(LONG_SHARE_PREFIX) >= PATH_MAX)
        return fail_with_code(ERROR_FILENAME_EXCED_RANGE);
    if (length < MAX_PATH || wcsncmp(wide, LONG_PREFIX, wcslen(LONG_PREFIX)) == 0) return 0;

    bool is_share = wide[0] == L'\\'; /* \\server\share keeps one of its backslashes */
    const WCHAR *prefix = is_share ? LONG_SHARE_PREFIX : LONG_PREFIX;
    wmemmove(wide + wcslen(prefix), wide + is_share, length - is_share + 1);
    wmemcpy(wide, prefix, wcslen(prefix));
    return 0;
}

/* To UTF-8, without the prefix. */
static int from_wide(WCHAR *wide, char path[PATH_MAX]) {
    if (wcsncmp(wide, LONG_SHARE_PREFIX L"\\", wcslen(LONG_SHARE_PREFIX) + 1) == 0)
        *(wide += wcslen(LONG_SHARE_PREFIX) - 1) = L'\\';
    else if (wcsncmp(wide, LONG_PREFIX, wcslen(LONG_PREFIX)) == 0 &&
             wide[wcslen(LONG_PREFIX) + 1] == L':')
        wide += wcslen(LONG_PREFIX);
    return result_of(
        WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide, -1, path, PATH_MAX, NULL, NULL));
}

/* ---- Open files ---- */

static HANDLE handle_of_file(int file) {
    return file < 0 ? NULL : (HANDLE)_get_osfhandle(file); /* which would abort */
}

static OVERLAPPED at_offset(uint64_t offset) {
    return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

/* Sharing everything lets the file be read and replaced while it is open, as on POSIX. The flag
 * lets a folder be opened too. NULL on failure. */
static HANDLE open_shared(const char *path, DWORD rights, DWORD disposition) {
    WCHAR wide[PATH_MAX];
    if (to_wide(path, wide) != 0) return NULL;
    HANDLE opened =
        CreateFileW(wide, rights, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                    disposition, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    return result_of(opened != INVALID_HANDLE_VALUE) == 0 ? opened : NULL;
}

INTERNAL int system_open(const char *path, int flags, mode_t mode) {
    (void)mode;
    DWORD disposition = flags & O_EXCL ? CREATE_NEW : flags & O_CREAT ? OPEN_ALWAYS : OPEN_EXISTING;
    HANDLE opened =
        open_shared(path, GENERIC_READ | (flags & O_RDWR ? GENERIC_WRITE : 0), disposition);
    if (!opened) return -1;
    int file = _open_osfhandle((intptr_t)opened, O_NOINHERIT);
    if (file < 0) CloseHandle(opened);
    return file;
}

/* The C library's fstat takes a folder for a regular file. */
static int describe_handle(HANDLE opened, struct stat *about) {
    BY_HANDLE_FILE_INFORMATION facts;
    *about = (struct stat){.st_mode = S_IFCHR};
    if (opened && GetFileType(opened) != FILE_TYPE_DISK) return 0;
    if (!GetFileInformationByHandle(opened, &facts)) return result_of(FALSE);
    about->st_size = (int64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow;
    about->st_mode = facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY  ? S_IFDIR | S_IWUSR
                     : facts.dwFileAttributes & FILE_ATTRIBUTE_READONLY ? S_IFREG
                                                                        : S_IFREG | S_IWUSR;
    return 0;
}

INTERNAL int system_fstat(int file, struct stat *about) {
    return describe_handle(handle_of_file(file), about);
}

INTERNAL ptrdiff_t system_read(int file, void *buffer, size_t size, uint64_t offset) {
    OVERLAPPED at = at_offset(offset);
    DWORD done;
    if (ReadFile(handle_of_file(file), buffer, (DWORD)size, &done, &at)) return done;
    return result_of(GetLastError() == ERROR_HANDLE_EOF);
}

INTERNAL ptrdiff_t system_write(int file, const void *bytes, size_t size, uint64_t offset) {
    OVERLAPPED at = at_offset(offset);
    DWORD done;
    if (WriteFile(handle_of_file(file), bytes, (DWORD)size, &done, &at)) return done;
    return result_of(FALSE);
}

INTERNAL int system_truncate(int file, uint64_t size) {
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = (LONGLONG)size};
    return result_of(
        SetFileInformationByHandle(handle_of_file(file), FileEndOfFileInfo, &end, sizeof end));
}

INTERNAL int system_sync(int file, sync_kind kind) {
    (void)kind;
    return result_of(FlushFileBuffers(handle_of_file(file)));
}

/* Locks here stop reads and writes, so this one is on a byte that no file reaches. */
INTERNAL int system_lock(int file, lock_kind kind) {
    OVERLAPPED at = at_offset((uint64_t)1 << 62);
    DWORD how = LOCKFILE_FAIL_IMMEDIATELY | (kind == LOCK_EXCLUSIVE ? LOCKFILE_EXCLUSIVE_LOCK : 0);
    return result_of(kind == LOCK_NONE ? UnlockFileEx(handle_of_file(file), 0, 1, 0, &at)
                                       : LockFileEx(handle_of_file(file), how, 0, 1, 0, &at));
}

/* ---- Names ---- */

INTERNAL int system_stat(const char *path, struct stat *about) {
    HANDLE opened = open_shared(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING);
    if (!opened) return -1;
    int result = describe_handle(opened, about);
    CloseHandle(opened);
    return result;
}

INTERNAL bool system_exists(const char *path) {
    WCHAR wide[PATH_MAX];
    return to_wide(path, wide) == 0 &&
           result_of(GetFileAttributesW(wide) != INVALID_FILE_ATTRIBUTES) == 0;
}

INTERNAL int system_unlink(const char *path) {
    WCHAR wide[PATH_MAX];
    return to_wide(path, wide) == 0 ? result_of(DeleteFileW(wide)) : -1;
}

/* Only a rename with POSIX's semantics can replace a file that is open. Older headers lack it. */
INTERNAL int system_rename(const char *from, const char *to) {
    enum { RENAME_INFO_EX = 22, REPLACE_IF_EXISTS = 1, POSIX_SEMANTICS = 2 };
    struct {
        DWORD flags;
        HANDLE root;
        DWORD size;
        WCHAR name[PATH_MAX];
    } request = {.flags = REPLACE_IF_EXISTS | POSIX_SEMANTICS};
    if (to_wide(to, request.name) != 0) return -1;
    request.size = (DWORD)(wcslen(request.name) * sizeof(WCHAR));
    HANDLE file = open_shared(from, DELETE, OPEN_EXISTING);
    if (!file) return -1;
    int result = result_of(SetFileInformationByHandle(
        file, (FILE_INFO_BY_HANDLE_CLASS)RENAME_INFO_EX, &request, sizeof request));
    CloseHandle(file);
    return result;
}

INTERNAL int system_rename_over_closed(const char *from, const char *to) {
    WCHAR source[PATH_MAX], target[PATH_MAX];
    if (to_wide(from, source) != 0 || to_wide(to, target) != 0) return -1;
    return result_of(
        MoveFileExW(source, target, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH));
}

/* Flushing a file also flushes its metadata, and so the rename that gave it its name. */
INTERNAL int system_sync_name(int file, const char *path) {
    (void)path;
    return system_sync(file, SYNC_ALL);
}

INTERNAL bool system_is_at(int file, const char *path) {
    BY_HANDLE_FILE_INFORMATION opened, named;
    HANDLE other = open_shared(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING);
    if (!other) return false;
    bool known = GetFileInformationByHandle(handle_of_file(file), &opened) &&
                 GetFileInformationByHandle(other, &named);
    CloseHandle(other);
    errno = ENOENT;
    return known && opened.dwVolumeSerialNumber == named.dwVolumeSerialNumber &&
           opened.nFileIndexHigh == named.nFileIndexHigh &&
           opened.nFileIndexLow == named.nFileIndexLow;
}

INTERNAL int system_absolute_path(const char *path, bool resolve, char absolute[PATH_MAX]) {
    WCHAR wide[PATH_MAX], final[PATH_MAX];
    if (to_wide(path, wide) != 0) return -1;
    if (!resolve) return from_wide(wide, absolute);
    HANDLE opened = open_shared(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING);
    if (!opened) return -1;
    DWORD length = GetFinalPathNameByHandleW(opened, final, PATH_MAX, FILE_NAME_NORMALIZED);
    CloseHandle(opened);
    return from_wide(length && length < PATH_MAX ? final : wide,
                     absolute); /* 0 on some RAM disks */
}

/* NTFS keeps a folder in order, so a search by prefix does not read the rest. */
INTERNAL void system_list(const char *folder, const char *prefix, name_visitor visit,
                          const void *context) {
    char text[PATH_MAX];
    WCHAR pattern[PATH_MAX];
    WIN32_FIND_DATAW found;
    if ((size_t)snprintf(text, sizeof text, "%s\\%s*", folder, prefix) >= sizeof text) return;
    if (to_wide(text, pattern) != 0) return;
    HANDLE search = FindFirstFileW(pattern, &found);
    if (search == INVALID_HANDLE_VALUE) return;
    do {
        if (from_wide(found.cFileName, text) == 0) visit(text, context);
    } while (FindNextFileW(search, &found));
    FindClose(search);
}
#endif
