#include "model/format.h"

#include "support/require.h"

/* With no bytes yet, these only measure. */
static void put_bytes(blob *out, const void *bytes, size_t size) {
    if (out->bytes && size) memcpy(out->bytes + out->size, bytes, size);
    out->size += size;
}

static void put_number(blob *out, size_t width, uint64_t value) {
    if (out->bytes) format_put(out->bytes + out->size, width, value);
    out->size += width;
}

static void put_real(blob *out, double real) {
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    put_number(out, 8, bits);
}

static void put_size(blob *out, size_t size) {
    for (; size >= 0x80; size >>= 7) put_number(out, 1, size | 0x80);
    put_number(out, 1, size);
}

static void put_limit(blob *out, int32_t limit) {
    put_number(out, 4, limit == ZSET_LIMIT_ZERO ? 0 : (uint64_t)limit);
}

static bool has_sections(const zset_options *options) {
    return options->more_field_count || options->payloads || options->ttl || options->max_size;
}

static void put_header(blob *out, const model *contents) {
    const zset_options *options = &contents->options;
    put_bytes(out, format_magic, sizeof format_magic);
    put_number(out, 4, has_sections(options) ? 2 : 1);
    put_number(out, 1, (uint64_t)options->scores);
    put_number(out, 1, (uint64_t)options->members);
    put_number(out, 1, (uint64_t)options->descending);
    put_number(out, 1, (uint64_t)options->ties);
    put_limit(out, options->listpack_entries);
    put_limit(out, options->listpack_value);
    put_number(out, 8, contents->size);
    put_number(out, 8, options->ties == ZSET_ARRIVAL_TIES ? contents->next_arrival : 0);
    out->size = AT_ENTRIES;
}

static void begin_section(blob *out, uint32_t id, size_t size) {
    put_number(out, 4, id);
    put_number(out, 4, size);
}

static void put_sections(blob *out, const zset_options *options) {
    if (options->more_field_count)
        begin_section(out, FIELDS_SECTION, 2 * (size_t)options->more_field_count);
    for (size_t i = 1; i < field_count(options); i++) {
        put_number(out, 1, (uint64_t)field_of(options, i).scores);
        put_number(out, 1, (uint64_t)field_of(options, i).descending);
    }
    if (options->payloads) {
        begin_section(out, PAYLOADS_SECTION, 1);
        put_number(out, 1, (uint64_t)options->payloads);
    }
    if (options->ttl) {
        begin_section(out, TTL_SECTION, 9);
        put_real(out, options->ttl);
        put_number(out, 1, (uint64_t)options->own_clock);
    }
    if (options->max_size) {
        begin_section(out, CAP_SECTION, 8);
        put_number(out, 8, (uint64_t)options->max_size);
    }
    put_number(out, 4, END_OF_SECTIONS);
}

static void put_entry(blob *out, const zset_options *options, const item *entry) {
    for (size_t i = 0; i < entry->score.count; i++) {
        if (field_of(options, i).scores == ZSET_INTEGER_SCORES)
            put_number(out, 8, (uint64_t)entry->score.fields[i].integer);
        else
            put_real(out, entry->score.fields[i].real);
    }
    if (options->ties == ZSET_ARRIVAL_TIES) put_number(out, 8, entry->arrival);
    if (options->ttl) put_real(out, entry->deadline);
    put_size(out, entry->member.size);
    put_bytes(out, entry->member.data, entry->member.size);
    if (!options->payloads) return;
    put_size(out, entry->payload.data ? entry->payload.size + 1 : 0);
    put_bytes(out, entry->payload.data, entry->payload.size);
}

static void put_snapshot(blob *out, const model *contents) {
    const zset_options *options = &contents->options;
    put_header(out, contents);
    if (has_sections(options)) put_sections(out, options);
    for (size_t i = 0; i < contents->size; i++)
        put_entry(out, options, model_at(contents, i, options->descending ? ZSET_REVERSE : 0));
    out->size += CHECKSUM_SIZE;
}

blob format_write(const model *contents) {
    blob measured = {NULL, 0};
    put_snapshot(&measured, contents);
    blob snapshot = {must_allocate(measured.size), 0};
    put_snapshot(&snapshot, contents);
    format_seal(snapshot.bytes, snapshot.size);
    return snapshot;
}
