/* The journal's format, as docs/snapshots.md describes it. */
#ifndef JOURNAL_H
#define JOURNAL_H

#include "model/format.h"

enum { AT_BODY_SIZE = 0, AT_LAG = 6, AT_BODY_CHECKSUM = 12, AT_RECORD_CHECKSUM = 20, AT_BODY = 24 };

enum {
    PUT_ENTRY = 1,
    PUT_PLACE = 2,
    REMOVE_MEMBER = 3,
    REMOVE_RANGE = 4,
    REMOVE_DUE = 5,
    REMOVE_ALL = 6
};

/* Applies the `records` that follow a snapshot to its `contents`. */
zset_status journal_replay(journal_section journal, byte_reader records, model *contents);

/* Makes the checksums of a file's records right, as far as their sizes lead, so that a reader must
 * look at their changes. */
void journal_mend(uint8_t *file, size_t size);

/* A durable set's file in the making. `file.bytes` is to be freed. */
typedef struct {
    byte_writer file;
    uint64_t salt, position; /* of the next record */
} journal_writer;

journal_writer journal_begin(const model *contents, uint64_t salt, uint64_t position);

/* Appends a record, and frees and empties `body`. */
void journal_append(journal_writer *out, byte_writer *body, uint64_t lag);

#endif
