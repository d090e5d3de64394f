/* Bytes on their way to a file, through a buffer, and their checksum. */
#ifndef ZSET_STREAM_H
#define ZSET_STREAM_H

#include "../os/file.h"
#include "../util/checksum.h"

typedef struct stream {
    uint8_t *buffer;
    size_t used, capacity; /* which is more than CHECKSUM_STRIPE */
    int file;
    uint64_t offset; /* in the file, of the buffer */
    checksum sum;    /* of the bytes before the buffer */
    int error;       /* errno, of the first write that failed; the rest are dropped */

    void (*before_write)(struct stream *out); /* or NULL */
} stream;

INLINE stream stream_start(uint8_t *buffer, size_t capacity, int file, uint64_t offset) {
    return (stream){buffer, 0, capacity, file, offset, checksum_start(), 0, NULL};
}

INLINE zset_status stream_status(const stream *out) {
    return out->error ? fail_with(out->error) : ZSET_OK;
}

/* Writes out as much as the checksum can take, which is all but a few bytes. */
INTERNAL void stream_flush(stream *out);

INTERNAL void stream_put_past_buffer(stream *out, const uint8_t *bytes, size_t size);

INLINE void stream_put(stream *out, const void *bytes, size_t size) {
    if (UNLIKELY(size > out->capacity - out->used)) {
        stream_put_past_buffer(out, bytes, size);
        return;
    }
    member_copy(out->buffer + out->used, (zset_member){bytes, size});
    out->used += size;
}

INLINE void stream_put_byte(stream *out, uint8_t byte) {
    if (UNLIKELY(out->used == out->capacity)) stream_flush(out);
    out->buffer[out->used++] = byte;
}

/* Of all that was put. */
INLINE uint64_t stream_checksum(const stream *out) {
    return checksum_finish(out->sum, out->buffer, out->used);
}

/* Writes out the rest. Nothing more may be put. */
INTERNAL zset_status stream_finish(stream *out);

#endif
