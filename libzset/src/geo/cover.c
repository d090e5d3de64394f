/* Covering a search with ranges of scores, for places that are stored somewhere else. */
#include "shape.h"

enum { MAX_CELLS_ACROSS = 9 };
_Static_assert(MAX_CELLS_ACROSS *MAX_CELLS_ACROSS < ZSET_GEO_MAX_RANGES,
               "a range for each cell, and one for the places on the limits");

static void append_range(zset_geo_covering *covering, int64_t min, int64_t max) {
    if (covering->count && covering->ranges[covering->count - 1].max == min)
        covering->ranges[covering->count - 1].max = max;
    else
        covering->ranges[covering->count++] = (zset_geo_range){min, max};
}

/* Appends, in order, the cells of `leaf_bits` within `cell` that intersect the box. */
static void cover_cell(const geo_bbox *box, grid_cell cell, unsigned leaf_bits,
                       zset_geo_covering *covering) {
    if (!bbox_intersects(box, cell.low, cell_high(cell))) return;
    if (cell.bits == leaf_bits) {
        int64_t hash = (int64_t)grid_hash(cell.low);
        append_range(covering, hash, hash + ((int64_t)1 << 2 * cell.bits));
    } else {
        for (unsigned i = 0; i < 4; i++)
            cover_cell(box, cell_quarter(cell, i), leaf_bits, covering);
    }
}

zset_status zset_geo_cover(const zset *set, const zset_geo_query *query, double within,
                           zset_geo_covering *covering) {
    geo_shape shape;
    if (set) TRY(geo_check_set(set));
    TRY(shape_of_query(set, query, &shape));
    if (!(within >= 0)) return ZSET_BAD_DISTANCE;
    geo_bbox box =
        bbox_of_both(shape.bbox, bbox_of_circle(shape.centre.point, within * shape.unit));

    *covering = (zset_geo_covering){.centre = shape.centre.point};
    bbox_in_degrees(box, &covering->south_west, &covering->north_east);
    /* An extent of less than 8 cells intersects at most 9. */
    unsigned leaf_bits = bit_length(MAX(box.extent.lon, box.extent.lat) / (MAX_CELLS_ACROSS - 1));
    cover_cell(&box, (grid_cell){{0, 0}, GRID_BITS}, leaf_bits, covering);

    /* A place on the east or the north limit has a hash past every cell's. */
    grid_point north_east = {GRID_SIZE, GRID_SIZE};
    if (bbox_intersects(&box, (grid_point){GRID_SIZE, 0}, north_east) ||
        bbox_intersects(&box, (grid_point){0, GRID_SIZE}, north_east))
        append_range(covering, (int64_t)1 << 2 * GRID_BITS, (int64_t)4 << 2 * GRID_BITS);
    return ZSET_OK;
}
