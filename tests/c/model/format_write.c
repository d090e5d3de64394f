#include "model/format.h"

#include "support/require.h"

#include <stdlib.h>

void format_write_bytes(byte_writer *out, const void *bytes, size_t size) {
    if (!size) return;
    if (out->size + size > out->capacity) {
        out->capacity = 2 * (out->size + size) + 256;
        uint8_t *grown = realloc(out->bytes, out->capacity);
        REQUIRE(grown);
        out->bytes = grown;
    }
    memcpy(out->bytes + out->size, bytes, size);
    out->size += size;
}

void format_write_number(byte_writer *out, size_t width, uint64_t value) {
    uint8_t field[8];
    format_put(field, width, value);
    format_write_bytes(out, field, width);
}

void format_write_real(byte_writer *out, double real) {
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    format_write_number(out, 8, bits);
}

static void put_size(byte_writer *out, size_t size) {
    for (; size >= 0x80; size >>= 7) format_write_number(out, 1, size | 0x80);
    format_write_number(out, 1, size);
}

static void put_limit(byte_writer *out, int32_t limit) {
    format_write_number(out, 4, limit == ZSET_LIMIT_ZERO ? 0 : (uint64_t)limit);
}

static void put_header(byte_writer *out, const model *contents, uint32_t version) {
    const zset_options *options = &contents->options;
    format_write_bytes(out, format_magic, sizeof format_magic);
    format_write_number(out, 4, version);
    format_write_number(out, 1, (uint64_t)options->scores);
    format_write_number(out, 1, (uint64_t)options->members);
    format_write_number(out, 1, (uint64_t)options->descending);
    format_write_number(out, 1, (uint64_t)options->ties);
    put_limit(out, options->listpack_entries);
    put_limit(out, options->listpack_value);
    format_write_number(out, 8, contents->size);
    format_write_number(out, 8, options->ties == ZSET_ARRIVAL_TIES ? contents->next_arrival : 0);
    format_write_number(out, 8, 0); /* format_seal fills in the size and the checksum */
    format_write_number(out, 8, 0);
}

static void begin_section(byte_writer *out, uint32_t id, size_t size) {
    format_write_number(out, 4, id);
    format_write_number(out, 4, size);
}

static void put_sections(byte_writer *out, const model *contents, journal_section journal) {
    const zset_options *options = &contents->options;
    if (options->more_field_count)
        begin_section(out, FIELDS_SECTION, 2 * (size_t)options->more_field_count);
    for (size_t i = 1; i < field_count(options); i++) {
        format_write_number(out, 1, (uint64_t)field_of(options, i).scores);
        format_write_number(out, 1, (uint64_t)field_of(options, i).descending);
    }
    if (options->payloads) {
        begin_section(out, PAYLOADS_SECTION, 1);
        format_write_number(out, 1, (uint64_t)options->payloads);
    }
    if (options->ttl) {
        begin_section(out, TTL_SECTION, 9);
        format_write_real(out, options->ttl);
        format_write_number(out, 1, (uint64_t)options->own_clock);
    }
    if (options->max_size) {
        begin_section(out, CAP_SECTION, 8);
        format_write_number(out, 8, (uint64_t)options->max_size);
    }
    if (journal.present) {
        begin_section(out, JOURNAL_SECTION, 16);
        format_write_number(out, 8, journal.salt);
        format_write_number(out, 8, journal.position);
    }
    if (contents->is_queue) begin_section(out, QUEUE_SECTION, 0);
    format_write_number(out, 4, END_OF_SECTIONS);
}

void format_write_member(byte_writer *out, zset_member member) {
    put_size(out, member.size);
    format_write_bytes(out, member.data, member.size);
}

void format_write_place(byte_writer *out, const model *contents, const item *place) {
    const zset_options *options = &contents->options;
    for (size_t i = 0; i < place->score.count; i++) {
        if (field_of(options, i).scores == ZSET_INTEGER_SCORES)
            format_write_number(out, 8, (uint64_t)place->score.fields[i].integer);
        else
            format_write_real(out, place->score.fields[i].real);
    }
    if (options->ties == ZSET_ARRIVAL_TIES) format_write_number(out, 8, place->arrival);
    if (contents->is_queue) {
        format_write_number(out, 8, place->attempts);
        format_write_number(out, 8, place->lease);
    }
    if (options->ttl) format_write_real(out, place->deadline);
    format_write_member(out, place->member);
}

void format_write_entry(byte_writer *out, const model *contents, const item *entry) {
    format_write_place(out, contents, entry);
    if (!contents->options.payloads) return;
    put_size(out, entry->payload.data ? entry->payload.size + 1 : 0);
    format_write_bytes(out, entry->payload.data, entry->payload.size);
}

blob format_write_snapshot(const model *contents, journal_section journal) {
    const zset_options *options = &contents->options;
    bool has_sections = options->more_field_count || options->payloads || options->ttl ||
                        options->max_size || journal.present || contents->is_queue;
    byte_writer out = {0};
    put_header(&out, contents, has_sections ? 2 : 1);
    if (has_sections) put_sections(&out, contents, journal);
    for (size_t i = 0; i < contents->size; i++)
        format_write_entry(&out, contents,
                           model_at(contents, i, options->descending ? ZSET_REVERSE : 0));
    format_write_number(&out, CHECKSUM_SIZE, 0);

    blob snapshot = {must_copy(out.bytes, out.size), out.size};
    free(out.bytes);
    format_seal(snapshot.bytes, snapshot.size);
    return snapshot;
}

blob format_write(const model *contents) {
    return format_write_snapshot(contents, (journal_section){0});
}
