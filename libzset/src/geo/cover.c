/* Covering a search with ranges of scores, for places that are stored somewhere else. */
#include "area.h"

enum { MAX_CELLS_ACROSS = 9 };
_Static_assert(MAX_CELLS_ACROSS *MAX_CELLS_ACROSS < ZSET_GEO_MAX_RANGES,
               "a range for each cell, and one for the places on the limits");

static void append_range(zset_geo_covering *covering, int64_t min, int64_t max) {
    if (covering->count && covering->ranges[covering->count - 1].max == min)
        covering->ranges[covering->count - 1].max = max;
    else
        covering->ranges[covering->count++] = (zset_geo_range){min, max};
}

/* Appends, in order, the cells of `leaf_bits` within a cell of `bits` that meet the window. */
static void cover_cell(const geo_area *area, steps low, unsigned bits, unsigned leaf_bits,
                       zset_geo_covering *covering) {
    uint32_t side = (uint32_t)1 << bits;
    if (!window_meets(area, low, (steps){low.lon + side - 1, low.lat + side - 1})) return;
    if (bits == leaf_bits) {
        int64_t hash = (int64_t)geo_interleave(low);
        append_range(covering, hash, hash + (int64_t)side * side);
        return;
    }
    for (uint32_t i = 0; i < 4; i++)
        cover_cell(area, (steps){low.lon + i / 2 * side / 2, low.lat + i % 2 * side / 2}, bits - 1,
                   leaf_bits, covering);
}

zset_status zset_geo_cover(const zset *set, const zset_geo_query *query, double within,
                           zset_geo_covering *covering) {
    geo_area area;
    TRY(area_of_query(set, query, &area));
    if (!(within >= 0)) return ZSET_BAD_DISTANCE;
    area_narrow_window(&area, within);

    *covering = (zset_geo_covering){.centre = area.centre};
    window_in_degrees(&area, &covering->south_west, &covering->north_east);
    /* An extent of less than 8 cells meets at most 9. */
    unsigned leaf_bits = bit_length(MAX(area.extent.lon, area.extent.lat) / (MAX_CELLS_ACROSS - 1));
    cover_cell(&area, (steps){0, 0}, STEP_BITS, leaf_bits, covering);

    /* A place on the east or the north limit has a hash past every cell's. */
    if (window_meets(&area, (steps){STEPS, 0}, (steps){STEPS, STEPS}) ||
        window_meets(&area, (steps){0, STEPS}, (steps){STEPS, STEPS}))
        append_range(covering, (int64_t)1 << 2 * STEP_BITS, (int64_t)4 << 2 * STEP_BITS);
    return ZSET_OK;
}
