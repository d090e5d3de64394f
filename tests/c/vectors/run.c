#include "vectors/run.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

void require(const vector_run *run, bool condition, const char *claim) {
    if (!condition) fail_msg("%s\nfailed after %zu values: %s", run->line, run->answered, claim);
}

void *scratch(vector_run *run, size_t count, size_t size) {
    require(run, run->scratch_count < VECTOR_MAX_SCRATCH, "the step has scratch memory left");
    return run->scratch[run->scratch_count++] = vector_allocate(count, size);
}

zset **slot_named(vector_run *run, const char *name) {
    size_t i = 0;
    while (run->sets[i].name[0] && strcmp(run->sets[i].name, name) != 0)
        require(run, ++i < VECTOR_MAX_SETS, "the vector has room for another set");
    (void)snprintf(run->sets[i].name, sizeof run->sets[i].name, "%s", name);
    return &run->sets[i].set;
}

zset_options options_of(const zset *set) {
    zset_options options = {.size = sizeof options};
    zset_get_options(set, &options);
    return options;
}

vector_value *argument(const vector_run *run, size_t index) {
    require(run, index < run->step.arguments.count, "the step has enough arguments");
    return &run->step.arguments.items[index];
}

vector_value *option(const vector_run *run, const char *name) {
    const vector_values *values = vector_find_option(&run->step, name);
    return values ? values->items : NULL;
}

bool has_option(const vector_run *run, const char *name) {
    return vector_find_option(&run->step, name) != NULL;
}

int64_t integer_option(const vector_run *run, const char *name, int64_t fallback) {
    const vector_value *value = option(run, name);
    return value ? value->integer : fallback;
}

size_t size_option(const vector_run *run, const char *name, size_t fallback) {
    const vector_value *value = option(run, name);
    return value ? as_size(value) : fallback;
}

const char *text_option(const vector_run *run, const char *name, const char *fallback) {
    const vector_value *value = option(run, name);
    return value ? value->text : fallback;
}

zset_member as_member(vector_value *value) {
    if (value->kind == VALUE_INTEGER) return zset_pack_integer(value->integer, value->packed);
    return (zset_member){value->text, value->size};
}

zset_score as_score(const vector_value *value) {
    return value->kind == VALUE_INTEGER ? zset_integer(value->integer) : zset_real(value->real);
}

bool is_nil(const vector_value *value) {
    return value->kind == VALUE_TEXT && strcmp(value->text, "nil") == 0;
}

size_t as_fields(const vector_value *value, score_fields fields) {
    size_t count = 0;
    for (; value && count <= ZSET_MAX_FIELDS; value = value->next_field)
        fields[count++] = as_score(value);
    return count;
}

double deadline_after(const vector_run *run, const vector_value *ttl) {
    return (options_of(run->set).ttl ? zset_time(run->set) : run->clock) + ttl->real;
}

const double *deadline_option(vector_run *run) {
    if (!has_option(run, "ttl")) return NULL;
    double *deadline = scratch(run, 1, sizeof *deadline);
    *deadline = deadline_after(run, option(run, "ttl"));
    return deadline;
}

zset_record record_argument(vector_run *run) {
    zset_record record = {.member = as_member(argument(run, 1)), .deadline = deadline_option(run)};
    vector_value *given = option(run, "payload");
    if (!given || is_nil(given)) return record;
    zset_member *payload = scratch(run, 1, sizeof *payload);
    *payload = as_member(given);
    record.payload = payload;
    return record;
}

size_t as_size(const vector_value *value) {
    return value->real < (double)SIZE_MAX ? (size_t)value->integer : SIZE_MAX;
}

zset_member *member_arguments(vector_run *run, size_t *count) {
    *count = run->step.arguments.count - 1;
    zset_member *members = scratch(run, *count, sizeof *members);
    for (size_t i = 0; i < *count; i++) members[i] = as_member(argument(run, i + 1));
    return members;
}

