/* The slowest single call while a set grows to $N members and drains, in microseconds. The
 * machine has pauses of its own, so the slowest lookup, which has no slow path, is given too. */
#include "players.h"

typedef enum { ADD, LOOK_UP, REMOVE, POP } phase;

static void time_each(const char *name, phase what, zset *set, const zset_entry *players,
                      size_t count) {
    double worst = 0, before = now_ns();
    size_t slow = 0;
    for (size_t i = 0; i < count; i++) {
        zset_score score;
        must(what == ADD       ? zset_add(set, players[i].member, players[i].score, 0, NULL)
             : what == LOOK_UP ? zset_get(set, players[i].member, &score)
             : what == REMOVE  ? zset_remove(set, players[i].member)
                               : zset_remove_range(set, (zset_range){0, 1}, 0, NULL));
        double after = now_ns();
        if (after - before > worst) worst = after - before;
        slow += after - before > 1e6;
        before = after;
    }
    printf("%s\t%.0f\n%s over\t%zu\n", name, worst / 1000, name, slow);
}

int main(void) {
    size_t count = member_count();
    seed_random();
    zset_entry *players = make_players(0, count), *leaving = make_players(0, count);
    zset *set = new_set(NULL);
    time_each("add", ADD, set, players, count);
    time_each("score", LOOK_UP, set, leaving, count);
    time_each("remove", REMOVE, set, leaving, count);
    add_each(set, players, count);
    time_each("pop", POP, set, players, count);
    zset_free(set);
    free(players), free(leaving);
}
