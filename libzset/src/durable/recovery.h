/* Reading a file: its snapshot, and then any journal. */
#ifndef ZSET_RECOVERY_H
#define ZSET_RECOVERY_H

#include "record.h"

typedef struct {
    const zset_allocator *allocator; /* or NULL */
    bool as_jobs;
} recovery_options;

typedef struct {
    zset *set;
    snapshot_header header;
    uint64_t whole_size;  /* of the file, without a torn end */
    uint64_t synced_size; /* as far as its marks say */
    bool was_closed;      /* its last record is a closing mark, or it has none */
} recovered;

/* Another process may be writing the file. */
INTERNAL zset_status recover_file(int file, recovery_options how, recovered *result);
INTERNAL zset_status recover_path(const char *path, recovery_options how, zset **set);
INTERNAL zset_status recover_bytes(zset_member bytes, recovery_options how, zset **set);

/* ---- replay.c ---- */

typedef struct {
    uint8_t kind;
    item entry;
    zset_member payload;
    uint8_t fixed[MAX_FIXED_SIZE];
} logged_put;

/* Most changes are puts, and they wait here so that their cache misses overlap. */
typedef struct {
    zset *set;
    bool with_jobs;
    size_t count;
    logged_put waiting[CHUNK];
} replay;

/* Applies a record's changes, whose bytes must stay where they are until the replay is flushed. */
INTERNAL zset_status replay_record(replay *state, byte_reader body);
INTERNAL zset_status replay_flush(replay *state);

#endif