/* ---- Answers -------------------------------------------------------------------------------- */

#define EXACT (INT64_C(1) << 53) /* an integer past this is not the double that it rounds to */

static const vector_value *next_expected(vector_run *run) {
    require(run, run->answered < run->step.answer.count, "the answer has no more values");
    return &run->step.answer.items[run->answered++];
}

static void answer_text(vector_run *run, zset_member text) {
    const vector_value *expected = next_expected(run);
    if (expected->kind != VALUE_TEXT || expected->size != text.size ||
        (text.size && memcmp(expected->text, text.data, text.size) != 0))
        fail_msg("%s\nvalue %zu is \"%.*s\"", run->line, run->answered, (int)text.size,
                 (const char *)text.data);
}

void answer_integer(vector_run *run, int64_t integer) {
    const vector_value *expected = next_expected(run);
    if (expected->kind != VALUE_INTEGER || expected->integer != integer)
        fail_msg("%s\nvalue %zu is %lld", run->line, run->answered, (long long)integer);
}

void answer_real(vector_run *run, double real) {
    const vector_value *expected = next_expected(run);
    bool is_same = real == expected->real && !signbit(real) == !signbit(expected->real);
    bool is_near = fabs(real - expected->real) < expected->tolerance;
    bool is_double =
        expected->kind != VALUE_TEXT && -EXACT <= expected->integer && expected->integer <= EXACT;
    if (!is_double || !(is_same || is_near))
        fail_msg("%s\nvalue %zu is %.17g", run->line, run->answered, real);
}

void answer_word(vector_run *run, const char *word) {
    answer_text(run, zset_text(word));
}

void answer_truth(vector_run *run, bool truth) {
    answer_word(run, truth ? "true" : "false");
}

void answer_size(vector_run *run, size_t size) {
    answer_integer(run, (int64_t)size);
}

void answer_member(vector_run *run, zset_member member) {
    if (options_of(run->set).members == ZSET_INTEGER_MEMBERS)
        answer_integer(run, zset_unpack_integer(member));
    else
        answer_text(run, member);
}

void answer_score(vector_run *run, const zset_score *fields) {
    zset_options options = options_of(run->set);
    for (size_t i = 0; i < zset_field_count(run->set); i++) {
        require(run, fields[i].real == 0 || fields[i].integer == 0, "one half of a field is 0");
        if ((i ? options.more_fields[i - 1].scores : options.scores) == ZSET_INTEGER_SCORES)
            answer_integer(run, fields[i].integer);
        else
            answer_real(run, fields[i].real);
    }
}

void answer_payload(vector_run *run, zset_member payload) {
    answer_text(run, payload.data ? payload : zset_text("nil"));
}

static void look_up(vector_run *run, zset_member member, zset_columns columns) {
    uint8_t found = 0;
    zset_status status = zset_get_columns(run->set, &member, 1, &columns, &found);
    require(run, status == ZSET_OK && found, "an entry that was read is in the set");
}

void answer_asked_payload(vector_run *run, zset_member member) {
    if (!has_option(run, "with_payloads")) return;
    zset_member payload;
    look_up(run, member, (zset_columns){.payloads = &payload});
    answer_payload(run, payload);
}

void answer_entry(vector_run *run, const zset_entry *entry) {
    score_fields fields = {{0, 0}};
    if (zset_field_count(run->set) > 1)
        look_up(run, entry->member, (zset_columns){.scores = fields});
    fields[0] = entry->score;
    answer_member(run, entry->member);
    answer_score(run, fields);
    answer_asked_payload(run, entry->member);
}

void answer_outcome(vector_run *run, zset_outcome outcome) {
    static const char *const names[] = {"unchanged", "added", "updated"};
    answer_word(run, names[outcome]);
}

zset_status or_nil(vector_run *run, zset_status status) {
    if (status != ZSET_NOT_FOUND && status != ZSET_SKIPPED) return status;
    answer_word(run, "nil");
    return ZSET_OK;
}
