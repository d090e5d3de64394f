#include "format.h"

enum { STREAM_BUFFER = IF_TINY(2 * CHECKSUM_STRIPE, 1 << 17) };

/* Entries gather in a buffer, which goes to the file whenever it is full. To serialize, the buffer
 * is the caller's and large enough for them all. */
typedef struct {
    uint8_t *buffer;
    size_t used, capacity;
    int file;
    checksum sum;
} stream;

static size_t store_varint(uint8_t *to, size_t value) {
    size_t size = 0;
    for (; value >= 0x80; value >>= 7) to[size++] = (uint8_t)(value | 0x80);
    to[size++] = (uint8_t)value;
    return size;
}

static size_t store_sections(const zset *set, uint8_t bytes[MAX_SECTIONS_SIZE]) {
    zset_options options = set_options(set);
    return sections_write(&options, bytes);
}

static size_t store_payload_size(uint8_t *to, zset_member payload) {
    return store_varint(to, payload.data ? payload.size + 1 : 0);
}

static uint64_t snapshot_size(const zset *set) {
    uint8_t scratch[MAX_SECTIONS_SIZE];
    uint64_t size = HEADER_SIZE + store_sections(set, scratch) + TRAILER_SIZE +
                    (uint64_t)set_size(set) * fixed_entry_size(set);
    item items[CHUNK];
    walk over = walk_upward(set);
    for (size_t count; (count = walk_next(&over, items));) {
        for (size_t i = 0; i < count; i++) {
            zset_member payload = extras_payload(set->layout, items[i].extras);
            size += store_varint(scratch, items[i].member.size) + items[i].member.size;
            if (set->layout.payloads) size += store_payload_size(scratch, payload) + payload.size;
        }
    }
    return size;
}

static void store_header(const zset *set, uint64_t size, uint8_t *header) {
    member_copy(header, (zset_member){SNAPSHOT_MAGIC, MAGIC_SIZE});
    store32(header + AT_VERSION, set->has_records ? 2 : 1);
    header[AT_SCORES] = set->integers;
    header[AT_MEMBERS] = set->members;
    header[AT_DESCENDING] = set->descending;
    header[AT_TIES] = set->arrival;
    store32(header + AT_LISTPACK_ENTRIES, set->listpack_entries);
    store32(header + AT_LISTPACK_VALUE, set->listpack_value);
    store64(header + AT_COUNT, set_size(set));
    store64(header + AT_ARRIVALS, set->arrivals);
    store64(header + AT_SIZE, size);
    store64(header + AT_HEADER_CHECKSUM, checksum_of(header, AT_HEADER_CHECKSUM));
}

INLINE zset_status stream_put(stream *out, const uint8_t *bytes, size_t size) {
    for (size_t room; UNLIKELY(size > (room = out->capacity - out->used)); size -= room) {
        memcpy(out->buffer + out->used, bytes, room);
        checksum_add(&out->sum, out->buffer, out->capacity);
        TRY(file_write(out->file, out->buffer, out->capacity));
        out->used = 0;
        bytes += room;
    }
    member_copy(out->buffer + out->used, (zset_member){bytes, size});
    out->used += size;
    return ZSET_OK;
}

INLINE zset_status stream_entry(const zset *set, stream *out, const item *entry) {
    const entry_layout layout = set->layout;
    uint8_t head[8 + MAX_FIXED_SIZE + LONGEST_VARINT];
    for (unsigned i = 0; i < field_count(layout); i++)
        store64(head + 8 * i,
                bits_of_key(is_integer_field(layout, i), item_field(layout, entry, i)));
    if (set->arrival) store64(head + 8 + layout.field_bytes, set_load_arrival(set, entry->extras));
    if (layout.deadlines) store_double(head + 8 + layout.tie_size, item_deadline(layout, entry));
    size_t size = fixed_entry_size(set);
    TRY(stream_put(out, head, size + store_varint(head + size, entry->member.size)));
    TRY(stream_put(out, entry->member.data, entry->member.size));
    if (!layout.payloads) return ZSET_OK;
    zset_member payload = extras_payload(layout, entry->extras);
    TRY(stream_put(out, head, store_payload_size(head, payload)));
    return stream_put(out, payload.data, payload.size);
}

/* Leaves the last entries in the buffer. */
static zset_status stream_entries(const zset *set, stream *out, uint8_t trailer[TRAILER_SIZE]) {
    uint8_t sections[MAX_SECTIONS_SIZE];
    item items[CHUNK];
    walk over = walk_upward(set);
    out->sum = checksum_start();
    TRY(stream_put(out, sections, store_sections(set, sections)));
    for (size_t count; (count = walk_next(&over, items));)
        for (size_t i = 0; i < count; i++) TRY(stream_entry(set, out, &items[i]));
    store64(trailer, checksum_finish(out->sum, out->buffer, out->used));
    return ZSET_OK;
}

zset_status zset_serialize(const zset *set, void *buffer, size_t capacity, size_t *size) {
    *size = (size_t)snapshot_size(set); /* less than the set's memory, so it fits */
    if (capacity < *size) return ZSET_SHORT_BUFFER;
    uint8_t *bytes = buffer;
    store_header(set, *size, bytes);
    stream out = {bytes + HEADER_SIZE, .capacity = *size - HEADER_SIZE, .file = -1};
    return stream_entries(set, &out, bytes + *size - TRAILER_SIZE);
}

static zset_status stream_snapshot(const zset *set, stream *out) {
    uint8_t header[HEADER_SIZE], trailer[TRAILER_SIZE];
    store_header(set, snapshot_size(set), header);
    TRY(file_write(out->file, header, sizeof header));
    TRY(stream_entries(set, out, trailer));
    TRY(file_write(out->file, out->buffer, out->used));
    return file_write(out->file, trailer, sizeof trailer);
}

static zset_status write_snapshot(int file, const void *source) {
    const zset *set = source;
    uint8_t *buffer = scratch_allocate(set_allocator(set), STREAM_BUFFER, 1);
    if (!buffer) return ZSET_NO_MEMORY;
    zset_status status =
        stream_snapshot(set, &(stream){buffer, .capacity = STREAM_BUFFER, .file = file});
    scratch_release(set_allocator(set), buffer, STREAM_BUFFER, 1);
    return status;
}

zset_status zset_save(const zset *set, const char *path) {
    return file_replace(path, write_snapshot, set);
}
