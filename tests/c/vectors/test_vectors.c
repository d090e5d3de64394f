/* Runs each conformance vector in VECTOR_DIR, in each layout, as a test of its own. */
#include "support/process.h"
#include "support/require.h"
#include "support/sets.h"
#include "vectors/run.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { MAX_TESTS = 2048 };

static const vector_layout layouts[] = {
    {"default", 0, 0},
    {"listpack", 100000, 100000},
    {"skiplist", ZSET_LIMIT_ZERO, 0},
};

static const struct {
    const char *name;
    uint32_t flag;
} flags[] = {
    {"nx", ZSET_NX},
    {"xx", ZSET_XX},
    {"gt", ZSET_GT},
    {"lt", ZSET_LT},
    {"reverse", ZSET_REVERSE},
    {"shared", ZSET_SHARED},
    {"exclude_min", ZSET_EXCLUDE_MIN},
    {"exclude_max", ZSET_EXCLUDE_MAX},
    {"replace", ZSET_REPLACE},
    {"dense", ZSET_DENSE},
    {"weighted", ZSET_WEIGHTED},
};

static const char *cause_of(zset_status status) {
#define CAUSE(name)                                                                                \
    case ZSET_##name: return #name
    switch (status) {
        CAUSE(NOT_FOUND);
        CAUSE(CLASHING_FLAGS);
        CAUSE(UNEQUAL_LENGTHS);
        CAUSE(NAN);
        CAUSE(INEXACT);
        CAUSE(NOT_WHOLE);
        CAUSE(OVERFLOW);
        CAUSE(WRONG_MEMBER_KIND);
        CAUSE(LEX_UNEQUAL_SCORES);
        CAUSE(LEX_ARRIVAL_TIES);
        CAUSE(EMPTY_PAGE);
        CAUSE(BAD_CURSOR);
        CAUSE(CURSOR_DIRECTION);
        CAUSE(NO_INPUTS);
        CAUSE(MIXED_KINDS);
        CAUSE(BAD_AGGREGATE);
        CAUSE(BAD_COORDINATES);
        CAUSE(BAD_UNIT);
        CAUSE(BAD_DISTANCE);
        CAUSE(BAD_POLYGON);
        CAUSE(BAD_GEO_QUERY);
        CAUSE(NOT_A_PLACE);
        CAUSE(NOT_A_SNAPSHOT);
        CAUSE(SNAPSHOT_TRUNCATED);
        CAUSE(SNAPSHOT_DAMAGED);
        CAUSE(SNAPSHOT_TOO_NEW);
        CAUSE(WRONG_FIELD_COUNT);
        CAUSE(SEVERAL_FIELDS);
        CAUSE(NO_PAYLOADS);
        CAUSE(MIXED_PAYLOADS);
        CAUSE(NO_EXPIRY);
        CAUSE(BAD_TIME);
        CAUSE(MIXED_CLOCKS);
        CAUSE(CLASHING_RANKS);
        CAUSE(BAD_WEIGHT);
    case VECTOR_CHANGED: return "CHANGED";
    default: return zset_strerror(status);
    }
}

static bool is_named(const vector_run *run, const char *name) {
    for (size_t i = 0; i < run->step.arguments.count; i++) {
        const char *text = argument(run, i)->text;
        if (text && strcmp(text, name) == 0) return true;
    }
    return false;
}

/* What a binding does before a call. */
static zset_status prepare(vector_run *run) {
    if (!run->set) return ZSET_OK;
    for (size_t i = 0; i < VECTOR_MAX_SETS; i++) {
        zset *set = run->sets[i].set;
        if (set && options_of(set).ttl && is_named(run, run->sets[i].name))
            require(run, zset_expire(set, run->clock, ZSET_ALL, NULL) == ZSET_OK, "it can expire");
    }
    if (run->flags & (ZSET_DENSE | ZSET_WEIGHTED))
        require(run, zset_keep_totals(run->set) == ZSET_OK, "it can keep totals");
    if (!has_option(run, "with_payloads")) return ZSET_OK;

    zset_member none;
    size_t count;
    return zset_read_columns(run->set, (zset_range){0, 0}, 0, &(zset_columns){.payloads = &none}, 0,
                             &count);
}

