/* The vectors' calls on single members and batches of them. */
#include "vectors/run.h"

#include <stdio.h>

/* Whether 1.0's calls can make this write. */
static bool is_plain(const vector_run *run, const zset_record *record) {
    return zset_field_count(run->set) == 1 && record->field_count == 1 && !record->payload &&
           !record->deadline;
}

static zset_record scored_record(vector_run *run, score_fields fields) {
    zset_record record = record_argument(run);
    record.score = fields;
    record.field_count = as_fields(argument(run, 2), fields);
    return record;
}

static zset_status add(vector_run *run) {
    score_fields fields;
    zset_record record = scored_record(run, fields);
    zset_outcome outcome;
    zset_status status = is_plain(run, &record)
                             ? zset_add(run->set, record.member, fields[0], run->flags, &outcome)
                             : zset_put(run->set, &record, run->flags, &outcome);
    if (!status) answer_outcome(run, outcome);
    return status;
}

static zset_status add_records(vector_run *run, const zset_record *records, size_t count) {
    zset_entry *entries = scratch(run, count, sizeof *entries);
    size_t plain = 0, added, updated;
    for (; plain < count && is_plain(run, &records[plain]); plain++)
        entries[plain] = (zset_entry){records[plain].member, records[plain].score[0]};
    zset_status status =
        count && plain == count
            ? zset_add_many(run->set, entries, count, run->flags, &added, &updated)
            : zset_put_many(run->set, records, count, run->flags, &added, &updated, NULL);
    if (status) return status;
    answer_size(run, added);
    answer_size(run, updated);
    return ZSET_OK;
}

/* What a record of a batch points to. */
typedef struct {
    char name[24];
    score_fields fields;
    zset_member payload;
} row;

static zset_status add_many(vector_run *run) {
    size_t count = run->step.arguments.count / 2;
    zset_record *records = scratch(run, count, sizeof *records);
    row *rows = scratch(run, count, sizeof *rows);
    vector_value *payloads = option(run, "payloads");
    const double *deadline = deadline_option(run);
    for (size_t i = 0; i < count; i++) {
        size_t fields = as_fields(argument(run, 2 * i + 2), rows[i].fields);
        records[i] = (zset_record){as_member(argument(run, 2 * i + 1)), rows[i].fields, fields,
                                   NULL, deadline};
        if (!payloads || is_nil(&payloads[i])) continue;
        rows[i].payload = as_member(&payloads[i]);
        records[i].payload = &rows[i].payload;
    }
    return add_records(run, records, count);
}

static zset_score filled_score(const vector_run *run, int64_t steps) {
    const vector_value *start = option(run, "start"), *step = option(run, "step");
    if ((start && start->kind == VALUE_REAL) || (step && step->kind == VALUE_REAL))
        return zset_real((start ? start->real : 0) + (step ? step->real : 1) * (double)steps);
    return zset_integer((start ? start->integer : 0) + (step ? step->integer : 1) * steps);
}

static zset_status fill(vector_run *run) {
    size_t count = as_size(argument(run, 1)), fields = zset_field_count(run->set);
    zset_record *records = scratch(run, count, sizeof *records);
    row *rows = scratch(run, count, sizeof *rows);
    const double *deadline = deadline_option(run);
    bool is_packed = options_of(run->set).members == ZSET_INTEGER_MEMBERS;
    for (size_t i = 0; i < count; i++) {
        int64_t number = integer_option(run, "first", 0) + (int64_t)i;
        int64_t steps =
            number * integer_option(run, "stride", 1) % integer_option(run, "period", INT64_MAX);
        char *name = rows[i].name;
        (void)snprintf(name, sizeof rows[i].name, "m%04lld", (long long)number);
        zset_member member =
            is_packed ? zset_pack_integer(number, (unsigned char *)name) : zset_text(name);
        rows[i].fields[0] = filled_score(run, steps);
        for (size_t field = 1; field < fields; field++)
            rows[i].fields[field] = zset_integer(number % 3);
        records[i] = (zset_record){member, rows[i].fields, fields, NULL, deadline};
    }
    return add_records(run, records, count);
}

/* Through a copy, since a batch may not borrow its members from the set that it goes into. */
static zset_status update(vector_run *run) {
    zset *source;
    zset_status status = zset_copy(*slot_named(run, argument(run, 1)->text), &source);
    if (status) return status;
    size_t count = zset_size(source), fields = zset_field_count(source);
    zset_record *records = scratch(run, count, sizeof *records);
    zset_columns read = {.members = scratch(run, count, sizeof(zset_member)),
                         .scores = scratch(run, count * fields, sizeof(zset_score))};
    status = zset_read_columns(source, (zset_range){0, ZSET_ALL}, 0, &read, count, &count);
    for (size_t i = 0; i < count; i++)
        records[i] = (zset_record){read.members[i], read.scores + i * fields, fields, NULL, NULL};
    if (!status) status = zset_put_many(run->set, records, count, 0, NULL, NULL, NULL);
    zset_free(source);
    return status;
}

