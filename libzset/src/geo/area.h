/* The area that a search covers: an exact test for places, and a window of steps around it. */
#ifndef ZSET_GEO_AREA_H
#define ZSET_GEO_AREA_H

#include "place.h"

typedef struct {
    zset_geo_query query;
    zset_point centre;
    double metres; /* in the query's unit */
    bool crosses;  /* a polygon whose edges cross longitude 180 */

    /* The window: `extent` more steps from `corner`. Longitudes wrap around. */
    steps corner, extent;
} geo_area;

INTERNAL zset_status area_of_query(const zset *set, const zset_geo_query *query, geo_area *area);

/* Whether the area holds a place, and if so, how far from the centre, in metres. */
ALWAYS_INLINE bool area_holds(const geo_area *area, zset_point place, double *distance);

/* Shrinks the window, which then need hold only what is `within` so many units of the centre. */
INTERNAL void area_narrow_window(geo_area *area, double within);
INTERNAL void window_in_degrees(const geo_area *area, zset_point *low, zset_point *high);

/* Whether the window meets, or covers, the steps from `low` to `high`. */
ALWAYS_INLINE bool window_meets(const geo_area *area, steps low, steps high);
ALWAYS_INLINE bool window_covers(const geo_area *area, steps low, steps high);

#endif
