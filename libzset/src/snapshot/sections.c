/* The sections of format 2, which hold what format 1 lacks. */
#include "snapshot.h"

enum {
    FIELDS_SECTION = 1,
    PAYLOADS_SECTION = 3,
    EXPIRY_SECTION = 5,
    CAP_SECTION = 7,
    JOURNAL_SECTION = 9,
    JOBS_SECTION = 11,
};

/* Returns where the section's own bytes go. */
static uint8_t *begin_section(uint8_t **at, uint32_t id, uint32_t size) {
    store32(*at, id);
    store32(*at + 4, size);
    *at += 8 + size;
    return *at - size;
}

INTERNAL size_t sections_write(const snapshot_header *header, uint8_t bytes[MAX_SECTIONS_SIZE]) {
    const zset_options *options = &header->options;
    uint8_t *at = bytes;
    if (options->more_field_count) {
        uint8_t *field =
            begin_section(&at, FIELDS_SECTION, 2 * (uint32_t)options->more_field_count);
        for (int i = 0; i < options->more_field_count; i++) {
            *field++ = (uint8_t)options->more_fields[i].scores;
            *field++ = (uint8_t)options->more_fields[i].descending;
        }
    }
    if (options->payloads) *begin_section(&at, PAYLOADS_SECTION, 1) = (uint8_t)options->payloads;
    if (options->ttl) {
        uint8_t *expiry = begin_section(&at, EXPIRY_SECTION, 9);
        store_double(expiry, options->ttl);
        expiry[8] = (uint8_t)options->own_clock;
    }
    if (options->max_size) store64(begin_section(&at, CAP_SECTION, 8), (uint64_t)options->max_size);
    if (header->has_journal) {
        uint8_t *start = begin_section(&at, JOURNAL_SECTION, 16);
        store64(start, header->journal.salt);
        store64(start + 8, header->journal.position);
    }
    if (header->with_jobs) begin_section(&at, JOBS_SECTION, 0);
    if (at == bytes) return 0;
    store32(at, 0);
    return (size_t)(at + 4 - bytes);
}

/* False if it is damaged. */
static bool read_section(uint32_t id, const uint8_t *bytes, size_t size, snapshot_header *header) {
    zset_options *options = &header->options;
    switch (id) {
    case FIELDS_SECTION:
        if (size < 2 || size % 2 || size / 2 >= ZSET_MAX_FIELDS) return false;
        options->more_field_count = (int64_t)(size / 2);
        for (size_t i = 0; i < size; i += 2) {
            if ((bytes[i] | bytes[i + 1]) > 1) return false;
            options->more_fields[i / 2] = (zset_field){bytes[i], bytes[i + 1]};
        }
        return true;
    case PAYLOADS_SECTION:
        options->payloads = size == 1 ? *bytes : 0;
        return options->payloads == ZSET_STRING_PAYLOADS ||
               options->payloads == ZSET_BYTES_PAYLOADS;
    case EXPIRY_SECTION:
        if (size != 9) return false;
        options->ttl = load_double(bytes);
        options->own_clock = bytes[8];
        return options->ttl > 0 && bytes[8] <= 1;
    case CAP_SECTION:
        options->max_size = size == 8 ? (int64_t)load64(bytes) : 0;
        return options->max_size > 0;
    case JOURNAL_SECTION:
        if (size != 16) return false;
        header->has_journal = true;
        header->journal = (journal_start){load64(bytes), load64(bytes + 8)};
        return header->journal.position < MAX_POSITION;
    case JOBS_SECTION: header->with_jobs = true; return size == 0;
    default: return true;
    }
}

static bool take_word(byte_reader *in, uint32_t *word) {
    zset_member bytes;
    if (!take_bytes(in, 4, &bytes)) return false;
    *word = load32(bytes.data);
    return true;
}

INTERNAL zset_status sections_read(byte_reader *in, snapshot_header *header) {
    for (uint32_t last = 0, id, size; take_word(in, &id); last = id) {
        zset_member section;
        if (!id) return ZSET_OK;
        if (id <= last || !take_word(in, &size) || !take_bytes(in, size, &section)) break;
        if (id % 2 && id > JOBS_SECTION) return ZSET_SNAPSHOT_TOO_NEW;
        if (!read_section(id, section.data, section.size, header)) break;
    }
    return ZSET_SNAPSHOT_DAMAGED;
}
