#include "model/geo.h"

#include <math.h>

#define EARTH_RADIUS 6372797.560856
#define CELLS 0x1p26 /* along each axis */

bool geo_model_in_range(zset_point point) {
    return fabs(point.lon) <= MAX_LONGITUDE && fabs(point.lat) <= MAX_LATITUDE;
}

static uint64_t cell_of(double degrees, double limit) {
    return (uint64_t)((degrees + limit) / (2 * limit) * CELLS);
}

static double middle_of(uint64_t cell, double limit) {
    double low = -limit + (double)cell / CELLS * (2 * limit);
    double high = -limit + (double)(cell + 1) / CELLS * (2 * limit);
    return fmin((low + high) / 2, limit);
}

static uint64_t interleave(uint64_t lon, uint64_t lat) {
    uint64_t hash = 0;
    for (int bit = 0; bit < 32; bit++)
        hash |= ((lon >> bit & 1) << 1 | (lat >> bit & 1)) << 2 * bit;
    return hash;
}

static uint64_t even_bits(uint64_t hash) {
    uint64_t cell = 0;
    for (int bit = 0; bit < 32; bit++) cell |= (hash >> 2 * bit & 1) << bit;
    return cell;
}

uint64_t geo_model_encode(zset_point point) {
    return interleave(cell_of(point.lon, MAX_LONGITUDE), cell_of(point.lat, MAX_LATITUDE));
}

bool geo_model_decode(zset_score score, zset_point *point) {
    if (compare_scores(score, zset_real(0)) < 0 || compare_scores(score, zset_real(0x1p54)) >= 0)
        return false;
    uint64_t hash = (uint64_t)score.real + (uint64_t)score.integer;
    point->lon = middle_of(even_bits(hash >> 1), MAX_LONGITUDE);
    point->lat = middle_of(even_bits(hash), MAX_LATITUDE);
    return true;
}

void geo_model_geohash(zset_point point, char hash[12]) {
    uint64_t bits = interleave(cell_of(point.lon, 180), cell_of(point.lat, 90));
    for (int i = 0; i < 10; i++)
        hash[i] = "0123456789bcdefghjkmnpqrstuvwxyz"[bits >> (47 - 5 * i) & 31];
    hash[10] = '0';
    hash[11] = '\0';
}

static double radians(double degrees) {
    return degrees * (M_PI / 180);
}

static double haversine(double degrees) {
    return pow(sin(radians(degrees) / 2), 2);
}

double geo_model_distance(zset_point a, zset_point b) {
    double across = cos(radians(a.lat)) * cos(radians(b.lat)) * haversine(b.lon - a.lon);
    return 2 * EARTH_RADIUS * asin(fmin(sqrt(haversine(b.lat - a.lat) + across), 1));
}

double geo_model_wrap(double lon) {
    return remainder(lon, 360);
}

/* Counts the edges that a ray due east crosses. */
static bool outline_holds(const area *region, double lon, double lat) {
    bool inside = false;
    for (size_t i = 0; i < region->corner_count; i++) {
        zset_point a = region->corners[i], b = region->corners[(i + 1) % region->corner_count];
        if ((a.lat > lat) != (b.lat > lat) &&
            lon < a.lon + (lat - a.lat) / (b.lat - a.lat) * (b.lon - a.lon))
            inside = !inside;
    }
    return inside;
}

static bool area_holds(const area *region, zset_point point) {
    zset_point same_latitude = {region->centre.lon, point.lat};
    switch (region->shape) {
    case ZSET_GEO_RADIUS: return geo_model_distance(region->centre, point) <= region->radius;
    case ZSET_GEO_BOX:
        return geo_model_distance(region->centre, same_latitude) <= region->height / 2 &&
               geo_model_distance(same_latitude, point) <= region->width / 2;
    case ZSET_GEO_POLYGON:
        return outline_holds(region, point.lon, point.lat) ||
               outline_holds(region, point.lon - 360, point.lat) ||
               outline_holds(region, point.lon + 360, point.lat);
    default: return true;
    }
}

placement geo_model_locate(const area *region, zset_point point) {
    const double nudge = 1e-9;
    bool inside = area_holds(region, point);
    for (int corner = 0; corner < 4; corner++) {
        zset_point nearby = {point.lon + (corner & 1 ? nudge : -nudge),
                             point.lat + (corner & 2 ? 2 * nudge : -2 * nudge)};
        if (area_holds(region, nearby) != inside) return ON_THE_EDGE;
    }
    return inside ? INSIDE : OUTSIDE;
}
