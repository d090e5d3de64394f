/* Redis's geohashes and distances, a bit at a time. Lengths are in metres. */
#ifndef EARTH_H
#define EARTH_H

#include "model/model.h"

#define MAX_LONGITUDE 180.0
#define MAX_LATITUDE 85.05112878

bool earth_holds(zset_point point);
uint64_t earth_encode(zset_point point);

/* False if the score is no geohash. */
bool earth_decode(zset_score score, zset_point *point);

void earth_spell_hash(zset_point point, char hash[12]);
double earth_distance(zset_point a, zset_point b);

/* The same meridian, within +-180. */
double earth_wrap(double lon);

typedef struct {
    int64_t shape;
    zset_point centre;
    double radius, width, height;
    const zset_point *corners; /* not wrapped: their longitudes run on past +-180 */
    size_t corner_count;
} area;

/* ON_THE_EDGE is so near it that rounding decides. */
typedef enum { OUTSIDE, ON_THE_EDGE, INSIDE } placement;
placement earth_locate(const area *region, zset_point point);

#endif
