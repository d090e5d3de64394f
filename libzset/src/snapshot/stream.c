#include "stream.h"

static void write_out(stream *out, size_t size) {
    if (out->before_write) out->before_write(out);
    if (!out->error && file_write(out->file, &out->offset, out->buffer, size) != ZSET_OK)
        out->error = errno;
    out->used -= size;
    memmove(out->buffer, out->buffer + size, out->used);
}

INTERNAL void stream_flush(stream *out) {
    size_t size = out->used - out->used % CHECKSUM_STRIPE;
    checksum_add(&out->sum, out->buffer, size);
    write_out(out, size);
}

INTERNAL void stream_put_past_buffer(stream *out, const uint8_t *bytes, size_t size) {
    for (size_t some; size && !out->error; bytes += some, size -= some) {
        if (out->used == out->capacity) stream_flush(out);
        some = MIN(size, out->capacity - out->used);
        memcpy(out->buffer + out->used, bytes, some);
        out->used += some;
    }
}

INTERNAL zset_status stream_finish(stream *out) {
    write_out(out, out->used);
    return stream_status(out);
}
