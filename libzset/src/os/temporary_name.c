#include "temporary_name.h"

#include <inttypes.h>
#include <stdio.h>

#include "../util/checksum.h"
#include "random.h"

#define COMPACTION_PREFIX ".zset-compact-"
#define TEMPORARY_SUFFIX ".tmp"
enum { TEMPORARY_DIGITS = 16 };

static zset_status name_beside(char path[PATH_MAX], const char *target, const char *prefix,
                               uint64_t number) {
    char name[sizeof COMPACTION_PREFIX TEMPORARY_SUFFIX + TEMPORARY_DIGITS];
    (void)snprintf(name, sizeof name, "%s%016" PRIx64 TEMPORARY_SUFFIX, prefix, number);
    return path_beside(path, target, name);
}

INTERNAL zset_status temporary_name_for_save(char path[PATH_MAX], const char *target) {
    uint64_t unique;
    TRY(random_from_system(&unique, sizeof unique));
    return name_beside(path, target, SAVE_PREFIX, unique);
}

INTERNAL bool temporary_name_is_for_save(const char *name) {
    size_t prefix = strlen(SAVE_PREFIX);
    return strncmp(name, SAVE_PREFIX, prefix) == 0 &&
           strspn(name + prefix, "0123456789abcdef") == TEMPORARY_DIGITS &&
           strcmp(name + prefix + TEMPORARY_DIGITS, TEMPORARY_SUFFIX) == 0;
}

/* A hash, since the target's own name may be as long as a name can be. */
INTERNAL zset_status temporary_name_for_compaction(char path[PATH_MAX], const char *target) {
    const char *name = target + path_folder_size(target);
    return name_beside(path, target, COMPACTION_PREFIX,
                       checksum_of((const uint8_t *)name, strlen(name)));
}
