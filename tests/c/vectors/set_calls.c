/* The vectors' calls on whole sets: making, inspecting, algebra and snapshots. */
#define _POSIX_C_SOURCE 200809L

#include "vectors/run.h"

#include <stdlib.h>
#include <unistd.h>

/* In the order of the header's constants. */
static const char *const score_kinds[] = {"float", "integer", NULL};
static const char *const member_kinds[] = {"string", "bytes", "integer", NULL};
static const char *const tie_kinds[] = {"member", "arrival", NULL};
static const char *const payload_kinds[] = {"nil", "string", "bytes", NULL};
static const char *const aggregates[] = {"sum", "min", "max", "count", NULL};

/* A name that is not listed returns a number past the last. */
static int32_t index_of(const char *given, const char *const *names) {
    int32_t index = 0;
    while (names[index] && strcmp(names[index], given) != 0) index++;
    return index;
}

/* The first name is the default. */
static int32_t choice(const vector_run *run, const char *name, const char *const *names) {
    return index_of(text_option(run, name, names[0]), names);
}

static bool field_descends(const vector_run *run, size_t field) {
    const vector_values *given = vector_find_option(&run->step, "descending");
    return given && (!given->count || strcmp(given->items[field].text, "true") == 0);
}

static int32_t limit(const vector_run *run, const char *name, int32_t forced) {
    if (forced || !has_option(run, name)) return forced;
    int32_t given = (int32_t)integer_option(run, name, 0);
    return given ? given : ZSET_LIMIT_ZERO;
}

static zset_status new_set(vector_run *run) {
    zset_options options = {
        .size = sizeof options,
        .scores = choice(run, "scores", score_kinds),
        .members = choice(run, "members", member_kinds),
        .descending = field_descends(run, 0),
        .ties = choice(run, "ties", tie_kinds),
        .listpack_entries = limit(run, "listpack_entries", run->layout->listpack_entries),
        .listpack_value = limit(run, "listpack_value", run->layout->listpack_value),
        .payloads = choice(run, "payloads", payload_kinds),
        .ttl = has_option(run, "ttl") ? option(run, "ttl")->real : 0,
        .own_clock = has_option(run, "ttl") && !has_option(run, "system_clock"),
        .max_size = integer_option(run, "max_size", 0),
    };
    const vector_values *kinds = vector_find_option(&run->step, "scores");
    for (size_t i = 1; kinds && i < kinds->count; i++)
        options.more_fields[options.more_field_count++] =
            (zset_field){index_of(kinds->items[i].text, score_kinds), field_descends(run, i)};
    return zset_new(&options, &run->made);
}

static zset_status copy(vector_run *run) {
    return zset_copy(run->set, &run->made);
}

static zset_status clear(vector_run *run) {
    zset_clear(run->set);
    return ZSET_OK;
}

static zset_status set_size(vector_run *run) {
    answer_size(run, zset_size(run->set));
    return ZSET_OK;
}

static zset_status set_options(vector_run *run) {
    zset_options options = options_of(run->set);
    answer_word(run, score_kinds[options.scores]);
    for (int64_t i = 0; i < options.more_field_count; i++)
        answer_word(run, score_kinds[options.more_fields[i].scores]);
    answer_word(run, member_kinds[options.members]);
    answer_truth(run, options.descending);
    for (int64_t i = 0; i < options.more_field_count; i++)
        answer_truth(run, options.more_fields[i].descending);
    answer_word(run, tie_kinds[options.ties]);
    return ZSET_OK;
}

static zset_status features(vector_run *run) {
    zset_options options = options_of(run->set);
    answer_word(run, payload_kinds[options.payloads]);
    if (options.ttl)
        answer_real(run, options.ttl);
    else
        answer_word(run, "nil");
    if (options.max_size)
        answer_integer(run, options.max_size);
    else
        answer_word(run, "nil");
    return ZSET_OK;
}

