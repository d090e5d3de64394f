#include "../set/walk.h"
#include "snapshot.h"

enum { STREAM_BUFFER = IF_TINY(8 * CHECKSUM_STRIPE, 64 << 10) };

INLINE void put_whole_entry(stream *out, const zset *set, bool with_jobs, const item *entry) {
    put_place(out, set, with_jobs, entry);
    if (set->layout.payloads) put_payload(out, extras_payload(set->layout, entry->extras));
}

static void put_sections(stream *out, const snapshot_header *header) {
    uint8_t sections[MAX_SECTIONS_SIZE];
    stream_put(out, sections, sections_write(header, sections));
}

static void put_entries_of(stream *out, const zset *set, bool with_jobs) {
    item items[CHUNK];
    walk over = walk_upward(set);
    for (size_t count; !out->error && (count = walk_next(&over, items));)
        for (size_t i = 0; i < count; i++) put_whole_entry(out, set, with_jobs, &items[i]);
}

static void put_trailer(stream *out) {
    uint8_t trailer[TRAILER_SIZE];
    store64(trailer, stream_checksum(out));
    stream_put(out, trailer, sizeof trailer);
}

/* ---- Into memory ---- */

static uint64_t snapshot_size(const zset *set, const snapshot_header *header) {
    uint8_t scratch[MAX_SECTIONS_SIZE];
    uint64_t size = HEADER_SIZE + sections_write(header, scratch) + TRAILER_SIZE +
                    header->count * stored_fixed_size(set->layout, header->with_jobs);
    item items[CHUNK];
    walk over = walk_upward(set);
    for (size_t count; (count = walk_next(&over, items));) {
        for (size_t i = 0; i < count; i++) {
            zset_member payload = extras_payload(set->layout, items[i].extras);
            size += varint_size(items[i].member.size) + items[i].member.size;
            if (set->layout.payloads) size += varint_size(payload_varint(payload)) + payload.size;
        }
    }
    return size;
}

INTERNAL zset_status snapshot_serialize(const zset *set, void *buffer, size_t capacity,
                                        size_t *size) {
    snapshot_header header = header_of_set(set, NULL);
    header.size = snapshot_size(set, &header);
    *size = (size_t)header.size; /* less than the set's memory, so it fits */
    if (capacity < *size) return ZSET_SHORT_BUFFER;
    header_write(&header, buffer);
    stream out = stream_start((uint8_t *)buffer + HEADER_SIZE, *size - HEADER_SIZE, -1, 0);
    put_sections(&out, &header);
    put_entries_of(&out, set, header.with_jobs);
    put_trailer(&out);
    return ZSET_OK;
}

/* ---- Into a file. The header has the size, so it is written last. ---- */

static zset_status finish_file(stream *out, snapshot_header *header) {
    uint8_t bytes[HEADER_SIZE];
    put_trailer(out);
    TRY(stream_finish(out));
    header->size = out->offset;
    header_write(header, bytes);
    return file_write(out->file, &(uint64_t){0}, bytes, sizeof bytes);
}

INTERNAL zset_status snapshot_write(int file, const zset *set) {
    uint8_t *buffer = scratch_allocate(set_allocator(set), STREAM_BUFFER, 1);
    if (!buffer) return ZSET_NO_MEMORY;
    snapshot_header header = header_of_set(set, NULL);
    stream out = stream_start(buffer, STREAM_BUFFER, file, HEADER_SIZE);
    put_sections(&out, &header);
    put_entries_of(&out, set, header.with_jobs);
    zset_status status = finish_file(&out, &header);
    scratch_release(set_allocator(set), buffer, STREAM_BUFFER, 1);
    return status;
}

/* ---- From a capture ---- */

INTERNAL zset_status snapshot_begin(pending_snapshot *pending, set_watch *watch, const zset *set,
                                    const journal_start *start) {
    mutex_lock(&watch->lock);
    pending->header = header_of_set(set, start);
    zset_status status = capture_begin(&pending->entries, watch, set);
    mutex_unlock(&watch->lock);
    return status;
}

typedef struct {
    stream out;
    bool with_jobs, is_short_of_memory;
} gathering;

static bool grow_buffer(stream *out, size_t capacity) {
    uint8_t *larger = private_allocate(capacity);
    if (!larger) return false;
    memcpy(larger, out->buffer, out->used);
    private_release(out->buffer, out->capacity);
    out->buffer = larger;
    out->capacity = capacity;
    return true;
}

/* Writes to the set wait meanwhile, so this must not wait for the disk: the buffer grows instead.
 */
static bool gather_entry(const zset *set, const item *entry, void *context) {
    gathering *into = context;
    stream *out = &into->out;
    size_t most =
        MAX_ENTRY_OVERHEAD + entry->member.size + extras_payload(set->layout, entry->extras).size;
    if (UNLIKELY(most > out->capacity - out->used) && !grow_buffer(out, STREAM_BUFFER + most)) {
        into->is_short_of_memory = true;
        return false;
    }
    put_whole_entry(out, set, into->with_jobs, entry);
    return out->used < STREAM_BUFFER / 8 * 7;
}

static zset_status stream_pending(gathering *into, pending_snapshot *pending) {
    put_sections(&into->out, &pending->header);
    for (bool is_done = false; !is_done;) {
        stream_flush(&into->out);
        TRY(stream_status(&into->out));
        TRY(capture_read(&pending->entries, gather_entry, into, &is_done));
        if (into->is_short_of_memory) return ZSET_NO_MEMORY;
    }
    return finish_file(&into->out, &pending->header);
}

INTERNAL zset_status snapshot_write_pending(int file, pending_snapshot *pending) {
    uint8_t *buffer = private_allocate(STREAM_BUFFER);
    if (!buffer) return ZSET_NO_MEMORY;
    gathering into = {stream_start(buffer, STREAM_BUFFER, file, HEADER_SIZE),
                      .with_jobs = pending->header.with_jobs};
    zset_status status = stream_pending(&into, pending);
    private_release(into.out.buffer, into.out.capacity);
    return status;
}
