#include "model/format.h"

#include "model/journal.h"

#include <math.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

const uint8_t format_magic[] = {0x89, 'Z', 'S', 'E', 'T', '\r', '\n', 0x1a};

uint64_t format_get(const uint8_t *field, size_t width) {
    uint64_t value = 0;
    while (width--) value = value << 8 | field[width];
    return value;
}

void format_put(uint8_t *field, size_t width, uint64_t value) {
    for (size_t i = 0; i < width; i++) field[i] = (uint8_t)(value >> 8 * i);
}

uint64_t format_checksum(const uint8_t *bytes, size_t size) {
    return XXH64(bytes, size, 0);
}

static uint64_t header_checksum(const uint8_t *snapshot) {
    return format_checksum(snapshot, AT_HEADER_CHECKSUM);
}

static uint64_t entries_checksum(const uint8_t *snapshot, size_t size) {
    return format_checksum(snapshot + AT_ENTRIES, size - EMPTY_SNAPSHOT_SIZE);
}

void format_seal_header(uint8_t *snapshot) {
    format_put(snapshot + AT_HEADER_CHECKSUM, 8, header_checksum(snapshot));
}

void format_seal(uint8_t *snapshot, size_t size) {
    format_put(snapshot + AT_SIZE, 8, size);
    format_seal_header(snapshot);
    format_put(snapshot + size - CHECKSUM_SIZE, 8, entries_checksum(snapshot, size));
}

size_t format_memory_allowance(size_t size) {
    return 32 * size + 16384;
}

static bool read_limit(const uint8_t *field, int32_t *limit) {
    uint64_t value = format_get(field, 4);
    *limit = value ? (int32_t)value : ZSET_LIMIT_ZERO;
    return value <= INT32_MAX;
}

static bool read_options(const uint8_t *snapshot, model *contents) {
    zset_options options = {.size = sizeof options,
                            .scores = snapshot[AT_SCORES],
                            .members = snapshot[AT_MEMBERS],
                            .descending = snapshot[AT_DESCENDING],
                            .ties = snapshot[AT_TIES]};
    if (options.scores > 1 || options.members > 2 || options.descending > 1 || options.ties > 1 ||
        !read_limit(snapshot + AT_LISTPACK_ENTRIES, &options.listpack_entries) ||
        !read_limit(snapshot + AT_LISTPACK_VALUE, &options.listpack_value))
        return false;
    *contents = model_new(options);
    contents->next_arrival = format_get(snapshot + AT_NEXT_ARRIVAL, 8);
    return format_get(snapshot + AT_COUNT, 8) <= ZSET_MAX_MEMBERS &&
           contents->next_arrival <= (options.ties ? MAX_ARRIVALS : 0);
}

static const uint8_t *take(byte_reader *in, uint64_t size) {
    if (size > in->left) return NULL;
    in->left -= (size_t)size;
    in->next += size;
    return in->next - size;
}

static bool read_word(byte_reader *in, uint64_t *word) {
    const uint8_t *field = take(in, 8);
    if (field) *word = format_get(field, 8);
    return field;
}

