#include "scan.h"

INTERNAL void block_summarize(entry_layout layout, const block *in, unsigned first, unsigned end,
                              summary *sum) {
    for (unsigned i = first; i < end; i++) {
        item entry = block_item(in, i);
        summary_add(layout, sum, &entry);
    }
}

INTERNAL unsigned block_count_distinct(entry_layout layout, const block *in, unsigned end,
                                       const uint8_t *previous) {
    unsigned count = 0;
    for (unsigned i = 0; i < end; previous = block_entry(in, i++))
        count += scores_differ(layout, previous, block_entry(in, i));
    return count;
}

INLINE double deadline_at(entry_layout layout, const block *in, size_t index) {
    return load_double(entry_extras(block_at(in, block_offsets(in)[index])) + layout.tie_size);
}

INTERNAL unsigned block_first_due(entry_layout layout, const block *in, unsigned first,
                                  double time) {
    while (first < in->count && deadline_at(layout, in, first) > time) first++;
    return first;
}

INTERNAL unsigned block_seek_weight(entry_layout layout, const block *in, weight_search *search) {
    unsigned index = 0;
    while (index + 1 < in->count &&
           pass_weight(search, weight_of(layout, entry_key(block_entry(in, index)), search->scale)))
        index++;
    return index;
}

/* Two at a time, as each comparison waits for the one before. */
INLINE double earliest_between(entry_layout layout, const block *in, size_t first, size_t end) {
    double even = INFINITY, odd = first < end ? deadline_at(layout, in, end - 1) : INFINITY;
    for (size_t i = first; i + 1 < end; i += 2) {
        double one = deadline_at(layout, in, i), next = deadline_at(layout, in, i + 1);
        even = MIN(even, one);
        odd = MIN(odd, next);
    }
    return MIN(even, odd);
}

INTERNAL double block_earliest_without(entry_layout layout, const block *in, unsigned index) {
    double before = earliest_between(layout, in, 0, index);
    double after = earliest_between(layout, in, index + 1, in->count);
    return MIN(before, after);
}

INTERNAL double block_sum_without(entry_layout layout, const block *in, unsigned index,
                                  unsigned field, unsigned word) {
    double sum = 0;
    for (unsigned i = 0; i < in->count; i++) {
        item entry = block_item(in, i);
        summary_term term = term_of(layout, &entry, field);
        if (term.real_word == word && i != index) sum += term.real;
    }
    return sum;
}
