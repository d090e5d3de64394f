/* The vectors' calls on single members and batches of them. */
#include "vectors/run.h"

#include <stdio.h>

static zset_status add(vector_run *run) {
    zset_outcome outcome;
    zset_status status = zset_add(run->set, as_member(argument(run, 1)), as_score(argument(run, 2)),
                                  run->flags, &outcome);
    if (!status) answer_outcome(run, outcome);
    return status;
}

static zset_status add_entries(vector_run *run, const zset_entry *entries, size_t count) {
    size_t added, updated;
    zset_status status = zset_add_many(run->set, entries, count, run->flags, &added, &updated);
    if (status) return status;
    answer_size(run, added);
    answer_size(run, updated);
    return ZSET_OK;
}

static zset_status add_many(vector_run *run) {
    size_t count = run->step.arguments.count / 2;
    zset_entry *entries = scratch(run, count, sizeof *entries);
    for (size_t i = 0; i < count; i++) {
        entries[i].member = as_member(argument(run, 2 * i + 1));
        entries[i].score = as_score(argument(run, 2 * i + 2));
    }
    return add_entries(run, entries, count);
}

static zset_status fill(vector_run *run) {
    size_t count = as_size(argument(run, 1));
    zset_entry *entries = scratch(run, count, sizeof *entries);
    char(*names)[24] = scratch(run, count, sizeof *names);
    bool is_packed = options_of(run->set).members == ZSET_INTEGER_MEMBERS;
    for (size_t i = 0; i < count; i++) {
        int64_t number = integer_option(run, "first", 0) + (int64_t)i;
        int64_t steps =
            number * integer_option(run, "stride", 1) % integer_option(run, "period", INT64_MAX);
        (void)snprintf(names[i], sizeof names[i], "m%04lld", (long long)number);
        entries[i].member =
            is_packed ? zset_pack_integer(number, (unsigned char *)names[i]) : zset_text(names[i]);
        entries[i].score =
            zset_integer(integer_option(run, "start", 0) + integer_option(run, "step", 1) * steps);
    }
    return add_entries(run, entries, count);
}

/* Through a copy, since a batch may not borrow its members from the set that it goes into. */
static zset_status update(vector_run *run) {
    zset *source;
    zset_status status = zset_copy(*slot_named(run, argument(run, 1)->text), &source);
    if (status) return status;
    size_t count = zset_size(source);
    zset_entry *entries = scratch(run, count, sizeof *entries);
    status = zset_read(source, (zset_range){0, ZSET_ALL}, 0, entries, count, &count);
    if (!status) status = zset_add_many(run->set, entries, count, 0, NULL, NULL);
    zset_free(source);
    return status;
}

static zset_status incr(vector_run *run) {
    zset_score result;
    zset_status status = zset_incr(run->set, as_member(argument(run, 1)),
                                   as_score(argument(run, 2)), run->flags, &result);
    if (!status) answer_score(run, result);
    return or_nil(run, status);
}

static zset_status score(vector_run *run) {
    zset_score found;
    zset_status status = zset_get(run->set, as_member(argument(run, 1)), &found);
    if (!status) answer_score(run, found);
    return or_nil(run, status);
}

static zset_status scores(vector_run *run) {
    size_t count;
    const zset_member *members = member_arguments(run, &count);
    zset_score *results = scratch(run, count, sizeof *results);
    uint8_t *found = scratch(run, count, sizeof *found);
    zset_status status = zset_get_many(run->set, members, count, results, found);
    for (size_t i = 0; !status && i < count; i++) {
        if (found[i])
            answer_score(run, results[i]);
        else
            answer_word(run, "nil");
    }
    return status;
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

static zset_status pop_with(vector_run *run,
                            zset_status (*pop)(zset *, void *, size_t, zset_entry *)) {
    char none;
    zset_entry entry;
    zset_status status = pop(run->set, &none, 0, &entry);
    if (status == ZSET_SHORT_BUFFER)
        status = pop(run->set, scratch(run, entry.member.size, 1), entry.member.size, &entry);
    if (!status) answer_entry(run, &entry);
    return or_nil(run, status);
}

static zset_status pop_min(vector_run *run) {
    return pop_with(run, zset_pop_min);
}

static zset_status pop_max(vector_run *run) {
    return pop_with(run, zset_pop_max);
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
