#include "area.h"

#include <math.h>

#include "../util/abi.h"

/* ---- The window ---- */

/* Two steps wider than asked on every side, so that no rounding leaves a place out. */
static void set_window(geo_area *area, zset_point low, zset_point high) {
    uint32_t south = geo_step_of(fmax(low.lat, -LAT_LIMIT), LAT_LIMIT);
    uint32_t north = geo_step_of(fmin(high.lat, LAT_LIMIT), LAT_LIMIT);
    area->corner.lat = south - MIN(south, 2);
    area->extent.lat = north + 2 - area->corner.lat;
    area->corner.lon = geo_step_of(remainder(low.lon, 360), LON_LIMIT) - 2;
    area->extent.lon = (uint32_t)(fmin(high.lon - low.lon, 360) / 360 * STEPS) + 5;
}

static void centre_window(geo_area *area, double lon_reach, double lat_reach) {
    zset_point at = area->centre;
    set_window(area, (zset_point){at.lon - lon_reach, at.lat - lat_reach},
               (zset_point){at.lon + lon_reach, at.lat + lat_reach});
}

/* Steps past the last one are places on the limit. */
INLINE steps capped(steps place) {
    return (steps){MIN(place.lon, STEPS - 1), MIN(place.lat, STEPS - 1)};
}

ALWAYS_INLINE bool window_meets(const geo_area *area, steps low, steps high) {
    low = capped(low), high = capped(high);
    return high.lat >= area->corner.lat && low.lat <= area->corner.lat + area->extent.lat &&
           ((low.lon - area->corner.lon) % STEPS <= area->extent.lon ||
            (area->corner.lon - low.lon) % STEPS <= high.lon - low.lon);
}

ALWAYS_INLINE bool window_covers(const geo_area *area, steps low, steps high) {
    low = capped(low), high = capped(high);
    return low.lat >= area->corner.lat && high.lat <= area->corner.lat + area->extent.lat &&
           (low.lon - area->corner.lon) % STEPS + (high.lon - low.lon) <= area->extent.lon;
}

/* asin(sin(angle) / cos(lat)) in degrees, erring high, or 180 where there is no such angle. */
static double widened(double angle, double lat) {
    double sine = sin(fmin(angle, HALF_TURN / 2)) / cos(lat * DEGREE) * (1 + 1e-9);
    return sine < 1 ? asin(sine) / DEGREE : 180;
}

static void circle_window(geo_area *area, double radius) {
    double angle = radius * area->metres / ZSET_EARTH_RADIUS;
    centre_window(area, widened(angle, area->centre.lat), angle / DEGREE);
}

INTERNAL void area_narrow_window(geo_area *area, double within) {
    geo_area circle = *area;
    circle_window(&circle, within);
    /* On each axis, either window's span holds what is in both. */
    if (circle.extent.lon < area->extent.lon)
        area->corner.lon = circle.corner.lon, area->extent.lon = circle.extent.lon;
    if (circle.extent.lat < area->extent.lat)
        area->corner.lat = circle.corner.lat, area->extent.lat = circle.extent.lat;
}

INTERNAL void window_in_degrees(const geo_area *area, zset_point *low, zset_point *high) {
    *low = geo_point_at((steps){area->corner.lon % STEPS, area->corner.lat});
    *high = geo_point_at((steps){0, area->corner.lat + area->extent.lat});
    high->lon = low->lon + 360.0 * area->extent.lon / STEPS;
}

/* ---- Polygons ---- */

/* What to add to longitudes from `to` on, so that the edge goes the short way round. */
static double edge_turn(zset_point from, zset_point to) {
    double length = fabs(to.lon - from.lon);
    return length > 180 && length < 360 ? copysign(360, from.lon - to.lon) : 0;
}

static zset_status frame_polygon(geo_area *area) {
    const zset_point *corners = area->query.corners;
    size_t count = area->query.corner_count;
    /* GeoJSON closes a ring by repeating its first corner, which must not count in the mean. */
    while (count > 1 && corners[count - 1].lon == corners[0].lon &&
           corners[count - 1].lat == corners[0].lat)
        count--;
    if (count < 3) return ZSET_BAD_POLYGON;
    area->query.corner_count = count;
    double winding = 0;
    for (size_t i = 0; i < count; i++) {
        TRY(geo_check_point(corners[i]));
        double turn = edge_turn(corners[i], corners[(i + 1) % count]);
        area->crosses |= turn != 0;
        winding += turn;
    }
    area->crosses &= winding == 0;

    zset_point low = corners[0], high = corners[0], sum = corners[0];
    double turns = 0;
    for (size_t i = 1; i < count; i++) {
        if (area->crosses) turns += edge_turn(corners[i - 1], corners[i]);
        double lon = corners[i].lon + turns, lat = corners[i].lat;
        low = (zset_point){fmin(low.lon, lon), fmin(low.lat, lat)};
        high = (zset_point){fmax(high.lon, lon), fmax(high.lat, lat)};
        sum = (zset_point){sum.lon + lon, sum.lat + lat};
    }
    set_window(area, low, high);
    area->centre = (zset_point){remainder(sum.lon / (double)count, 360), sum.lat / (double)count};
    return ZSET_OK;
}