static double real_of(uint64_t bits) {
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

bool format_read_real(byte_reader *in, double *real) {
    uint64_t bits;
    if (!read_word(in, &bits)) return false;
    *real = real_of(bits);
    return true;
}

/* ---- Sections ------------------------------------------------------------------------------- */

static bool read_fields(const uint8_t *bytes, size_t size, zset_options *options) {
    if (size % 2 || size < 2 || size > 14) return false;
    options->more_field_count = (int64_t)size / 2;
    for (size_t i = 0; i < size / 2; i++) {
        if (bytes[2 * i] > 1 || bytes[2 * i + 1] > 1) return false;
        options->more_fields[i] = (zset_field){bytes[2 * i], bytes[2 * i + 1]};
    }
    return true;
}

static bool read_section(uint64_t id, const uint8_t *bytes, size_t size, model *contents,
                         journal_section *journal) {
    zset_options *options = &contents->options;
    switch (id) {
    case FIELDS_SECTION: return read_fields(bytes, size, options);
    case PAYLOADS_SECTION:
        if (size != 1) return false;
        options->payloads = bytes[0];
        return bytes[0] == 1 || bytes[0] == 2;
    case TTL_SECTION:
        if (size != 9) return false;
        options->ttl = real_of(format_get(bytes, 8));
        options->own_clock = bytes[8];
        return options->ttl > 0 && bytes[8] <= 1;
    case CAP_SECTION:
        if (size != 8) return false;
        options->max_size = (int64_t)format_get(bytes, 8);
        return options->max_size > 0;
    case JOURNAL_SECTION:
        if (size != 16) return false;
        *journal = (journal_section){true, format_get(bytes, 8), format_get(bytes + 8, 8)};
        return journal->position < UINT64_C(1) << 62;
    case QUEUE_SECTION: contents->is_queue = true; return size == 0;
    default: return true;
    }
}

static zset_status read_sections(byte_reader *in, model *contents, journal_section *journal) {
    for (uint64_t previous = 0, id;; previous = id) {
        const uint8_t *field = take(in, 4);
        if (!field) return ZSET_SNAPSHOT_DAMAGED;
        id = format_get(field, 4);
        if (id == END_OF_SECTIONS) return ZSET_OK;
        if (id <= previous || !(field = take(in, 4))) return ZSET_SNAPSHOT_DAMAGED;

        size_t size = (size_t)format_get(field, 4);
        const uint8_t *bytes = take(in, size);
        if (!bytes || !read_section(id, bytes, size, contents, journal))
            return ZSET_SNAPSHOT_DAMAGED;
        if (id > QUEUE_SECTION && id % 2) return ZSET_SNAPSHOT_TOO_NEW;
    }
}

/* ---- Entries -------------------------------------------------------------------------------- */

static bool read_score(byte_reader *in, const zset_options *options, tuple *score) {
    score->count = field_count(options);
    for (size_t i = 0; i < score->count; i++) {
        uint64_t bits;
        if (!read_word(in, &bits)) return false;
        zset_score field = field_of(options, i).scores == ZSET_INTEGER_SCORES
                               ? zset_integer((int64_t)bits)
                               : zset_real(real_of(bits));
        if (isnan(field.real) || (field.real == 0 && signbit(field.real))) return false;
        score->fields[i] = field;
    }
    return true;
}

static bool read_size(byte_reader *in, uint64_t *size) {
    *size = 0;
    for (int shift = 0;; shift += 7) {
        const uint8_t *byte = take(in, 1);
        if (!byte || shift > 28 || (shift && *byte == 0)) return false;
        *size |= (uint64_t)(*byte & 0x7f) << shift;
        if (*byte < 0x80) return true;
    }
}

static bool read_bytes(byte_reader *in, uint64_t size, zset_member *bytes) {
    *bytes = (zset_member){take(in, size), (size_t)size};
    return bytes->data;
}

bool format_read_member(byte_reader *in, const model *contents, zset_member *member) {
    uint64_t size;
    return read_size(in, &size) && read_bytes(in, size, member) &&
           model_validate_member(&contents->options, *member) == ZSET_OK;
}

bool format_read_place(byte_reader *in, const model *contents, item *place) {
    const zset_options *options = &contents->options;
    *place = (item){.deadline = INFINITY};
    if (!read_score(in, options, &place->score)) return false;
    if (options->ties == ZSET_ARRIVAL_TIES &&
        (!read_word(in, &place->arrival) || place->arrival >= MAX_ARRIVALS))
        return false;
    if (contents->is_queue && (!read_word(in, &place->attempts) || !read_word(in, &place->lease)))
        return false;
    if (options->ttl && (!format_read_real(in, &place->deadline) || !(place->deadline > -INFINITY)))
        return false;
    return format_read_member(in, contents, &place->member);
}

bool format_read_entry(byte_reader *in, const model *contents, item *entry) {
    uint64_t size;
    if (!format_read_place(in, contents, entry)) return false;
    if (!contents->options.payloads) return true;
    return read_size(in, &size) && (size == 0 || read_bytes(in, size - 1, &entry->payload));
}

static bool read_entries(byte_reader *in, uint64_t count, model *contents) {
    int direction = contents->options.descending ? -1 : 1;
    item previous = {0};
    if (contents->options.max_size && count > (uint64_t)contents->options.max_size) return false;
    for (uint64_t i = 0; i < count; i++) {
        item entry;
        if (!format_read_entry(in, contents, &entry) || model_find(contents, entry.member))
            return false;
        if (contents->options.ties && entry.arrival >= contents->next_arrival) return false;
        if (i && direction * model_order(contents, &previous, &entry) >= 0) return false;
        model_insert(contents, &entry);
        previous = entry;
    }
    return in->left == 0;
}

/* ---- Whole files ---------------------------------------------------------------------------- */

static bool has_queue_options(const zset_options *options) {
    return options->scores == ZSET_FLOAT_SCORES && !options->descending &&
           options->ties == ZSET_ARRIVAL_TIES && !options->more_field_count && !options->ttl &&
           !options->max_size;
}

bool format_suits_queue(const model *contents) {
    if (!has_queue_options(&contents->options)) return false;
    for (size_t rank = 0; rank < contents->size; rank++) {
        const item *job = model_at(contents, rank, 0);
        if (isinf(job->score.fields[0].real) || (job->lease && !job->attempts)) return false;
    }
    return true;
}

zset_status format_read_snapshot(const uint8_t *snapshot, size_t size, model *contents,
                                 journal_section *journal) {
    *contents = (model){0};
    *journal = (journal_section){0};
    zset_member start = {snapshot, size < sizeof format_magic ? size : sizeof format_magic};
    if (!starts_with((zset_member){format_magic, sizeof format_magic}, start))
        return ZSET_NOT_A_SNAPSHOT;
    if (size < AT_ENTRIES) return ZSET_SNAPSHOT_TRUNCATED;
    if (format_get(snapshot + AT_HEADER_CHECKSUM, 8) != header_checksum(snapshot))
        return ZSET_SNAPSHOT_DAMAGED;

    uint64_t version = format_get(snapshot + AT_VERSION, 4),
             declared_size = format_get(snapshot + AT_SIZE, 8);
    if (version > 2) return ZSET_SNAPSHOT_TOO_NEW;
    if (size < declared_size) return ZSET_SNAPSHOT_TRUNCATED;
    if (version < 1 || !read_options(snapshot, contents)) return ZSET_SNAPSHOT_DAMAGED;
    size_t end = (size_t)declared_size;
    if (end < EMPTY_SNAPSHOT_SIZE ||
        format_get(snapshot + end - CHECKSUM_SIZE, 8) != entries_checksum(snapshot, end))
        return ZSET_SNAPSHOT_DAMAGED;

    byte_reader in = {snapshot + AT_ENTRIES, end - EMPTY_SNAPSHOT_SIZE};
    zset_status status = version == 2 ? read_sections(&in, contents, journal) : ZSET_OK;
    if (status != ZSET_OK) return status;
    if ((size > end && !journal->present) ||
        (contents->is_queue && !has_queue_options(&contents->options)))
        return ZSET_SNAPSHOT_DAMAGED;
    return read_entries(&in, format_get(snapshot + AT_COUNT, 8), contents) ? ZSET_OK
                                                                           : ZSET_SNAPSHOT_DAMAGED;
}

zset_status format_read(const uint8_t *snapshot, size_t size, model *contents) {
    journal_section journal;
    zset_status status = format_read_snapshot(snapshot, size, contents, &journal);
    if (status != ZSET_OK || !journal.present) return status;
    size_t end = (size_t)format_get(snapshot + AT_SIZE, 8);
    return journal_replay(journal, (byte_reader){snapshot + end, size - end}, contents);
}
