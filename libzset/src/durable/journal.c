#include "journal.h"

enum { ZEROS_AHEAD = IF_TINY(128, 64 << 10) };

INTERNAL journal *journal_new(uint64_t salt) {
    journal *log = private_allocate(sizeof *log);
    if (!log) return NULL;
    memset(log, 0, sizeof *log);
    mutex_init(&log->lock);
    condition_init(&log->sync_ended);
    log->file = -1;
    log->salt = salt;
    log->expired_at = log->logged_expiry = -INFINITY;
    return log;
}

INTERNAL void journal_free(journal *log) {
    if (log->file >= 0) file_unlock_and_close(log->file);
    mutex_destroy(&log->lock);
    condition_destroy(&log->sync_ended);
    private_release(log, sizeof *log);
}

/* The child closes its copies, or the lock would outlive a parent that crashed. */
INTERNAL void journal_reset_after_fork(journal *log) {
    mutex_init(&log->lock);
    condition_init(&log->sync_ended);
    if (log->file >= 0) file_close(log->file);
    if (log->next_file && *log->next_file >= 0) file_close(*log->next_file);
    log->file = -1;
    log->next_file = NULL;
    log->is_forked = true;
}

INTERNAL void journal_notice_truncation(journal *log) {
    uint64_t size;
    if (file_size(log->file, &size) != ZSET_OK || size >= log->file_size) return;
    log->truncations++;
    file_truncate(log->file, log->file_size); /* so that the next one is told from this */
}

static zset_status drop_rest(journal *log) {
    journal_notice_truncation(log);
    log->file_size = journal_offset(log, log->end);
    TRY(file_truncate(log->file, log->file_size));
    return file_sync(log->file, SYNC_DATA);
}

/* The last writer may have crashed with records, or a rename, still on their way to the disk. After
 * a failed sync, Linux even shows records that it will never write, so they are written again. And
 * what follows a torn record must be gone before a new one of the same size can bring it back. */
INTERNAL zset_status journal_resume(journal *log, const recovered *from) {
    uint64_t offset = from->synced_size;
    log->salt = from->header.journal.salt;
    log->origin = from->header.journal.position - from->header.size;
    log->end = log->synced = log->origin + from->whole_size;
    log->closed_end = from->was_closed ? log->end : UINT64_MAX;
    TRY(file_copy(log->file, &offset, log->file, offset, from->whole_size));
    TRY(drop_rest(log));
    return file_sync_name(log->file, log->path);
}

/* ---- Records ---- */

static void before_long_write(stream *body) {
    journal_notice_truncation((journal *)((char *)body - offsetof(journal, body)));
}

INTERNAL void record_begin(journal *log) {
    log->record_start = log->end;
    log->body = stream_start(log->buffer + RECORD_HEAD_SIZE, JOURNAL_BUFFER, log->file,
                             journal_offset(log, log->end) + RECORD_HEAD_SIZE);
    log->body.before_write = before_long_write;
    log->record_expiry = log->expired_at;
    if (log->record_expiry > log->logged_expiry) log_expiry(log, log->record_expiry);
}

/* Enough zeros are written if the disk takes those up to `needed`. */
static zset_status write_zeros_past(journal *log, uint64_t needed) {
    static uint8_t zeros[ZEROS_AHEAD]; /* not const, or they would take room in the binary */
    journal_notice_truncation(log);
    zset_status status = ZSET_OK;
    while (status == ZSET_OK && log->file_size < needed)
        status = file_write(log->file, &log->file_size, zeros,
                            sizeof zeros - log->file_size % sizeof zeros);
    return log->file_size < needed ? status : ZSET_OK;
}

static void encode_head(journal *log, uint64_t size) {
    record_head head = {size, log->record_start - log->synced, stream_checksum(&log->body)};
    head_write(log->buffer, log->salt, log->record_start, head);
}

/* Were it left on the disk, a power cut could bring back a write that was reported to have failed.
 */
static void erase_record(journal *log) {
    int error = errno;
    log->end = log->record_start;
    if (drop_rest(log) != ZSET_OK) log->failure = errno;
    errno = error;
}

static bool body_has_left_buffer(const journal *log) {
    return log->body.offset != journal_offset(log, log->record_start) + RECORD_HEAD_SIZE;
}

INTERNAL void record_abandon(journal *log) {
    if (body_has_left_buffer(log)) erase_record(log);
}

