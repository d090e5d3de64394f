/* The snapshot format, as docs/snapshots.md describes it. */
#ifndef FORMAT_H
#define FORMAT_H

#include "model/model.h"
#include "support/sets.h"

enum {
    AT_VERSION = 8,
    AT_SCORES = 12,
    AT_MEMBERS = 13,
    AT_DESCENDING = 14,
    AT_TIES = 15,
    AT_LISTPACK_ENTRIES = 16,
    AT_LISTPACK_VALUE = 20,
    AT_COUNT = 24,
    AT_NEXT_ARRIVAL = 32,
    AT_SIZE = 40,
    AT_HEADER_CHECKSUM = 48,
    AT_ENTRIES = 56,
    CHECKSUM_SIZE = 8,
    EMPTY_SNAPSHOT_SIZE = AT_ENTRIES + CHECKSUM_SIZE
};

enum {
    END_OF_SECTIONS = 0,
    FIELDS_SECTION = 1,
    PAYLOADS_SECTION = 3,
    TTL_SECTION = 5,
    CAP_SECTION = 7,
    JOURNAL_SECTION = 9,
    QUEUE_SECTION = 11
};

#define MAX_ARRIVALS (UINT64_C(1) << 62)

/* What section 9 holds. */
typedef struct {
    bool present;
    uint64_t salt, position;
} journal_section;

extern const uint8_t format_magic[AT_VERSION];

uint64_t format_get(const uint8_t *field, size_t width);
void format_put(uint8_t *field, size_t width, uint64_t value);
uint64_t format_checksum(const uint8_t *bytes, size_t size) __attribute__((nonnull));
void format_seal_header(uint8_t *snapshot);

/* Makes the size field and both checksums right, so that a reader must look at the rest. */
void format_seal(uint8_t *snapshot, size_t size);

/* Reads a snapshot, and replays any journal. `contents` is to be freed, whatever the status. */
zset_status format_read(const uint8_t *snapshot, size_t size, model *contents);

/* The same, but it stops where the journal starts. */
zset_status format_read_snapshot(const uint8_t *snapshot, size_t size, model *contents,
                                 journal_section *journal);

/* Whether what was read can be a queue. */
bool format_suits_queue(const model *contents);

/* It writes whatever the model holds, so an invalid model makes a forgery. */
blob format_write(const model *contents);
blob format_write_snapshot(const model *contents, journal_section journal);

/* The most that a reader may hold at once, for a snapshot of this size. */
size_t format_memory_allowance(size_t size);

/* Requires that zset_deserialize agrees with format_read, stays within its allowance, and returns a
 * set that serializes as format_write does. */
void require_read_as_documented(const uint8_t *snapshot, size_t size);

/* The same for zset_queue_deserialize. */
void require_queue_read_as_documented(const uint8_t *snapshot, size_t size);

/* With arrival ties, the model must have the set's own arrival numbers. */
void require_written_as_documented(const zset *set, const model *m);

/* ---- The parts that a journal shares with a snapshot ---------------------------------------- */

typedef struct {
    const uint8_t *next;
    size_t left;
} byte_reader;

/* Each is false if the bytes run out, or are not valid. A place is an entry without its payload. */
bool format_read_real(byte_reader *in, double *real);
bool format_read_member(byte_reader *in, const model *contents, zset_member *member);
bool format_read_place(byte_reader *in, const model *contents, item *place);
bool format_read_entry(byte_reader *in, const model *contents, item *entry);

/* It starts as zeros, and grows. Its bytes are to be freed. */
typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
} byte_writer;

void format_write_bytes(byte_writer *out, const void *bytes, size_t size);
void format_write_number(byte_writer *out, size_t width, uint64_t value);
void format_write_real(byte_writer *out, double real);
void format_write_member(byte_writer *out, zset_member member);
void format_write_place(byte_writer *out, const model *contents, const item *place);
void format_write_entry(byte_writer *out, const model *contents, const item *entry);

#endif
