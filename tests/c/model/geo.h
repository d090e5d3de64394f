/* Redis's geohashes and distances, a bit at a time. Lengths are in metres. */
#ifndef GEO_MODEL_H
#define GEO_MODEL_H

#include "model/model.h"

#define MAX_LONGITUDE 180.0
#define MAX_LATITUDE 85.05112878

bool geo_model_in_range(zset_point point);
uint64_t geo_model_encode(zset_point point);

/* False if the score is no geohash. */
bool geo_model_decode(zset_score score, zset_point *point);

void geo_model_geohash(zset_point point, char hash[12]);
double geo_model_distance(zset_point a, zset_point b);

/* The same meridian, within +-180. */
double geo_model_wrap(double lon);

typedef struct {
    int64_t shape;
    zset_point centre;
    double radius, width, height;
    const zset_point *corners; /* not wrapped: their longitudes run on past +-180 */
    size_t corner_count;
} area;

/* ON_THE_EDGE is so near it that rounding decides. */
typedef enum { OUTSIDE, ON_THE_EDGE, INSIDE } placement;
placement geo_model_locate(const area *region, zset_point point);

#endif
