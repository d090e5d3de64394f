/* What a range of entries adds up to: its earliest deadline and, in a set that keeps totals, how
 * many distinct scores start in it and the sum of each field.
 *
 * A sum has four parts. Whole numbers are summed exactly, as their low and their high 32 bits, so
 * that neither part can overflow and a removal can subtract. Other floats are summed apart. That
 * part is never subtracted from, which would leave the rounding errors of scores that are gone: it
 * is added up afresh. Huge floats have a part too, scaled down so that it does not overflow. */
#ifndef ZSET_SUMMARY_H
#define ZSET_SUMMARY_H

#include "item.h"

typedef union {
    int64_t integer;
    double real;
} summary_word;

/* The index of each word. Those of a sum repeat for each field. */
enum { EARLIEST, DISTINCT, SUM_LOW, SUM_HIGH, SUM_REST, SUM_HUGE, SUM_WORDS = 4 };

#define HUGE_UNIT 0x1p64

typedef struct {
    summary_word words[SUM_LOW + SUM_WORDS * ZSET_MAX_FIELDS];
} summary;

/* How many of the words a set uses. */
INLINE unsigned summary_size(entry_layout layout) {
    return layout.totals ? SUM_LOW + SUM_WORDS * field_count(layout) : layout.deadlines;
}

INLINE bool is_real_word(unsigned index) {
    return index == EARLIEST || (index >= SUM_LOW && (index - SUM_LOW) % SUM_WORDS >= 2);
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

/* What one field of one entry adds: a whole number, or a float to one word. */
typedef struct {
    int64_t whole;
    double real;
    unsigned real_word; /* 0 for none */
} summary_term;

INLINE summary_term term_of(entry_layout layout, const item *entry, unsigned field) {
    uint64_t key = item_field(layout, entry, field);
    if (is_integer_field(layout, field)) return (summary_term){integer_of_key(key), 0, 0};
    double real = real_of_key(key);
    if (fabs(real) < 0x1p63 && (double)(int64_t)real == real)
        return (summary_term){(int64_t)real, 0, 0};
    return fabs(real) < 0x1p960 ? (summary_term){0, real, SUM_WORDS * field + SUM_REST}
                                : (summary_term){0, real / HUGE_UNIT, SUM_WORDS * field + SUM_HUGE};
}

/* Adds an entry, but for whether its score is distinct. */
ALWAYS_INLINE void summary_add(entry_layout layout, summary *sum, const item *entry);

/* A field's sum, or ZSET_OVERFLOW. */
INTERNAL zset_status summary_sum(entry_layout layout, const summary *sum, unsigned field,
                                 zset_score *score);

/* A field's sum from its words, which are `stride` apart, times a power of two. */
INLINE double summary_weight(const summary_word *low, size_t stride, double scale) {
    int64_t high = low[stride].integer + (low->integer >> 32);
    double whole = (double)high * 0x1p32 + (double)(uint32_t)low->integer;
    return (whole + low[2 * stride].real) * scale + low[3 * stride].real * (HUGE_UNIT * scale);
}

/* An entry's first field, times a power of two. */
INLINE double weight_of(entry_layout layout, uint64_t key, double scale) {
    return (is_integer_field(layout, 0) ? (double)integer_of_key(key) : real_of_key(key)) * scale;
}

/* A search for the entry at which the sum of the weights passes `point`. */
typedef struct {
    double scale, point;
    double before; /* the weight of the entries that it has passed */
} weight_search;

/* Passes over the next weight, unless the point lies in it. */
INLINE bool pass_weight(weight_search *search, double weight) {
    if (search->point < search->before + weight) return false;
    search->before += weight;
    return true;
}

#endif
