/* The searches that the random runs leave out, or reach too seldom. */
#include "model/earth.h"
#include "support/suite.h"

/* Each place is named by one letter, from "a". */
static zset *map_of(const zset_point *places, size_t count) {
    zset *set = set_new((zset_options){0});
    for (size_t i = 0; i < count; i++)
        assert_ok(zset_geo_add(set, (zset_member){&"abcdefgh"[i], 1}, places[i], 0, NULL));
    return set;
}

static void assert_finds(const zset *set, zset_geo_query query, const char *nearest_first) {
    query.size = sizeof query;
    zset_geo_hit *hits = NULL;
    size_t count = 0;
    assert_ok(zset_geo_search(set, &query, ZSET_ALL, 0, &hits, &count));
    char found[9] = "";
    for (size_t i = 0; i < count; i++) found[i] = *(const char *)hits[i].member.data;
    assert_string_equal(found, nearest_first);
    zset_geo_free(hits);
}

/* Every score from 2^52 to 2^54 is a place on the limits. A search that stepped through those
 * cells at the size of its radius would take days. */
TEST(a_small_search_on_the_limits_ends) {
    const zset_point places[] = {
        {MAX_LONGITUDE, MAX_LATITUDE}, {MAX_LONGITUDE, 0}, {0, MAX_LATITUDE}};
    zset *set = map_of(places, COUNT_OF(places));
    for (size_t turn = 0; turn < 3000; turn++) {
        size_t i = turn % COUNT_OF(places);
        zset_geo_query query = {.shape = ZSET_GEO_RADIUS, .point = &places[i], .radius = 1};
        assert_finds(set, query, (char[]){"abc"[i], '\0'});
    }
    zset_free(set);
}

static void assert_polygon_holds(const zset_point *corners, size_t count, const char *expected) {
    const zset_point places[] = {{0, 10}, {0, 75}, {-150, 70}, {179, 10}, {-179, 5}};
    zset *set = map_of(places, COUNT_OF(places));
    zset_geo_query query = {
        .shape = ZSET_GEO_POLYGON, .point = &places[0], .corners = corners, .corner_count = count};
    assert_finds(set, query, expected);
    zset_free(set);
}

TEST(edges_take_the_short_way_round) {
    assert_polygon_holds((zset_point[]){{170, 0}, {-170, 0}, {-170, 20}, {170, 20}}, 4, "de");
    assert_polygon_holds((zset_point[]){{-170, 0}, {170, 0}, {170, 20}, {-170, 20}}, 4, "de");
}

TEST(an_edge_between_the_two_limits_goes_all_the_way_round) {
    assert_polygon_holds((zset_point[]){{-180, 0}, {180, 0}, {180, 20}, {-180, 20}}, 4, "ade");
}

TEST(an_outline_that_would_circle_a_pole_does_not_wrap) {
    assert_polygon_holds((zset_point[]){{-120, 65}, {0, 85}, {120, 65}}, 3, "b");
}

TEST(a_query_from_a_later_header_works_unless_it_uses_a_new_field) {
    zset *set = set_new((zset_options){0});
    struct {
        zset_geo_query known;
        int64_t newer;
    } query = {{.size = sizeof query, .point = &(zset_point){0, 0}}, 0};
    zset_geo_hit *hits = NULL;
    size_t count = 0;
    assert_ok(zset_geo_search(set, &query.known, 1, 0, &hits, &count));
    query.newer = 1;
    assert_status(zset_geo_search(set, &query.known, 1, 0, &hits, &count), ZSET_BAD_GEO_QUERY);
    zset_free(set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_search_on_the_limits_ends),
        cmocka_unit_test(edges_take_the_short_way_round),
        cmocka_unit_test(an_edge_between_the_two_limits_goes_all_the_way_round),
        cmocka_unit_test(an_outline_that_would_circle_a_pole_does_not_wrap),
        cmocka_unit_test(a_query_from_a_later_header_works_unless_it_uses_a_new_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
