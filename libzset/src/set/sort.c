#include "sort.h"

/* Records are sorted by one word at a time, kept beside their handles: the key first, and then,
 * among those that it leaves tied, the stamp or one piece of the member after another. */
typedef struct __attribute__((packed, aligned(4))) {
    uint64_t word;
    handle record;
} sortable;

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, FEW = IF_TINY(3, 24), PIECE = 7 };

static void insertion_sort(sortable *rows, size_t count) {
    for (size_t i = 1; i < count; i++) {
        sortable row = rows[i];
        size_t at = i;
        for (; at > 0 && rows[at - 1].word > row.word; at--) rows[at] = rows[at - 1];
        rows[at] = row;
    }
}

/* A radix sort from the top, whose digits divide the range that the words really span. */
static void sort_by_word(sortable *rows, sortable *spare, size_t count) {
    if (count <= FEW) {
        insertion_sort(rows, count);
        return;
    }
    uint64_t low = UINT64_MAX, high = 0;
    for (size_t i = 0; i < count; i++) {
        low = MIN(low, rows[i].word);
        high = MAX(high, rows[i].word);
    }
    if (low == high) return;

    unsigned shift = MAX(bit_length(high - low), DIGIT_BITS) - DIGIT_BITS;
    uint32_t next[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++) next[((rows[i].word - low) >> shift) + 1]++;
    for (unsigned digit = 1; digit < DIGITS; digit++) next[digit] += next[digit - 1];
    for (size_t i = 0; i < count; i++) spare[next[(rows[i].word - low) >> shift]++] = rows[i];
    memcpy(rows, spare, count * sizeof *rows);

    for (uint32_t digit = 0, start = 0; digit < DIGITS; start = next[digit++])
        if (next[digit] - start > 1) sort_by_word(rows + start, spare, next[digit] - start);
}

/* Seven bytes of the member and how many are left, so that equal words mean more to come. */
static uint64_t tie_word(const records *store, handle record, size_t offset) {
    if (store->arrival) return record_stamp(store, record);
    zset_member member = record_member(store, record);
    return (member_window(member, offset) & ~low_mask(8)) | MIN(member.size - offset, PIECE + 1);
}

static void load_tie_words(const records *store, sortable *rows, size_t count, size_t offset) {
    for (size_t i = 0; i < count; i++) rows[i].word = tie_word(store, rows[i].record, offset);
}

/* Sorts by the words, and then each group of equal words by what follows `offset`. A group of
 * more than half is left to the outer loop, which keeps the recursion shallow. */
static void sort_groups(const records *store, sortable *rows, sortable *spare, size_t count,
                        size_t offset) {
    for (; count > 1; offset += PIECE) {
        sort_by_word(rows, spare, count);
        size_t major_start = 0, major_count = 0;
        for (size_t start = 0, end = 1; start < count; start = end++) {
            while (end < count && rows[end].word == rows[start].word) end++;
            if (end - start == 1) continue;
            load_tie_words(store, rows + start, end - start, offset);
            if (end - start <= count / 2) {
                sort_groups(store, rows + start, spare, end - start, offset + PIECE);
            } else {
                major_start = start;
                major_count = end - start;
            }
        }
        rows += major_start;
        count = major_count;
    }
}

INTERNAL bool sort_records(const records *store, handle *handles, size_t count) {
    const zset_allocator *allocator = store->pool.owner->allocator;
    sortable *rows = scratch_allocate(allocator, count, 2 * sizeof *rows);
    if (!rows) return false;
    for (size_t i = 0; i < count; i++)
        rows[i] = (sortable){record_key(store, handles[i]), handles[i]};
    sort_groups(store, rows, rows + count, count, 0);
    for (size_t i = 0; i < count; i++) handles[i] = rows[i].record;
    scratch_release(allocator, rows, count, 2 * sizeof *rows);
    return true;
}