static zset_status incr(vector_run *run) {
    score_fields by, result;
    zset_record record = scored_record(run, by);
    zset_status status = is_plain(run, &record)
                             ? zset_incr(run->set, record.member, by[0], run->flags, result)
                             : zset_put_incr(run->set, &record, run->flags, result);
    if (!status) answer_score(run, result);
    return or_nil(run, status);
}

static zset_status scores(vector_run *run) {
    size_t count, fields = zset_field_count(run->set);
    const zset_member *members = member_arguments(run, &count);
    zset_score *results = scratch(run, count * fields, sizeof *results);
    uint8_t *found = scratch(run, count, sizeof *found);
    zset_status status = fields == 1 ? zset_get_many(run->set, members, count, results, found)
                                     : zset_get_columns(run->set, members, count,
                                                        &(zset_columns){.scores = results}, found);
    for (size_t i = 0; !status && i < count; i++) {
        if (found[i])
            answer_score(run, results + i * fields);
        else
            answer_word(run, "nil");
    }
    return status;
}

static zset_status score(vector_run *run) {
    if (zset_field_count(run->set) > 1) return scores(run);
    zset_score found;
    zset_status status = zset_get(run->set, as_member(argument(run, 1)), &found);
    if (!status) answer_score(run, &found);
    return or_nil(run, status);
}

static zset_status remove_member(vector_run *run) {
    zset_status status = zset_remove(run->set, as_member(argument(run, 1)));
    if (status && status != ZSET_NOT_FOUND) return status;
    answer_truth(run, status == ZSET_OK);
    return ZSET_OK;
}

static zset_status rank(vector_run *run) {
    size_t found;
    zset_status status = zset_rank(run->set, as_member(argument(run, 1)), run->flags, &found);
    if (!status) answer_size(run, found);
    return or_nil(run, status);
}

/* The answer is taken first, while the entry's later fields and payload can be looked up. */
static zset_status pop_with(vector_run *run, zset_status (*find)(const zset *, zset_range *),
                            zset_status (*pop)(zset *, void *, size_t, zset_entry *)) {
    zset_range range;
    zset_entry entry;
    size_t count;
    zset_status status = find(run->set, &range);
    if (!status) status = zset_read(run->set, range, 0, &entry, 1, &count);
    if (status) return or_nil(run, status);
    answer_entry(run, &entry);
    return pop(run->set, scratch(run, entry.member.size, 1), entry.member.size, &entry);
}

static zset_status pop_min(vector_run *run) {
    return pop_with(run, zset_find_min, zset_pop_min);
}

static zset_status pop_max(vector_run *run) {
    return pop_with(run, zset_find_max, zset_pop_max);
}

static bool is_same_member(zset_member a, zset_member b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static zset_status draw(vector_run *run, zset_entry **entries, size_t *drawn) {
    size_t count = as_size(argument(run, 1)), size = zset_size(run->set);
    uint64_t seed = (uint64_t)integer_option(run, "seed", 0);
    *entries =
        scratch(run, count < size || run->flags & ZSET_REPLACE ? count : size, sizeof **entries);
    return zset_sample(run->set, count, run->flags, has_option(run, "seed") ? &seed : NULL,
                       *entries, drawn);
}

static zset_status sample(vector_run *run) {
    zset_entry *entries, *again;
    size_t drawn, distinct = 0;
    zset_status status = draw(run, &again, &drawn);
    if (status || (status = draw(run, &entries, &drawn))) return status;
    for (size_t i = 0; i < drawn; i++) {
        zset_score held;
        require(run,
                zset_get(run->set, entries[i].member, &held) == ZSET_OK &&
                    held.real == entries[i].score.real && held.integer == entries[i].score.integer,
                "what is drawn is in the set");
        require(run, !has_option(run, "seed") || is_same_member(entries[i].member, again[i].member),
                "a seed repeats its draw");
        require(run, !(run->flags & ZSET_WEIGHTED) || held.real > 0 || held.integer > 0,
                "what is drawn has weight");
        size_t first = 0;
        while (!is_same_member(entries[first].member, entries[i].member)) first++;
        distinct += first == i;
    }
    answer_size(run, drawn);
    answer_size(run, distinct);
    return ZSET_OK;
}

const vector_call vector_member_calls[] = {
    {"add", add},   {"add_many", add_many}, {"fill", fill},       {"update", update},
    {"incr", incr}, {"score", score},       {"scores", scores},   {"remove", remove_member},
    {"rank", rank}, {"pop_min", pop_min},   {"pop_max", pop_max}, {"sample", sample},
    {NULL, NULL},
};
