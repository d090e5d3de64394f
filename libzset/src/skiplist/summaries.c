/* Summaries in the lanes. In a set that has deadlines or keeps totals, a run has a row for each
 * word of a summary, with a column for each child. They are kept as prefix counts are: a write
 * changes one column in each run above its leaf. */
#include "../block/scan.h"
#include "node.h"

INLINE size_t rows_size(size_t count) {
    return count * ROW * sizeof(summary_word);
}

/* The entries beside a leaf's index `before` and from `after` on; NULL at an end of the list. */
static const uint8_t *entry_before(const skiplist *list, const leaf *in, unsigned before) {
    if (before) return block_entry(&in->block, before - 1);
    if (in == list->head) return NULL;
    const block *previous = skiplist_neighbour(&in->block, true);
    return block_entry(previous, previous->count - 1U);
}

static position position_after(const skiplist *list, leaf *in, unsigned after) {
    if (after < in->block.count) return (position){&in->block, after};
    return (position){in == list->tail ? NULL : skiplist_neighbour(&in->block, false), 0};
}

/* ---- Adding summaries up ---- */

/* One word, over a run's children from `first` up to `end`. */
static summary_word merge_row(const run *in, unsigned word, unsigned first, unsigned end) {
    const summary_word *row = in->summaries[word];
    if (!is_real_word(word)) {
        int64_t total = 0;
        for (unsigned slot = first; slot < end; slot++) total += row[slot].integer;
        return (summary_word){.integer = total};
    }
    /* Two at a time, as each step waits for the one before. */
    summary_word totals[2] = {{.real = word == EARLIEST ? INFINITY : 0}, totals[0]};
    for (unsigned slot = first; slot + 1 < end; slot += 2) {
        summary_word_merge(word, &totals[0], row[slot]);
        summary_word_merge(word, &totals[1], row[slot + 1]);
    }
    if (first < end && (end - first) % 2) summary_word_merge(word, &totals[0], row[end - 1]);
    summary_word_merge(word, &totals[0], totals[1]);
    return totals[0];
}

static void merge_children(entry_layout layout, const run *in, unsigned first, unsigned end,
                           summary *sum) {
    for (unsigned word = 0; word < summary_size(layout); word++)
        summary_word_merge(word, &sum->words[word], merge_row(in, word, first, end));
}

INTERNAL void node_summarize(const skiplist *list, const node *any, summary *sum) {
    const entry_layout layout = list->dict.layout;
    summary_clear(layout, sum);
    if (any->lane) {
        merge_children(layout, as_run(any), 0, any->count, sum);
        return;
    }
    const block *in = &as_leaf(any)->block;
    block_summarize(layout, in, 0, in->count, sum);
    if (layout.totals)
        sum->words[DISTINCT].integer =
            block_count_distinct(layout, in, in->count, entry_before(list, as_leaf(any), 0));
}

INTERNAL void summaries_refresh(const skiplist *list, const node *any) {
    summary sum;
    node_summarize(list, any, &sum);
    for (unsigned word = 0; word < summary_size(list->dict.layout); word++)
        any->parent->summaries[word][any->slot] = sum.words[word];
}

/* ---- The rows' memory ---- */

INTERNAL bool summaries_reserve(skiplist *list, run *any, unsigned size) {
    if (size <= any->summary_size) return true;
    void *grown = counted_resize(&list->dict.pool->memory, any->summaries,
                                 rows_size(any->summary_size), rows_size(size));
    if (!grown) return false;
    any->summaries = grown;
    memset(any->summaries + any->summary_size, 0, rows_size(size - any->summary_size));
    any->summary_size = (uint8_t)size;
    return true;
}

INTERNAL void summaries_release(skiplist *list, run *any) {
    counted_release(&list->dict.pool->memory, any->summaries, rows_size(any->summary_size));
}

INTERNAL void summaries_move(const skiplist *list, run *to, unsigned at, const run *from,
                             unsigned first, unsigned count) {
    for (unsigned word = 0; word < summary_size(list->dict.layout); word++)
        memmove(to->summaries[word] + at, from->summaries[word] + first,
                count * sizeof(summary_word));
}

static bool reserve_under(skiplist *list, node *any, unsigned size) {
    for (unsigned slot = 0; any->lane > 1 && slot < any->count; slot++)
        if (!reserve_under(list, as_run(any)->children[slot], size)) return false;
    return !any->lane || summaries_reserve(list, as_run(any), size);
}

INTERNAL void summaries_refresh_under(const skiplist *list, const node *any) {
    for (unsigned slot = 0; any->lane && slot < any->count; slot++) {
        summaries_refresh_under(list, as_run(any)->children[slot]);
        summaries_refresh(list, as_run(any)->children[slot]);
    }
}

