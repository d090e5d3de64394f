/* The workload on a set with one feature, or the resident bytes a member of such sets.
 *
 *     cc -O2 bench/features/features.c -I$PREFIX/include $PREFIX/lib/libzset.a -lm
 *     N=1000000 ./a.out plain|fields|ten-values|payload|expiry|cap|totals [memory]
 *
 * Every feature keeps the plain set's order, so all have the same checksum. */
#include <math.h>

#include "../common/sets.h"
#include "../workload/workload.h"

enum { PLAIN, FIELDS, TEN_VALUES, PAYLOAD, EXPIRY, CAP, TOTALS };
static const char *const feature_names[] = {"plain",  "fields", "ten-values", "payload",
                                            "expiry", "cap",    "totals"};
static size_t feature;

enum { PAYLOAD_SIZE = 16, BATCH = 256 };

static int has_two_fields(void) {
    return feature == FIELDS || feature == TEN_VALUES;
}

/* The field that holds the workload's score. */
static size_t main_field(void) {
    return feature == TEN_VALUES;
}

/* The workload's scores are below 10^9, so its leading digit has ten values. */
static void split(double score, zset_score fields[2]) {
    int64_t whole = (int64_t)score;
    fields[main_field()] = zset_real(score);
    fields[!main_field()] = zset_integer(feature == TEN_VALUES ? whole / 100000000 : whole % 1000);
}

/* Every call on a set with expiry starts by reading the system's clock, as in a binding. */
static zset *current(void *set) {
    if (feature == EXPIRY) must(zset_expire(set, clock_ns(CLOCK_REALTIME) * 1e-9, ZSET_ALL, NULL));
    return set;
}

static void *set_new(void) {
    zset_options options = {.size = sizeof options, .more_field_count = has_two_fields()};
    if (feature == FIELDS) options.more_fields[0].scores = ZSET_INTEGER_SCORES;
    if (feature == TEN_VALUES) options.scores = ZSET_INTEGER_SCORES;
    if (feature == PAYLOAD) options.payloads = ZSET_BYTES_PAYLOADS;
    if (feature == EXPIRY) options.ttl = 3600;
    if (feature == CAP) options.max_size = (int64_t)member_count(MILLION);
    zset *set = new_set(&options);
    if (feature == TOTALS) must(zset_keep_totals(set));
    return set;
}

static void set_free(void *set) {
    zset_free(set);
}

static void set_add(void *set, const char *member, size_t size, double score) {
    zset_member name = {member, size};
    if (has_two_fields()) {
        zset_score fields[2];
        split(score, fields);
        must(zset_put(set, &(zset_record){name, fields, 2, NULL, NULL}, 0, NULL));
    } else if (feature == PAYLOAD) {
        double bytes[PAYLOAD_SIZE / sizeof(double)] = {score, -score};
        zset_member payload = {bytes, sizeof bytes};
        zset_score field = zset_real(score);
        must(zset_put(set, &(zset_record){name, &field, 1, &payload, NULL}, 0, NULL));
    } else {
        must(zset_add(current(set), name, zset_real(score), 0, NULL));
    }
}

static void set_incr(void *set, const char *member, size_t size, double by) {
    zset_member name = {member, size};
    if (feature == TEN_VALUES) {
        zset_score fields[] = {zset_integer(0), zset_real(by)};
        must(zset_put_incr(set, &(zset_record){name, fields, 2, NULL, NULL}, 0, NULL));
    } else {
        must(zset_incr(current(set), name, zset_real(by), 0, NULL));
    }
}

static double set_score(void *set, const char *member, size_t size) {
    zset_member name = {member, size};
    zset_score fields[2];
    uint8_t found;
    if (has_two_fields())
        must(zset_get_columns(set, &name, 1, &(zset_columns){.scores = fields}, &found));
    else
        must(zset_get(current(set), name, fields));
    return fields[main_field()].real;
}

static long set_rank(void *set, const char *member, size_t size) {
    size_t rank;
    must(zset_rank(current(set), (zset_member){member, size}, 0, &rank));
    return (long)rank;
}

static void set_remove(void *set, const char *member, size_t size) {
    must(zset_remove(current(set), (zset_member){member, size}));
}

static int byte_of(zset_member member) {
    return ((const char *)member.data)[summed_byte];
}

/* These two read up to BATCH entries into `sum`, and return how many. */
static size_t read_entries(const zset *set, zset_range range, double *sum) {
    zset_entry entries[BATCH];
    size_t got;
    must(zset_read(set, range, 0, entries, BATCH, &got));
    double part = 0;
    for (size_t i = 0; i < got; i++) part += entries[i].score.real + byte_of(entries[i].member);
    *sum += part;
    return got;
}

static size_t read_columns(const zset *set, zset_range range, double *sum) {
    zset_member members[BATCH];
    zset_score scores[2 * BATCH];
    size_t got, field = main_field();
    zset_columns columns = {.members = members, .scores = scores};
    must(zset_read_columns(set, range, 0, &columns, BATCH, &got));
    double part = 0;
    for (size_t i = 0; i < got; i++) part += scores[2 * i + field].real + byte_of(members[i]);
    *sum += part;
    return got;
}

static double read_range(const zset *set, size_t rank, size_t count) {
    double sum = 0;
    for (size_t got = 1; count && got; rank += got, count -= got) {
        zset_range range = {rank, count};
        got = has_two_fields() ? read_columns(set, range, &sum) : read_entries(set, range, &sum);
    }
    return sum;
}

static double set_read_from_rank(void *set, size_t rank, size_t count) {
    return read_range(current(set), rank, count);
}

static double set_read_from_score(void *set, double from, size_t count) {
    zset_range range;
    if (has_two_fields()) {
        zset_score fields[2];
        split(from, fields);
        must(zset_find_fields(set, fields, 2, NULL, 0, 0, &range));
    } else {
        must(zset_find_scores(current(set), zset_real(from), zset_real(INFINITY), 0, &range));
    }
    return read_range(set, range.first, count);
}

static double set_pop_min(void *set) {
    double sum = read_range(current(set), 0, 1);
    must(zset_remove_range(set, (zset_range){0, 1}, 0, NULL));
    return sum;
}

/* Small sets are made many times over, to fill enough pages. The process's exit frees them. */
static void measure_memory(void) {
    size_t count = member_count(MILLION), total = 0;
    seed_random();
    double before = resident_bytes();
    for (; total < MILLION; total += count) {
        void *set = set_new();
        for (size_t id = 0; id < count; id++)
            set_add(set, player(id).data, PLAYER_SIZE, random_score().real);
    }
    report("memory", (resident_bytes() - before) / (double)total);
}

int main(int argc, char **argv) {
    static const char *const measures[] = {"time", "memory"};
    feature =
        choose("The feature", argc > 1 ? argv[1] : "", feature_names, COUNT_OF(feature_names));
    if (choose("The measure", argc > 2 ? argv[2] : "time", measures, COUNT_OF(measures)))
        measure_memory();
    else
        run_workload();
}
