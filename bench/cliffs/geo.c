/* Searches whose cost should follow their result, and not the places or corners around it, in
 * microseconds. $N replaces a case's number of places.
 *
 *     cc -O2 bench/cliffs/geo.c -I$PREFIX/include $PREFIX/lib/libzset.a -lm
 *     ./a.out outside|farthest|one-spot|polygon */
#include <math.h>

#include "../common/cases.h"
#include "../common/sets.h"

#define KM_PER_DEGREE 111.2

static const zset_point centre = {10, 50};
static const zset_geo_query anywhere = {.size = sizeof anywhere, .point = &centre};
static const zset_geo_query within_50_km = {.size = sizeof within_50_km,
                                            .point = &centre,
                                            .unit = "km",
                                            .radius = 50,
                                            .shape = ZSET_GEO_RADIUS};

/* Roughly so many kilometres east and north of the centre. */
static zset_point offset(double east, double north) {
    return (zset_point){centre.lon + east / KM_PER_DEGREE / cos(centre.lat * M_PI / 180),
                        centre.lat + north / KM_PER_DEGREE};
}

static double uniform(double min, double max) {
    return min + (max - min) * (double)(next_random() >> 11) * 0x1p-53;
}

/* Places in a square, from `min` to `max` kilometres east and north of the centre. */
static zset *places_in_square(size_t count, double min, double max) {
    zset *set = new_set(NULL);
    for (size_t id = 0; id < count; id++) {
        double east = uniform(min, max), north = uniform(min, max);
        must(zset_geo_add(set, player(id), offset(east, north), 0, NULL));
    }
    return set;
}

/* Reports the least of several tries, and returns the number of places found. */
static size_t time_search(const char *label, const zset *set, const zset_geo_query *query,
                          size_t limit, uint32_t flags) {
    double least = INFINITY;
    size_t count = 0;
    for (int i = 0; i < 5; i++) {
        zset_geo_hit *hits;
        double start = now_ns();
        must(zset_geo_search(set, query, limit, flags, &hits, &count));
        least = fmin(least, now_ns() - start);
        zset_geo_free(hits);
    }
    report(label, least / 1000);
    return count;
}

/* The places are 51 to 69 km away: outside the circle, but in a corner of its bounding box. */
static void outside(void) {
    zset *set = places_in_square(member_count(MILLION), 36.2, 49);
    expect(time_search("within 50 km", set, &within_50_km, 10, 0) == 0, "no place in the circle");
    expect(time_search("no radius", set, &anywhere, 10, 0) == 10, "ten places");
    zset_free(set);
}

/* A fifth of the places are in the circle. */
static void farthest(void) {
    zset *set = places_in_square(member_count(MILLION), -100, 100);
    expect(time_search("within 50 km", set, &within_50_km, 10, ZSET_REVERSE) == 10, "ten places");
    expect(time_search("no radius", set, &anywhere, 10, ZSET_REVERSE) == 10, "ten places");
    zset_free(set);
}

static void one_spot(void) {
    zset *set = places_in_square(member_count(50000), 1, 1);
    expect(time_search("nearest", set, &anywhere, 10, 0) == 10, "ten places");
    zset_free(set);
}

/* A regular polygon with a radius of 50 km. */
static size_t time_polygon(const char *label, const zset *set, size_t corner_count) {
    zset_point *corners = allocate(corner_count, sizeof *corners);
    for (size_t i = 0; i < corner_count; i++) {
        double angle = 2 * M_PI * (double)i / (double)corner_count;
        corners[i] = offset(50 * cos(angle), 50 * sin(angle));
    }
    zset_geo_query query = {.size = sizeof query,
                            .point = &centre,
                            .corners = corners,
                            .corner_count = corner_count,
                            .shape = ZSET_GEO_POLYGON};
    size_t count = time_search(label, set, &query, ZSET_ALL, 0);
    free(corners);
    return count;
}

/* Both polygons hold about a fifth of the places. The second contains the first. */
static void polygon(void) {
    zset *set = places_in_square(member_count(100000), -100, 100);
    size_t inner = time_polygon("100 corners", set, 100);
    size_t outer = time_polygon("5000 corners", set, 5000);
    expect(inner > 0 && outer >= inner, "the larger polygon to hold no fewer places");
    zset_free(set);
}

int main(int argc, char **argv) {
    static const bench_case cases[] = {
        {"outside", outside},
        {"farthest", farthest},
        {"one-spot", one_spot},
        {"polygon", polygon},
    };
    return run_case(argc, argv, cases, COUNT_OF(cases));
}
