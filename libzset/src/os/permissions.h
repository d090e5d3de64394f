/* The permissions of a file that is being replaced. */
#ifndef ZSET_PERMISSIONS_H
#define ZSET_PERMISSIONS_H

#include "file.h"

/* A rename asks only the folder's permission, so the file's own is checked here: EACCES. */
INTERNAL zset_status permissions_allow_write(const char *path);

/* Gives `file` the mode and the access control list of `path`, whose status is `old`, and its owner
 * and group as far as the system allows. */
INTERNAL zset_status permissions_copy(int file, const char *path, const struct stat *old);

#endif
