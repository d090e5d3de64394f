#include "polygon.h"

#include <math.h>

/* ---- The outline ---- */

/* What to add to the longitudes from `to` on, so that the edge goes the short way round. */
static double unwrap_offset(zset_point from, zset_point to) {
    double length = fabs(to.lon - from.lon);
    return length > 180 && length < 360 ? copysign(360, from.lon - to.lon) : 0;
}

INTERNAL zset_status polygon_init(geo_polygon *polygon, const zset_point *corners, size_t count) {
    /* GeoJSON closes a ring by repeating its first corner, which must not count in the mean. */
    while (count > 1 && corners[count - 1].lon == corners[0].lon &&
           corners[count - 1].lat == corners[0].lat)
        count--;
    if (count < 3) return ZSET_BAD_POLYGON;

    bool crosses = false;
    double winding = 0;
    for (size_t i = 0; i < count; i++) {
        TRY(geo_check_point(corners[i]));
        double offset = unwrap_offset(corners[i], corners[i + 1 < count ? i + 1 : 0]);
        crosses |= offset != 0;
        winding += offset;
    }
    crosses &= winding == 0; /* or else it would circle a pole, so it is not unwrapped */

    zset_point low = corners[0], high = corners[0], sum = corners[0];
    double offset = 0;
    for (size_t i = 1; i < count; i++) {
        if (crosses) offset += unwrap_offset(corners[i - 1], corners[i]);
        double lon = corners[i].lon + offset, lat = corners[i].lat;
        low = (zset_point){MIN(low.lon, lon), MIN(low.lat, lat)};
        high = (zset_point){MAX(high.lon, lon), MAX(high.lat, lat)};
        sum = (zset_point){sum.lon + lon, sum.lat + lat};
    }
    zset_point mean = {remainder(sum.lon / (double)count, 360), sum.lat / (double)count};
    *polygon = (geo_polygon){corners, count, crosses, mean, bbox_between(low, high)};
    return ZSET_OK;
}

INTERNAL clipped_polygon polygon_unclipped(const geo_polygon *polygon, polygon_edge *edges) {
    static const double copy_offsets[] = {0, -360, 360};
    size_t count = 0;
    for (unsigned copy = 0; count < polygon_edge_count(polygon); copy++) {
        double offset = copy_offsets[copy];
        for (size_t i = 0; i < polygon->count; i++) {
            zset_point from = polygon->corners[i];
            zset_point to = polygon->corners[i + 1 < polygon->count ? i + 1 : 0];
            polygon_edge *edge = &edges[count++];
            edge->from = (zset_point){from.lon + offset, from.lat};
            if (polygon->crosses_180) offset += unwrap_offset(from, to);
            edge->to = (zset_point){to.lon + offset, to.lat};
            edge->copy_bit = 1U << copy;
        }
    }
    return (clipped_polygon){edges, count, 0, INFINITY};
}

/* ---- Clipping ----
 *
 * Whether an edge that is outside a rectangle crosses a point's ray depends on the point. So the
 * ray is bent: it goes east to the rectangle's side, and from there north.
 *
 *                   ^
 *                ---|--- a       Edge a crosses the bent ray of every point in the rectangle,
 *         +---------+   b        and edge b crosses none. Every edge that does not touch the
 *         |  p -----+    \       rectangle is like one of them, so their parity is a constant.
 *         +---------+     \
 *
 * An edge crosses just one of the two rays when just one of its ends lies between them, to the
 * north- east of the bend. Every corner is the end of two edges, so over the whole polygon those
 * corrections cancel, and the answer is exactly that of the straight ray, even for a point on an
 * edge. */

INLINE bool crosses_bent_ray(const polygon_edge *edge, zset_point point, double east) {
    zset_point from = edge->from, to = edge->to;
    bool from_north = from.lat > point.lat, to_north = to.lat > point.lat;
    bool crosses_straight_ray =
        from_north != to_north &&
        point.lon < (from.lon - to.lon) * (point.lat - to.lat) / (from.lat - to.lat) + to.lon;
    return crosses_straight_ray ^ (from_north & (from.lon > east)) ^ (to_north & (to.lon > east));
}

INLINE unsigned parity_at(const clipped_polygon *clipped, zset_point point) {
    unsigned parity = clipped->parity;
    for (const polygon_edge *edge = clipped->edges; edge < clipped->edges + clipped->count; edge++)
        parity ^= crosses_bent_ray(edge, point, clipped->east) * edge->copy_bit;
    return parity;
}

ALWAYS_INLINE bool polygon_contains(const clipped_polygon *clipped, zset_point point) {
    return parity_at(clipped, point) != 0;
}

/* The separating axis test: they are apart if they are so along an axis, or across the edge's line.
 */
INLINE bool edge_touches(const polygon_edge *edge, zset_point middle, zset_point half_size) {
    double from_x = edge->from.lon - middle.lon, from_y = edge->from.lat - middle.lat;
    double to_x = edge->to.lon - middle.lon, to_y = edge->to.lat - middle.lat;
    if (MIN(from_x, to_x) > half_size.lon || MAX(from_x, to_x) < -half_size.lon ||
        MIN(from_y, to_y) > half_size.lat || MAX(from_y, to_y) < -half_size.lat)
        return false;
    double dx = to_x - from_x, dy = to_y - from_y;
    return fabs(dx * from_y - dy * from_x) <= fabs(dx) * half_size.lat + fabs(dy) * half_size.lon;
}

INTERNAL clipped_polygon polygon_clip(const clipped_polygon *outer, geo_rectangle within) {
    const double margin = 1e-9; /* degrees, so that an edge is kept if rounding could matter */
    zset_point low = within.low, high = within.high;
    zset_point middle = {(low.lon + high.lon) / 2, (low.lat + high.lat) / 2};
    zset_point half_size = {high.lon - middle.lon + margin, high.lat - middle.lat + margin};

    clipped_polygon inner = {outer->edges, .east = high.lon};
    for (size_t i = 0; i < outer->count; i++) {
        polygon_edge edge = outer->edges[i];
        if (!edge_touches(&edge, middle, half_size)) continue;
        outer->edges[i] = inner.edges[inner.count];
        inner.edges[inner.count++] = edge;
    }
    /* The constant is whatever makes both agree at one point. */
    inner.parity = parity_at(outer, low) ^ parity_at(&inner, low);
    return inner;
}
