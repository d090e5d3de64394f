/* An entry as the engine passes it around, and the one order that every structure keeps: by key,
 * then by tie bytes, then by member. It always ascends; a descending set is read backwards. */
#ifndef ZSET_ITEM_H
#define ZSET_ITEM_H

#include <math.h>

#include "../util/bytes.h"
#include "score.h"

/* Tie bytes order equal keys ahead of the member. They are the keys of the score's further fields,
 * and then, with arrival ties, a sequence number. They compare as bytes, so each is big-endian, and
 * a field that runs against the first is inverted. */
enum {
    MAX_TIE_SIZE = ZSET_MAX_FIELDS * sizeof(uint64_t),
    MAX_FIXED_SIZE = MAX_TIE_SIZE + sizeof(double),
};

/* What the entries of one set have in common. entry.h draws one. */
typedef struct {
    uint8_t field_bytes; /* the tie bytes that are part of the score */
    uint8_t tie_size;
    uint8_t fixed_size; /* the tie bytes, and the deadline or the job */
    bool payloads;
    uint8_t integer_fields, inverted_fields; /* a bit for each */
    bool deadlines, totals;                  /* what the lanes keep: see summary.h */
} entry_layout;

/* The layout of a set that has no extras but arrival ties, and no totals. As the compiler then sees
 * the zeros, it drops all that they rule out. */
INLINE entry_layout plain_layout(entry_layout layout) {
    return (entry_layout){.tie_size = layout.tie_size, .fixed_size = layout.tie_size};
}

/* It borrows its extras, which start with the tie bytes, and its member. */
typedef struct {
    uint64_t key;
    const uint8_t *extras;
    zset_member member;
} item;

/* Field by field: an assignment would load 16 bytes at once, which stalls on two recent stores. */
INLINE item item_copy(const item *from) {
    return (item){from->key, from->extras, {from->member.data, from->member.size}};
}

/* ---- Fields and deadlines ---- */

INLINE unsigned field_count(entry_layout layout) {
    unsigned count = 1 + layout.field_bytes / 8U;
    ASSERT(count > 0 && count <= ZSET_MAX_FIELDS);
    return count;
}

INLINE bool is_integer_field(entry_layout layout, unsigned field) {
    return layout.integer_fields >> field & 1;
}

/* All ones for a field that is inverted. */
INLINE uint64_t field_inversion(entry_layout layout, unsigned field) {
    return -(uint64_t)(layout.inverted_fields >> field & 1);
}

/* A field's key. */
INLINE uint64_t item_field(entry_layout layout, const item *entry, unsigned field) {
    if (!field) return entry->key;
    return load64_big(entry->extras + 8 * (field - 1)) ^ field_inversion(layout, field);
}

/* Stores the keys of all fields but the first, which it returns. */
INLINE uint64_t encode_fields(entry_layout layout, const uint64_t *keys, uint8_t *extras) {
    for (unsigned field = 1; field < field_count(layout); field++)
        store64_big(extras + 8 * (field - 1), keys[field] ^ field_inversion(layout, field));
    return keys[0];
}

INLINE double item_deadline(entry_layout layout, const item *entry) {
    return layout.deadlines ? load_double(entry->extras + layout.tie_size) : INFINITY;
}

INLINE void write_deadline(entry_layout layout, uint8_t *extras, double deadline) {
    store_double(extras + layout.tie_size, deadline);
}

/* ---- Jobs: what an entry of a queue has in place of a deadline ---- */

typedef struct {
    uint64_t attempts, lease;
    double delay_end; /* on the monotonic clock, or INFINITY if it follows Unix time. Not saved */
} job_state;

INLINE bool has_jobs(entry_layout layout) {
    return layout.fixed_size == layout.tie_size + sizeof(job_state);
}

INLINE job_state item_job(entry_layout layout, const item *entry) {
    job_state job;
    memcpy(&job, entry->extras + layout.tie_size, sizeof job);
    return job;
}

INLINE void write_job(entry_layout layout, uint8_t *extras, job_state job) {
    memcpy(extras + layout.tie_size, &job, sizeof job);
}

/* ---- The order ---- */

typedef enum {
    BEFORE_KEY, /* before every entry with this key; the rest of the item is not read */
    BEFORE_ITEM,
    AFTER_ITEM,
    AFTER_PREFIX, /* after every entry that equals the item but for a longer member */
} bound_kind;

/* A gap between entries. */
typedef struct {
    item at;
    bound_kind kind;
} search_key;

/* By key, and then by the first `size` tie bytes. */
INLINE int compare_through(size_t size, const item *a, const item *b) {
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    for (size_t at = 0; at < size; at += 8) {
        uint64_t x = load64_big(a->extras + at), y = load64_big(b->extras + at);
        if (x != y) return x < y ? -1 : 1;
    }
    return 0;
}

INLINE int score_compare(entry_layout layout, const item *a, const item *b) {
    return compare_through(layout.field_bytes, a, b);
}

INLINE int item_compare(entry_layout layout, const item *a, const item *b) {
    int order = compare_through(layout.tie_size, a, b);
    return order ? order : member_compare(a->member, b->member);
}

INLINE bool item_precedes(entry_layout layout, item entry, const search_key *gap) {
    if (gap->kind == BEFORE_KEY) return entry.key < gap->at.key;
    if (gap->kind == AFTER_PREFIX) entry.member.size = MIN(entry.member.size, gap->at.member.size);
    return item_compare(layout, &entry, &gap->at) < (gap->kind != BEFORE_ITEM);
}

/* The first bytes that order equal keys. */
INLINE zset_member item_tiebreak(entry_layout layout, const item *entry) {
    return layout.tie_size ? (zset_member){entry->extras, layout.tie_size} : entry->member;
}

#endif
