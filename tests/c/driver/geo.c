#include "model/geo.h"
#include "driver/operations.h"

#include <math.h>

enum { MAX_CORNERS = 7 };

/* Near the far side of the earth, the last bit of a sine is worth a fifth of a metre. */
static void require_distance(double found, double metres, double unit) {
    double tolerance = metres > 2e7 ? 1 : 1e-4;
    if (!(fabs(found * unit - metres) <= tolerance))
        FAIL("%.17g m, not %.17g m", found * unit, metres);
}

static const char *draw_unit(driver *d, double *metres) {
    static const struct {
        const char *name;
        double metres;
    } units[] = {{NULL, 1},    {"m", 1},        {"M", 1},       {"km", 1000},
                 {"KM", 1000}, {"mi", 1609.34}, {"ft", 0.3048}, {"Ft", 0.3048}};
    static const char *const unknown[] = {"", "k", "mm", "kms", "yd"};
    size_t index = choose_below(&d->choices, COUNT_OF(units));
    *metres = units[index].metres;
    if (!choose_one_in(&d->choices, 32)) return units[index].name;
    expect(d, ZSET_BAD_UNIT);
    return CHOOSE_FROM(&d->choices, unknown);
}

static zset_point rarely_invalid(driver *d, zset_point point) {
    static const zset_point nowhere[] = {{180.000001, 0}, {-181, 0}, {0, 85.0511288}, {0, -90},
                                         {NAN, 0},        {0, NAN},  {INFINITY, 0}};
    if (choose_one_in(&d->choices, 64)) point = CHOOSE_FROM(&d->choices, nowhere);
    expect_if(d, !geo_model_in_range(point), ZSET_BAD_COORDINATES);
    return point;
}

static zset_status locate(const model *m, zset_member member, zset_point *point) {
    const item *found = model_find(m, member);
    if (!found) return ZSET_NOT_FOUND;
    return geo_model_decode(found->score.fields[0], point) ? ZSET_OK : ZSET_NOT_A_PLACE;
}

static void expect_places(driver *d, const model *m) {
    expect_if(d, m->options.more_field_count, ZSET_SEVERAL_FIELDS);
}

void op_geo_add(driver *d, subject *s) {
    if (d->plan.scores == EQUAL_SCORES) return;
    model *m = &s->model;
    record write = {.member = draw_member(d, m)};
    bool plain = choose_one_in(&d->choices, 2);
    if (!plain) draw_extras(d, m, &write);
    zset_record given = record_to_lend(d, s, &write);
    zset_point point = rarely_invalid(d, draw_point(d));
    uint32_t flags = draw_flags(d, ZSET_NX | ZSET_XX);
    expect_record(d, m, &write);
    expect_places(d, m);
    zset_outcome outcome = -1;
    if (!SUCCEEDED(d, plain ? zset_geo_add(s->set, given.member, point, flags, &outcome)
                            : zset_geo_put(s->set, &given, point, flags, &outcome)))
        return;

    /* Past 2^53 Redis rounds a hash, and so an integer set must too. */
    write.score = single(zset_real((double)geo_model_encode(point)));
    REQUIRE(model_validate_field(&m->options, 0, &write.score.fields[0]) == ZSET_OK);
    REQUIRE(outcome == model_put(m, &write, flags));
}

void op_geo_position(driver *d, subject *s) {
    zset_member member = draw_member(d, &s->model);
    zset_point point, expected = {0, 0};
    expect_places(d, &s->model);
    expect_later(d, locate(&s->model, member, &expected));
    if (choose_one_in(&d->choices, 2)) {
        if (SUCCEEDED(d, zset_geo_position(s->set, member, &point)))
            REQUIRE(fabs(point.lon - expected.lon) + fabs(point.lat - expected.lat) < 1e-12);
        return;
    }
    char hash[12], expected_hash[12];
    geo_model_geohash(expected, expected_hash);
    if (SUCCEEDED(d, zset_geo_hash(s->set, member, hash)))
        REQUIRE(memcmp(hash, expected_hash, sizeof hash) == 0);
}

void op_geo_distance(driver *d, subject *s) {
    double unit, distance;
    const char *unit_name = draw_unit(d, &unit);
    zset_member a = draw_member(d, &s->model), b = draw_member(d, &s->model);
    zset_point from = {0, 0}, to = {0, 0};
    expect_places(d, &s->model);
    expect(d, locate(&s->model, a, &from));
    expect(d, locate(&s->model, b, &to));
    if (SUCCEEDED(d, zset_geo_distance(s->set, a, b, unit_name, &distance)))
        require_distance(distance, geo_model_distance(from, to), unit);
}

