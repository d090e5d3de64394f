#include "model/format.h"

#include <math.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static const uint8_t magic[] = {0x89, 'Z', 'S', 'E', 'T', '\r', '\n', 0x1a};

uint64_t format_get(const uint8_t *field, size_t width) {
    uint64_t value = 0;
    while (width--) value = value << 8 | field[width];
    return value;
}

void format_put(uint8_t *field, size_t width, uint64_t value) {
    for (size_t i = 0; i < width; i++) field[i] = (uint8_t)(value >> 8 * i);
}

__attribute__((nonnull)) static uint64_t header_checksum(const uint8_t *snapshot) {
    return XXH64(snapshot, AT_HEADER_CHECKSUM, 0);
}

__attribute__((nonnull)) static uint64_t entries_checksum(const uint8_t *snapshot, size_t size) {
    return XXH64(snapshot + AT_ENTRIES, size - EMPTY_SNAPSHOT_SIZE, 0);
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
    return contents->next_arrival <= (options.ties ? UINT64_C(1) << 62 : 0);
}

typedef struct {
    const uint8_t *next;
    size_t left;
} reader;

static const uint8_t *take(reader *in, uint64_t size) {
    if (size > in->left) return NULL;
    in->left -= (size_t)size;
    in->next += size;
    return in->next - size;
}

static bool read_word(reader *in, uint64_t *word) {
    const uint8_t *field = take(in, 8);
    if (field) *word = format_get(field, 8);
    return field;
}

static bool read_score(reader *in, const zset_options *options, zset_score *score) {
    uint64_t bits;
    if (!read_word(in, &bits)) return false;
    if (options->scores == ZSET_INTEGER_SCORES)
        score->integer = (int64_t)bits;
    else
        memcpy(&score->real, &bits, sizeof bits);
    return !isnan(score->real) && !(score->real == 0 && signbit(score->real));
}

static bool read_member(reader *in, zset_member *member) {
    uint64_t size = 0;
    for (int shift = 0;; shift += 7) {
        const uint8_t *byte = take(in, 1);
        if (!byte || shift > 28 || (shift && *byte == 0)) return false;
        size |= (uint64_t)(*byte & 0x7f) << shift;
        if (*byte < 0x80) break;
    }
    *member = (zset_member){take(in, size), (size_t)size};
    return member->data;
}

static bool read_entry(reader *in, const model *contents, item *entry) {
    if (!read_score(in, &contents->options, &entry->score)) return false;
    if (contents->options.ties == ZSET_ARRIVAL_TIES &&
        (!read_word(in, &entry->arrival) || entry->arrival >= contents->next_arrival))
        return false;
    return read_member(in, &entry->member) &&
           model_validate_member(&contents->options, entry->member) == ZSET_OK;
}

static bool read_entries(reader *in, uint64_t count, model *contents) {
    int direction = contents->options.descending ? -1 : 1;
    item previous = {0};
    for (uint64_t i = 0; i < count; i++) {
        item entry = {0};
        if (!read_entry(in, contents, &entry) || model_find(contents, entry.member)) return false;
        if (i && direction * model_order(contents, &previous, &entry) >= 0) return false;
        model_insert(contents, &entry);
        previous = entry;
    }
    return in->left == 0;
}

zset_status format_read(const uint8_t *snapshot, size_t size, model *contents) {
    *contents = (model){0};
    zset_member start = {snapshot, size < sizeof magic ? size : sizeof magic};
    if (!starts_with((zset_member){magic, sizeof magic}, start)) return ZSET_NOT_A_SNAPSHOT;
    if (size < AT_ENTRIES) return ZSET_SNAPSHOT_TRUNCATED;
    if (format_get(snapshot + AT_HEADER_CHECKSUM, 8) != header_checksum(snapshot))
        return ZSET_SNAPSHOT_DAMAGED;

    uint64_t version = format_get(snapshot + AT_VERSION, 4),
             declared_size = format_get(snapshot + AT_SIZE, 8);
    if (version > 1) return ZSET_SNAPSHOT_TOO_NEW;
    if (size < declared_size) return ZSET_SNAPSHOT_TRUNCATED;
    if (version < 1 || !read_options(snapshot, contents)) return ZSET_SNAPSHOT_DAMAGED;
    if (size > declared_size || size < EMPTY_SNAPSHOT_SIZE ||
        format_get(snapshot + size - CHECKSUM_SIZE, 8) != entries_checksum(snapshot, size))
        return ZSET_SNAPSHOT_DAMAGED;

    reader in = {snapshot + AT_ENTRIES, size - EMPTY_SNAPSHOT_SIZE};
    return read_entries(&in, format_get(snapshot + AT_COUNT, 8), contents) ? ZSET_OK
                                                                           : ZSET_SNAPSHOT_DAMAGED;
}
