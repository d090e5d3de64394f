/* The sections of format 2, which hold the options that format 1 lacks. */
#include "format.h"

enum { FIELDS_SECTION = 1, PAYLOADS_SECTION = 3, EXPIRY_SECTION = 5, CAP_SECTION = 7 };

/* Returns where the section's own bytes go. */
static uint8_t *begin_section(uint8_t **at, uint32_t id, uint32_t size) {
    store32(*at, id);
    store32(*at + 4, size);
    *at += 8 + size;
    return *at - size;
}

INTERNAL size_t sections_write(const zset_options *options, uint8_t bytes[MAX_SECTIONS_SIZE]) {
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
    if (at == bytes) return 0;
    store32(at, 0);
    return (size_t)(at + 4 - bytes);
}

/* False if it is damaged. */
static bool read_section(uint32_t id, const uint8_t *bytes, size_t size, zset_options *options) {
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
    default: return true;
    }
}

INTERNAL zset_status sections_read(const uint8_t **at, const uint8_t *end, zset_options *options) {
    for (uint32_t last = 0, id;; last = id) {
        if (end - *at < 4) return ZSET_SNAPSHOT_DAMAGED;
        id = load32(*at);
        *at += 4;
        if (!id) return ZSET_OK;
        if (id <= last || end - *at < 4 || load32(*at) > (size_t)(end - *at) - 4)
            return ZSET_SNAPSHOT_DAMAGED;
        if (id % 2 && id > CAP_SECTION) return ZSET_SNAPSHOT_TOO_NEW;
        size_t size = load32(*at);
        if (!read_section(id, *at + 4, size, options)) return ZSET_SNAPSHOT_DAMAGED;
        *at += 4 + size;
    }
}
