/* Places on Redis's earth. Each axis is cut into 2^26 steps, and a geohash interleaves a place's
 * two step numbers. A place exactly on an upper limit is at step 2^26, so a number has 27 bits and
 * a hash 54. The arithmetic is done in Redis's order, so that every bit agrees. */
#ifndef ZSET_GEO_H
#define ZSET_GEO_H

#include "../util/base.h"

#define LON_LIMIT 180.0
#define LAT_LIMIT 85.05112878
#define HALF_TURN 3.14159265358979323846
#define DEGREE (HALF_TURN / 180)

enum { STEP_BITS = 26, STEPS = 1 << STEP_BITS };

typedef struct {
    uint32_t lon, lat;
} steps;

INTERNAL zset_status geo_check_point(zset_point point);

/* The step that holds a coordinate within +-limit, and a step's middle. */
ALWAYS_INLINE uint32_t geo_step_of(double degrees, double limit);
ALWAYS_INLINE zset_point geo_point_at(steps place);

ALWAYS_INLINE uint64_t geo_interleave(steps place);

/* False if the score is no geohash. */
ALWAYS_INLINE bool geo_steps_of_score(zset_score score, steps *place);

/* In metres. */
ALWAYS_INLINE double geo_distance(zset_point from, zset_point to);

#endif
