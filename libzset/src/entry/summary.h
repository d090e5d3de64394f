/* What a range of entries adds up to: its earliest deadline and, in a set that keeps totals, how
 * many distinct scores start in it and the sum of each field.
 *
 * A sum has three parts. Whole numbers are summed exactly, as their low and their high 32 bits, so
 * that neither part can overflow and a removal can subtract. Other floats are summed apart. That
 * part is never subtracted from, which would leave the rounding errors of scores that are gone: it
 * is added up afresh. */
#ifndef ZSET_SUMMARY_H
#define ZSET_SUMMARY_H

#include "item.h"

typedef union {
    int64_t integer;
    double real;
} summary_word;

/* The index of each word. Those of a sum repeat for each field. */
enum { EARLIEST, DISTINCT, SUM_LOW, SUM_HIGH, SUM_REST, SUM_WORDS = 3 };

typedef struct {
    summary_word words[SUM_LOW + SUM_WORDS * ZSET_MAX_FIELDS];
} summary;

/* How many of the words a set uses. */
INLINE unsigned summary_size(entry_layout layout) {
    return layout.totals ? SUM_LOW + SUM_WORDS * field_count(layout) : layout.deadlines;
}

INLINE bool is_real_word(unsigned index) {
    return index == EARLIEST || (index >= SUM_LOW && (index - SUM_LOW) % SUM_WORDS == 2);
}

/* The summary of no entries. */
INLINE void summary_clear(entry_layout layout, summary *sum) {
    memset(sum, 0, summary_size(layout) * sizeof *sum->words);
    sum->words[EARLIEST].real = INFINITY;
}

INLINE void summary_word_merge(unsigned index, summary_word *into, summary_word more) {
    if (index == EARLIEST)
        into->real = MIN(into->real, more.real);
    else if (is_real_word(index))
        into->real += more.real;
    else
        into->integer += more.integer;
}

/* Adds an entry, but for whether its score is distinct. */
ALWAYS_INLINE void summary_add(entry_layout layout, summary *sum, const item *entry);

/* A field's sum, or ZSET_OVERFLOW. */
INTERNAL zset_status summary_sum(entry_layout layout, const summary *sum, unsigned field,
                                 zset_score *score);

/* The first field's sum from its three words, which are `stride` apart, as a double. */
INLINE double summary_weight(const summary_word *low, size_t stride) {
    int64_t high = low[stride].integer + (low->integer >> 32);
    return (double)high * 0x1p32 + (double)(uint32_t)low->integer + low[2 * stride].real;
}

#endif
