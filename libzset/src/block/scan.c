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

INTERNAL unsigned block_first_due(entry_layout layout, const block *in, unsigned first,
                                  double time) {
    for (; first < in->count; first++) {
        item entry = block_item(in, first);
        if (item_deadline(layout, &entry) <= time) break;
    }
    return first;
}

INTERNAL unsigned block_seek_weight(entry_layout layout, const block *in, weight_search *search) {
    unsigned index = 0;
    while (index + 1 < in->count &&
           pass_weight(search, weight_of(layout, entry_key(block_entry(in, index)), search->scale)))
        index++;
    return index;
}

INTERNAL double block_earliest_without(entry_layout layout, const block *in, unsigned index,
                                       double least) {
    double earliest = INFINITY;
    for (unsigned i = 0; i < in->count && earliest > least; i++) {
        item entry = block_item(in, i);
        double deadline = i == index ? INFINITY : item_deadline(layout, &entry);
        earliest = MIN(earliest, deadline);
    }
    return earliest;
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
