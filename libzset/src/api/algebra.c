/* Union and intersection, which fold each member's entries in the inputs into one. */
#include "algebra.h"

typedef struct {
    const zset *const *sets;
    size_t count;
    const zset_score *weights;
    zset_aggregate aggregate;
    bool is_union;
} operands;

/* One input, with its weight as a key of each field's kind. */
typedef struct {
    const operands *of;
    size_t number;
    entry_layout layout;
    uint64_t weights[ZSET_MAX_FIELDS];
} operand;

static zset_status operand_at(const operands *inputs, size_t number, operand *input) {
    input->of = inputs;
    input->number = number;
    input->layout = inputs->sets[number]->layout;
    zset_score weight = inputs->weights ? inputs->weights[number] : zset_integer(1);
    for (unsigned i = 0; i < field_count(input->layout); i++)
        TRY(key_of_score(is_integer_field(input->layout, i), weight, &input->weights[i]));
    return ZSET_OK;
}

/* A result's arrival numbers go input by input, and within one by rank. */
static uint64_t arrival_from(size_t input, size_t rank) {
    return (uint64_t)input << 31 | rank;
}

/* Adds an input's payloads and expiry to a result's options. */
static zset_status merge_options(const record_state *input, zset_options *options) {
    if (input->payloads && options->payloads && input->payloads != options->payloads)
        return ZSET_MIXED_PAYLOADS;
    if (input->payloads) options->payloads = input->payloads;
    if (!input->ttl) return ZSET_OK;
    if (options->ttl) return input->own_clock == options->own_clock ? ZSET_OK : ZSET_MIXED_CLOCKS;
    options->ttl = INFINITY;
    options->own_clock = input->own_clock;
    return ZSET_OK;
}

static zset_status create_result(const operands *inputs, zset **result) {
    if (inputs->count && (inputs->aggregate < ZSET_SUM || inputs->aggregate > ZSET_COUNT))
        return ZSET_BAD_AGGREGATE;
    TRY(check_inputs(inputs->sets, inputs->count));
    zset_options options = set_options(inputs->sets[0]);
    if (inputs->aggregate == ZSET_COUNT && options.more_field_count) return ZSET_SEVERAL_FIELDS;
    options.max_size = 0;
    double time = -INFINITY;
    for (size_t i = 0; i < inputs->count; i++) {
        operand input;
        TRY(operand_at(inputs, i, &input));
        if (!inputs->sets[i]->has_records) continue;
        TRY(merge_options(inputs->sets[i]->records, &options));
        /* The earliest, so that no member that is alive in its input is due in the result. */
        double own = inputs->sets[i]->records->time;
        if (isfinite(own) && (own < time || !isfinite(time))) time = own;
    }
    TRY(set_create(&options, result));
    if ((*result)->arrival) (*result)->arrivals = arrival_from(inputs->count, 0);
    if ((*result)->has_records) (*result)->records->time = time;
    return ZSET_OK;
}

/* ---- Folding ---- */

INLINE uint64_t key_or_zero(double value) {
    return isnan(value) ? KEY_OF_ZERO : key_of_real(value);
}

INLINE zset_status multiply_key(bool integers, uint64_t weight, uint64_t *key) {
    int64_t exact;
    if (!integers)
        *key = key_or_zero(real_of_key(*key) * real_of_key(weight));
    else if (__builtin_mul_overflow(integer_of_key(*key), integer_of_key(weight), &exact))
        return ZSET_OVERFLOW;
    else
        *key = key_of_integer(exact);
    return ZSET_OK;
}

INLINE zset_status add_key(bool integers, uint64_t total, uint64_t *key) {
    if (integers) return key_increment(true, total, key, zset_integer(0));
    *key = key_or_zero(real_of_key(total) + real_of_key(*key));
    return ZSET_OK;
}

/* Folds an entry's score into a row, which has none yet if `is_first`. */
INLINE zset_status fold_score(const operand *input, const item *entry, const staging *stage,
                              staged *row, bool is_first, bool *changed) {
    const entry_layout layout = input->layout;
    const zset_aggregate aggregate = input->of->aggregate;
    const item total = staged_item(stage, row);
    uint64_t keys[ZSET_MAX_FIELDS];
    unsigned i = 0;
    do {
        keys[i] = aggregate == ZSET_COUNT ? input->weights[i] : item_field(layout, entry, i);
        if (aggregate != ZSET_COUNT)
            TRY(multiply_key(is_integer_field(layout, i), input->weights[i], &keys[i]));
        if (!is_first && (aggregate == ZSET_SUM || aggregate == ZSET_COUNT))
            TRY(add_key(is_integer_field(layout, i), item_field(layout, &total, i), &keys[i]));
    } while (++i < field_count(layout));
    uint8_t fields[MAX_TIE_SIZE];
    item folded = {encode_fields(layout, keys, fields), fields, entry->member};
    int order = is_first ? 0 : score_compare(layout, &folded, &total);
    *changed = is_first || (aggregate == ZSET_MIN   ? order < 0
                            : aggregate == ZSET_MAX ? order > 0
                                                    : order != 0);
    if (!*changed) return ZSET_OK;
    row->key = folded.key;
    member_copy(staged_extras(stage, row), (zset_member){fields, layout.field_bytes});
    return ZSET_OK;
}