/* Counts the edges that a line from the place to the east crosses. */
static bool outline_holds(const geo_area *area, double lon, double lat) {
    const zset_point *corners = area->query.corners;
    size_t count = area->query.corner_count;
    bool inside = false;
    for (size_t i = 0; i < count; i++) {
        zset_point from = corners[i], to = corners[i + 1 < count ? i + 1 : 0];
        double turn = area->crosses ? edge_turn(from, to) : 0;
        from.lon -= turn;
        lon -= turn;
        if ((from.lat > lat) != (to.lat > lat))
            inside ^= lon < (from.lon - to.lon) * (lat - to.lat) / (from.lat - to.lat) + to.lon;
    }
    return inside;
}

static bool polygon_holds(const geo_area *area, zset_point place) {
    return outline_holds(area, place.lon, place.lat) ||
           (area->crosses && (outline_holds(area, place.lon + 360, place.lat) ||
                              outline_holds(area, place.lon - 360, place.lat)));
}

/* ---- Every shape ---- */

zset_status zset_geo_choose_shape(uint32_t given, int64_t *shape) {
    TRY(allow_flags(given, 2 * ZSET_GEO_HAS_LIMIT - 1));
    bool radius = given & ZSET_GEO_HAS_RADIUS, box = given & ZSET_GEO_HAS_WIDTH;
    bool polygon = given & ZSET_GEO_HAS_POLYGON;
    if (!(given & ZSET_GEO_HAS_LON) != !(given & ZSET_GEO_HAS_LAT)) return ZSET_INCOMPLETE_CENTRE;
    if (box == !(given & ZSET_GEO_HAS_HEIGHT)) return ZSET_INCOMPLETE_BOX;
    if (radius + box + polygon > 1) return ZSET_CLASHING_SHAPES;
    if (!radius && !box && !polygon && !(given & ZSET_GEO_HAS_LIMIT)) return ZSET_NO_SHAPE;
    *shape = radius    ? ZSET_GEO_RADIUS
             : box     ? ZSET_GEO_BOX
             : polygon ? ZSET_GEO_POLYGON
                       : ZSET_GEO_ANYWHERE;
    return ZSET_OK;
}

static zset_status find_centre(const zset *set, const zset_geo_query *query, zset_point *centre) {
    if (!query->point == !query->member) return ZSET_BAD_GEO_QUERY;
    if (query->member) return zset_geo_position(set, *query->member, centre);
    *centre = *query->point;
    return geo_check_point(*centre);
}

INTERNAL zset_status area_of_query(const zset *set, const zset_geo_query *query, geo_area *area) {
    *area = (geo_area){0};
    if (!abi_import(&area->query, sizeof area->query, query, GEO_QUERY_SIZE_1_0))
        return ZSET_BAD_GEO_QUERY;
    query = &area->query;
    if (query->shape < ZSET_GEO_ANYWHERE || query->shape > ZSET_GEO_POLYGON)
        return ZSET_BAD_GEO_QUERY;
    TRY(zset_geo_unit(query->unit, &area->metres));
    if (!(query->radius >= 0 && query->width >= 0 && query->height >= 0)) return ZSET_BAD_DISTANCE;
    if (query->shape == ZSET_GEO_POLYGON) {
        TRY(frame_polygon(area));
        return query->point || query->member ? find_centre(set, query, &area->centre) : ZSET_OK;
    }

    TRY(find_centre(set, query, &area->centre));
    double radians = area->metres / ZSET_EARTH_RADIUS; /* in one unit */
    if (query->shape == ZSET_GEO_RADIUS) {
        circle_window(area, query->radius);
    } else if (query->shape == ZSET_GEO_BOX) {
        double lat_reach = query->height / 2 * radians / DEGREE;
        double most_polar = fmin(fabs(area->centre.lat) + lat_reach, LAT_LIMIT);
        centre_window(area, 2 * widened(query->width / 4 * radians, most_polar), lat_reach);
    } else {
        centre_window(area, 180, 180);
    }
    return ZSET_OK;
}

ALWAYS_INLINE bool area_holds(const geo_area *area, zset_point place, double *distance) {
    const zset_geo_query *query = &area->query;
    if (query->shape == ZSET_GEO_POLYGON && !polygon_holds(area, place)) return false;
    if (query->shape == ZSET_GEO_BOX) {
        zset_point abreast = {area->centre.lon, place.lat};
        if (geo_distance(abreast, area->centre) > query->height * area->metres / 2 ||
            geo_distance(place, abreast) > query->width * area->metres / 2)
            return false;
    }
    *distance = geo_distance(area->centre, place);
    return query->shape != ZSET_GEO_RADIUS || *distance <= query->radius * area->metres;
}
