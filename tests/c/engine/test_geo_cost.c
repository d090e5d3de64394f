/* Searches whose cost must follow their result. Nothing is timed: each is repeated so often that
 * testing every candidate, or every edge for each, takes longer than ctest's timeout. */
#include "model/model.h"
#include "support/suite.h"

#include <math.h>

enum { COUNT = 1 << 19, SIDE = 1 << 9 };

static const zset_point origin = {0, 0};

static size_t count_hits(const zset *set, zset_geo_query query, size_t limit, uint32_t flags) {
    zset_geo_hit *hits = NULL;
    size_t count = SIZE_MAX;
    assert_ok(zset_geo_search(set, &query, limit, flags, &hits, &count));
    zset_geo_free(hits);
    return count;
}

/* A lattice that fills a square of so many degrees. */
static zset *lattice(zset_point low, double degrees) {
    zset *set = set_new((zset_options){0});
    for (size_t i = 0; i < COUNT; i++) {
        size_t column = i % SIDE, row = i / SIDE;
        zset_point point = {low.lon + degrees * (double)column / SIDE,
                            low.lat + degrees * (double)row * SIDE / COUNT};
        assert_ok(zset_geo_add(set, numbered(i), point, 0, NULL));
    }
    return set;
}

static zset_point spread_point(size_t index) {
    size_t column = index % 1024, row = index / 1024;
    return (zset_point){-170 + (double)column / 3, -80 + (double)row / 3.2};
}

TEST(the_nearest_of_many_places) {
    zset *set = set_new((zset_options){0});
    for (size_t i = 0; i < COUNT; i++)
        assert_ok(zset_geo_add(set, numbered(i), spread_point(i), 0, NULL));
    for (size_t i = 0, count = 0; i < COUNT; i += 11) {
        zset_point centre = spread_point(i);
        zset_geo_query nearest = {.size = sizeof nearest, .point = &centre};
        zset_geo_hit *hits = NULL;
        assert_ok(zset_geo_search(set, &nearest, 1, 0, &hits, &count));
        assert_int_equal(compare_members(hits[0].member, numbered(i)), 0);
        zset_geo_free(hits);
    }
    zset_free(set);
}

TEST(places_in_the_bounding_box_but_outside_the_shape) {
    zset *set = lattice((zset_point){50, 1}, 9);
    const zset_point corners[] = {{0, 0}, {60, 70}, {0, 70}}, north_east = {31, 25};
    const zset_geo_query queries[] = {
        {.shape = ZSET_GEO_RADIUS, .point = &(zset_point){30, 31}, .radius = 3.05e6},
        {.shape = ZSET_GEO_BOX, .point = &north_east, .width = 4e6, .height = 9e6},
        {.shape = ZSET_GEO_POLYGON, .corners = corners, .corner_count = 3},
    };
    for (size_t turn = 0; turn < 100000; turn++)
        assert_int_equal(count_hits(set, queries[turn % 3], turn % 2 ? 10 : ZSET_ALL, 0), 0);
    zset_free(set);
}

TEST(the_farthest_in_a_circle_with_most_places_beyond_it) {
    zset *set = lattice((zset_point){0.35, 0.35}, 0.1);
    for (size_t i = 0; i < 20; i++)
        assert_ok(
            zset_geo_add(set, numbered(COUNT + i), (zset_point){(double)i / 100, 0}, 0, NULL));
    zset_geo_query circle = {.shape = ZSET_GEO_RADIUS, .point = &origin, .radius = 51000};
    for (size_t turn = 0; turn < 40000; turn++)
        assert_int_equal(count_hits(set, circle, 10, ZSET_REVERSE), 10);
    zset_free(set);
}

TEST(the_nearest_and_the_farthest_of_many_places_on_one_spot) {
    zset *set = set_new((zset_options){0});
    for (size_t i = 0; i < COUNT; i++)
        assert_ok(zset_geo_add(set, numbered(i), (zset_point){1, 1}, 0, NULL));
    zset_geo_query anywhere = {.point = &origin};
    for (size_t turn = 0; turn < 80000; turn++)
        assert_int_equal(count_hits(set, anywhere, 10, turn % 2 ? ZSET_REVERSE : 0), 10);
    zset_free(set);
}

TEST(a_jagged_polygon_with_as_many_corners_as_there_are_places) {
    zset *set = lattice((zset_point){-1, -1}, 2);
    zset_point *corners = must_allocate(COUNT * sizeof *corners);
    for (size_t i = 0; i < COUNT; i++) {
        double angle = 2 * M_PI * (double)i / COUNT, radius = i % 2 ? 0.999 : 1;
        corners[i] = (zset_point){radius * cos(angle), radius * sin(angle)};
    }
    zset_geo_query disc = {.shape = ZSET_GEO_POLYGON, .corners = corners, .corner_count = COUNT};
    for (size_t turn = 0; turn < 3; turn++)
        assert_in_range(count_hits(set, disc, ZSET_ALL, 0), COUNT * 0.78,
                        COUNT * 0.79); /* pi / 4 */
    free(corners);
    zset_free(set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_nearest_of_many_places),
        cmocka_unit_test(places_in_the_bounding_box_but_outside_the_shape),
        cmocka_unit_test(the_farthest_in_a_circle_with_most_places_beyond_it),
        cmocka_unit_test(the_nearest_and_the_farthest_of_many_places_on_one_spot),
        cmocka_unit_test(a_jagged_polygon_with_as_many_corners_as_there_are_places),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