INTERNAL bool skiplist_keep_totals(skiplist *list) {
    entry_layout layout = list->dict.layout;
    layout.totals = true;
    if (!reserve_under(list, list->top, summary_size(layout))) return false;
    end_pop_streak(list);
    list->dict.layout = layout;
    summaries_refresh_under(list, list->top);
    return true;
}

/* ---- One entry that comes or goes ---- */

/* Adds to a word of a leaf, and of each run above it. */
INLINE void add_to_word(const node *any, unsigned word, int64_t change) {
    for (; change && any->parent; any = &any->parent->node)
        any->parent->summaries[word][any->slot].integer += change;
}

/* A score is counted as distinct at its first entry. So an entry that has none of its score before
 * it adds one to its leaf, and takes one from the leaf of an equal score that follows. Makes the
 * second change, times `sign`, and returns whether the first is due. */
static bool change_distinct(const skiplist *list, leaf *in, unsigned before, unsigned after,
                            const item *entry, int sign) {
    const entry_layout layout = list->dict.layout;
    const uint8_t *previous = entry_before(list, in, before);
    item other = previous ? entry_item(previous) : *entry;
    if (previous && !score_compare(layout, &other, entry)) return false;
    position next = position_after(list, in, after);
    if (!next.in) return true;
    other = block_item(next.in, next.index);
    if (score_compare(layout, &other, entry)) return true;
    if (next.in == &in->block) return false;
    add_to_word(&leaf_of(next.in)->node, DISTINCT, -sign);
    return true;
}

/* Whether abbreviations alone show that neither neighbour has an entry's score. */
INLINE bool stands_alone(const skiplist *list, const leaf *in, unsigned before, unsigned after,
                         const item *entry) {
    if (in->node.codec.tie_bits || !before || after >= in->block.count) return false;
    int16_t abbrev = leaf_abbreviate(list, in, (search_key){{.key = entry->key}, BEFORE_KEY});
    return in->abbrevs[before - 1] != abbrev && in->abbrevs[after] != abbrev;
}

/* Adds or subtracts what is exact in a field. Returns the field's term. */
INLINE summary_term change_sum(entry_layout layout, const leaf *in, const item *entry,
                               unsigned field, int64_t sign) {
    summary_term term = term_of(layout, entry, field);
    add_to_word(&in->node, SUM_WORDS * field + SUM_LOW, sign * (uint32_t)term.whole);
    add_to_word(&in->node, SUM_WORDS * field + SUM_HIGH, sign * (term.whole >> 32));
    return term;
}

INLINE void change_count(const skiplist *list, leaf *in, unsigned before, unsigned after,
                         const item *entry, int sign) {
    if (stands_alone(list, in, before, after, entry) ||
        change_distinct(list, in, before, after, entry, sign))
        add_to_word(&in->node, DISTINCT, sign);
}

/* Stores a leaf's word, and adds that word up afresh in each run above it, as far as it changes. */
static void store_word(const node *any, unsigned word, summary_word value) {
    for (; any->parent; any = &any->parent->node) {
        summary_word *stored = &any->parent->summaries[word][any->slot];
        if (word == EARLIEST && stored->real == value.real) return;
        *stored = value;
        if (any->parent->node.parent)
            value = merge_row(any->parent, word, 0, any->parent->node.count);
    }
}

INLINE void add_deadline(const leaf *in, double deadline) {
    for (const node *any = &in->node; any->parent; any = &any->parent->node) {
        double *earliest = &any->parent->summaries[EARLIEST][any->slot].real;
        if (*earliest <= deadline) break;
        *earliest = deadline;
    }
}

INLINE void remove_deadline(entry_layout layout, const leaf *in, unsigned index, double deadline) {
    const node *own = &in->node;
    if (own->parent && deadline < INFINITY &&
        deadline == own->parent->summaries[EARLIEST][own->slot].real)
        store_word(own, EARLIEST,
                   (summary_word){.real = block_earliest_without(layout, &in->block, index)});
}

INTERNAL void skiplist_note_deadline(const skiplist *list, dict_match found, double deadline) {
    const entry_layout layout = list->dict.layout;
    item old = entry_item(found.entry);
    remove_deadline(layout, leaf_of(found.in), index_in_leaf(found), item_deadline(layout, &old));
    add_deadline(leaf_of(found.in), deadline);
}

