/* Cursors and marks. Each names an entry by value, so no write can move it. A cursor is base64url
 * of
 *
 *     [ kinds: 1 | key: 8 | further fields | the member, or the sequence number | check: 4 ]
 *
 * and a mark, which never leaves the process, is [ key: 8 | tie bytes | member ]. */
#include <math.h>

#include "../set/set.h"
#include "../util/checksum.h"

enum { CURSOR_HEAD = 9, CURSOR_CHECK = 4, CURSOR_REVERSE = 1, STACK_CURSOR = 256 };

static const char base64url[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

static uint8_t cursor_kinds(const zset *set, uint32_t flags) {
    return (uint8_t)((flags & ZSET_REVERSE ? CURSOR_REVERSE : 0) | set->descending << 1 |
                     set->arrival << 2 | set_integers(set) << 3 |
                     (set->members == ZSET_INTEGER_MEMBERS) << 4);
}

/* `text` may overlap `bytes`, if it ends no earlier. */
static void encode_text(const uint8_t *bytes, size_t size, char *text) {
    uint32_t pending = 0, bits = 0;
    for (size_t i = 0; i < size; i++) {
        pending = pending << 8 | bytes[i];
        for (bits += 8; bits >= 6; bits -= 6) *text++ = base64url[pending >> (bits - 6) & 63];
    }
    if (bits) *text++ = base64url[pending << (6 - bits) & 63];
    *text = '\0';
}

static bool decode_text(zset_member text, uint8_t *bytes) {
    uint32_t pending = 0, bits = 0;
    for (size_t i = 0; i < text.size; i++) {
        const char *digit = strchr(base64url, ((const char *)text.data)[i]);
        if (!digit || !*digit) return false;
        pending = pending << 6 | (uint32_t)(digit - base64url);
        if ((bits += 6) >= 8) *bytes++ = (uint8_t)(pending >> (bits -= 8));
    }
    return bits < 6 && !(pending & low_mask(bits));
}

/* It covers the further fields' kinds too, for which the first byte has no room. */
static uint32_t cursor_check(const zset *set, const uint8_t *bytes, size_t size) {
    const entry_layout layout = set->layout;
    return (uint32_t)checksum_of(bytes, size) ^
           (uint32_t)(layout.field_bytes << 16 | layout.inverted_fields << 8 |
                      layout.integer_fields >> 1);
}

static item item_of_rank(const zset *set, size_t rank, uint32_t flags) {
    return set_item_at(set, set_mirror(set, set_downward(set, flags), rank, 1));
}

/* The rank just after an entry that need not be in the set. */
static size_t rank_after_item(const zset *set, item last, uint32_t flags) {
    bool downward = set_downward(set, flags);
    /* A sequence number stands for its entry, whatever the member. */
    search_key gap = {last, downward ? BEFORE_ITEM : set->arrival ? AFTER_PREFIX : AFTER_ITEM};
    if (set->arrival) gap.at.member.size = 0;
    return set_mirror(set, downward, set_index_of_gap(set, &gap), 0);
}

zset_status zset_cursor_at(const zset *set, size_t rank, uint32_t flags, char *text,
                           size_t capacity, size_t *length) {
    TRY(allow_flags(flags, ZSET_REVERSE));
    if (rank >= set_size(set)) return ZSET_NOT_FOUND;
    item last = item_of_rank(set, rank, flags);
    size_t head = CURSOR_HEAD + set->layout.field_bytes;
    size_t checked = head + (set->arrival ? sizeof(uint64_t) : last.member.size);
    size_t size = checked + CURSOR_CHECK;
    *length = (4 * size + 2) / 3;
    if (capacity <= *length) return ZSET_SHORT_BUFFER;

    uint8_t *bytes = (uint8_t *)text + *length - size;
    bytes[0] = cursor_kinds(set, flags);
    store64(bytes + 1, last.key);
    member_copy(bytes + CURSOR_HEAD, (zset_member){last.extras, set->layout.field_bytes});
    if (set->arrival)
        store64(bytes + head, load64_big(last.extras + set->layout.field_bytes));
    else
        member_copy(bytes + head, last.member);
    store32(bytes + checked, cursor_check(set, bytes, checked));
    encode_text(bytes, size, text);
    return ZSET_OK;
}

zset_status zset_cursor(const zset *set, zset_range page, uint32_t flags, char *text,
                        size_t capacity, size_t *length) {
    size_t count = set_clamp(set, page), end = page.first + count;
    return zset_cursor_at(set, count && end < set_size(set) ? end - 1 : ZSET_ALL, flags, text,
                          capacity, length);
}

/* The size of the bytes that `text` encodes, or 0 if no cursor has that size. */
static size_t decoded_size(const zset *set, zset_member text) {
    size_t size = text.size / 4 * 3 + text.size % 4 * 3 / 4,
           least = CURSOR_HEAD + set->layout.field_bytes + CURSOR_CHECK;
    return size >= least && size - least <= ZSET_MAX_MEMBER_SIZE ? size : 0;
}

/* Decodes `text` into `bytes`, where `last` then points. */
static zset_status parse_cursor(const zset *set, zset_member text, uint32_t flags, uint8_t *bytes,
                                item *last) {
    size_t size = decoded_size(set, text), checked = size - CURSOR_CHECK;
    if (!size || !decode_text(text, bytes)) return ZSET_BAD_CURSOR;
    size_t head = CURSOR_HEAD + set->layout.field_bytes;
    zset_member tail = {bytes + head, checked - head};
    unsigned mismatch = bytes[0] ^ cursor_kinds(set, flags);
    if (load32(bytes + checked) != cursor_check(set, bytes, checked) ||
        mismatch & ~CURSOR_REVERSE || (set->arrival && tail.size != sizeof(uint64_t)))
        return ZSET_BAD_CURSOR;
    if (mismatch) return ZSET_CURSOR_DIRECTION;
    if (set->arrival) store64_big(bytes + head, load64(tail.data));
    *last = (item){load64(bytes + 1), bytes + CURSOR_HEAD, tail};
    return ZSET_OK;
}

zset_status zset_cursor_entry(const zset *set, zset_member cursor, uint32_t flags, void *buffer,
                              size_t capacity, zset_entry *entry) {
    item last;
    TRY(allow_flags(flags, ZSET_REVERSE));
    if (capacity < cursor.size) return ZSET_SHORT_BUFFER;
    TRY(parse_cursor(set, cursor, flags, buffer, &last));

    /* A forged cursor can hold what no set does. */
    if (!set_integers(set) &&
        (last.key < key_of_real(-INFINITY) || last.key > key_of_real(INFINITY)))
        return ZSET_BAD_CURSOR;
    if (set_check_member(set, last.member) != ZSET_OK) return ZSET_BAD_CURSOR;
    if (set->arrival) last.member.size = 0;
    *entry = (zset_entry){last.member, score_of_key(set_integers(set), last.key)};
    return ZSET_OK;
}

static zset_status rank_after(const zset *set, zset_member text, uint32_t flags, size_t *rank) {
    size_t size = decoded_size(set, text);
    uint8_t on_stack[STACK_CURSOR], *bytes = on_stack;
    if (size > STACK_CURSOR) bytes = scratch_allocate(set_allocator(set), size, 1);
    if (!bytes) return ZSET_NO_MEMORY;
    item last;
    zset_status status = parse_cursor(set, text, flags, bytes, &last);
    if (status == ZSET_OK) *rank = rank_after_item(set, last, flags);
    if (bytes != on_stack) scratch_release(set_allocator(set), bytes, size, 1);
    return status;
}

zset_status zset_find_page(const zset *set, const zset_member *after, size_t limit, uint32_t flags,
                           zset_range *range) {
    size_t first = 0;
    TRY(allow_flags(flags, ZSET_REVERSE));
    if (!limit) return ZSET_EMPTY_PAGE;
    if (after) TRY(rank_after(set, *after, flags, &first));
    *range = (zset_range){first, MIN(limit, set_size(set) - first)};
    return ZSET_OK;
}

zset_status zset_find_page_before(const zset *set, zset_member before, size_t limit, uint32_t flags,
                                  zset_range *range) {
    zset_range after;
    TRY(zset_find_page(set, &before, limit, flags, &after));
    limit = MIN(limit, after.first);
    *range = (zset_range){after.first - limit, limit};
    return ZSET_OK;
}

zset_status zset_mark(const zset *set, size_t rank, uint32_t flags, void *buffer, size_t capacity,
                      size_t *size) {
    TRY(allow_flags(flags, ZSET_REVERSE));
    if (rank >= set_size(set)) return ZSET_NOT_FOUND;
    item entry = item_of_rank(set, rank, flags);
    size_t head = sizeof entry.key + set->layout.tie_size;
    if ((*size = head + entry.member.size) > capacity) return ZSET_SHORT_BUFFER;
    store64(buffer, entry.key);
    member_copy((uint8_t *)buffer + sizeof entry.key,
                (zset_member){entry.extras, set->layout.tie_size});
    member_copy((uint8_t *)buffer + head, entry.member);
    return ZSET_OK;
}

zset_status zset_find_mark(const zset *set, zset_member mark, uint32_t flags, size_t *rank) {
    const uint8_t *bytes = mark.data;
    size_t head = sizeof(uint64_t) + set->layout.tie_size;
    TRY(allow_flags(flags, ZSET_REVERSE));
    if (mark.size < head) return ZSET_BAD_CURSOR;
    *rank = rank_after_item(set, (item){load64(bytes), bytes + 8, {bytes + head, mark.size - head}},
                            flags);
    return ZSET_OK;
}
