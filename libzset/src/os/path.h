/* Paths, in buffers of PATH_MAX bytes. */
#ifndef ZSET_PATH_H
#define ZSET_PATH_H

#include "file.h"

#ifdef _WIN32
#define PATH_SEPARATORS "/\\:"
#else
#define PATH_SEPARATORS "/"
#endif

/* How many of its bytes name its folder. */
INLINE size_t path_folder_size(const char *path) {
    size_t size = strlen(path);
    while (size && !strchr(PATH_SEPARATORS, path[size - 1])) size--;
    return size;
}

/* Sets `sibling` to the path of `name` in the folder of `path`. The two may be one buffer. */
INLINE zset_status path_beside(char sibling[PATH_MAX], const char *path, const char *name) {
    size_t folder = path_folder_size(path), size = strlen(name) + 1;
    if (folder + size > PATH_MAX) return fail_with(ENAMETOOLONG);
    memmove(sibling, path, folder); // NOLINT(bugprone-not-null-terminated-result)
    memcpy(sibling + folder, name, size);
    return ZSET_OK;
}

INLINE zset_status path_copy(char copy[PATH_MAX], const char *path) {
    return path_beside(copy, "", path);
}

#endif