INTERNAL zset_status record_append(journal *log) {
    const uint64_t size = record_size(log), start = journal_offset(log, log->end);
    const uint64_t end = start + RECORD_HEAD_SIZE + size;
    uint64_t offset = start;
    zset_status status = stream_status(&log->body);
    encode_head(log, size);
    if (UNLIKELY(body_has_left_buffer(log))) {
        status = stream_finish(&log->body);
        if (status == ZSET_OK)
            status = file_write(log->file, &offset, log->buffer, RECORD_HEAD_SIZE);
    } else if (status == ZSET_OK) {
        uint64_t needed = size ? end + RECORD_HEAD_SIZE : end; /* with room for a closing mark */
        if (UNLIKELY(needed > log->file_size)) TRY(write_zeros_past(log, needed));
        status = file_write(log->file, &offset, log->buffer, RECORD_HEAD_SIZE + (size_t)size);
    }
    if (UNLIKELY(status != ZSET_OK)) {
        if (offset != start || body_has_left_buffer(log)) erase_record(log);
        return status;
    }
    log->end += RECORD_HEAD_SIZE + size;
    log->file_size = MAX(log->file_size, end);
    log->logged_expiry = log->record_expiry;
    return ZSET_OK;
}

/* The checksum of what is kept comes from reading it back. */
static zset_status rewrite_head(journal *log, uint64_t size) {
    uint64_t start = journal_offset(log, log->record_start);
    stream *body = &log->body;
    body->sum = checksum_start();
    for (uint64_t done = 0; done < size; done += JOURNAL_BUFFER) {
        if (done) checksum_add(&body->sum, body->buffer, JOURNAL_BUFFER);
        body->used = (size_t)MIN(size - done, JOURNAL_BUFFER);
        TRY(file_read(log->file, start + RECORD_HEAD_SIZE + done, body->buffer, &body->used));
    }
    encode_head(log, size);
    log->end = log->record_start + RECORD_HEAD_SIZE + size;
    TRY(file_write(log->file, &start, log->buffer, RECORD_HEAD_SIZE));
    return drop_rest(log);
}

INTERNAL void record_shorten(journal *log, uint64_t size) {
    log->logged_expiry = -INFINITY; /* as that change may have gone too */
    if (!size)
        erase_record(log);
    else if (rewrite_head(log, size) != ZSET_OK)
        log->failure = errno;
}

INTERNAL zset_status record_append_expiry(journal *log) {
    if (log->expired_at <= log->logged_expiry) return ZSET_OK;
    record_begin(log);
    return record_append(log);
}

/* ---- Syncing ---- */

/* `status` is that of the sync. One that failed may have dropped what it could not write, and a
 * second would not say so. So the journal can only stop. This one may be such a second, as erasing
 * a record syncs without waiting for its turn. */
static zset_status announce_sync(journal *log, zset_status status, uint64_t synced) {
    mutex_lock(&log->lock);
    if (status != ZSET_OK)
        log->failure = errno;
    else
        status = journal_check(log);
    if (status == ZSET_OK) log->synced = MAX(log->synced, synced);
    log->is_syncing = false;
    mutex_unlock(&log->lock);
    condition_broadcast(&log->sync_ended);
    return status;
}

static zset_status sync_folder(journal *log) {
    if (log->folder_unsynced) TRY(file_sync_name(log->file, log->path));
    log->folder_unsynced = false;
    return ZSET_OK;
}

INTERNAL void journal_begin_sync(journal *log) {
    mutex_lock(&log->lock);
    while (log->is_syncing) condition_wait(&log->sync_ended, &log->lock);
    log->is_syncing = true;
    mutex_unlock(&log->lock);
}

INTERNAL zset_status journal_end_sync(journal *log, uint64_t synced) {
    zset_status status = sync_folder(log);
    announce_sync(log, ZSET_OK, status == ZSET_OK ? synced : 0);
    return status;
}

/* Group commit: one thread syncs all that has been appended so far, and the others wait for it. */
INTERNAL zset_status journal_sync(journal *log) {
    TRY(journal_check(log));
    mutex_lock(&log->lock);
    if (!log->failure)
        record_append_expiry(log); /* if the disk refuses that, it waits for the next record */
    const uint64_t wanted = log->end;
    while (log->synced < wanted && log->is_syncing) condition_wait(&log->sync_ended, &log->lock);
    const bool is_done = log->synced >= wanted, leads = !is_done && !log->failure;
    const uint64_t end = log->end;
    if (leads) log->is_syncing = true;
    mutex_unlock(&log->lock);
    if (!leads) return is_done ? ZSET_OK : journal_check(log);

    zset_status status = file_sync(log->file, SYNC_DATA);
    return announce_sync(log, status == ZSET_OK ? sync_folder(log) : status, end);
}

INTERNAL zset_status journal_finish(journal *log) {
    TRY(journal_sync(log));
    TRY(record_append_expiry(log));
    TRY(journal_sync(log));
    if (log->end == log->closed_end) return ZSET_OK;
    record_begin(log);
    TRY(record_append(log));
    return drop_rest(log);
}
