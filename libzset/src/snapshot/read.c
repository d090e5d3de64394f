/* Nothing in a snapshot is trusted: a checksum catches accidents, not forgeries. */
#include "../set/builder.h"
#include "format.h"

enum { READ_AHEAD = 4096 };

typedef struct {
    const uint8_t *at, *end;
    size_t count;
} entry_bytes;

/* Checks the first `known` bytes, up to a whole header, of a snapshot of `size`. */
static zset_status check_header(const uint8_t *header, size_t known, uint64_t size) {
    if (!bytes_equal(header, (const uint8_t *)SNAPSHOT_MAGIC, MIN(known, MAGIC_SIZE)))
        return ZSET_NOT_A_SNAPSHOT;
    if (known < HEADER_SIZE) return ZSET_SNAPSHOT_TRUNCATED;
    if (load64(header + AT_HEADER_CHECKSUM) != checksum_of(header, AT_HEADER_CHECKSUM))
        return ZSET_SNAPSHOT_DAMAGED;
    if (load32(header + AT_VERSION) > LATEST_VERSION) return ZSET_SNAPSHOT_TOO_NEW;
    if (size < load64(header + AT_SIZE)) return ZSET_SNAPSHOT_TRUNCATED;

    bool valid = load32(header + AT_VERSION) != 0 && size == load64(header + AT_SIZE) &&
                 size >= HEADER_SIZE + TRAILER_SIZE && header[AT_SCORES] <= 1 &&
                 header[AT_MEMBERS] <= ZSET_INTEGER_MEMBERS && header[AT_DESCENDING] <= 1 &&
                 header[AT_TIES] <= 1 && load32(header + AT_LISTPACK_ENTRIES) <= INT32_MAX &&
                 load32(header + AT_LISTPACK_VALUE) <= INT32_MAX &&
                 load64(header + AT_COUNT) <= ZSET_MAX_MEMBERS &&
                 load64(header + AT_ARRIVALS) <= (header[AT_TIES] ? MAX_ARRIVALS : 0);
    return valid ? ZSET_OK : ZSET_SNAPSHOT_DAMAGED;
}

INLINE bool take_varint(entry_bytes *in, uint64_t *value) {
    *value = 0;
    for (unsigned shift = 0; in->at < in->end && shift < 7 * LONGEST_VARINT; shift += 7) {
        uint8_t byte = *in->at++;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return byte || !shift;
    }
    return false;
}

INLINE bool take_bytes(entry_bytes *in, uint64_t size, zset_member *value) {
    if (size > (size_t)(in->end - in->at)) return false;
    *value = (zset_member){in->at, (size_t)size};
    in->at += size;
    return true;
}

/* All but the payload. The entry's extras go into `fixed`. */
INLINE bool take_entry(const zset *set, entry_bytes *in, item *entry, uint8_t *fixed) {
    const entry_layout layout = set->layout;
    const uint8_t *head = in->at;
    uint64_t keys[ZSET_MAX_FIELDS], size;
    if ((size_t)(in->end - head) < fixed_entry_size(set)) return false;
    for (unsigned i = 0; i < field_count(layout); i++)
        if (!key_of_bits(is_integer_field(layout, i), load64(head + 8 * i), &keys[i])) return false;
    entry->key = encode_fields(layout, keys, fixed);
    entry->extras = fixed;
    if (set->arrival) {
        uint64_t arrival = load64(head + 8 + layout.field_bytes);
        if (arrival >= set->arrivals) return false;
        set_store_arrival(set, fixed, arrival);
    }
    if (layout.deadlines) {
        double deadline = load_double(head + 8 + layout.tie_size);
        if (!(deadline > -INFINITY)) return false;
        write_deadline(layout, fixed, deadline);
    }
    in->at += fixed_entry_size(set);
    return take_varint(in, &size) && take_bytes(in, size, &entry->member) &&
           set_check_member(set, entry->member) == ZSET_OK;
}

static bool take_payload(entry_bytes *in, zset_member *payload) {
    uint64_t size;
    return take_varint(in, &size) &&
           (!size || (size - 1 <= ZSET_MAX_PAYLOAD_SIZE && take_bytes(in, size - 1, payload)));
}

