/* Searches of dense places, against the GEO model: the driver's sets and polygons are too small to
 * split many cells. */
#include "model/geo.h"
#include "support/choices.h"
#include "support/suite.h"

#include <math.h>

enum { PLACES = 1500, MAX_CORNERS = 300 };

static choice_stream choices;
static zset_point positions[PLACES];

static double uniform(double min, double max) {
    return min + (max - min) * (double)(choose_word(&choices) >> 11) * 0x1p-53;
}

/* Its longitude is not wrapped. */
static zset_point near(zset_point centre, double east, double north) {
    return (zset_point){centre.lon + east,
                        fmax(-MAX_LATITUDE, fmin(centre.lat + north, MAX_LATITUDE))};
}

static zset_point wrapped(zset_point point) {
    return (zset_point){geo_model_wrap(point.lon), point.lat};
}

static void add_place(zset *set, size_t index, zset_point point, double fraction) {
    zset_score score = zset_real((double)geo_model_encode(point) + fraction);
    REQUIRE(geo_model_decode(score, &positions[index]));
    set_add(set, numbered(index), score.real);
}

/* A third of the places are on three spots, some with a fraction in their score. They arrive out of
 * the members' order. */
static zset *scatter(zset_options options, zset_point centre, double degrees) {
    zset *set = set_new(options);
    zset_point spots[3];
    for (size_t i = 0; i < PLACES; i++) {
        double east = uniform(-degrees, degrees);
        zset_point point = wrapped(near(centre, east, uniform(-degrees, degrees)));
        if (i < 3) spots[i] = point;
        if (choose_one_in(&choices, 3)) point = spots[i % 3];
        add_place(set, i * 7 % PLACES, point, !options.scores && i % 5 == 0 ? 0.5 : 0);
    }
    return set;
}

static size_t index_of(zset_member member) {
    size_t index = 0;
    for (const char *digit = member.data; member.size--; digit++)
        if (*digit >= '0' && *digit <= '9') index = 10 * index + (size_t)(*digit - '0');
    return index;
}

/* Returns how many places the search found, and counts each in `found`. */
static size_t search_all(const zset *set, const zset_geo_query *query, uint8_t found[PLACES]) {
    zset_geo_hit *all = NULL, *hits = NULL;
    size_t total = 0, count = 0;
    assert_ok(zset_geo_search(set, query, ZSET_ALL, 0, &all, &total));
    for (size_t i = 0; i < total; i++) found[index_of(all[i].member)]++;
    for (size_t i = 1; i < total; i++)
        assert_true(all[i - 1].distance < all[i].distance ||
                    (all[i - 1].distance == all[i].distance &&
                     compare_members(all[i - 1].member, all[i].member) < 0));

    for (size_t turn = 0; turn < 8; turn++) {
        size_t limit = 1 + choose_below(&choices, turn < 4 ? 20 : 500);
        assert_ok(zset_geo_search(set, query, limit, turn % 2 ? ZSET_REVERSE : 0, &hits, &count));
        assert_int_equal(count, limit < total ? limit : total);
        for (size_t i = 0; i < count; i++)
            assert_int_equal(index_of(hits[i].member),
                             index_of(all[turn % 2 ? total - 1 - i : i].member));
        zset_geo_free(hits);
    }
    zset_geo_free(all);
    return total;
}

static size_t compare_with_model(const zset *set, const area *region) {
    zset_point centre = wrapped(region->centre), corners[MAX_CORNERS];
    for (size_t i = 0; i < region->corner_count; i++) corners[i] = wrapped(region->corners[i]);
    zset_geo_query query = {
        sizeof query,         &centre,        NULL,          NULL,           corners,
        region->corner_count, region->radius, region->width, region->height, region->shape};
    uint8_t found[PLACES] = {0};
    size_t total = search_all(set, &query, found);
    for (size_t i = 0; i < PLACES; i++)
        assert_int_not_equal(geo_model_locate(region, positions[i]), found[i] ? OUTSIDE : INSIDE);
    return total;
}

