/* What a set removes by itself: nanoseconds for expiry and for a cap, at $N members (1000000).
 *
 *     cc -O2 bench/features/removal.c -I$PREFIX/include $PREFIX/lib/libzset.a -lm
 *     N=10000 ./a.out expiry|cap */
#include "../common/cases.h"
#include "../common/sets.h"

/* The deadlines are 1 to $N, in an order that has nothing to do with the scores or the adds. */
static void expiry(void) {
    size_t count = member_count(MILLION), steps = count / 2, removed;
    zset *set = new_set(&(zset_options){.size = sizeof(zset_options), .ttl = 1, .own_clock = 1});
    uint32_t *deadlines = shuffled_ids(1, count);
    must(zset_expire(set, 0, ZSET_ALL, NULL));
    for (size_t id = 0; id < count; id++) {
        zset_score score = random_score();
        double deadline = deadlines[id];
        must(zset_put(set, &(zset_record){player(id), &score, 1, NULL, &deadline}, 0, NULL));
    }

    double start = now_ns();
    for (size_t i = 0; i < MILLION; i++)
        must(zset_expire(set, (double)i / MILLION, ZSET_ALL, NULL));
    report("nothing due", (now_ns() - start) / MILLION);

    start = now_ns();
    for (size_t now = 1; now <= steps; now++) must(zset_expire(set, (double)now, ZSET_ALL, NULL));
    report("one due", (now_ns() - start) / (double)steps);

    start = now_ns();
    must(zset_expire(set, (double)count, ZSET_ALL, &removed));
    report("all due", (now_ns() - start) / (double)(count - steps));
    expect(removed == count - steps, "the rest to expire together");
    zset_free(set);
    free(deadlines);
}

/* As many players again come to a full set. About seven in ten drop a member. */
static void cap(void) {
    size_t count = member_count(MILLION);
    zset *set = new_set(&(zset_options){.size = sizeof(zset_options), .max_size = (int64_t)count});
    zset_entry *players = make_players(0, 2 * count);
    add_each(set, players, count);
    double start = now_ns();
    add_each(set, players + count, count);
    report("add when full", (now_ns() - start) / (double)count);
    expect(zset_size(set) == count, "the set to stay full");
    zset_free(set);
    free(players);
}

int main(int argc, char **argv) {
    static const bench_case cases[] = {{"expiry", expiry}, {"cap", cap}};
    return run_case(argc, argv, cases, COUNT_OF(cases));
}