/* With arrival ties, no two entries may have both the same score and the same number. */
INLINE bool is_in_order(const zset *set, item before, item after) {
    if (set->arrival) before.member.size = after.member.size = 0;
    return item_compare(set->layout, &before, &after) < 0;
}

static zset_status put_entries(builder *build, entry_bytes in) {
    const zset *set = build->set;
    uint8_t fixed[2][MAX_FIXED_SIZE];
    item entry, last = {0};
    for (size_t i = 0; i < in.count; i++, last = entry) {
        zset_member payload = {0};
        prefetch(in.at + MIN(in.end - in.at, READ_AHEAD));
        if (!take_entry(set, &in, &entry, fixed[i % 2]) ||
            (set->layout.payloads && !take_payload(&in, &payload)) ||
            (i && !is_in_order(set, last, entry)))
            return ZSET_SNAPSHOT_DAMAGED;
        TRY(builder_put(build, entry, payload));
    }
    return in.at == in.end ? ZSET_OK : ZSET_SNAPSHOT_DAMAGED;
}

static zset_status fill_from_bytes(zset *set, entry_bytes in) {
    if (in.count > (size_t)(in.end - in.at) / (fixed_entry_size(set) + 1) ||
        (set->has_records && in.count > set->records->max_size))
        return ZSET_SNAPSHOT_DAMAGED;
    builder build;
    zset_status status = builder_begin(&build, set, in.count, true);
    if (status == ZSET_OK) status = put_entries(&build, in);
    status = builder_finish(&build, status);
    return status == ZSET_CORRUPT ? ZSET_SNAPSHOT_DAMAGED : status;
}

zset_status zset_deserialize(const void *data, size_t size, const zset_allocator *allocator,
                             zset **set) {
    const uint8_t *header = data;
    TRY(check_header(header, size, size));
    zset_options options = {
        .size = sizeof options,
        .scores = header[AT_SCORES],
        .members = header[AT_MEMBERS],
        .descending = header[AT_DESCENDING],
        .ties = header[AT_TIES],
        .listpack_entries = option_of_limit(load32(header + AT_LISTPACK_ENTRIES)),
        .listpack_value = option_of_limit(load32(header + AT_LISTPACK_VALUE)),
        .allocator = allocator,
    };
    entry_bytes in = {header + HEADER_SIZE, header + size - TRAILER_SIZE,
                      (size_t)load64(header + AT_COUNT)};
    if (load64(in.end) != checksum_of(in.at, (size_t)(in.end - in.at)))
        return ZSET_SNAPSHOT_DAMAGED;
    if (load32(header + AT_VERSION) > 1) TRY(sections_read(&in.at, in.end, &options));
    zset *fresh;
    TRY(set_create(&options, &fresh));
    fresh->arrivals = load64(header + AT_ARRIVALS);
    return set_hand_over(fresh, fill_from_bytes(fresh, in), set);
}

static zset_status read_snapshot(int file, uint64_t size, const zset_allocator *allocator,
                                 zset **set) {
    uint8_t header[HEADER_SIZE];
    size_t got = sizeof header;
    TRY(file_read(file, header, &got));
    TRY(check_header(header, got, size));

    uint8_t *bytes = size == (size_t)size ? scratch_allocate(allocator, (size_t)size, 1) : NULL;
    if (!bytes) return ZSET_NO_MEMORY;
    memcpy(bytes, header, HEADER_SIZE);
    got = (size_t)size - HEADER_SIZE;
    zset_status status = file_read(file, bytes + HEADER_SIZE, &got);
    if (status == ZSET_OK) status = zset_deserialize(bytes, HEADER_SIZE + got, allocator, set);
    scratch_release(allocator, bytes, (size_t)size, 1);
    return status;
}

zset_status zset_load(const char *path, const zset_allocator *allocator, zset **set) {
    int file;
    uint64_t size;
    if (!allocator) allocator = default_allocator();
    if (!allocator->allocate || !allocator->release) return ZSET_BAD_OPTIONS;
    TRY(file_open(path, &file, &size));
    zset_status status = read_snapshot(file, size, allocator, set);
    file_close(file);
    return status;
}