static zset_status encoding(vector_run *run) {
    if (run->layout->listpack_entries)
        run->answered++; /* the layout's own is checked after every step */
    else
        answer_word(run, zset_encoding(run->set));
    return ZSET_OK;
}

static zset_status equal(vector_run *run) {
    answer_truth(run, zset_equal(run->set, *slot_named(run, argument(run, 1)->text)));
    return ZSET_OK;
}

/* ---- Algebra -------------------------------------------------------------------------------- */

static const zset *const *inputs(vector_run *run) {
    const zset **sets = (const zset **)scratch(run, run->step.arguments.count, sizeof(zset *));
    for (size_t i = 0; i < run->step.arguments.count; i++)
        sets[i] = *slot_named(run, argument(run, i)->text);
    return sets;
}

static const zset_score *weights(vector_run *run) {
    const vector_values *given = vector_find_option(&run->step, "weights");
    if (!given) return NULL;
    zset_score *scores = scratch(run, given->count, sizeof *scores);
    for (size_t i = 0; i < given->count; i++) scores[i] = as_score(&given->items[i]);
    return scores;
}

static zset_status set_union(vector_run *run) {
    return zset_union(inputs(run), run->step.arguments.count, weights(run),
                      choice(run, "aggregate", aggregates), &run->made);
}

static zset_status intersection(vector_run *run) {
    return zset_intersection(inputs(run), run->step.arguments.count, weights(run),
                             choice(run, "aggregate", aggregates), &run->made);
}

static zset_status difference(vector_run *run) {
    return zset_difference(inputs(run), run->step.arguments.count, &run->made);
}

static zset_status intersection_size(vector_run *run) {
    size_t size;
    zset_status status = zset_intersection_size(inputs(run), run->step.arguments.count,
                                                size_option(run, "limit", ZSET_ALL), &size);
    if (!status) answer_size(run, size);
    return status;
}

static zset_status subset(vector_run *run) {
    size_t count;
    const zset_member *members = member_arguments(run, &count);
    return zset_subset(run->set, members, count, &run->made);
}

/* ---- Snapshots ------------------------------------------------------------------------------ */

static zset_status reload_through_file(vector_run *run) {
    char path[] = "vector-XXXXXX";
    int file = mkstemp(path);
    require(run, file >= 0 && close(file) == 0, "a temporary file can be made");
    zset_status status = zset_save(run->set, path);
    if (!status) status = zset_load(path, NULL, &run->made);
    unlink(path);
    return status;
}

static zset_status reload(vector_run *run) {
    if (has_option(run, "file")) return reload_through_file(run);
    size_t size;
    zset_status status = zset_serialize(run->set, NULL, 0, &size);
    require(run, status == ZSET_SHORT_BUFFER, "no snapshot fits in 0 bytes");
    void *bytes = scratch(run, size, 1);
    status = zset_serialize(run->set, bytes, size, &size);
    return status ? status : zset_deserialize(bytes, size, NULL, &run->made);
}

static zset_status decode(vector_run *run) {
    bool is_skiplist = run->layout->listpack_entries == ZSET_LIMIT_ZERO;
    const char *hex = text_option(run, is_skiplist ? "skiplist" : "listpack", "");
    size_t size = strlen(hex) / 2;
    unsigned char *bytes = scratch(run, size, 1);
    for (size_t i = 0; i < size; i++) {
        char digits[] = {hex[2 * i], hex[2 * i + 1], '\0'};
        bytes[i] = (unsigned char)strtoul(digits, NULL, 16);
    }
    return zset_deserialize(bytes, size, NULL, &run->made);
}

const vector_call vector_set_calls[] = {
    {"new", new_set},           {"copy", copy},
    {"clear", clear},           {"size", set_size},
    {"options", set_options},   {"features", features},
    {"encoding", encoding},     {"equal", equal},
    {"union", set_union},       {"intersection", intersection},
    {"difference", difference}, {"intersection_size", intersection_size},
    {"subset", subset},         {"reload", reload},
    {"decode", decode},         {NULL, NULL},
};
