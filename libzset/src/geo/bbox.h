/* A bounding box on the grid: a quick test that rules out most of what is outside a shape. */
#ifndef ZSET_GEO_BBOX_H
#define ZSET_GEO_BBOX_H

#include "grid.h"

/* From `low` to `low + extent`, inclusive. Longitudes are modulo GRID_SIZE, so it can cross 180. */
typedef struct {
    grid_point low, extent;
} geo_bbox;

/* `high.lon` is not below `low.lon`; either may be past +-180. */
INTERNAL geo_bbox bbox_between(zset_point low, zset_point high);

/* Lengths are in metres. */
INTERNAL geo_bbox bbox_of_circle(zset_point centre, double radius);
INTERNAL geo_bbox bbox_of_box(zset_point centre, double width, double height);

/* A box that holds what both do. */
INTERNAL geo_bbox bbox_of_both(geo_bbox a, geo_bbox b);

/* If it crosses longitude 180, `high->lon` runs on past 180. */
INTERNAL void bbox_in_degrees(geo_bbox box, zset_point *low, zset_point *high);

ALWAYS_INLINE bool bbox_intersects(const geo_bbox *box, grid_point low, grid_point high);
ALWAYS_INLINE bool bbox_contains(const geo_bbox *box, grid_point low, grid_point high);

#endif
