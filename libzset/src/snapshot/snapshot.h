/* Snapshots, whose format docs/snapshots.md describes. */
#ifndef ZSET_SNAPSHOT_H
#define ZSET_SNAPSHOT_H

#include "../set/watch.h"
#include "codec.h"

enum { HEADER_SIZE = 56, TRAILER_SIZE = 8, MAX_SECTIONS_SIZE = 128 };

/* What the journal after a snapshot needs from it. */
typedef struct {
    uint64_t salt, position;
} journal_start;

#define MAX_POSITION ((uint64_t)1 << 62)

/* All that a snapshot says besides its entries. */
typedef struct {
    zset_options options;
    uint64_t count, arrivals, size;
    bool with_jobs, has_journal;
    journal_start journal;
} snapshot_header;

/* ---- header.c ---- */

/* `start` is NULL if no journal will follow. The size is left for the writer. */
INTERNAL snapshot_header header_of_set(const zset *set, const journal_start *start);

INTERNAL void header_write(const snapshot_header *header, uint8_t bytes[HEADER_SIZE]);

/* Reads the first `known` bytes, up to a whole header, of a file of `size`. */
INTERNAL zset_status header_read(const uint8_t *bytes, size_t known, uint64_t size,
                                 snapshot_header *header, bool *has_sections);

/* Whether a queue's jobs have these options. */
INTERNAL bool options_suit_queue(const zset_options *options);

/* ---- sections.c ---- */

/* Returns their size: 0 for a header that format 1 can hold. */
INTERNAL size_t sections_write(const snapshot_header *header, uint8_t bytes[MAX_SECTIONS_SIZE]);

/* Adds what they say to the header. */
INTERNAL zset_status sections_read(byte_reader *in, snapshot_header *header);

/* ---- read.c ---- */

/* Makes a set, or a queue's jobs, of the snapshot that a file's bytes start with. */
INTERNAL zset_status snapshot_read(zset_member file, const zset_allocator *allocator, bool as_jobs,
                                   snapshot_header *header, zset **set);

/* ---- write.c ---- */

INTERNAL zset_status snapshot_serialize(const zset *set, void *buffer, size_t capacity,
                                        size_t *size);
INTERNAL zset_status snapshot_write(int file, const zset *set);

/* A snapshot of a watched set as it was at one moment, which any thread may write out, once. */
typedef struct {
    capture entries;
    snapshot_header header;
} pending_snapshot;

/* No write to the set may be under way, though an expiry may. If it succeeds, end its capture. */
INTERNAL zset_status snapshot_begin(pending_snapshot *pending, set_watch *watch, const zset *set,
                                    const journal_start *start);

/* It sets the header's size. */
INTERNAL zset_status snapshot_write_pending(int file, pending_snapshot *pending);

#endif
