/* The names of temporary files. Each is in the folder of the file that it will replace. */
#ifndef ZSET_TEMPORARY_NAME_H
#define ZSET_TEMPORARY_NAME_H

#include "path.h"

#define SAVE_PREFIX ".zset-save-"

/* A save's is never used twice, so removing an orphan by name cannot hit a newer file. */
INTERNAL zset_status temporary_name_for_save(char path[PATH_MAX], const char *target);
INTERNAL bool temporary_name_is_for_save(const char *name);

/* A compaction's follows from its target's. */
INTERNAL zset_status temporary_name_for_compaction(char path[PATH_MAX], const char *target);

#endif
