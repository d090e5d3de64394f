#include "recovery.h"

#include "../set/walk.h"

/* A journal's bytes. An offset here counts from its first record. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
    journal_start start;
} journal_bytes;

/* Whether a record's head is there, with room after it for its body. */
static bool has_head(const journal_bytes *in, size_t at, record_head *head) {
    if (in->size - at < RECORD_HEAD_SIZE) return false;
    *head = head_read(in->bytes + at);
    return head->size <= in->size - at - RECORD_HEAD_SIZE &&
           load32(in->bytes + at + AT_HEAD_CHECK) ==
               head_check(in->bytes + at, in->start.salt, in->start.position + at);
}

static byte_reader body_of(const journal_bytes *in, size_t at, record_head head) {
    const uint8_t *body = in->bytes + at + RECORD_HEAD_SIZE;
    return (byte_reader){body, body + head.size};
}

static bool has_body(const journal_bytes *in, size_t at, record_head head) {
    return head.checksum == checksum_of(body_of(in, at, head).at, (size_t)head.size);
}

static bool has_record(const journal_bytes *in, size_t at, record_head *head) {
    return has_head(in, at, head) && has_body(in, at, *head);
}

/* Whether a later record says that the bad one had been synced. Writes after the last sync reach
 * the disk in any order, so a later record alone proves nothing. */
static bool is_below_a_mark(const journal_bytes *in, size_t bad) {
    record_head head;
    for (size_t at = bad + 1; at < in->size; at++) {
        if (!has_head(in, at, &head)) continue;
        if (head.lag < at - bad && has_body(in, at, head)) return true;
        at += RECORD_HEAD_SIZE + (size_t)head.size - 1;
    }
    return false;
}

/* A writer may have filled in the bad record since it was read, and gone on to the later ones. */
static zset_status expect_written_since(const journal_bytes *in, size_t bad, int file,
                                        uint64_t offset) {
    record_head head;
    size_t size = in->size - bad;
    TRY(file_read(file, offset + bad, (uint8_t *)in->bytes + bad, &size));
    return has_record(in, bad, &head) ? ZSET_OK : ZSET_JOURNAL_DAMAGED;
}

/* If `file` is not -1, the bytes were read from it, and may be written over. */
static zset_status replay_journal(zset_member bytes, int file, recovered *result) {
    const snapshot_header *header = &result->header;
    const journal_bytes in = {(const uint8_t *)bytes.data + header->size,
                              bytes.size - (size_t)header->size, header->journal};
    replay state = {result->set, .with_jobs = header->with_jobs};
    size_t at = 0;
    for (record_head head; has_record(&in, at, &head); at += RECORD_HEAD_SIZE + (size_t)head.size) {
        TRY(replay_record(&state, body_of(&in, at, head)));
        result->was_closed = !head.size && !head.lag;
        if (head.lag < at)
            result->synced_size = MAX(result->synced_size, header->size + at - head.lag);
    }
    TRY(replay_flush(&state));
    result->whole_size = header->size + at;
    if (!is_below_a_mark(&in, at)) return ZSET_OK;
    return file < 0 ? ZSET_JOURNAL_DAMAGED : expect_written_since(&in, at, file, header->size);
}

static zset_status count_deliveries(zset *set) {
    item items[CHUNK];
    walk over = walk_upward(set);
    for (size_t count; (count = walk_next(&over, items));) {
        for (size_t i = 0; i < count; i++) {
            job_state job = item_job(set->layout, &items[i]);
            if (!isfinite(real_of_key(items[i].key)) || (job.lease && !job.attempts))
                return ZSET_NOT_A_QUEUE;
            set->records->delivered += job.attempts > 0;
        }
    }
    return ZSET_OK;
}

static zset_status recover(zset_member bytes, int file, recovery_options how, recovered *result) {
    zset *set;
    TRY(snapshot_read(bytes, how.allocator, how.as_jobs, &result->header, &set));
    result->set = set;
    result->whole_size = result->synced_size = result->header.size;
    result->was_closed = true;
    zset_status status = result->header.has_journal ? replay_journal(bytes, file, result) : ZSET_OK;
    if (status == ZSET_OK && how.as_jobs) status = count_deliveries(set);
    if (status != ZSET_OK) set_free(set);
    return status;
}

INTERNAL zset_status recover_bytes(zset_member bytes, recovery_options how, zset **set) {
    recovered result;
    TRY(recover(bytes, -1, how, &result));
    *set = result.set;
    return ZSET_OK;
}

/* Its header is checked first, so that a large file of another kind is not read. */
INTERNAL zset_status recover_file(int file, recovery_options how, recovered *result) {
    const zset_allocator *allocator = how.allocator ? how.allocator : default_allocator();
    uint8_t header[HEADER_SIZE];
    size_t got = sizeof header;
    uint64_t size;
    TRY(file_size(file, &size));
    TRY(file_read(file, 0, header, &got));
    TRY(header_read(header, got, size, &result->header, &(bool){false}));

    uint8_t *bytes = size == (size_t)size ? scratch_allocate(allocator, (size_t)size, 1) : NULL;
    if (!bytes) return ZSET_NO_MEMORY;
    got = (size_t)size;
    zset_status status = file_read(file, 0, bytes, &got);
    if (status == ZSET_OK) status = recover((zset_member){bytes, got}, file, how, result);
    scratch_release(allocator, bytes, (size_t)size, 1);
    return status;
}

INTERNAL zset_status recover_path(const char *path, recovery_options how, zset **set) {
    if (how.allocator && !(how.allocator->allocate && how.allocator->release))
        return ZSET_BAD_OPTIONS;
    int file;
    recovered result;
    TRY(file_open(path, O_RDONLY, &file));
    zset_status status = recover_file(file, how, &result);
    file_close(file);
    if (status == ZSET_OK) *set = result.set;
    return status;
}