TEST(every_shape_agrees_with_the_model) {
    static const zset_point centres[] = {{10, 50}, {0, 0}, {179.99, -20}, {-180, 84.5}, {90, -85}};
    static const double sizes[] = {1e-4, 0.1, 2, 30};
    size_t totals[ZSET_GEO_POLYGON + 1] = {0}, runs = COUNT_OF(centres) * COUNT_OF(sizes);
    for (size_t seed = 0; seed < runs; seed++) {
        choices = choices_of_seed(seed);
        zset_point centre = centres[seed / COUNT_OF(sizes)], corners[MAX_CORNERS];
        double degrees = sizes[seed % COUNT_OF(sizes)], metres = degrees * 111e3;
        zset_options options = {
            .scores = seed % 3 == 1, .descending = seed % 5 < 2, .ties = seed % 7 < 2};
        zset *set = scatter(options, centre, degrees);

        /* A star, or with several turns an outline that crosses itself. */
        size_t count = 3 + choose_below(&choices, MAX_CORNERS - 2), turns = 1 + seed % 3;
        for (size_t i = 0; i < count; i++) {
            double angle = 2 * M_PI * (double)(turns * i) / (double)count;
            double radius = degrees * uniform(0.5, 1.1);
            corners[i] = near(centre, radius * cos(angle), radius * sin(angle));
        }
        const area regions[] = {
            {.shape = ZSET_GEO_ANYWHERE, .centre = near(centre, 170, 0)},
            {ZSET_GEO_RADIUS, near(centre, degrees / 2, 0), .radius = 0.7 * metres},
            {ZSET_GEO_BOX, centre, .width = 0.3 * metres, .height = 1.5 * metres},
            {ZSET_GEO_POLYGON, centre, .corners = corners, .corner_count = count},
        };
        for (size_t i = 0; i < COUNT_OF(regions); i++)
            totals[i] += compare_with_model(set, &regions[i]);
        zset_free(set);
    }
    assert_int_equal(totals[ZSET_GEO_ANYWHERE], runs * PLACES);
    for (size_t i = ZSET_GEO_RADIUS; i < COUNT_OF(totals); i++)
        assert_in_range(totals[i], runs * PLACES / 10, runs * PLACES * 9 / 10);
}

/* The model cannot judge a place that is exactly on an edge, but two districts must not both have
 * it, or both miss it. Here the border is a staircase whose corners are places. */
TEST(a_place_on_a_shared_border_is_in_one_polygon) {
    enum { SIDE = 38, BORDER = 2 * SIDE };
    choices = choices_of_seed(1);
    zset *set = set_new((zset_options){0});
    for (size_t i = 0; i < SIDE * SIDE; i++) {
        size_t column = i % SIDE, row = i / SIDE;
        add_place(set, i, (zset_point){(double)column, (double)row}, 0);
    }
    zset_point corners[BORDER + 2] = {{-1, -1}};
    for (size_t i = 1; i < BORDER; i++) corners[i] = positions[(i - 1) / 2 * SIDE + i / 2];
    corners[BORDER] = (zset_point){SIDE, SIDE};

    uint8_t found[PLACES] = {0};
    zset_geo_query query = {
        .shape = ZSET_GEO_POLYGON, .corners = corners, .corner_count = COUNT_OF(corners)};
    corners[BORDER + 1] = (zset_point){SIDE, -1};
    search_all(set, &query, found);
    corners[BORDER + 1] = (zset_point){-1, SIDE};
    search_all(set, &query, found);
    for (size_t i = 0; i < SIDE * SIDE; i++) assert_int_equal(found[i], 1);
    zset_free(set);
}

TEST(an_outline_that_overlaps_itself_around_the_globe_holds_the_overlap) {
    static const zset_point band[] = {{-100, 0}, {50, 0},  {200, 0}, {290, 0},
                                      {290, 9},  {200, 9}, {50, 9},  {-100, 9}};
    choices = choices_of_seed(2);
    zset *set = scatter((zset_options){0}, (zset_point){-85, 5}, 10);
    area region = {ZSET_GEO_POLYGON, .corners = band, .corner_count = COUNT_OF(band)};
    assert_true(compare_with_model(set, &region) > PLACES / 5);
    zset_free(set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_agrees_with_the_model),
        cmocka_unit_test(a_place_on_a_shared_border_is_in_one_polygon),
        cmocka_unit_test(an_outline_that_overlaps_itself_around_the_globe_holds_the_overlap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
