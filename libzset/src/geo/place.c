/* The calls on single places. */
#include "../set/set.h"
#include "grid.h"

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

static uint64_t geohash_of(zset_point point, double lat_limit) {
    return grid_hash(
        (grid_point){grid_quantize(point.lon, MAX_LON), grid_quantize(point.lat, lat_limit)});
}

zset_status zset_geo_put(zset *set, const zset_record *record, zset_point point, uint32_t flags,
                         zset_outcome *outcome) {
    TRY(allow_flags(flags, ZSET_NX | ZSET_XX));
    TRY(geo_check_set(set));
    TRY(geo_check_point(point));
    zset_score score = zset_real((double)geohash_of(point, MAX_LAT));
    if (!record->payload && !record->deadline)
        return zset_add(set, record->member, score, flags, outcome);
    return zset_put(set,
                    &(zset_record){record->member, &score, 1, record->payload, record->deadline},
                    flags, outcome);
}

zset_status zset_geo_add(zset *set, zset_member member, zset_point point, uint32_t flags,
                         zset_outcome *outcome) {
    return zset_geo_put(set, &(zset_record){.member = member}, point, flags, outcome);
}

zset_status zset_geo_add_many(zset *set, const zset_member_array *members, const double *lons,
                              const double *lats, const double *deadline, uint32_t flags,
                              zset_batch_result *result) {
    *result = (zset_batch_result){.invalid = ZSET_ALL};
    TRY(allow_flags(flags, ZSET_NX | ZSET_XX));
    TRY(geo_check_set(set));
    for (size_t i = 0; i < members->count; i++) {
        zset_status status = geo_check_point((zset_point){lons[i], lats[i]});
        if (status != ZSET_OK) result->invalid = i;
        TRY(status);
    }
    double *hashes = scratch_allocate(set_allocator(set), members->count + 1, sizeof *hashes);
    if (!hashes) return ZSET_NO_MEMORY;
    for (size_t i = 0; i < members->count; i++)
        hashes[i] = (double)geohash_of((zset_point){lons[i], lats[i]}, MAX_LAT);
    zset_score_array scores = {members->count, 1, .reals = hashes};
    zset_status status = zset_add_arrays(set, members, &scores, deadline, flags, result);
    scratch_release(set_allocator(set), hashes, members->count + 1, sizeof *hashes);
    return status;
}

zset_status zset_geo_position(const zset *set, zset_member member, zset_point *point) {
    zset_score score;
    grid_point place;
    TRY(geo_check_set(set));
    TRY(zset_get(set, member, &score));
    if (!grid_point_of_score(score, &place)) return ZSET_NOT_A_PLACE;
    *point = grid_position(place);
    return ZSET_OK;
}

zset_status zset_geo_hash(const zset *set, zset_member member, char hash[12]) {
    zset_point point;
    TRY(zset_geo_position(set, member, &point));
    uint64_t bits = geohash_of(point, 90); /* the standard spans the poles */
    for (int i = 0; i < 10; i++)
        hash[i] = "0123456789bcdefghjkmnpqrstuvwxyz"[bits >> (2 * GRID_BITS - 5 * (i + 1)) & 31];
    hash[10] = '0'; /* two bits are left, too few for a character */
    hash[11] = '\0';
    return ZSET_OK;
}

zset_status zset_geo_distance(const zset *set, zset_member a, zset_member b, const char *unit,
                              double *distance) {
    double metres;
    zset_point from, to;
    TRY(geo_check_set(set));
    TRY(zset_geo_unit(unit, &metres));
    /* An invalid member is an error even if the other one is absent. */
    zset_status second = zset_geo_position(set, b, &to);
    if (second != ZSET_NOT_FOUND && second != ZSET_NOT_A_PLACE) TRY(second);
    TRY(zset_geo_position(set, a, &from));
    TRY(second);
    *distance = geo_distance(from, to) / metres;
    return ZSET_OK;
}
