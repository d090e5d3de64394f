/* Sort keys: an entry as bytes that compare as it does. After the first field's key, big-endian,
 * they are the entry's own tie bytes and member (see entry/item.h). */
#include "../set/set.h"

enum { FIELD_SIZE = sizeof(uint64_t) };

static size_t score_size(const zset *set) {
    return FIELD_SIZE + set->layout.field_bytes;
}

static void store_field(entry_layout layout, unsigned char *key, unsigned field, uint64_t value) {
    store64_big(key + FIELD_SIZE * field, value ^ field_inversion(layout, field));
}

zset_status zset_encode_score(const zset *set, const zset_score *score, size_t count,
                              unsigned char *key) {
    const entry_layout layout = set->layout;
    uint64_t keys[ZSET_MAX_FIELDS];
    if (count != field_count(layout) && count != 1) return ZSET_WRONG_FIELD_COUNT;
    for (unsigned i = 0; i < field_count(layout); i++)
        TRY(key_of_score(is_integer_field(layout, i), i < count ? score[i] : zset_integer(0),
                         &keys[i]));
    for (unsigned i = 0; i < field_count(layout); i++) store_field(layout, key, i, keys[i]);
    return ZSET_OK;
}

/* Adds 1 to a big-endian number. False if it was all ones. */
static bool increment_bytes(unsigned char *bytes, size_t size) {
    while (size--)
        if (++bytes[size]) return true;
    return false;
}

/* Fields that equal a key are copied. The first that does not, or the last, makes the cut. */
zset_status zset_encode_bound(const zset *set, const zset_score *bound, size_t count, int32_t past,
                              unsigned char *key) {
    const entry_layout layout = set->layout;
    key_cut before[ZSET_MAX_FIELDS], after[ZSET_MAX_FIELDS];
    if (!count || count > field_count(layout)) return ZSET_WRONG_FIELD_COUNT;
    for (unsigned i = 0; i < count; i++) {
        TRY(key_cut_at(is_integer_field(layout, i), bound[i], false, &before[i]));
        TRY(key_cut_at(is_integer_field(layout, i), bound[i], true, &after[i]));
    }
    unsigned char bytes[FIELD_SIZE * ZSET_MAX_FIELDS] = {0};
    unsigned last = 0;
    for (; last + 1 < count && !before[last].past_all &&
           (after[last].past_all || after[last].key != before[last].key);
         last++)
        store_field(layout, bytes, last, before[last].key);

    /* In an inverted field, the keys from the cut up are the ones that come first. */
    bool inverted = field_inversion(layout, last);
    key_cut cut = !!past != inverted ? after[last] : before[last];
    if (!cut.past_all) store_field(layout, bytes, last++, cut.key);
    if (cut.past_all != inverted && !increment_bytes(bytes, FIELD_SIZE * last))
        return ZSET_NOT_FOUND;
    memcpy(key, bytes, score_size(set));
    return ZSET_OK;
}

/* The arrival number that 8 bytes stand for, which is above MAX_ARRIVALS if they are none. */
static uint64_t arrival_of(const zset *set, const unsigned char *sequence) {
    uint8_t ties[MAX_TIE_SIZE];
    memcpy(ties + set->layout.field_bytes, sequence, FIELD_SIZE);
    return set_load_arrival(set, ties);
}

static zset_status parse_key(const zset *set, zset_member key, item *entry) {
    const unsigned char *bytes = key.data;
    size_t head = FIELD_SIZE + set->layout.tie_size;
    if (key.size < head) return ZSET_CORRUPT;
    *entry = (item){load64_big(bytes), bytes + FIELD_SIZE, {bytes + head, key.size - head}};
    if (set->arrival && arrival_of(set, bytes + score_size(set)) >= MAX_ARRIVALS)
        return ZSET_CORRUPT;
    return set_check_member(set, entry->member) == ZSET_OK ? ZSET_OK : ZSET_CORRUPT;
}