/* The same for its payload and its deadline. */
INLINE void fold_extras(const operand *input, const item *entry, const staging *stage,
                        const staged *row, bool is_first) {
    if (stage->layout.payloads && (is_first || !staged_payload(stage, row).data))
        staged_set_payload(stage, row, extras_payload(input->layout, entry->extras));
    if (!stage->layout.deadlines) return;
    const item total = staged_item(stage, row);
    double deadline = item_deadline(input->layout, entry);
    if (is_first || (deadline > item_deadline(stage->layout, &total)) == input->of->is_union)
        write_deadline(stage->layout, staged_extras(stage, row), deadline);
}

/* ---- Union ---- */

static zset_status unite_input(const zset *result, staging *stage, const operand *input) {
    chunk some;
    uint64_t hashes[CHUNK];
    size_t rank = 0;
    for (walk over = walk_range(input->of->sets[input->number], EVERYTHING, 0);
         next_chunk(&over, &some);) {
        TRY(staging_prepare(stage, some.members, some.count, hashes));
        for (size_t i = 0; i < some.count; i++, rank++) {
            bool added, changed;
            staged *row = staging_put(stage, some.members[i], hashes[i], &added);
            TRY(fold_score(input, &some.items[i], stage, row, added, &changed));
            fold_extras(input, &some.items[i], stage, row, added);
            if (result->arrival && changed)
                set_store_arrival(result, staged_extras(stage, row),
                                  arrival_from(input->number, rank));
        }
    }
    return ZSET_OK;
}

static zset_status gather_union(const zset *result, staging *stage, const void *source) {
    const operands *inputs = source;
    for (size_t number = 0; number < inputs->count; number++) {
        operand input;
        TRY(operand_at(inputs, number, &input));
        TRY(unite_input(result, stage, &input));
    }
    return ZSET_OK;
}

zset_status zset_union(const zset *const *sets, size_t count, const zset_score *weights,
                       zset_aggregate aggregate, zset **result) {
    operands inputs = {sets, count, weights, aggregate, true};
    zset *set;
    TRY(create_result(&inputs, &set));
    size_t largest = 0, total = 0;
    for (size_t i = 0; i < count; i++) {
        largest = MAX(largest, set_size(sets[i]));
        total = MIN(total + set_size(sets[i]), ZSET_MAX_MEMBERS);
    }
    return fill_staged(set, MIN(total, 2 * largest), total, gather_union, &inputs, result);
}

/* ---- Intersection ---- */

static size_t smallest_input(const operands *inputs) {
    size_t smallest = 0;
    for (size_t i = 1; i < inputs->count; i++)
        if (set_size(inputs->sets[i]) < set_size(inputs->sets[smallest])) smallest = i;
    return smallest;
}

/* Keeps the members of one input that all the others hold. */
static void keep_common(chunk *some, const operands *inputs, size_t walked) {
    for (size_t input = 0; input < inputs->count && some->count; input++)
        if (input != walked) filter_by_set(some, inputs->sets[input], true);
}

/* Folds one input into the rows of a chunk of members that it holds. */
static zset_status intersect_input(const zset *result, const staging *stage, const operand *input,
                                   const chunk *some, staged *rows) {
    const zset *set = input->of->sets[input->number];
    lookup found[CHUNK];
    set_find_many(set, some->members, some->count, found);
    for (size_t i = 0; i < some->count; i++) {
        item entry = entry_item(found[i].entry);
        bool changed;
        TRY(fold_score(input, &entry, stage, &rows[i], input->number == 0, &changed));
        fold_extras(input, &entry, stage, &rows[i], input->number == 0);
        if (!result->arrival || !changed) continue;
        size_t rank = set_mirror(set, set->descending, set_index_of(set, &found[i]), 1);
        set_store_arrival(result, staged_extras(stage, &rows[i]),
                          arrival_from(input->number, rank));
    }
    return ZSET_OK;
}

static zset_status gather_intersection(const zset *result, staging *stage, const void *source) {
    const operands *inputs = source;
    size_t walked = smallest_input(inputs);
    chunk some;
    for (walk over = walk_upward(inputs->sets[walked]); next_chunk(&over, &some);) {
        keep_common(&some, inputs, walked);
        staged *rows = staging_append(stage, some.members, some.count);
        for (size_t number = 0; number < inputs->count && some.count; number++) {
            operand input;
            TRY(operand_at(inputs, number, &input));
            TRY(intersect_input(result, stage, &input, &some, rows));
        }
    }
    return ZSET_OK;
}

zset_status zset_intersection(const zset *const *sets, size_t count, const zset_score *weights,
                              zset_aggregate aggregate, zset **result) {
    operands inputs = {sets, count, weights, aggregate, false};
    zset *set;
    TRY(create_result(&inputs, &set));
    size_t most = set_size(sets[smallest_input(&inputs)]);
    return fill_staged(set, most, most, gather_intersection, &inputs, result);
}

zset_status zset_intersection_size(const zset *const *sets, size_t count, size_t limit,
                                   size_t *size) {
    operands inputs = {.sets = sets, .count = count};
    TRY(check_inputs(sets, count));
    size_t walked = smallest_input(&inputs), total = 0;
    chunk some;
    for (walk over = walk_upward(sets[walked]); total < limit && next_chunk(&over, &some);) {
        keep_common(&some, &inputs, walked);
        total += some.count;
    }
    *size = MIN(total, limit);
    return ZSET_OK;
}
