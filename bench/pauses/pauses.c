/* The slowest single call while a set grows to $N members (10000000) and drains, in microseconds
 * of the thread's CPU time. A lookup has no slow path, so its figure is the noise that is left.
 *
 *     cc -O2 bench/pauses/pauses.c -I$PREFIX/include $PREFIX/lib/libzset.a -lm
 *     ./a.out remove|pop */
#include "../common/call_timer.h"
#include "../common/cases.h"
#include "../common/sets.h"

static void look_up(zset *set, size_t id) {
    zset_score score;
    must(zset_get(set, player(id), &score));
}

static void remove_player(zset *set, size_t id) {
    must(zset_remove(set, player(id)));
}

static void pop_min(zset *set, size_t id) {
    (void)id;
    char member[PLAYER_SIZE];
    zset_entry entry;
    must(zset_pop_min(set, member, sizeof member, &entry));
}

/* Makes `call` for each player, in random order. */
static void time_each(const char *label, void (*call)(zset *, size_t), zset *set) {
    size_t count = member_count(10000000);
    uint32_t *ids = shuffled_ids(0, count);
    call_timer timer = timer_start();
    for (size_t i = 0; i < count; i++) {
        call(set, ids[i]);
        timer_lap(&timer);
    }
    report(label, timer_slowest_us(&timer));
    free(ids);
}

static void drain_by_removal(void) {
    zset *set = new_set(NULL);
    time_each("add", add_player, set);
    time_each("remove", remove_player, set);
    zset_free(set);
}

static void drain_by_popping(void) {
    zset *set = new_set(NULL);
    time_each("add", add_player, set);
    time_each("score", look_up, set);
    time_each("pop", pop_min, set);
    zset_free(set);
}

int main(int argc, char **argv) {
    static const bench_case cases[] = {
        {"remove", drain_by_removal},
        {"pop", drain_by_popping},
    };
    return run_case(argc, argv, cases, COUNT_OF(cases));
}