zset_status zset_decode_key(const zset *set, zset_member key, zset_member *member,
                            zset_score *score) {
    const entry_layout layout = set->layout;
    if (key.size < score_size(set)) return ZSET_CORRUPT;
    item entry = {load64_big(key.data), (const uint8_t *)key.data + FIELD_SIZE, {0}};
    if (member) TRY(parse_key(set, key, &entry));
    for (unsigned i = 0; i < field_count(layout); i++)
        if (!is_integer_field(layout, i) &&
            (item_field(layout, &entry, i) < key_of_real(-INFINITY) ||
             item_field(layout, &entry, i) > key_of_real(INFINITY)))
            return ZSET_CORRUPT;
    for (unsigned i = 0; i < field_count(layout); i++)
        score[i] = score_of_key(is_integer_field(layout, i), item_field(layout, &entry, i));
    if (member) *member = entry.member;
    return ZSET_OK;
}

zset_status zset_cursor_key(const zset *set, zset_member cursor, uint32_t flags, void *buffer,
                            size_t capacity, size_t *size) {
    zset_entry entry;
    TRY(zset_cursor_entry(set, cursor, flags, buffer, capacity, &entry));

    /* That leaves the further fields just before `member`, and any sequence number at it. */
    const uint8_t *ties = (const uint8_t *)entry.member.data - set->layout.field_bytes;
    size_t rest = set->layout.tie_size + entry.member.size;
    memmove((uint8_t *)buffer + FIELD_SIZE, ties, rest);
    store64_big(buffer, key_of_stored(set_integers(set), entry.score));
    *size = FIELD_SIZE + rest;
    return ZSET_OK;
}

/* A mark differs only in the byte order of its first field. */
zset_status zset_key_at(const zset *set, size_t rank, uint32_t flags, void *buffer, size_t capacity,
                        size_t *size) {
    TRY(zset_mark(set, rank, flags, buffer, capacity, size));
    store64_big(buffer, load64(buffer));
    return ZSET_OK;
}

/* Whether another member has this one's score and sequence number. */
static bool repeats_arrival(const zset *set, item entry) {
    size_t index =
        set_index_of_gap(set, &(search_key){{entry.key, entry.extras, {"", 0}}, BEFORE_ITEM});
    if (index == set_size(set)) return false;
    item next = set_item_at(set, index);
    return !compare_through(set->layout.tie_size, &entry, &next) &&
           !member_equal(entry.member, next.member);
}

zset_status zset_put_key(zset *set, zset_member key, const zset_member *payload,
                         const double *deadline) {
    zset_score score[ZSET_MAX_FIELDS];
    zset_record record = {{0}, score, field_count(set->layout), payload, deadline};
    if (set->has_file) return ZSET_DURABLE;
    TRY(zset_decode_key(set, key, &record.member, score));
    if (!set->arrival) return zset_put(set, &record, ZSET_NX, NULL);

    item entry;
    TRY(parse_key(set, key, &entry));
    if (repeats_arrival(set, entry)) return ZSET_CORRUPT;
    uint64_t next = set->arrivals;
    zset_outcome outcome = ZSET_UNCHANGED;
    set->arrivals = set_load_arrival(set, entry.extras);
    zset_status status = zset_put(set, &record, ZSET_NX, &outcome);
    set->arrivals = outcome == ZSET_ADDED ? MAX(set->arrivals, next) : next;
    return status;
}

void zset_next_sequence(const zset *set, unsigned char sequence[8]) {
    uint8_t ties[MAX_TIE_SIZE];
    set_store_arrival(set, ties, set->arrivals);
    memcpy(sequence, ties + set->layout.field_bytes, FIELD_SIZE);
}

zset_status zset_advance_sequence(zset *set, const unsigned char sequence[8]) {
    if (set->has_file) return ZSET_DURABLE;
    if (!set->arrival) return ZSET_OK;
    uint64_t number = arrival_of(set, sequence);
    if (number > MAX_ARRIVALS) return ZSET_CORRUPT;
    set->arrivals = MAX(set->arrivals, number);
    return ZSET_OK;
}
