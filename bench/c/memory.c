/* Resident memory through the life of sets of 14-byte members, in bytes. */
#include "players.h"

enum { MILLION = 1000000, SMALL_SETS = 100000, WINDOW = 100000, WINDOW_TURNS = 50 };

static void fill_and_drain(const zset_entry *players, const zset_entry *leaving) {
    double before = resident_bytes();
    zset *set = new_set(NULL);
    add_each(set, players, MILLION);
    report("full", resident_bytes() - before);
    report("reported", (double)zset_memory_usage(set));
    for (size_t i = 0; i < MILLION; i++) {
        if (i == MILLION - MILLION / 100) report("nearly drained", resident_bytes() - before);
        must(zset_remove(set, leaving[i].member));
    }
    report("drained", resident_bytes() - before);
    zset_free(set);
}

static void slide_window(const zset_entry *players) {
    double before = resident_bytes();
    zset *set = new_set(NULL);
    for (size_t tick = 0; tick < (size_t)WINDOW * WINDOW_TURNS; tick++) {
        must(zset_add(set, players[tick % MILLION].member, zset_real((double)tick), 0, NULL));
        if (tick >= WINDOW) must(zset_remove_range(set, (zset_range){0, 1}, 0, NULL));
        if (tick == 2 * WINDOW) report("window early", resident_bytes() - before);
    }
    report("window late", resident_bytes() - before);
    zset_free(set);
}

/* Last, and never freed: they would leave the heap with room that later sets would fill. */
static void make_small_sets(const zset_entry *players) {
    double before = resident_bytes();
    for (size_t i = 0; i < SMALL_SETS; i++) add_each(new_set(NULL), players + 10 * i, 10);
    report("ten members", (resident_bytes() - before) / SMALL_SETS);
}

int main(void) {
    seed_random();
    zset_entry *players = make_players(0, MILLION), *leaving = make_players(0, MILLION);
    fill_and_drain(players, leaving);
    slide_window(players);
    make_small_sets(players);
    free(players), free(leaving);
}
