#include "bbox.h"

#include <math.h>

INTERNAL geo_bbox bbox_between(zset_point low, zset_point high) {
    enum { MARGIN = 2 }; /* on every side, so that no rounding leaves a place out */
    uint32_t south = grid_quantize(fmax(low.lat, -MAX_LAT), MAX_LAT);
    uint32_t north = grid_quantize(fmin(high.lat, MAX_LAT), MAX_LAT) + MARGIN;
    uint32_t west = grid_quantize(remainder(low.lon, 360), MAX_LON) - MARGIN;
    uint32_t width = (uint32_t)(fmin(high.lon - low.lon, 360) / 360 * GRID_SIZE) + 1;
    south -= MIN(south, MARGIN);
    return (geo_bbox){{west % GRID_SIZE, south}, {width + 2 * MARGIN, north - south}};
}

static geo_bbox bbox_around(zset_point centre, double half_width, double half_height) {
    return bbox_between((zset_point){centre.lon - half_width, centre.lat - half_height},
                        (zset_point){centre.lon + half_width, centre.lat + half_height});
}

/* The degrees of longitude that a circle at `lat`, of a radius in radians, spans to each side of
 * its centre: asin(sin(radius) / cos(lat)), rounded up, or 180 if it holds a pole. */
static double longitude_span(double radius, double lat) {
    double sine = sin(fmin(radius, GEO_PI / 2)) / cos(lat * RADIANS_PER_DEGREE) * (1 + 1e-9);
    return sine < 1 ? asin(sine) / RADIANS_PER_DEGREE : 180;
}

INTERNAL geo_bbox bbox_of_circle(zset_point centre, double radius) {
    double angle = radius / ZSET_EARTH_RADIUS;
    return bbox_around(centre, longitude_span(angle, centre.lat), angle / RADIANS_PER_DEGREE);
}

/* Two points of one latitude that are an arc apart differ in longitude by 2 * longitude_span(arc /
 * 2). The arc is half the width, and that difference is greatest on the side nearer to a pole. */
INTERNAL geo_bbox bbox_of_box(zset_point centre, double width, double height) {
    double half_height = height / 2 / ZSET_EARTH_RADIUS / RADIANS_PER_DEGREE;
    double most_polar = fmin(fabs(centre.lat) + half_height, MAX_LAT);
    double half_width = 2 * longitude_span(width / 4 / ZSET_EARTH_RADIUS, most_polar);
    return bbox_around(centre, half_width, half_height);
}

/* On each axis, the narrower span. A true intersection can be in two pieces. */
INTERNAL geo_bbox bbox_of_both(geo_bbox a, geo_bbox b) {
    geo_bbox by_lon = a.extent.lon < b.extent.lon ? a : b;
    geo_bbox by_lat = a.extent.lat < b.extent.lat ? a : b;
    return (geo_bbox){{by_lon.low.lon, by_lat.low.lat}, {by_lon.extent.lon, by_lat.extent.lat}};
}

INTERNAL void bbox_in_degrees(geo_bbox box, zset_point *low, zset_point *high) {
    *low = grid_position(box.low);
    high->lat = grid_position((grid_point){0, box.low.lat + box.extent.lat}).lat;
    high->lon = low->lon + 360.0 * box.extent.lon / GRID_SIZE;
}

/* Coordinates past the last interval are places on the limit. */
INLINE grid_point grid_clamp(grid_point point) {
    return (grid_point){MIN(point.lon, GRID_SIZE - 1), MIN(point.lat, GRID_SIZE - 1)};
}

/* Two arcs of a circle intersect if either starts within the other. */
ALWAYS_INLINE bool bbox_intersects(const geo_bbox *box, grid_point low, grid_point high) {
    low = grid_clamp(low), high = grid_clamp(high);
    return high.lat >= box->low.lat && low.lat <= box->low.lat + box->extent.lat &&
           ((low.lon - box->low.lon) % GRID_SIZE <= box->extent.lon ||
            (box->low.lon - low.lon) % GRID_SIZE <= high.lon - low.lon);
}

ALWAYS_INLINE bool bbox_contains(const geo_bbox *box, grid_point low, grid_point high) {
    low = grid_clamp(low), high = grid_clamp(high);
    return low.lat >= box->low.lat && high.lat <= box->low.lat + box->extent.lat &&
           (low.lon - box->low.lon) % GRID_SIZE + (high.lon - low.lon) <= box->extent.lon;
}
