/* An entry's bytes in a snapshot or a journal. A place is an entry without its payload.
 *
 * `with_jobs` says whether the file has each job's state, which the set may have either way. */
#ifndef ZSET_CODEC_H
#define ZSET_CODEC_H

#include "../set/set.h"
#include "stream.h"

enum {
    LONGEST_VARINT = 5,
    STORED_JOB_SIZE = 16,
    MAX_ENTRY_OVERHEAD =
        8 + MAX_FIXED_SIZE + 2 * LONGEST_VARINT, /* beside its member and payload */
};

/* An entry's bytes before its member's size. */
INLINE unsigned stored_fixed_size(entry_layout layout, bool with_jobs) {
    return 8U + layout.tie_size + 8U * layout.deadlines + STORED_JOB_SIZE * (unsigned)with_jobs;
}

/* ---- Writing ---- */

INLINE size_t varint_size(size_t value) {
    return (bit_length(value | 1) + 6) / 7;
}

INLINE void put_varint(stream *out, size_t value) {
    for (; value >= 0x80; value >>= 7) stream_put_byte(out, (uint8_t)(value | 0x80));
    stream_put_byte(out, (uint8_t)value);
}

INLINE size_t payload_varint(zset_member payload) {
    return payload.data ? payload.size + 1 : 0;
}

INLINE void put_member(stream *out, zset_member member) {
    put_varint(out, member.size);
    stream_put(out, member.data, member.size);
}

INLINE void put_payload(stream *out, zset_member payload) {
    put_varint(out, payload_varint(payload));
    if (payload.data) stream_put(out, payload.data, payload.size);
}

INLINE void put_place(stream *out, const zset *set, bool with_jobs, const item *entry) {
    const entry_layout layout = set->layout;
    uint8_t head[8 + MAX_FIXED_SIZE], *after_ties = head + 8 + layout.tie_size;
    for (unsigned i = 0; i < field_count(layout); i++)
        store64(head + 8 * i,
                bits_of_key(is_integer_field(layout, i), item_field(layout, entry, i)));
    if (set->arrival) store64(after_ties - 8, set_load_arrival(set, entry->extras));
    if (layout.deadlines) store_double(after_ties, item_deadline(layout, entry));
    if (with_jobs) {
        store64(after_ties, item_job(layout, entry).attempts);
        store64(after_ties + 8, item_job(layout, entry).lease);
    }
    stream_put(out, head, stored_fixed_size(layout, with_jobs));
    put_member(out, entry->member);
}

/* ---- Reading. Nothing is trusted: each of these is false for bytes that no writer makes. ---- */

typedef struct {
    const uint8_t *at, *end;
} byte_reader;

INLINE bool take_varint(byte_reader *in, uint64_t *value) {
    *value = 0;
    for (unsigned shift = 0; in->at < in->end && shift < 7 * LONGEST_VARINT; shift += 7) {
        uint8_t byte = *in->at++;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return byte || !shift;
    }
    return false;
}

INLINE bool take_bytes(byte_reader *in, uint64_t size, zset_member *value) {
    if (size > (size_t)(in->end - in->at)) return false;
    *value = (zset_member){in->at, (size_t)size};
    in->at += size;
    return true;
}

INLINE bool take_member(byte_reader *in, const zset *set, zset_member *member) {
    uint64_t size;
    return take_varint(in, &size) && take_bytes(in, size, member) &&
           set_check_member(set, *member) == ZSET_OK;
}

/* It stays as it is if there is none. */
INLINE bool take_payload(byte_reader *in, zset_member *payload) {
    uint64_t size;
    return take_varint(in, &size) &&
           (!size || (size - 1 <= ZSET_MAX_PAYLOAD_SIZE && take_bytes(in, size - 1, payload)));
}

/* The entry's extras go into `fixed`. Its arrival number must be below `arrivals`. */
INLINE bool take_place(byte_reader *in, const zset *set, bool with_jobs, uint64_t arrivals,
                       item *entry, uint8_t fixed[MAX_FIXED_SIZE]) {
    const entry_layout layout = set->layout;
    zset_member bytes;
    if (!take_bytes(in, stored_fixed_size(layout, with_jobs), &bytes)) return false;
    const uint8_t *head = bytes.data, *after_ties = head + 8 + layout.tie_size;
    uint64_t keys[ZSET_MAX_FIELDS] = {0};
    for (unsigned i = 0; i < field_count(layout); i++)
        if (!key_of_bits(is_integer_field(layout, i), load64(head + 8 * i), &keys[i])) return false;
    entry->key = encode_fields(layout, keys, fixed);
    entry->extras = fixed;
    if (set->arrival) {
        if (load64(after_ties - 8) >= arrivals) return false;
        set_store_arrival(set, fixed, load64(after_ties - 8));
    }
    if (layout.deadlines) {
        if (!(load_double(after_ties) > -INFINITY)) return false;
        write_deadline(layout, fixed, load_double(after_ties));
    }
    if (has_jobs(layout))
        write_job(layout, fixed,
                  with_jobs ? (job_state){load64(after_ties), load64(after_ties + 8), INFINITY}
                            : (job_state){.delay_end = INFINITY});
    return take_member(in, set, &entry->member);
}

#endif
