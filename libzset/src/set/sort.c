/* Rows are sorted by one word at a time: the key first, and then, among those that it leaves tied,
 * one piece after another of the tie bytes and the member. A piece stands in the key's place while
 * it is sorted by. */
#include "sort.h"

enum { MAX_DIGIT_BITS = IF_TINY(3, 11), FEW_ROWS = IF_TINY(3, 16), PIECE = 7 };

static void insertion_sort(staged *rows, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (rows[i - 1].key <= rows[i].key) continue;
        staged row = rows[i];
        size_t at = i;
        for (; at > 0 && rows[at - 1].key > row.key; at--) rows[at] = rows[at - 1];
        rows[at] = row;
    }
}

/* Orders rows by the digit (key - low) >> shift. It has its own frame, for its counts' sake. */
NOINLINE void distribute(staged *rows, staged *spare, size_t count, uint64_t low, unsigned shift,
                         unsigned bits) {
    uint32_t next[(1 << MAX_DIGIT_BITS) + 1];
    memset(next, 0, (((size_t)1 << bits) + 1) * sizeof *next);
    for (size_t i = 0; i < count; i++) next[((rows[i].key - low) >> shift) + 1]++;
    for (unsigned digit = 1; digit < 1U << bits; digit++) next[digit] += next[digit - 1];
    for (size_t i = 0; i < count; i++) spare[next[(rows[i].key - low) >> shift]++] = rows[i];
    memcpy(rows, spare, count * sizeof *rows);
}

/* A radix sort from the top, whose digits divide the range that the keys really span. It leaves
 * groups of few rows unsorted, for one insertion sort over them all. */
static void radix_sort(staged *rows, staged *spare, size_t count) {
    if (count <= FEW_ROWS) return;
    uint64_t low = UINT64_MAX, high = 0;
    bool is_sorted = true;
    for (size_t i = 0; i < count; i++) {
        is_sorted &= rows[i].key >= high;
        low = MIN(low, rows[i].key);
        high = MAX(high, rows[i].key);
    }
    if (is_sorted) return;
    unsigned bits = MIN(bit_length(count) + 1, MAX_DIGIT_BITS);
    unsigned shift = MAX(bit_length(high - low), bits) - bits;
    distribute(rows, spare, count, low, shift, bits);

    for (size_t start = 0; shift && start + FEW_ROWS < count;) {
        uint64_t digit = (rows[start].key - low) >> shift;
        size_t end = start + 1;
        if ((rows[start + FEW_ROWS].key - low) >> shift == digit) {
            for (end = start + FEW_ROWS; end < count && (rows[end].key - low) >> shift == digit;)
                end++;
            radix_sort(rows + start, spare, end - start);
        }
        start = end;
    }
}

static size_t tie_pieces_size(const staging *stage) {
    return (stage->layout.tie_size + PIECE - 1U) / PIECE * PIECE;
}

/* Seven bytes and how many are left, so that equal pieces mean more to come. Tie bytes all have one
 * size, so the member's pieces can simply follow theirs. */
static uint64_t piece_of(const staging *stage, const staged *row, size_t offset) {
    size_t tie_pieces = tie_pieces_size(stage);
    if (offset < tie_pieces)
        return member_window((zset_member){staged_extras(stage, row), stage->layout.tie_size},
                             offset) >>
               8;
    offset -= tie_pieces;
    return (member_window(staged_member(row), offset) & ~low_mask(8)) |
           MIN(row->size - offset, PIECE + 1);
}

static void load_pieces(const staging *stage, staged *rows, size_t count, size_t offset) {
    enum { AHEAD = 16 };
    for (size_t i = 0; i < count; i++) {
        prefetch(rows[MIN(i + AHEAD, count - 1)].member);
        rows[i].key = piece_of(stage, &rows[i], offset);
    }
}

static size_t end_of_group(const staged *rows, size_t count, size_t start) {
    size_t end = start + 1;
    while (end < count && rows[end].key == rows[start].key) end++;
    return end;
}

static void sort_by_key(staged *rows, staged *spare, size_t count) {
    radix_sort(rows, spare, count);
    insertion_sort(rows, count);
}

/* Whether the piece at `offset` ends its member. */
static bool is_last_piece(const staging *stage, size_t offset, uint64_t piece) {
    return offset >= tie_pieces_size(stage) && (piece & low_mask(8)) <= PIECE;
}

/* Sorts rows that are equal before `offset`, or returns false for two that are equal throughout. A
 * group of more than half of them is left to the outer loop, which keeps the recursion shallow. */
static bool sort_by_pieces(const staging *stage, staged *rows, staged *spare, size_t count,
                           size_t offset) {
    for (; count > 1; offset += PIECE) {
        load_pieces(stage, rows, count, offset);
        sort_by_key(rows, spare, count);
        size_t major_start = 0, major_count = 0;
        for (size_t start = 0, end; start < count; start = end) {
            end = end_of_group(rows, count, start);
            if (end - start == 1) continue;
            if (is_last_piece(stage, offset, rows[start].key)) return false;
            if (end - start > count / 2) {
                major_start = start;
                major_count = end - start;
            } else if (!sort_by_pieces(stage, rows + start, spare, end - start, offset + PIECE)) {
                return false;
            }
        }
        rows += major_start;
        count = major_count;
    }
    return true;
}

INTERNAL bool sort_staged_with(staging *stage, staged *spare) {
    staged *rows = stage->rows;
    sort_by_key(rows, spare, stage->count);
    for (size_t start = 0, end; start < stage->count; start = end) {
        uint64_t key = rows[start].key;
        end = end_of_group(rows, stage->count, start);
        if (end - start == 1) continue;
        if (!sort_by_pieces(stage, rows + start, spare, end - start, 0)) return false;
        for (size_t i = start; i < end; i++) rows[i].key = key;
    }
    return true;
}

INTERNAL bool sort_staged(staging *stage) {
    staged *spare = NULL;
    if (stage->count > FEW_ROWS &&
        !(spare = scratch_allocate(stage->allocator, stage->count, sizeof *spare)))
        return false;
    sort_staged_with(stage, spare);
    scratch_release(stage->allocator, spare, stage->count, sizeof *spare);
    return true;
}
