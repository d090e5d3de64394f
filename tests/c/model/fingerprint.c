#include "model/format.h"
#include "support/require.h"

#include <stdlib.h>

uint64_t fingerprint_of(const model *m) {
    model bare = {.options = m->options, .is_queue = true};
    blob options = format_write(&bare);
    byte_writer all = {0};
    format_write_bytes(&all, options.bytes, options.size);
    free(options.bytes);

    for (size_t rank = 0; rank < m->size; rank++) {
        item kept = *model_at(m, rank, 0);
        kept.arrival = 0;
        kept.lease = kept.lease != 0;
        kept.deadline += 0.0; /* -0 is 0 */
        if (kept.deadline > m->time) format_write_entry(&all, &bare, &kept);
    }
    uint64_t hash = format_checksum(all.bytes, all.size);
    free(all.bytes);
    return hash;
}

model model_of_file(const char *path) {
    blob file = blob_of_file(path);
    model contents;
    REQUIRE_STATUS(format_read(file.bytes, file.size, &contents), ZSET_OK);
    free(file.bytes);
    return contents;
}

uint64_t fingerprint_of_file(const char *path) {
    model contents = model_of_file(path);
    uint64_t fingerprint = fingerprint_of(&contents);
    model_free(&contents);
    return fingerprint;
}
