/* A program built on 1.0's header. It comes first, so its guard keeps today's header out. */
#include "abi/1.0/zset.h"

#include "support/suite.h"

#include <math.h>

static uint8_t *guard_page;

/* A copy that ends at an inaccessible page, so that a read or a write past it crashes. */
static void *guarded(const void *data, size_t size) {
    return memcpy(guard_page - size, data, size);
}

#ifdef _WIN32
#include <windows.h>

static int map_guard_page(void **state) {
    (void)state;
    enum { PAGE = 4096 };
    uint8_t *pages = VirtualAlloc(NULL, 2 * PAGE, MEM_RESERVE, PAGE_NOACCESS);
    guard_page = pages + PAGE;
    return pages && VirtualAlloc(pages, PAGE, MEM_COMMIT, PAGE_READWRITE) ? 0 : -1;
}
#else
#include <sys/mman.h>
#include <unistd.h>

static int map_guard_page(void **state) {
    (void)state;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *pages =
        mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) return -1;
    guard_page = pages + page;
    return mprotect(guard_page, page, PROT_NONE);
}
#endif

/* Not set_new, which is compiled with today's options. */
static zset *new_set(zset_options options) {
    options.size = sizeof options;
    zset *set = NULL;
    assert_ok(zset_new(&options, &set));
    return set;
}

static void assert_member(zset_member member, const char *expected) {
    assert_int_equal(member.size, strlen(expected));
    assert_memory_equal(member.data, expected, member.size);
}

static void assert_options_round_trip(size_t size) {
    zset_options given = {size, ZSET_INTEGER_SCORES, ZSET_BYTES_MEMBERS, 1, ZSET_ARRIVAL_TIES, 7, 9,
                          NULL};
    zset *set = NULL;
    assert_ok(zset_new(guarded(&given, sizeof given), &set));
    zset_options *found = guarded(&(zset_options){.size = size}, sizeof *found);
    zset_get_options(set, found);
    given.size = sizeof given;
    assert_memory_equal(found, &given, sizeof given);
    zset_free(set);
}

TEST(options_are_read_and_written_within_their_size) {
    assert_options_round_trip(sizeof(zset_options));
    assert_options_round_trip(0);
}

TEST(a_size_below_any_version_s_is_an_error_and_is_not_written_past) {
    size_t size = offsetof(zset_options, descending);
    zset_options *options = guarded(&(zset_options){.size = size}, size);
    zset *set = new_set((zset_options){.scores = ZSET_INTEGER_SCORES}), *other = NULL;
    assert_status(zset_new(options, &other), ZSET_BAD_OPTIONS);
    zset_get_options(set, options);
    assert_int_equal(options->scores, ZSET_INTEGER_SCORES);
    zset_free(set);
}

/* The places and the distances are from Redis's GEOSEARCH. */
static void assert_search_finds_sicily(size_t size) {
    zset *set = new_set((zset_options){0});
    assert_ok(zset_geo_add(set, zset_text("Palermo"), (zset_point){13.361389, 38.115556}, 0, NULL));
    assert_ok(zset_geo_add(set, zset_text("Catania"), (zset_point){15.087269, 37.502669}, 0, NULL));
    zset_geo_query query = {size, &(zset_point){15, 37}, .unit = "km", .radius = 100,
                            .shape = ZSET_GEO_RADIUS};
    zset_geo_hit *hits = NULL;
    size_t count = 0;
    assert_ok(zset_geo_search(set, guarded(&query, sizeof query), ZSET_ALL, 0, &hits, &count));
    assert_int_equal(count, 1);
    assert_member(hits[0].member, "Catania");
    assert_true(fabs(hits[0].distance - 56.4413) < 1e-4);
    zset_geo_free(hits);
    zset_free(set);
}

TEST(a_query_is_read_within_its_size) {
    assert_search_finds_sicily(sizeof(zset_geo_query));
    assert_search_finds_sicily(0);
}

TEST(a_leaderboard_survives_a_union_and_a_snapshot) {
    zset *board = new_set((zset_options){.descending = 1}), *doubled = NULL;
    zset_entry batch[] = {{zset_text("tom"), zset_real(90)}, {zset_text("jerry"), zset_real(85)}};
    assert_ok(zset_add_many(board, batch, 2, ZSET_NX, NULL, NULL));
    assert_ok(zset_incr(board, zset_text("jerry"), zset_integer(10), ZSET_GT, NULL));
    assert_status(zset_add(board, zset_text("tom"), zset_real(NAN), 0, NULL), ZSET_NAN);
    assert_ok(zset_union((const zset *[]){board, board}, 2, NULL, ZSET_SUM, &doubled));
    doubled = set_reload(doubled);

    zset_range range;
    zset_entry top[2];
    size_t count = 0;
    assert_ok(zset_find_scores(doubled, zset_real(180), zset_real(INFINITY), 0, &range));
    assert_ok(zset_read(doubled, range, 0, top, 2, &count));
    assert_int_equal(count, 2);
    assert_member(top[0].member, "jerry");
    assert_true(top[0].score.real == 190 && top[1].score.real == 180);
    zset_free(board);
    zset_free(doubled);
}

#ifdef GROWN_LIBRARY
/* Or the tests above would prove nothing about growth. */
TEST(the_library_s_structs_are_larger_than_ours) {
    struct {
        zset_options known;
        int64_t newer;
    } options = {{.size = sizeof options}, 0};
    struct {
        zset_geo_query known;
        int64_t newer;
    } query = {{.size = sizeof query, .point = &(zset_point){0, 0}}, 1};
    zset *set = new_set((zset_options){0});
    zset_get_options(set, &options.known);
    assert_int_equal(options.known.size, sizeof options);
    zset_geo_hit *hits = NULL;
    size_t count = 0;
    assert_ok(zset_geo_search(set, &query.known, 1, 0, &hits, &count));
    zset_free(set);
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_are_read_and_written_within_their_size),
        cmocka_unit_test(a_size_below_any_version_s_is_an_error_and_is_not_written_past),
        cmocka_unit_test(a_query_is_read_within_its_size),
        cmocka_unit_test(a_leaderboard_survives_a_union_and_a_snapshot),
#ifdef GROWN_LIBRARY
        cmocka_unit_test(the_library_s_structs_are_larger_than_ours),
#endif
    };
    return cmocka_run_group_tests(tests, map_guard_page, NULL);
}
