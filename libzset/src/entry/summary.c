#include "summary.h"

ALWAYS_INLINE void summary_add(entry_layout layout, summary *sum, const item *entry) {
    if (layout.deadlines)
        summary_word_merge(EARLIEST, sum->words,
                           (summary_word){.real = item_deadline(layout, entry)});
    for (unsigned field = 0; layout.totals && field < field_count(layout); field++) {
        summary_term term = term_of(layout, entry, field);
        if (term.real_word) {
            sum->words[term.real_word].real += term.real;
        } else {
            sum->words[SUM_WORDS * field + SUM_LOW].integer += (uint32_t)term.whole;
            sum->words[SUM_WORDS * field + SUM_HIGH].integer += term.whole >> 32;
        }
    }
}

INTERNAL zset_status summary_sum(entry_layout layout, const summary *sum, unsigned field,
                                 zset_score *score) {
    const summary_word *words = sum->words + SUM_WORDS * field;
    if (!is_integer_field(layout, field)) {
        double real = summary_weight(words + SUM_LOW, 1, 1);
        *score = zset_real(isnan(real) ? 0 : real);
        return ZSET_OK;
    }
    int64_t high = words[SUM_HIGH].integer + (words[SUM_LOW].integer >> 32);
    if (high != (int32_t)high) return ZSET_OVERFLOW;
    *score = zset_integer(high * ((int64_t)1 << 32) + (uint32_t)words[SUM_LOW].integer);
    return ZSET_OK;
}
