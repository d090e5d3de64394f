/* Calls on $N members at once (1000000), beside the same work in single calls: nanoseconds a
 * member.
 *
 *     cc -O2 bench/calls/batches.c -I$PREFIX/include $PREFIX/lib/libzset.a -lm
 *     ./a.out fill|get|rescore|add|copy */
#include "../common/cases.h"
#include "../common/sets.h"

static void report_since(const char *label, double start, size_t count) {
    report(label, (now_ns() - start) / (double)count);
}

/* Adds `count` players numbered from `first` to two sets of `initial` players. */
static void time_adds(size_t initial, size_t first, size_t count) {
    zset_entry *players = make_players(0, count), *batch = make_players(first, count);
    zset *single = new_set(NULL), *batched = new_set(NULL);

    add_each(batched, players, initial);
    double start = now_ns();
    must(zset_add_many(batched, batch, count, 0, NULL, NULL));
    report_since("batch", start, count);

    add_each(single, players, initial);
    start = now_ns();
    add_each(single, batch, count);
    report_since("single", start, count);

    expect(zset_equal(single, batched), "the same set from a batch as from single calls");
    zset_free(single), zset_free(batched);
    free(players), free(batch);
}

static void fill(void) {
    time_adds(0, 0, member_count(MILLION));
}

static void rescore(void) {
    size_t count = member_count(MILLION);
    time_adds(count, 0, count);
}

static void add(void) {
    size_t count = member_count(MILLION);
    time_adds(count, count, count);
}

static void get(void) {
    size_t count = member_count(MILLION);
    zset_entry *players = make_players(0, count), *asked = make_players(0, count);
    zset_member *members = allocate(count, sizeof *members);
    zset_score *scores = allocate(count, sizeof *scores);
    uint8_t *found = allocate(count, 1);
    for (size_t i = 0; i < count; i++) {
        members[i] = asked[i].member;
        scores[i] = asked[i].score; /* so that no page fault is timed */
    }
    zset *set = new_set(NULL);
    add_each(set, players, count);

    double start = now_ns();
    for (size_t i = 0; i < count; i++) must(zset_get(set, members[i], &scores[i]));
    report_since("single", start, count);

    start = now_ns();
    must(zset_get_many(set, members, count, scores, found));
    report_since("batch", start, count);

    expect(!memchr(found, 0, count), "every member to be found");
    zset_free(set);
    free(players), free(asked), free(members), free(scores), free(found);
}

static void copy(void) {
    size_t count = member_count(MILLION);
    zset *set = new_set(NULL), *copied;
    for (size_t id = 0; id < count; id++) add_player(set, id);

    double start = now_ns();
    must(zset_copy(set, &copied));
    report_since("batch", start, count);

    expect(zset_equal(set, copied), "a copy to equal its set");
    zset_free(set), zset_free(copied);
}

int main(int argc, char **argv) {
    static const bench_case cases[] = {
        {"fill", fill}, {"get", get}, {"rescore", rescore}, {"add", add}, {"copy", copy},
    };
    return run_case(argc, argv, cases, COUNT_OF(cases));
}
