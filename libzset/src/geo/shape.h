/* The shape of a search: a validated query, with tests for cells and for single places. */
#ifndef ZSET_GEO_SHAPE_H
#define ZSET_GEO_SHAPE_H

#include "polygon.h"

typedef struct {
    int64_t kind; /* ZSET_GEO_RADIUS... */
    geo_origin centre;
    double unit, radius, width, height; /* all in metres */
    geo_polygon polygon;
    geo_bbox bbox;
} geo_shape;

INTERNAL zset_status shape_of_query(const zset *set, const zset_geo_query *query, geo_shape *shape);

/* False only if no place of a cell can be in the shape. The cell intersects the bounding box.
 * `clipped` is a polygon clipped to a cell around this one, and is then clipped to this one; other
 * shapes ignore it. */
INTERNAL bool shape_intersects(const geo_shape *shape, grid_cell cell, clipped_polygon *clipped);

/* Whether all of such a cell is in the shape, but for rounding: its places still need testing. */
INTERNAL bool shape_covers(const geo_shape *shape, grid_cell cell, const clipped_polygon *clipped);

/* Whether the shape holds a place of that cell, and if so, how many metres from the centre. */
ALWAYS_INLINE bool shape_contains(const geo_shape *shape, const clipped_polygon *clipped,
                                  grid_point place, double *distance);

#endif
