/* The vectors' GEO calls. */
#include "vectors/run.h"

static double real_option(const vector_run *run, const char *name) {
    const vector_value *value = option(run, name);
    return value ? value->real : 0;
}

static zset_point point_option(const vector_run *run) {
    return (zset_point){real_option(run, "lon"), real_option(run, "lat")};
}

static zset_status geo_add(vector_run *run) {
    zset_outcome outcome;
    zset_record record = record_argument(run);
    zset_point point = point_option(run);
    zset_status status = record.payload || record.deadline
                             ? zset_geo_put(run->set, &record, point, run->flags, &outcome)
                             : zset_geo_add(run->set, record.member, point, run->flags, &outcome);
    if (!status) answer_outcome(run, outcome);
    return status;
}

static zset_status geo_position(vector_run *run) {
    zset_point point;
    zset_status status = zset_geo_position(run->set, as_member(argument(run, 1)), &point);
    if (status) return or_nil(run, status);
    answer_real(run, point.lon);
    answer_real(run, point.lat);
    return ZSET_OK;
}

static zset_status geo_hash(vector_run *run) {
    char hash[12];
    zset_status status = zset_geo_hash(run->set, as_member(argument(run, 1)), hash);
    if (!status) answer_word(run, hash);
    return or_nil(run, status);
}

static zset_status geo_distance(vector_run *run) {
    double distance;
    zset_status status =
        zset_geo_distance(run->set, as_member(argument(run, 1)), as_member(argument(run, 2)),
                          text_option(run, "unit", NULL), &distance);
    if (!status) answer_real(run, distance);
    return or_nil(run, status);
}

static void set_shape(vector_run *run, zset_geo_query *query) {
    query->radius = real_option(run, "radius");
    query->width = real_option(run, "width");
    query->height = real_option(run, "height");
    if (has_option(run, "radius")) query->shape = ZSET_GEO_RADIUS;
    if (has_option(run, "width")) query->shape = ZSET_GEO_BOX;

    const vector_values *polygon = vector_find_option(&run->step, "polygon");
    if (!polygon) return;
    zset_point *corners = scratch(run, polygon->count / 2, sizeof *corners);
    for (size_t i = 0; i < polygon->count / 2; i++)
        corners[i] = (zset_point){polygon->items[2 * i].real, polygon->items[2 * i + 1].real};
    query->shape = ZSET_GEO_POLYGON;
    query->corners = corners;
    query->corner_count = polygon->count / 2;
}

static zset_status geo_search(vector_run *run) {
    zset_geo_query query = {.size = sizeof query, .unit = text_option(run, "unit", NULL)};
    zset_point point = point_option(run);
    zset_member member;
    if (has_option(run, "lon")) query.point = &point;
    if (has_option(run, "member")) {
        member = as_member(option(run, "member"));
        query.member = &member;
    }
    set_shape(run, &query);

    zset_geo_hit *hits;
    size_t count, limit = size_option(run, "limit", ZSET_ALL);
    zset_status status = zset_geo_search(run->set, &query, limit, run->flags, &hits, &count);
    if (status) return status;
    for (size_t i = 0; i < count; i++) {
        answer_member(run, hits[i].member);
        answer_real(run, hits[i].distance);
        answer_asked_payload(run, hits[i].member);
    }
    zset_geo_free(hits);
    return ZSET_OK;
}

const vector_call vector_geo_calls[] = {
    {"geo_add", geo_add},           {"geo_position", geo_position}, {"geo_hash", geo_hash},
    {"geo_distance", geo_distance}, {"geo_search", geo_search},     {NULL, NULL},
};
