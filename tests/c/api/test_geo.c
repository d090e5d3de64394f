/* The searches that the random runs leave out, or reach too seldom. */
#include "model/geo.h"
#include "support/suite.h"

#include <math.h>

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

TEST(units_have_redis_s_lengths) {
    double metres = 0;
    assert_status(zset_geo_unit("kms", &metres), ZSET_BAD_UNIT);
    assert_true(metres == 0);
    assert_true(zset_geo_unit(NULL, &metres) == ZSET_OK && metres == 1);
    assert_true(zset_geo_unit("Km", &metres) == ZSET_OK && metres == 1000);
    assert_true(zset_geo_unit("mi", &metres) == ZSET_OK && metres == 1609.34);
    assert_true(zset_geo_unit("FT", &metres) == ZSET_OK && metres == 0.3048);
    double quarter = geo_model_distance((zset_point){0, 0}, (zset_point){90, 0});
    assert_true(fabs(quarter - ZSET_EARTH_RADIUS * M_PI / 2) < 1e-6);
}

TEST(the_given_arguments_choose_one_shape) {
    enum { BOX = ZSET_GEO_HAS_WIDTH | ZSET_GEO_HAS_HEIGHT };
    static const struct {
        uint32_t given;
        zset_status status;
        int64_t shape;
    } cases[] = {
        {ZSET_GEO_HAS_LON | ZSET_GEO_HAS_LAT | ZSET_GEO_HAS_RADIUS, ZSET_OK, ZSET_GEO_RADIUS},
        {BOX | ZSET_GEO_HAS_LIMIT, ZSET_OK, ZSET_GEO_BOX},
        {ZSET_GEO_HAS_POLYGON, ZSET_OK, ZSET_GEO_POLYGON},
        {ZSET_GEO_HAS_LIMIT, ZSET_OK, ZSET_GEO_ANYWHERE},
        {ZSET_GEO_HAS_LON | ZSET_GEO_HAS_WIDTH, ZSET_INCOMPLETE_CENTRE, -1},
        {ZSET_GEO_HAS_LAT | ZSET_GEO_HAS_RADIUS, ZSET_INCOMPLETE_CENTRE, -1},
        {ZSET_GEO_HAS_WIDTH | ZSET_GEO_HAS_RADIUS, ZSET_INCOMPLETE_BOX, -1},
        {ZSET_GEO_HAS_HEIGHT, ZSET_INCOMPLETE_BOX, -1},
        {BOX | ZSET_GEO_HAS_RADIUS, ZSET_CLASHING_SHAPES, -1},
        {BOX | ZSET_GEO_HAS_POLYGON, ZSET_CLASHING_SHAPES, -1},
        {ZSET_GEO_HAS_LON | ZSET_GEO_HAS_LAT, ZSET_NO_SHAPE, -1},
        {ZSET_GEO_HAS_LIMIT << 1, ZSET_BAD_FLAGS, -1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t shape = -1;
        assert_status(zset_geo_choose_shape(cases[i].given, &shape), cases[i].status);
        assert_int_equal(shape, cases[i].shape);
    }
}

/* In square metres, at the equator, where 2^52 hashes share the map equally. */
static double covered_area(const zset_geo_query *query, double reach) {
    zset_geo_covering cover;
    assert_ok(zset_geo_cover(NULL, query, reach, &cover));
    double hashes = 0, degree = geo_model_distance((zset_point){0, 0}, (zset_point){1, 0});
    for (size_t i = 0; i < cover.count; i++)
        hashes += (double)(cover.ranges[i].max - cover.ranges[i].min);
    return hashes / 0x1p52 * (2 * MAX_LONGITUDE * degree) * (2 * MAX_LATITUDE * degree);
}

TEST(a_covering_is_little_larger_than_its_circle) {
    zset_point centre = {12, 0};
    zset_geo_query anywhere = {.size = sizeof anywhere, .point = &centre}, circle = anywhere;
    circle.shape = ZSET_GEO_RADIUS;
    for (int step = 0; step < 40; step++) {
        circle.radius = 30 * pow(1.3, step);
        double square = 4 * circle.radius * circle.radius;
        assert_true(covered_area(&circle, INFINITY) < 3 * square);
        assert_true(covered_area(&anywhere, circle.radius) < 3 * square);
    }
    zset_geo_covering cover;
    assert_status(zset_geo_cover(NULL, &circle, -1, &cover), ZSET_BAD_DISTANCE);
    assert_status(zset_geo_cover(NULL, &circle, NAN, &cover), ZSET_BAD_DISTANCE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_search_on_the_limits_ends),
        cmocka_unit_test(edges_take_the_short_way_round),
        cmocka_unit_test(an_edge_between_the_two_limits_goes_all_the_way_round),
        cmocka_unit_test(an_outline_that_would_circle_a_pole_does_not_wrap),
        cmocka_unit_test(a_query_from_a_later_header_works_unless_it_uses_a_new_field),
        cmocka_unit_test(units_have_redis_s_lengths),
        cmocka_unit_test(the_given_arguments_choose_one_shape),
        cmocka_unit_test(a_covering_is_little_larger_than_its_circle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