/* One search, as the library is asked and as the model sees it. */
typedef struct {
    zset_geo_query query;
    zset_point point, corners[MAX_CORNERS];
    zset_member member;

    area region;
    zset_point unwrapped[MAX_CORNERS];
    double unit;
} search;

/* From nothing to more than the earth's circumference, in the query's unit. */
static double draw_length(driver *d, const search *asked, double *metres) {
    static const double odd[] = {0, INFINITY, -1, NAN};
    *metres = choose_one_in(&d->choices, 16) ? CHOOSE_FROM(&d->choices, odd)
                                             : 5e7 / exp(pow(choose_byte(&d->choices) / 64.0, 2));
    expect_if(d, !(*metres >= 0), ZSET_BAD_DISTANCE);
    return *metres / asked->unit;
}

static void draw_polygon(driver *d, search *asked) {
    static const double reaches[] = {80, 20, 1, 0.1, 0.001};
    size_t count = choose_one_in(&d->choices, 16) ? choose_below(&d->choices, 3)
                                                  : 3 + choose_below(&d->choices, MAX_CORNERS - 2);
    zset_point middle = draw_point(d), mean = {0, 0};
    double step = CHOOSE_FROM(&d->choices, reaches) / 128;
    for (size_t i = 0; i < count; i++) {
        double lon = middle.lon + step * (choose_byte(&d->choices) - 127.5);
        double lat = middle.lat + step * (choose_byte(&d->choices) - 127.5);
        lat = fmax(-MAX_LATITUDE, fmin(lat, MAX_LATITUDE));
        asked->unwrapped[i] = (zset_point){lon, lat};
        asked->corners[i] = rarely_invalid(d, (zset_point){geo_model_wrap(lon), lat});
    }
    if (count && count < MAX_CORNERS && choose_one_in(&d->choices, 4)) {
        asked->unwrapped[count] = asked->unwrapped[0];
        asked->corners[count++] = asked->corners[0];
    }
    asked->query.corner_count = count;
    while (count > 1 && asked->corners[count - 1].lon == asked->corners[0].lon &&
           asked->corners[count - 1].lat == asked->corners[0].lat)
        count--;
    expect_if(d, count < 3, ZSET_BAD_POLYGON);
    for (size_t i = 0; i < count; i++) {
        mean.lon += asked->unwrapped[i].lon / (double)count;
        mean.lat += asked->unwrapped[i].lat / (double)count;
    }
    asked->query.corners = asked->corners;
    asked->region.corners = asked->unwrapped;
    asked->region.corner_count = count;
    asked->region.centre = mean;
}

static void draw_shape(driver *d, search *asked) {
    zset_geo_query *query = &asked->query;
    query->shape = asked->region.shape = (int64_t)choose_below(&d->choices, ZSET_GEO_POLYGON + 1);
    if (choose_one_in(&d->choices, 64)) {
        query->shape = choose_one_in(&d->choices, 2) ? -1 : ZSET_GEO_POLYGON + 1;
        expect(d, ZSET_BAD_GEO_QUERY);
    }
    if (query->shape == ZSET_GEO_RADIUS)
        query->radius = draw_length(d, asked, &asked->region.radius);
    if (query->shape == ZSET_GEO_BOX) {
        query->width = draw_length(d, asked, &asked->region.width);
        query->height = draw_length(d, asked, &asked->region.height);
    }
    if (query->shape == ZSET_GEO_POLYGON) draw_polygon(d, asked);
}

static void draw_centre(driver *d, const model *m, search *asked) {
    bool optional = asked->query.shape == ZSET_GEO_POLYGON;
    bool by_point = choose_one_in(&d->choices, 2);
    bool by_member = choose_one_in(&d->choices, optional ? 3 : 32) ? by_point : !by_point;
    expect_if(d, by_point == by_member && (by_point || !optional), ZSET_BAD_GEO_QUERY);
    if (by_point) {
        asked->region.centre = asked->point = rarely_invalid(d, draw_point(d));
        asked->query.point = &asked->point;
    }
    if (by_member) {
        asked->member = draw_member(d, m);
        asked->query.member = &asked->member;
        expect(d, locate(m, asked->member, &asked->region.centre));
    }
}