INTERNAL void summaries_add(const skiplist *list, leaf *in, unsigned before, unsigned after,
                            const item *entry) {
    const entry_layout layout = list->dict.layout;
    if (layout.deadlines) add_deadline(in, item_deadline(layout, entry));
    if (!layout.totals) return;
    change_count(list, in, before, after, entry, 1);
    for (unsigned field = 0; field < field_count(layout); field++) {
        summary_term term = change_sum(layout, in, entry, field, 1);
        for (const node *any = &in->node; term.real_word && any->parent; any = &any->parent->node)
            any->parent->summaries[term.real_word][any->slot].real += term.real;
    }
}

INTERNAL void summaries_remove(const skiplist *list, leaf *in, unsigned index) {
    const entry_layout layout = list->dict.layout;
    const node *own = &in->node;
    if (!own->parent) return;
    item entry = block_item(&in->block, index);
    if (layout.deadlines) remove_deadline(layout, in, index, item_deadline(layout, &entry));
    if (!layout.totals) return;
    change_count(list, in, index, index + 1, &entry, -1);
    for (unsigned field = 0; field < field_count(layout); field++) {
        unsigned word = change_sum(layout, in, &entry, field, -1).real_word;
        if (word)
            store_word(
                own, word,
                (summary_word){.real = block_sum_without(layout, &in->block, index, field, word)});
    }
}

INTERNAL void summaries_refresh_around(const skiplist *list, leaf *in) {
    position next = position_after(list, in, in->block.count);
    for (const node *any = &in->node; any->parent; any = &any->parent->node)
        summaries_refresh(list, any);
    for (const node *any = next.in ? &leaf_of(next.in)->node : NULL; any && any->parent;
         any = &any->parent->node)
        summaries_refresh(list, any);
}

/* ---- Queries ---- */

static void summarize_under(entry_layout layout, const node *any, int32_t first, int32_t end,
                            summary *sum) {
    if (!any->lane) {
        block_summarize(layout, &as_leaf(any)->block, (unsigned)first, (unsigned)end, sum);
        return;
    }
    /* The children at the two ends, and those that lie whole between them. */
    const int32_t *counts = as_run(any)->prefix_counts;
    unsigned low = row32_lower_bound(counts, first + 1) - 1,
             high = row32_lower_bound(counts, end) - 1;
    summarize_under(layout, as_run(any)->children[low], first - counts[low],
                    MIN(end, counts[low + 1]) - counts[low], sum);
    if (low == high) return;
    merge_children(layout, as_run(any), low + 1, high, sum);
    summarize_under(layout, as_run(any)->children[high], 0, end - counts[high], sum);
}

INTERNAL void skiplist_summarize(const skiplist *list, size_t first, size_t end, summary *sum) {
    ASSERT(first < end && !list->pops.from_head);
    summarize_under(list->dict.layout, list->top, (int32_t)first, (int32_t)end, sum);
}

INTERNAL size_t skiplist_count_distinct(const skiplist *list, position last) {
    const leaf *in = leaf_of(last.in);
    size_t count =
        block_count_distinct(list->dict.layout, last.in, last.index + 1, entry_before(list, in, 0));
    for (const node *any = &in->node; any->parent; any = &any->parent->node)
        count += (size_t)merge_row(any->parent, DISTINCT, 0, any->slot).integer;
    return count;
}

INTERNAL size_t skiplist_seek_weight(const skiplist *list, weight_search *search) {
    size_t index = 0;
    const node *here = list->top;
    while (here->lane) {
        const run *in = as_run(here);
        unsigned slot = 0;
        const summary_word *low = &in->summaries[0][0] + SUM_LOW * ROW;
        while (slot + 1 < here->count &&
               pass_weight(search, summary_weight(low + slot, ROW, search->scale)))
            slot++;
        index += (size_t)in->prefix_counts[slot];
        here = in->children[slot];
    }
    return index + block_seek_weight(list->dict.layout, &as_leaf(here)->block, search);
}

INTERNAL double skiplist_earliest(const skiplist *list) {
    const node *top = list->top;
    if (top->lane) return merge_row(as_run(top), EARLIEST, 0, top->count).real;
    return block_earliest_without(list->dict.layout, &as_leaf(top)->block,
                                  as_leaf(top)->block.count);
}

INTERNAL size_t skiplist_first_due(const skiplist *list, double time) {
    size_t index = 0;
    const node *here = list->top;
    while (here->lane) {
        const run *in = as_run(here);
        unsigned slot = 0;
        while (slot < here->count && in->summaries[EARLIEST][slot].real > time) slot++;
        if (slot == here->count) return list->size;
        index += (size_t)in->prefix_counts[slot];
        here = in->children[slot];
    }
    return index + block_first_due(list->dict.layout, &as_leaf(here)->block, 0, time);
}
