/* Batch calls beside the same calls one by one, at $N members: nanoseconds a member. */
#include "players.h"

static double start;

static void lap(const char *name, size_t count) {
    report(name, (now_ns() - start) / (double)count);
    start = now_ns();
}

int main(void) {
    size_t count = member_count();
    seed_random();
    zset_entry *players = make_players(0, count), *rescored = make_players(0, count);
    zset_entry *newcomers = make_players(count, count), *asked = make_players(0, count);
    zset_member *members = allocate(count, sizeof *members);
    zset_score *scores = allocate(count, sizeof *scores);
    uint8_t *found = allocate(count, 1);
    for (size_t i = 0; i < count; i++) {
        members[i] = asked[i].member;
        scores[i] = asked[i].score; /* so that no page fault is timed */
    }
    zset *single = new_set(NULL), *batched = new_set(NULL);

    start = now_ns();
    add_each(single, players, count);
    lap("fill single", count);
    must(zset_add_many(batched, players, count, 0, NULL, NULL));
    lap("fill batch", count);
    for (size_t i = 0; i < count; i++) must(zset_get(single, members[i], &scores[i]));
    lap("get single", count);
    must(zset_get_many(batched, members, count, scores, found));
    lap("get batch", count);
    add_each(single, rescored, count);
    lap("rescore single", count);
    must(zset_add_many(batched, rescored, count, 0, NULL, NULL));
    lap("rescore batch", count);
    add_each(single, newcomers, count);
    lap("add single", count);
    must(zset_add_many(batched, newcomers, count, 0, NULL, NULL));
    lap("add batch", count);

    int agree = zset_equal(single, batched);
    zset_free(single), zset_free(batched);
    free(players), free(rescored), free(newcomers), free(asked);
    free(members), free(scores), free(found);
    return !agree;
}
