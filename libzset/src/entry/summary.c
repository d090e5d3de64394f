#include "summary.h"

ALWAYS_INLINE void summary_add(entry_layout layout, summary *sum, const item *entry) {
    if (layout.deadlines)
        summary_word_merge(EARLIEST, sum->words,
                           (summary_word){.real = item_deadline(layout, entry)});
    for (unsigned field = 0; layout.totals && field < field_count(layout); field++) {
        summary_word *words = sum->words + SUM_WORDS * field;
        uint64_t key = item_field(layout, entry, field);
        int64_t whole = integer_of_key(key);
        if (!is_integer_field(layout, field)) {
            double real = real_of_key(key);
            whole = fabs(real) < 0x1p63 ? (int64_t)real : 0;
            if ((double)whole != real) {
                words[SUM_REST].real += real;
                continue;
            }
        }
        words[SUM_LOW].integer += (uint32_t)whole;
        words[SUM_HIGH].integer += whole >> 32;
    }
}

INTERNAL zset_status summary_sum(entry_layout layout, const summary *sum, unsigned field,
                                 zset_score *score) {
    const summary_word *words = sum->words + SUM_WORDS * field;
    if (!is_integer_field(layout, field)) {
        double real = summary_weight(words + SUM_LOW, 1);
        *score = zset_real(isnan(real) ? 0 : real);
        return ZSET_OK;
    }
    int64_t high = words[SUM_HIGH].integer + (words[SUM_LOW].integer >> 32);
    if (high != (int32_t)high) return ZSET_OVERFLOW;
    *score = zset_integer(high * ((int64_t)1 << 32) + (uint32_t)words[SUM_LOW].integer);
    return ZSET_OK;
}
