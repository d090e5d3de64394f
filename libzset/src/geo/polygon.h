/* Point-in-polygon tests whose cost follows the edges near the point, and not all the edges.
 *
 * A point is inside if a ray from it to the east crosses an odd number of edges. As a search
 * descends the quadtree, it clips the polygon to each cell: it keeps the edges that touch the cell,
 * and sums up all the others in one parity. polygon.c explains why one is enough. */
#ifndef ZSET_GEO_POLYGON_H
#define ZSET_GEO_POLYGON_H

#include "bbox.h"

typedef struct {
    const zset_point *corners; /* an open ring */
    size_t count;
    bool crosses_180;
    zset_point mean;
    geo_bbox bbox;
} geo_polygon;

INTERNAL zset_status polygon_init(geo_polygon *polygon, const zset_point *corners, size_t count);

/* A polygon that crosses longitude 180 is laid out on a plane, where it runs on past +-180, in
 * three copies that are 360 degrees apart. Each has its own bit of parity, and a point may be in
 * any. */
typedef struct {
    zset_point from, to;
    unsigned copy_bit;
} polygon_edge;

/* What is left of a polygon within one rectangle. */
typedef struct {
    polygon_edge *edges; /* those that touch it */
    size_t count;
    unsigned parity; /* of all the others */
    double east;     /* its side */
} clipped_polygon;

INLINE size_t polygon_edge_count(const geo_polygon *polygon) {
    return polygon->count * (polygon->crosses_180 ? 3 : 1);
}

/* The whole polygon. `edges` has room for polygon_edge_count. */
INTERNAL clipped_polygon polygon_unclipped(const geo_polygon *polygon, polygon_edge *edges);

/* Clips to a rectangle within the last one. The result shares the array of `outer`, whose edges are
 * reordered: so `outer` stays valid, but an earlier result made from it does not. */
INTERNAL clipped_polygon polygon_clip(const clipped_polygon *outer, geo_rectangle within);

/* For a point of the rectangle. */
ALWAYS_INLINE bool polygon_contains(const clipped_polygon *clipped, zset_point point);

#endif