static zset_status perform(vector_run *run) {
    const vector_call *tables[] = {vector_member_calls,
                                   vector_range_calls,
                                   vector_set_calls,
                                   vector_geo_calls,
                                   vector_record_calls,
                                   vector_array_calls,
                                   NULL};
    for (size_t i = 0; tables[i]; i++)
        for (const vector_call *call = tables[i]; call->name; call++)
            if (strcmp(call->name, run->step.call) == 0) return call->perform(run);
    require(run, false, "the call is known");
    return ZSET_OK;
}

static void begin_step(vector_run *run, const char *line) {
    run->line = line;
    run->step = vector_parse_step(line);
    run->answered = 0;
    run->made = NULL;
    bool names_a_set = run->step.arguments.count && strcmp(run->step.call, "decode") != 0 &&
                       strcmp(run->step.call, "clock") != 0;
    run->set = names_a_set ? *slot_named(run, argument(run, 0)->text) : NULL;
    run->flags = 0;
    for (size_t i = 0; i < COUNT(flags); i++)
        if (has_option(run, flags[i].name)) run->flags |= flags[i].flag;
}

static void check_set(vector_run *run, const zset *set) {
    if (!set) return;
    const char *problem = "";
    zset_status status = zset_check(set, &problem);
    require(run, status == ZSET_OK, problem);
    bool is_large = zset_size(set) > 1024;
    const char *encoding = is_large ? "skiplist" : run->layout->name;
    run->has_been_large |= is_large;
    if (run->layout->listpack_entries && (is_large || !run->has_been_large))
        require(run, strcmp(zset_encoding(set), encoding) == 0, "the layout's encoding");
}

static void end_step(vector_run *run) {
    if (run->made) {
        zset **slot = slot_named(run, run->step.into);
        zset_free(*slot);
        *slot = run->made;
    }
    while (run->scratch_count) free(run->scratch[--run->scratch_count]);
    vector_free_step(&run->step);
}

static void run_step(vector_run *run, const char *line) {
    begin_step(run, line);
    zset_status status = prepare(run);
    if (!status) status = perform(run);
    if (status) {
        require(run, strstr(line, "-> error ") != NULL, cause_of(status));
        answer_word(run, "error");
        answer_word(run, cause_of(status));
    }
    require(run, run->answered == run->step.answer.count, "the whole answer is given");
    check_set(run, run->set);
    check_set(run, run->made);
    end_step(run);
}

/* ---- Files ---------------------------------------------------------------------------------- */

typedef struct {
    char name[200];
    const char *title; /* its line in a file's text, whose lines end with NULs */
    const char *file_end;
    const vector_layout *layout;
} vector_test;

static const char *next_line(const char *line) {
    return line + strlen(line) + 1;
}

static bool is_title(const char *line) {
    return strncmp(line, "== ", 3) == 0;
}

static void run_vector(void **state) {
    const vector_test *test = *state;
    vector_run run = {.layout = test->layout, .clock = VECTOR_START_TIME};
    const char *line = next_line(test->title);
    for (; line < test->file_end && !is_title(line); line = next_line(line))
        if (line[0] && line[0] != '#') run_step(&run, line);
    for (size_t i = 0; i < VECTOR_MAX_SETS; i++) zset_free(run.sets[i].set);
}

static char *read_lines(const char *path, size_t *size) {
    blob file = blob_of_file(path);
    char *text = memcpy(must_allocate(file.size + 1), file.bytes, file.size);
    free(file.bytes);
    *size = file.size;
    for (size_t i = 0; i < *size; i++)
        if (text[i] == '\n') text[i] = '\0';
    return text;
}

static int failures;

static void run_file(const char *path) {
    static vector_test vectors[MAX_TESTS];
    static struct CMUnitTest tests[MAX_TESTS];
    size_t size, count = 0;
    char *text = read_lines(path, &size);
    for (const char *line = text; line < text + size; line = next_line(line)) {
        for (size_t i = 0; is_title(line) && i < COUNT(layouts); i++, count++) {
            if (count == MAX_TESTS) abort();
            vector_test *test = &vectors[count];
            *test = (vector_test){.title = line, .file_end = text + size, .layout = &layouts[i]};
            (void)snprintf(test->name, sizeof test->name, "%s (%s)", line + 3, layouts[i].name);
            tests[count] = (struct CMUnitTest){test->name, run_vector, NULL, NULL, test};
        }
    }
    failures += _cmocka_run_group_tests(strrchr(path, '/') + 1, tests, count, NULL, NULL);
    free(text);
}

int main(void) {
    REQUIRE(visit_files(VECTOR_DIR, ".vec", run_file) > 0);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
