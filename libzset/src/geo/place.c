#include "place.h"

#include <math.h>

#include "../set/set.h"

INTERNAL zset_status geo_check_point(zset_point point) {
    bool valid = fabs(point.lon) <= LON_LIMIT && fabs(point.lat) <= LAT_LIMIT;
    return valid ? ZSET_OK : ZSET_BAD_COORDINATES;
}

zset_status zset_geo_unit(const char *unit, double *metres) {
    static const struct {
        char lower[3], upper[3];
        double metres;
    } units[] = {{"m", "M", 1}, {"km", "KM", 1000}, {"mi", "MI", 1609.34}, {"ft", "FT", 0.3048}};
    if (!unit) unit = "m";
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        for (size_t at = 0; unit[at] == units[i].lower[at] || unit[at] == units[i].upper[at];
             at++) {
            if (unit[at]) continue;
            *metres = units[i].metres;
            return ZSET_OK;
        }
    }
    return ZSET_BAD_UNIT;
}

/* ---- Geohashes ---- */

ALWAYS_INLINE uint32_t geo_step_of(double degrees, double limit) {
    return (uint32_t)((degrees + limit) / (2 * limit) * STEPS);
}

INLINE double step_start(uint32_t step, double limit) {
    /* Volatile, or a fused multiply-add would round it differently on some processors. */
    volatile double offset = (double)step / STEPS * (2 * limit);
    return offset - limit;
}

INLINE double step_middle(uint32_t step, double limit) {
    return step >= STEPS ? limit : (step_start(step, limit) + step_start(step + 1, limit)) / 2;
}

ALWAYS_INLINE zset_point geo_point_at(steps place) {
    return (zset_point){step_middle(place.lon, LON_LIMIT), step_middle(place.lat, LAT_LIMIT)};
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

ALWAYS_INLINE uint64_t geo_interleave(steps place) {
    return spread_bits(place.lon) << 1 | spread_bits(place.lat);
}

static uint64_t geohash_of(zset_point point, double lat_limit) {
    return geo_interleave(
        (steps){geo_step_of(point.lon, LON_LIMIT), geo_step_of(point.lat, lat_limit)});
}

ALWAYS_INLINE bool geo_steps_of_score(zset_score score, steps *place) {
    if (score.real < 0 || score.real >= 0x1p54 || (uint64_t)score.integer >> 54) return false;
    uint64_t hash = (uint64_t)(score.integer + (int64_t)score.real);
    *place = (steps){gather_bits(hash >> 1), gather_bits(hash)};
    return true;
}

ALWAYS_INLINE double geo_distance(zset_point from, zset_point to) {
    /* Volatile as in step_start: a place must be at exactly 0 from itself. */
    volatile double lon1 = from.lon * DEGREE, lon2 = to.lon * DEGREE;
    volatile double lat1 = from.lat * DEGREE, lat2 = to.lat * DEGREE;
    double across = sin((lon2 - lon1) / 2);
    if (across == 0) return ZSET_EARTH_RADIUS * fabs(lat2 - lat1);
    double along = sin((lat2 - lat1) / 2);
    double haversine = along * along + cos(lat1) * cos(lat2) * across * across;
    return 2 * ZSET_EARTH_RADIUS * asin(sqrt(MIN(haversine, 1)));
}

/* ---- Single places ---- */

zset_status zset_geo_add(zset *set, zset_member member, zset_point point, uint32_t flags,
                         zset_outcome *outcome) {
    TRY(allow_flags(flags, ZSET_NX | ZSET_XX));
    TRY(geo_check_point(point));
    return zset_add(set, member, zset_real((double)geohash_of(point, LAT_LIMIT)), flags, outcome);
}

zset_status zset_geo_position(const zset *set, zset_member member, zset_point *point) {
    zset_score score;
    steps place;
    TRY(zset_get(set, member, &score));
    if (!geo_steps_of_score(score, &place)) return ZSET_NOT_A_PLACE;
    *point = geo_point_at(place);
    return ZSET_OK;
}

zset_status zset_geo_hash(const zset *set, zset_member member, char hash[12]) {
    zset_point point;
    TRY(zset_geo_position(set, member, &point));
    uint64_t bits = geohash_of(point, 90); /* the standard spans the poles */
    for (int i = 0; i < 10; i++)
        hash[i] = "0123456789bcdefghjkmnpqrstuvwxyz"[bits >> (2 * STEP_BITS - 5 * (i + 1)) & 31];
    hash[10] = '0'; /* two bits are left, too few for a character */
    hash[11] = '\0';
    return ZSET_OK;
}

zset_status zset_geo_distance(const zset *set, zset_member a, zset_member b, const char *unit,
                              double *distance) {
    double metres;
    zset_point from, to;
    TRY(zset_geo_unit(unit, &metres));
    TRY(set_check_member(set, b));
    TRY(zset_geo_position(set, a, &from));
    TRY(zset_geo_position(set, b, &to));
    *distance = geo_distance(from, to) / metres;
    return ZSET_OK;
}
