#include "shape.h"

#include <math.h>

#include "../util/abi.h"

/* ---- From a query ---- */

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

INTERNAL zset_status shape_of_query(const zset *set, const zset_geo_query *query,
                                    geo_shape *shape) {
    zset_geo_query known;
    double unit;
    if (!abi_import(&known, sizeof known, query, GEO_QUERY_SIZE_1_0) ||
        known.shape < ZSET_GEO_ANYWHERE || known.shape > ZSET_GEO_POLYGON)
        return ZSET_BAD_GEO_QUERY;
    TRY(zset_geo_unit(known.unit, &unit));
    if (!(known.radius >= 0 && known.width >= 0 && known.height >= 0)) return ZSET_BAD_DISTANCE;
    *shape = (geo_shape){.kind = known.shape,
                         .unit = unit,
                         .radius = known.shape == ZSET_GEO_RADIUS ? known.radius * unit : INFINITY,
                         .width = known.width * unit,
                         .height = known.height * unit};

    bool is_polygon = shape->kind == ZSET_GEO_POLYGON;
    if (is_polygon) TRY(polygon_init(&shape->polygon, known.corners, known.corner_count));
    zset_point centre = shape->polygon.mean;
    if (!is_polygon || known.point || known.member) TRY(find_centre(set, &known, &centre));
    shape->centre = origin_at(centre);
    shape->bbox = is_polygon                    ? shape->polygon.bbox
                  : shape->kind == ZSET_GEO_BOX ? bbox_of_box(centre, shape->width, shape->height)
                                                : bbox_of_circle(centre, shape->radius);
    return ZSET_OK;
}

/* ---- Cells ---- */

/* How far east or west of the centre a point is, as a box measures it: at the point's latitude. */
INLINE double distance_across(const geo_shape *shape, zset_point point) {
    return geo_distance(point, (zset_point){shape->centre.point.lon, point.lat});
}

/* Both leave a box's height to the bounding box. Degrees of longitude are shortest near a pole. */
INTERNAL bool shape_intersects(const geo_shape *shape, grid_cell cell, clipped_polygon *clipped) {
    if (shape->kind == ZSET_GEO_ANYWHERE) return true;
    geo_rectangle area = cell_rectangle(cell);
    if (shape->kind == ZSET_GEO_POLYGON) {
        *clipped = polygon_clip(clipped, area);
        return clipped->count || clipped->parity;
    }
    if (shape->kind == ZSET_GEO_RADIUS)
        return origin_distance_to_rectangle(&shape->centre, area, false) <=
               shape->radius + geo_tolerance(shape->radius);
    zset_point nearest = {geo_nearest_angle(shape->centre.point.lon, area.low.lon, area.high.lon),
                          MAX(fabs(area.low.lat), fabs(area.high.lat))};
    return distance_across(shape, nearest) <= shape->width / 2 + geo_tolerance(shape->width / 2);
}

INTERNAL bool shape_covers(const geo_shape *shape, grid_cell cell, const clipped_polygon *clipped) {
    if (shape->kind == ZSET_GEO_POLYGON) return !clipped->count;
    if (!bbox_contains(&shape->bbox, cell.low, cell_high(cell))) return false;
    geo_rectangle area = cell_rectangle(cell);
    if (shape->kind != ZSET_GEO_BOX)
        return origin_distance_to_rectangle(&shape->centre, area, true) <= shape->radius;
    zset_point farthest = {
        geo_nearest_angle(shape->centre.point.lon + 180, area.low.lon, area.high.lon),
        geo_nearest_angle(0, area.low.lat, area.high.lat)};
    return distance_across(shape, farthest) <= shape->width / 2;
}

/* ---- Places ---- */

ALWAYS_INLINE bool shape_contains(const geo_shape *shape, const clipped_polygon *clipped,
                                  grid_point place, double *distance) {
    if (!bbox_intersects(&shape->bbox, place, place)) return false;
    zset_point point = grid_position(place), centre = shape->centre.point;
    if (shape->kind == ZSET_GEO_POLYGON && !polygon_contains(clipped, point)) return false;
    if (shape->kind == ZSET_GEO_BOX &&
        (origin_distance(&shape->centre, (zset_point){centre.lon, point.lat}) > shape->height / 2 ||
         distance_across(shape, point) > shape->width / 2))
        return false;
    *distance = origin_distance(&shape->centre, point);
    return *distance <= shape->radius;
}
