/* Nothing in a snapshot is trusted: a checksum catches accidents, not forgeries. */
#include "../set/builder.h"
#include "snapshot.h"

enum { READ_AHEAD = 4096 };

/* With arrival ties, no two entries may have both the same score and the same number. */
INLINE bool is_in_order(const zset *set, item before, item after) {
    if (set->arrival) before.member.size = after.member.size = 0;
    return item_compare(set->layout, &before, &after) < 0;
}

static zset_status put_entries(builder *build, byte_reader in, size_t count, bool with_jobs) {
    const zset *set = build->set;
    uint8_t fixed[2][MAX_FIXED_SIZE];
    item entry, last = {0};
    for (size_t i = 0; i < count; i++, last = entry) {
        zset_member payload = {0};
        prefetch(in.at + MIN(in.end - in.at, READ_AHEAD));
        if (!take_place(&in, set, with_jobs, set->arrivals, &entry, fixed[i % 2]) ||
            (set->layout.payloads && !take_payload(&in, &payload)) ||
            (i && !is_in_order(set, last, entry)))
            return ZSET_SNAPSHOT_DAMAGED;
        TRY(builder_put(build, entry, payload));
    }
    return in.at == in.end ? ZSET_OK : ZSET_SNAPSHOT_DAMAGED;
}

static zset_status fill_from_bytes(zset *set, byte_reader in, const snapshot_header *header) {
    size_t count = (size_t)header->count;
    if (count >
            (size_t)(in.end - in.at) / (stored_fixed_size(set->layout, header->with_jobs) + 1) ||
        (set->has_records && count > set->records->max_size))
        return ZSET_SNAPSHOT_DAMAGED;
    set->arrivals = header->arrivals;
    builder build;
    zset_status status = builder_begin(&build, set, count, true);
    if (status == ZSET_OK) status = put_entries(&build, in, count, header->with_jobs);
    status = builder_finish(&build, status);
    return status == ZSET_CORRUPT ? ZSET_SNAPSHOT_DAMAGED : status;
}

INTERNAL zset_status snapshot_read(zset_member file, const zset_allocator *allocator, bool as_jobs,
                                   snapshot_header *header, zset **set) {
    const uint8_t *bytes = file.data;
    bool has_sections;
    TRY(header_read(bytes, file.size, file.size, header, &has_sections));
    byte_reader in = {bytes + HEADER_SIZE, bytes + header->size - TRAILER_SIZE};
    if (load64(in.end) != checksum_of(in.at, (size_t)(in.end - in.at)))
        return ZSET_SNAPSHOT_DAMAGED;
    if (has_sections) TRY(sections_read(&in, header));
    bool suits_queue = options_suit_queue(&header->options);
    if ((file.size != header->size && !header->has_journal) || (header->with_jobs && !suits_queue))
        return ZSET_SNAPSHOT_DAMAGED;
    if (as_jobs && !suits_queue) return ZSET_NOT_A_QUEUE;

    zset *fresh;
    header->options.allocator = allocator;
    TRY((as_jobs ? set_create_for_jobs : set_create)(&header->options, &fresh));
    return set_hand_over(fresh, fill_from_bytes(fresh, in, header), set);
}
