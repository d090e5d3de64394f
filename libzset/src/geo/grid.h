/* Redis's geohash grid, and distances on its sphere.
 *
 * Each axis is cut into 2^26 intervals, and a place is stored as the two that hold it. Its score
 * interleaves their bits, longitude first:
 *
 *     lon 10, lat 11  ->  hash 1101
 *
 * So the hashes that share a prefix form a square cell, whose four quarters follow one another in
 * order: the sorted set is a quadtree. A place exactly on the east or the north limit is in
 * interval 2^26, so a coordinate has 27 bits and a hash 54. The arithmetic is done in Redis's
 * order, so that every bit agrees. */
#ifndef ZSET_GEO_GRID_H
#define ZSET_GEO_GRID_H

#include "../util/base.h"

#define MAX_LON 180.0
#define MAX_LAT 85.05112878
#define GEO_PI 3.14159265358979323846
#define RADIANS_PER_DEGREE (GEO_PI / 180)

enum { GRID_BITS = 26, GRID_SIZE = 1 << GRID_BITS };

typedef struct {
    uint32_t lon, lat;
} grid_point;

/* A square whose side is 2^bits, from its south-west corner. */
typedef struct {
    grid_point low;
    unsigned bits;
} grid_cell;

/* Degrees. It does not cross longitude 180. */
typedef struct {
    zset_point low, high;
} geo_rectangle;

INTERNAL zset_status geo_check_point(zset_point point);

/* The interval that holds a coordinate within +-limit. */
ALWAYS_INLINE uint32_t grid_quantize(double degrees, double limit);

/* The middle of the point's intervals, which is where a place is taken to be. */
ALWAYS_INLINE zset_point grid_position(grid_point point);

ALWAYS_INLINE uint64_t grid_hash(grid_point point);

/* False if the score is no geohash. A fraction is dropped. */
ALWAYS_INLINE bool grid_point_of_score(zset_score score, grid_point *point);

/* ---- Cells ---- */

INLINE grid_point cell_high(grid_cell cell) {
    uint32_t last = (uint32_t)low_mask(cell.bits);
    return (grid_point){cell.low.lon + last, cell.low.lat + last};
}

/* Quarters 0 to 3 are in the order of their hashes. */
INLINE grid_cell cell_quarter(grid_cell cell, unsigned quarter) {
    unsigned bits = cell.bits - 1;
    return (grid_cell){{cell.low.lon | (quarter / 2) << bits, cell.low.lat | (quarter % 2) << bits},
                       bits};
}

/* The smallest rectangle that holds every position in the cell. */
INTERNAL geo_rectangle cell_rectangle(grid_cell cell);

/* ---- Distances, in metres ---- */

ALWAYS_INLINE double geo_distance(zset_point from, zset_point to);

/* A point that many distances are measured from, with the terms that they share. */
typedef struct {
    zset_point point;
    double sin_lat, cos_lat;
} geo_origin;

INTERNAL geo_origin origin_at(zset_point point);
ALWAYS_INLINE double origin_distance(const geo_origin *from, zset_point to);

/* To the nearest, or the `farthest`, point of a rectangle. */
INTERNAL double origin_distance_to_rectangle(const geo_origin *from, geo_rectangle to,
                                             bool farthest);

/* The angle from `low` to `high` that is nearest to `target`, going either way round. */
INTERNAL double geo_nearest_angle(double target, double low, double high);

/* More than the rounding error of a distance, which is greatest near the antipode. */
INLINE double geo_tolerance(double metres) {
    return 0.01 + metres * 1e-7;
}

INLINE zset_status geo_check_set(const zset *set) {
    return zset_field_count(set) > 1 ? ZSET_SEVERAL_FIELDS : ZSET_OK;
}

#endif
