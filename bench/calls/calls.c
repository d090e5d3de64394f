/* The calls beyond the workload's, on sets of $N members: nanoseconds a call, or a member for
 * those that pass over a whole set. calls.py and calls.lua time the same.
 *
 *     cc -O2 bench/calls/calls.c -I$PREFIX/include $PREFIX/lib/libzset.a -lm
 *     N=10000 ./a.out */
#include <stdbool.h>

#include "../common/sets.h"

enum { PAGE = 10, FRIENDS = 50, DRAWN = 20000, MOST_BATCH = 1000 };

static size_t size;
static zset_entry *players;
static zset *board, *other, *words, *places, *named, *ids;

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

/* ---- Totals, payloads and expiry ---- */

static void dense_rank(void) {
    size_t rank;
    must(zset_rank(named, anyone(), ZSET_DENSE, &rank));
}

static void sum_by_score(void) {
    zset_range range;
    zset_score sum;
    must(zset_find_scores(named, zset_real(0), random_score(), 0, &range));
    must(zset_sum(named, range, 0, &sum));
}

static void sum_by_rank(void) {
    zset_score sum;
    must(zset_sum(named, (zset_range){0, any_rank()}, 0, &sum));
}

static void weighted_sample(void) {
    zset_entry entries[PAGE];
    uint64_t seed = next_random();
    size_t count;
    must(zset_sample(named, PAGE, ZSET_WEIGHTED, &seed, entries, &count));
}

static void page_before(void) {
    char cursor[64];
    size_t rank, length;
    zset_range range;
    must(zset_rank(board, anyone(), 0, &rank));
    must(zset_cursor_at(board, rank, 0, cursor, sizeof cursor, &length));
    must(zset_find_page_before(board, zset_text(cursor), PAGE, 0, &range));
    read_page(board, range, false);
    zset_cursor_at(board, range.first - 1, 0, cursor, sizeof cursor, &length);
}

static void get_column(zset_columns columns) {
    zset_member member = anyone();
    uint8_t found;
    must(zset_get_columns(named, &member, 1, &columns, &found));
}

static void get_payload(void) {
    get_column((zset_columns){.payloads = &(zset_member){0}});
}

static void set_payload(void) {
    zset_member member = anyone();
    must(zset_set_payload(named, member, &member));
}

static void get_ttl(void) {
    get_column((zset_columns){.deadlines = &(double){0}});
}

static void set_ttl(void) {
    must(zset_set_deadline(named, anyone(), (double)(3600 + any_rank())));
}

/* ---- Batches, which are slices of columns that were drawn beforehand ---- */

static size_t batch_size, batch_start;
static zset_member drawn[DRAWN];
static int64_t drawn_ids[DRAWN], found_ranks[MOST_BATCH];
static double lons[DRAWN], lats[DRAWN], found_scores[MOST_BATCH];

static zset_member_array next_batch(bool of_ids) {
    batch_start = (batch_start + batch_size) % DRAWN;
    return (zset_member_array){batch_size, of_ids ? NULL : drawn + batch_start,
                               of_ids ? drawn_ids + batch_start : NULL};
}

static void add_batch(zset *set, const zset_member_array *members) {
    zset_score_array scores = {batch_size, 1, .reals = lons + batch_start};
    must(zset_add_arrays(set, members, &scores, NULL, 0, &(zset_batch_result){0}));
}

static void get_many(void) {
    zset_member_array members = next_batch(false);
    must(zset_get_reals(board, &members, found_scores, NULL));
}

static void rank_many(void) {
    zset_member_array members = next_batch(false);
    must(zset_rank_many(board, &members, 0, found_ranks));
}

static void incr_many(void) {
    zset_member_array members = next_batch(false);
    must(zset_incr_many(board, &members, &(zset_score_array){1, 1, .reals = &(double){1}}, NULL,
                        NULL));
}

static void remove_and_add(void) {
    zset_member_array members = next_batch(false);
    must(zset_remove_many(board, &members, NULL));
    add_batch(board, &members);
}

static void geo_add_many(void) {
    zset_member_array members = next_batch(false);
    size_t start = next_random() % (DRAWN / batch_size) * batch_size;
    must(zset_geo_add_many(places, &members, lons + start, lats + start, NULL, 0,
                           &(zset_batch_result){0}));
}

static void rank_ids(void) {
    zset_member_array members = next_batch(true);
    must(zset_rank_many(ids, &members, 0, found_ranks));
}

static void from_arrays(void) {
    zset_member_array members = next_batch(true);
    zset *result = new_set(&(zset_options){.members = ZSET_INTEGER_MEMBERS});
    add_batch(result, &members);
    zset_free(result);
}

static void time_call(const char *name, void (*call)(void), size_t per) {
    size_t times = per > 1 ? 1 + 1000000 / per : 20000;
    double start = now_ns();
    for (size_t i = 0; i < times; i++) call();
    report(name, (now_ns() - start) / (double)(times * per));
}

static void time_batch(const char *name, void (*call)(void)) {
    for (batch_size = PAGE; batch_size <= MOST_BATCH; batch_size *= 100) {
        char label[64];
        (void)snprintf(label, sizeof label, "%s, %zu", name, batch_size);
        batch_start = 0;
        time_call(label, call, batch_size);
    }
}

static void prepare_records_and_batches(void) {
    named = new_set(
        &(zset_options){sizeof(zset_options), .ttl = 3600, .payloads = ZSET_STRING_PAYLOADS});
    ids = new_set(&(zset_options){.members = ZSET_INTEGER_MEMBERS});
    must(zset_expire(named, 0, ZSET_ALL, NULL));
    for (size_t i = 0; i < size; i++) {
        const zset_entry *entry = &players[i];
        must(zset_put(named, &(zset_record){entry->member, &entry->score, 1, &entry->member, NULL},
                      0, NULL));
        must(zset_add(ids, zset_pack_integer((int64_t)i, (unsigned char[8]){0}), entry->score, 0,
                      NULL));
    }
    must(zset_keep_totals(named));
    for (size_t i = 0; i < DRAWN; i++) {
        zset_point point = anywhere();
        drawn[i] = anyone();
        drawn_ids[i] = (int64_t)any_rank();
        lons[i] = point.lon;
        lats[i] = point.lat;
    }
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
    prepare_records_and_batches();

    time_call("shared rank", shared_rank, 1);
    time_call("standings, 10", standings, 1);
    time_call("around, 11", around, 1);
    time_call("page, 10", page, 1);
    time_call("prefix, 10", prefix, 1);
    time_call("sample, 10", sample, 1);
    time_call("subset, 50", subset, 1);
    time_call("radius, 2 km", radius, 1);
    time_call("nearest, 10", nearest, 1);
    time_call("cursor and page before, 10", page_before, 1);
    time_call("dense rank", dense_rank, 1);
    time_call("sum by score", sum_by_score, 1);
    time_call("sum by rank", sum_by_rank, 1);
    time_call("weighted sample, 10", weighted_sample, 1);
    time_call("get payload", get_payload, 1);
    time_call("set payload", set_payload, 1);
    time_call("get ttl", get_ttl, 1);
    time_call("set ttl", set_ttl, 1);
    time_call("union", unite, size);
    time_call("intersection", intersect, size);
    time_call("copy", copy, size);
    time_call("serialize and back", round_trip, size);
    time_batch("get many", get_many);
    time_batch("rank many", rank_many);
    time_batch("incr many", incr_many);
    time_batch("remove and add many", remove_and_add);
    time_batch("geo add many", geo_add_many);
    time_batch("rank an array of ids", rank_ids);
    time_batch("from arrays", from_arrays);
}
