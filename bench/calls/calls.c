/* The calls beyond the workload's, on sets of $N members: nanoseconds a call, or a member for
 * those that pass over a whole set. calls.py and calls.lua time the same.
 *
 *     cc -O2 bench/calls/calls.c -I$PREFIX/include $PREFIX/lib/libzset.a -lm
 *     N=10000 ./a.out */
#include <stdbool.h>

#include "../common/sets.h"

enum { PAGE = 10, FRIENDS = 50 };

static size_t size;
static zset_entry *players;
static zset *board, *other, *words, *places;

static size_t any_rank(void) {
    return size ? next_random() % size : 0;
}

static zset_member anyone(void) {
    return players[any_rank()].member;
}

static zset_point anywhere(void) {
    return (zset_point){(double)(next_random() % 1000000) / 1e5,
                        45 + (double)(next_random() % 1000000) / 1e5};
}

static void read_page(const zset *set, zset_range range, bool ranked) {
    zset_entry entries[PAGE + 1];
    size_t ranks[PAGE + 1], count;
    must(zset_read(set, range, 0, entries, PAGE + 1, &count));
    if (ranked) must(zset_read_ranks(set, range, ZSET_SHARED, ranks, PAGE + 1, &count));
}

static void shared_rank(void) {
    size_t rank;
    must(zset_rank(board, anyone(), ZSET_SHARED, &rank));
}

static void standings(void) {
    read_page(board, (zset_range){any_rank(), PAGE}, true);
}

static void around(void) {
    zset_range range;
    must(zset_find_around(board, anyone(), PAGE / 2, 0, &range));
    read_page(board, range, true);
}

static void page(void) {
    static char cursor[64];
    zset_member after = zset_text(cursor);
    zset_range range;
    size_t length;
    must(zset_find_page(words, after.size ? &after : NULL, PAGE, 0, &range));
    read_page(words, range, false);
    if (zset_cursor(words, range, 0, cursor, sizeof cursor, &length) != ZSET_OK) cursor[0] = '\0';
}

static void prefix(void) {
    zset_range range;
    must(zset_find_prefix(words, (zset_member){anyone().data, PLAYER_SIZE - 1}, 0, &range));
    read_page(words, zset_slice(range, 0, PAGE), false);
}

static void sample(void) {
    zset_entry entries[PAGE];
    uint64_t seed = next_random();
    size_t count;
    must(zset_sample(board, PAGE, 0, &seed, entries, &count));
}

static void subset(void) {
    zset_member friends[FRIENDS];
    zset *result;
    for (size_t i = 0; i < FRIENDS; i++) friends[i] = anyone();
    must(zset_subset(board, friends, FRIENDS, &result));
    zset_free(result);
}

static void search(int shape, size_t limit) {
    zset_point centre = anywhere();
    zset_geo_query query = {sizeof query, &centre, .radius = 2000, .shape = shape};
    zset_geo_hit *hits;
    size_t count;
    must(zset_geo_search(places, &query, limit, 0, &hits, &count));
    zset_geo_free(hits);
}

static void radius(void) {
    search(ZSET_GEO_RADIUS, ZSET_ALL);
}

static void nearest(void) {
    search(ZSET_GEO_ANYWHERE, PAGE);
}

static void unite(void) {
    zset *result;
    must(zset_union((const zset *[]){board, other}, 2, NULL, ZSET_SUM, &result));
    zset_free(result);
}

static void intersect(void) {
    zset *result;
    must(zset_intersection((const zset *[]){board, other}, 2, NULL, ZSET_SUM, &result));
    zset_free(result);
}

static void copy(void) {
    zset *result;
    must(zset_copy(board, &result));
    zset_free(result);
}

static void round_trip(void) {
    size_t bytes;
    zset *result;
    zset_serialize(board, NULL, 0, &bytes);
    void *snapshot = allocate(bytes, 1);
    must(zset_serialize(board, snapshot, bytes, &bytes));
    must(zset_deserialize(snapshot, bytes, NULL, &result));
    zset_free(result);
    free(snapshot);
}

static void time_call(const char *name, void (*call)(void), size_t per) {
    size_t times = per > 1 ? 1 + 1000000 / per : 20000;
    double start = now_ns();
    for (size_t i = 0; i < times; i++) call();
    report(name, (now_ns() - start) / (double)(times * per));
}

int main(void) {
    size = member_count(MILLION);
    seed_random();
    players = make_players(0, size);
    zset_entry *others = make_players(size / 2, size);
    board = new_set(NULL), other = new_set(NULL), words = new_set(NULL), places = new_set(NULL);
    add_each(board, players, size);
    add_each(other, others, size);
    free(others);
    for (size_t i = 0; i < size; i++) {
        must(zset_add(words, players[i].member, zset_real(0), 0, NULL));
        must(zset_geo_add(places, players[i].member, anywhere(), 0, NULL));
    }

    time_call("shared rank", shared_rank, 1);
    time_call("standings, 10", standings, 1);
    time_call("around, 11", around, 1);
    time_call("page, 10", page, 1);
    time_call("prefix, 10", prefix, 1);
    time_call("sample, 10", sample, 1);
    time_call("subset, 50", subset, 1);
    time_call("radius, 2 km", radius, 1);
    time_call("nearest, 10", nearest, 1);
    time_call("union", unite, size);
    time_call("intersection", intersect, size);
    time_call("copy", copy, size);
    time_call("serialize and back", round_trip, size);
}