static void require_every_place(driver *d, const model *m, const search *asked,
                                const zset_geo_hit *hits, size_t count) {
    bool *hit = step_allocate(d, m->size);
    zset_point point;
    for (size_t i = 0; i < count; i++) {
        REQUIRE(locate(m, hits[i].member, &point) == ZSET_OK);
        REQUIRE(geo_model_locate(&asked->region, point) != OUTSIDE);
        require_distance(hits[i].distance, geo_model_distance(asked->region.centre, point),
                         asked->unit);
        hit[model_rank(m, model_find(m, hits[i].member), 0)] = true;
        if (i == 0 || hits[i - 1].distance < hits[i].distance) continue;
        REQUIRE(hits[i - 1].distance == hits[i].distance);
        REQUIRE(compare_members(hits[i - 1].member, hits[i].member) < 0);
    }
    for (size_t rank = 0; rank < m->size; rank++)
        if (!hit[rank] && geo_model_decode(model_at(m, rank, 0)->score.fields[0], &point))
            REQUIRE(geo_model_locate(&asked->region, point) != INSIDE);
}

/* A limit and a direction only choose among all the hits, which the model has checked. */
static void require_selection(driver *d, const subject *s, const search *asked,
                              const zset_geo_hit *all, size_t total) {
    size_t limit = draw_count(d, &s->model), count = SIZE_MAX;
    uint32_t flags = draw_flags(d, ZSET_REVERSE);
    zset_geo_hit *hits = NULL;
    if (!SUCCEEDED(d, zset_geo_search(s->set, &asked->query, limit, flags, &hits, &count))) return;
    REQUIRE(count == (limit < total ? limit : total));
    REQUIRE((hits != NULL) == (count > 0));
    for (size_t i = 0; i < count; i++) {
        const zset_geo_hit *expected = &all[flags & ZSET_REVERSE ? total - 1 - i : i];
        REQUIRE(compare_members(hits[i].member, expected->member) == 0);
        REQUIRE(hits[i].distance == expected->distance);
    }
    zset_geo_free(hits);
}

static void require_covering(driver *d, const subject *s, const search *asked,
                             const zset_geo_hit *hits, size_t count) {
    double reach = count && choose_one_in(&d->choices, 2)
                       ? hits[choose_below(&d->choices, count)].distance
                       : INFINITY;
    zset_geo_covering cover;
    const zset *set = asked->query.member ? s->set : NULL;
    REQUIRE(zset_geo_cover(set, &asked->query, reach, &cover) == ZSET_OK);
    require_distance(0, geo_model_distance(cover.centre, asked->region.centre), 1);
    REQUIRE(cover.count <= ZSET_GEO_MAX_RANGES);
    for (size_t i = 1; i < cover.count; i++) REQUIRE(cover.ranges[i - 1].max < cover.ranges[i].min);

    for (size_t i = 0; i < count && hits[i].distance <= reach; i++) {
        zset_score score = model_find(&s->model, hits[i].member)->score.fields[0];
        size_t at = 0;
        while (at < cover.count && compare_scores(score, zset_integer(cover.ranges[at].max)) >= 0)
            at++;
        REQUIRE(at < cover.count && compare_scores(score, zset_integer(cover.ranges[at].min)) >= 0);

        zset_point point;
        REQUIRE(geo_model_decode(score, &point));
        if (point.lon < cover.south_west.lon) point.lon += 360;
        REQUIRE(point.lon <= cover.north_east.lon);
        REQUIRE(point.lat >= cover.south_west.lat && point.lat <= cover.north_east.lat);
    }
}

void op_geo_search(driver *d, subject *s) {
    search asked = {.query.size = sizeof asked.query};
    asked.query.unit = draw_unit(d, &asked.unit);
    draw_shape(d, &asked);
    draw_centre(d, &s->model, &asked);
    expect_places(d, &s->model);

    zset_geo_hit *hits = NULL;
    size_t count = 0;
    if (!SUCCEEDED(d, zset_geo_search(s->set, &asked.query, ZSET_ALL, 0, &hits, &count))) return;
    require_every_place(d, &s->model, &asked, hits, count);
    require_covering(d, s, &asked, hits, count);
    require_selection(d, s, &asked, hits, count);
    zset_geo_free(hits);
}
