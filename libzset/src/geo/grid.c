#include "grid.h"

#include <math.h>

INTERNAL zset_status geo_check_point(zset_point point) {
    bool valid = fabs(point.lon) <= MAX_LON && fabs(point.lat) <= MAX_LAT;
    return valid ? ZSET_OK : ZSET_BAD_COORDINATES;
}

/* ---- Geohashes ---- */

ALWAYS_INLINE uint32_t grid_quantize(double degrees, double limit) {
    return (uint32_t)((degrees + limit) / (2 * limit) * GRID_SIZE);
}

INLINE double interval_start(uint32_t interval, double limit) {
    /* Volatile, or a fused multiply-add would round it differently on some processors. */
    volatile double offset = (double)interval / GRID_SIZE * (2 * limit);
    return offset - limit;
}

INLINE double interval_middle(uint32_t interval, double limit) {
    return interval >= GRID_SIZE
               ? limit
               : (interval_start(interval, limit) + interval_start(interval + 1, limit)) / 2;
}

ALWAYS_INLINE zset_point grid_position(grid_point point) {
    return (zset_point){interval_middle(point.lon, MAX_LON), interval_middle(point.lat, MAX_LAT)};
}

/* Groups of 1, 2, 4, 8, 16 and 32 bits, with gaps as wide between them. */
static const uint64_t bit_groups[] = {0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f,
                                      0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff};

INLINE uint64_t spread_bits(uint64_t bits) {
    for (int i = 4; i >= 0; i--) bits = (bits | bits << (1 << i)) & bit_groups[i];
    return bits;
}

INLINE uint32_t gather_bits(uint64_t bits) {
    bits &= bit_groups[0];
    for (int i = 0; i <= 4; i++) bits = (bits | bits >> (1 << i)) & bit_groups[i + 1];
    return (uint32_t)bits;
}

ALWAYS_INLINE uint64_t grid_hash(grid_point point) {
    return spread_bits(point.lon) << 1 | spread_bits(point.lat);
}

ALWAYS_INLINE bool grid_point_of_score(zset_score score, grid_point *point) {
    if (score.real < 0 || score.real >= 0x1p54 || (uint64_t)score.integer >> 54) return false;
    uint64_t hash = (uint64_t)(score.integer + (int64_t)score.real);
    *point = (grid_point){gather_bits(hash >> 1), gather_bits(hash)};
    return true;
}

INTERNAL geo_rectangle cell_rectangle(grid_cell cell) {
    return (geo_rectangle){grid_position(cell.low), grid_position(cell_high(cell))};
}

/* ---- Distances ---- */

/* The haversine formula. */
INLINE double great_circle(zset_point from, double cos_from_lat, zset_point to) {
    /* Volatile as in interval_start: a place must be at exactly 0 from itself. */
    volatile double lon1 = from.lon * RADIANS_PER_DEGREE, lon2 = to.lon * RADIANS_PER_DEGREE;
    volatile double lat1 = from.lat * RADIANS_PER_DEGREE, lat2 = to.lat * RADIANS_PER_DEGREE;
    double lon_sine = sin((lon2 - lon1) / 2);
    if (lon_sine == 0) return ZSET_EARTH_RADIUS * fabs(lat2 - lat1);
    double lat_sine = sin((lat2 - lat1) / 2);
    double haversine = lat_sine * lat_sine + cos_from_lat * cos(lat2) * lon_sine * lon_sine;
    return 2 * ZSET_EARTH_RADIUS * asin(sqrt(MIN(haversine, 1)));
}

ALWAYS_INLINE double geo_distance(zset_point from, zset_point to) {
    return great_circle(from, cos(from.lat * RADIANS_PER_DEGREE), to);
}

INTERNAL geo_origin origin_at(zset_point point) {
    double lat = point.lat * RADIANS_PER_DEGREE;
    return (geo_origin){point, sin(lat), cos(lat)};
}

ALWAYS_INLINE double origin_distance(const geo_origin *from, zset_point to) {
    return great_circle(from->point, from->cos_lat, to);
}

INTERNAL double geo_nearest_angle(double target, double low, double high) {
    double middle = (low + high) / 2, turns = rint((target - middle) / 360);
    return MAX(low, MIN(high, target - 360 * turns));
}

/* At any latitude, the nearest point has the nearest longitude. Along that meridian the distance is
 * least at the foot of the perpendicular from `from`, and grows both ways round from it. The
 * farthest point is the one that is nearest to the antipode. */
INTERNAL double origin_distance_to_rectangle(const geo_origin *from, geo_rectangle to,
                                             bool farthest) {
    double half_turn = farthest ? 180 : 0;
    double lon = geo_nearest_angle(from->point.lon + half_turn, to.low.lon, to.high.lon);
    double cos_lon = cos((lon - from->point.lon) * RADIANS_PER_DEGREE);
    double foot = atan2(from->sin_lat, from->cos_lat * cos_lon) / RADIANS_PER_DEGREE;
    double lat = geo_nearest_angle(foot + half_turn, to.low.lat, to.high.lat);
    return origin_distance(from, (zset_point){lon, lat});
}
