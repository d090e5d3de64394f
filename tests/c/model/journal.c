#include "model/journal.h"

#include "support/require.h"

#include <math.h>
#include <stdlib.h>

/* ---- Changes -------------------------------------------------------------------------------- */

static bool put(model *m, item entry, bool keeps_payload) {
    const item *old = model_find(m, entry.member);
    if (old && keeps_payload) entry.payload = old->payload;
    if (!old && m->options.max_size && m->size == (uint64_t)m->options.max_size) return false;
    bool moves = !old || model_order(m, old, &entry) != 0;
    if (moves && m->options.ties == ZSET_ARRIVAL_TIES) {
        if (entry.arrival < m->next_arrival) return false;
        m->next_arrival = entry.arrival + 1;
    }
    if (old)
        model_replace(m, old, &entry);
    else
        model_insert(m, &entry);
    return true;
}

/* A forged place may share its arrival number with another member, and then the members decide. */
static int snapshot_order(const model *m, const item *a, const item *b) {
    int order = (m->options.descending ? -1 : 1) * model_order(m, a, b);
    return order ? order : compare_members(a->member, b->member);
}

static void remove_between(model *m, const item *first, const item *last) {
    for (size_t rank = m->size; rank--;) {
        const item *candidate = model_at(m, rank, 0);
        if (snapshot_order(m, first, candidate) <= 0 && snapshot_order(m, candidate, last) <= 0)
            model_remove(m, candidate);
    }
}

static bool apply_change(byte_reader *in, model *m) {
    item first, last;
    double time;
    in->left--;
    switch (*in->next++) {
    case PUT_ENTRY: return format_read_entry(in, m, &first) && put(m, first, false);
    case PUT_PLACE: return format_read_place(in, m, &first) && put(m, first, true);
    case REMOVE_MEMBER:
        if (!format_read_member(in, m, &first.member)) return false;
        if (model_find(m, first.member)) model_remove(m, model_find(m, first.member));
        return true;
    case REMOVE_RANGE:
        if (!format_read_place(in, m, &first) || !format_read_place(in, m, &last)) return false;
        remove_between(m, &first, &last);
        return true;
    case REMOVE_DUE:
        if (!m->options.ttl || !format_read_real(in, &time) || !isfinite(time)) return false;
        model_expire_until(m, time);
        return true;
    case REMOVE_ALL: model_clear(m); return true;
    default: return false;
    }
}

static bool apply_record(byte_reader body, model *m) {
    while (body.left)
        if (!apply_change(&body, m)) return false;
    return true;
}

/* ---- Records -------------------------------------------------------------------------------- */

static uint64_t body_size(const uint8_t *header) {
    return format_get(header + AT_BODY_SIZE, 6);
}

static uint64_t body_checksum(const uint8_t *header) {
    return format_checksum(header + AT_BODY, (size_t)body_size(header));
}

static uint32_t record_checksum(const uint8_t *header, uint64_t salt, uint64_t position) {
    uint8_t covered[16 + AT_RECORD_CHECKSUM];
    format_put(covered, 8, salt);
    format_put(covered + 8, 8, position);
    memcpy(covered + 16, header, AT_RECORD_CHECKSUM);
    return (uint32_t)format_checksum(covered, sizeof covered);
}

static bool has_head(journal_section journal, byte_reader records, size_t offset) {
    static const uint8_t zeros[AT_BODY]; /* the usual case, and no record: it is only quicker */
    const uint8_t *header = records.next + offset;
    size_t left = records.left - offset;
    return left >= AT_BODY && memcmp(header, zeros, AT_BODY) != 0 &&
           body_size(header) <= left - AT_BODY &&
           format_get(header + AT_RECORD_CHECKSUM, 4) ==
               record_checksum(header, journal.salt, journal.position + offset);
}

static bool has_body(const uint8_t *header) {
    return format_get(header + AT_BODY_CHECKSUM, 8) == body_checksum(header);
}

zset_status journal_replay(journal_section journal, byte_reader records, model *contents) {
    size_t end = 0;
    while (has_head(journal, records, end) && has_body(records.next + end)) {
        const uint8_t *header = records.next + end;
        byte_reader body = {header + AT_BODY, (size_t)body_size(header)};
        if (!apply_record(body, contents)) return ZSET_JOURNAL_DAMAGED;
        end += AT_BODY + body.left;
    }
    for (size_t later = end + 1; later < records.left; later++) {
        const uint8_t *header = records.next + later;
        if (!has_head(journal, records, later)) continue;
        bool marks_past_end = format_get(header + AT_LAG, 6) < later - end;
        if (marks_past_end && has_body(header)) return ZSET_JOURNAL_DAMAGED;
        later += AT_BODY + (size_t)body_size(header) - 1;
    }
    return ZSET_OK;
}

static void seal(uint8_t *header, uint64_t salt, uint64_t position) {
    format_put(header + AT_BODY_CHECKSUM, 8, body_checksum(header));
    format_put(header + AT_RECORD_CHECKSUM, 4, record_checksum(header, salt, position));
}

void journal_mend(uint8_t *file, size_t size) {
    model contents;
    journal_section journal;
    zset_status status = format_read_snapshot(file, size, &contents, &journal);
    model_free(&contents);
    if (status != ZSET_OK) return;
    size_t start = (size_t)format_get(file + AT_SIZE, 8);
    for (size_t at = start; size - at >= AT_BODY && body_size(file + at) <= size - at - AT_BODY;
         at += AT_BODY + (size_t)body_size(file + at))
        seal(file + at, journal.salt, journal.position + at - start);
}

journal_writer journal_begin(const model *contents, uint64_t salt, uint64_t position) {
    blob snapshot = format_write_snapshot(contents, (journal_section){true, salt, position});
    return (journal_writer){{snapshot.bytes, snapshot.size, snapshot.size}, salt, position};
}

void journal_append(journal_writer *out, byte_writer *body, uint64_t lag) {
    size_t start = out->file.size;
    uint8_t header[AT_BODY] = {0};
    format_put(header + AT_BODY_SIZE, 6, body->size);
    format_put(header + AT_LAG, 6, lag);
    format_write_bytes(&out->file, header, sizeof header);
    format_write_bytes(&out->file, body->bytes, body->size);
    seal(out->file.bytes + start, out->salt, out->position);
    out->position += AT_BODY + body->size;
    free(body->bytes);
    *body = (byte_writer){0};
}
