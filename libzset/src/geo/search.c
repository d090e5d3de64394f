/* Searching places: a depth-first branch and bound over the quadtree that grid.h describes.
 *
 * A cell is one range of ranks, so counting its places is O(log n). The search skips a cell that is
 * outside the shape, splits one that the shape's edge or the limit cuts, and tests the places of
 * the rest one by one. With a limit, it takes the best quarter first, and skips a cell that cannot
 * beat the hits that it has. */
#include <math.h>

#include "hits.h"
#include "shape.h"

enum {
    /* Up to these many places, testing each is cheaper than splitting their cell, or even than
     * testing the cell against the shape. */
    MAX_UNSPLIT_PLACES = IF_TINY(2, 32),
    MAX_UNPRUNED_PLACES = IF_TINY(0, 6),
    MAX_UNSPLIT_EDGES = 64, /* of a polygon, since each place is tested against them all */
    PLACES_PER_READ = IF_TINY(3, 64),
};
#define RANK_UNKNOWN SIZE_MAX

typedef struct {
    const zset *set;
    uint32_t ascending; /* the flags with which ranks count from the lowest score */
    bool member_ties;
    geo_shape shape;
    unsigned bbox_bits; /* a cell with more is larger than the bounding box */
    hit_list hits;
} geo_search;

/* A cell, and where the ranks of its first place and past its last are kept. Neighbours share
 * those, and look them up only when they need them. */
typedef struct {
    grid_cell cell;
    size_t *first, *end;
    double bound; /* no place in it has a lower search_cost */
} ranked_cell;

/* ---- Ranks ---- */

/* How many scores are below `score`, or, without ZSET_EXCLUDE_MAX, not above it. */
static size_t count_up_to(const geo_search *search, zset_score score, uint32_t flags) {
    zset_range range = {0, 0};
    zset_find_scores(search->set, zset_real(-INFINITY), score, flags, &range);
    return range.count;
}

static zset_range ranks_of_cell(const geo_search *search, const ranked_cell *ranked) {
    int64_t first = (int64_t)grid_hash(ranked->cell.low);
    int64_t end = first + ((int64_t)1 << 2 * ranked->cell.bits);
    if (*ranked->first == RANK_UNKNOWN)
        *ranked->first = count_up_to(search, zset_integer(first), ZSET_EXCLUDE_MAX);
    if (*ranked->end == RANK_UNKNOWN)
        *ranked->end = count_up_to(search, zset_integer(end), ZSET_EXCLUDE_MAX);
    return (zset_range){*ranked->first, *ranked->end - *ranked->first};
}

/* ---- Bounds ---- */

/* Lower is better, in either direction. */
INLINE double search_cost(const geo_search *search, double metres) {
    return search->hits.farthest ? -metres : metres;
}

static double bound_of_cell(const geo_search *search, grid_cell cell) {
    return search_cost(search,
                       origin_distance_to_rectangle(&search->shape.centre, cell_rectangle(cell),
                                                    search->hits.farthest));
}

static bool could_improve(const geo_search *search, double bound) {
    const zset_geo_hit *worst = hits_worst(&search->hits);
    if (!worst) return true;
    double metres = worst->distance * search->shape.unit;
    return bound <= search_cost(search, metres) + geo_tolerance(metres);
}

/* ---- Places ---- */

static zset_status test_places(geo_search *search, const clipped_polygon *clipped,
                               zset_range ranks) {
    grid_point previous = {UINT32_MAX, UINT32_MAX}, place;
    bool inside = false;
    double metres = 0;
    for (size_t count; ranks.count; ranks.first += count, ranks.count -= count) {
        zset_entry entries[PLACES_PER_READ];
        TRY(zset_read(search->set, ranks, search->ascending, entries, COUNT_OF(entries), &count));
        for (size_t i = 0; i < count; i++) {
            if (!grid_point_of_score(entries[i].score, &place)) continue;
            if (place.lon != previous.lon || place.lat != previous.lat)
                inside = shape_contains(&search->shape, clipped, previous = place, &metres);
            if (inside)
                TRY(hits_offer(&search->hits,
                               (zset_geo_hit){entries[i].member, metres / search->shape.unit}));
        }
    }
    return ZSET_OK;
}

/* Many places at one position, which are all equally far and so are ordered by member. With ties by
 * member, that is the order of those that share a score: only the first few, or for the farthest
 * the last few, can be hits. Scores differ here only if they have fractions. */
static zset_status test_position(geo_search *search, const clipped_polygon *clipped,
                                 grid_point place, zset_range ranks) {
    double metres;
    if (!shape_contains(&search->shape, clipped, place, &metres)) return ZSET_OK;
    if (!search->member_ties) return test_places(search, clipped, ranks);
    while (ranks.count) {
        zset_entry first;
        size_t count;
        TRY(zset_read(search->set, ranks, search->ascending, &first, 1, &count));
        size_t tied = count_up_to(search, first.score, 0) - ranks.first;
        size_t wanted = MIN(tied, search->hits.limit);
        size_t skipped = search->hits.farthest ? tied - wanted : 0;
        TRY(test_places(search, clipped, zset_slice(ranks, skipped, wanted)));
        ranks = zset_slice(ranks, tied, ZSET_ALL);
    }
    return ZSET_OK;
}

/* ---- Cells ---- */

static zset_status search_cell(geo_search *search, const ranked_cell *ranked,
                               clipped_polygon clipped);

static zset_status search_quarters(geo_search *search, const ranked_cell *whole,
                                   const clipped_polygon *clipped, bool best_first) {
    size_t boundaries[3] = {RANK_UNKNOWN, RANK_UNKNOWN, RANK_UNKNOWN};
    ranked_cell sorted[4];
    unsigned count = 0;
    for (unsigned i = 0; i < 4; i++) {
        grid_cell cell = cell_quarter(whole->cell, i);
        if (!bbox_intersects(&search->shape.bbox, cell.low, cell_high(cell))) continue;
        ranked_cell quarter = {cell, i == 0 ? whole->first : &boundaries[i - 1],
                               i == 3 ? whole->end : &boundaries[i],
                               best_first ? bound_of_cell(search, cell) : -INFINITY};
        unsigned at = count++;
        for (; at > 0 && sorted[at - 1].bound > quarter.bound; at--) sorted[at] = sorted[at - 1];
        sorted[at] = quarter;
    }
    for (unsigned i = 0; i < count && could_improve(search, sorted[i].bound); i++)
        TRY(search_cell(search, &sorted[i], *clipped));
    return ZSET_OK;
}

static zset_status search_cell(geo_search *search, const ranked_cell *ranked,
                               clipped_polygon clipped) {
    /* At most four cells of each size above the bounding box's intersect it, so those are split
     * without counting. Cells past a limit all lie on it, so any number of them may. */
    grid_cell cell = ranked->cell;
    bool past_limit = cell.low.lon >= GRID_SIZE || cell.low.lat >= GRID_SIZE;
    if (cell.bits > search->bbox_bits && !past_limit)
        return search_quarters(search, ranked, &clipped, false);

    zset_range ranks = ranks_of_cell(search, ranked);
    if (ranks.count <= MAX_UNPRUNED_PLACES) return test_places(search, &clipped, ranks);
    if (!shape_intersects(&search->shape, cell, &clipped)) return ZSET_OK;

    bool few = ranks.count <= MAX_UNSPLIT_PLACES && clipped.count <= MAX_UNSPLIT_EDGES;
    bool over_limit = search->hits.count + ranks.count > search->hits.limit;
    if (few || (!over_limit && shape_covers(&search->shape, cell, &clipped)))
        return test_places(search, &clipped, ranks);
    if (cell.bits == 0) return test_position(search, &clipped, cell.low, ranks);
    return search_quarters(search, ranked, &clipped, over_limit);
}

static zset_status search_grid(geo_search *search) {
    size_t first = RANK_UNKNOWN, end = RANK_UNKNOWN;
    ranked_cell root = {{{0, 0}, GRID_BITS + 1}, &first, &end, -INFINITY};
    if (search->shape.kind != ZSET_GEO_POLYGON)
        return search_cell(search, &root, (clipped_polygon){0});

    size_t count = polygon_edge_count(&search->shape.polygon);
    polygon_edge *edges = scratch_allocate(search->hits.allocator, count, sizeof *edges);
    if (!edges) return ZSET_NO_MEMORY;
    zset_status status =
        search_cell(search, &root, polygon_unclipped(&search->shape.polygon, edges));
    scratch_release(search->hits.allocator, edges, count, sizeof *edges);
    return status;
}

zset_status zset_geo_search(const zset *set, const zset_geo_query *query, size_t limit,
                            uint32_t flags, zset_geo_hit **hits, size_t *count) {
    TRY(geo_check_set(set));
    zset_options options = {.size = sizeof options};
    zset_get_options(set, &options);
    geo_search search = {
        .set = set,
        .ascending = options.descending ? ZSET_REVERSE : 0,
        .member_ties = options.ties == ZSET_MEMBER_TIES,
        .hits = {options.allocator ? options.allocator : default_allocator(), limit,
                 .farthest = flags & ZSET_REVERSE},
    };
    TRY(allow_flags(flags, ZSET_REVERSE));
    TRY(shape_of_query(set, query, &search.shape));
    search.bbox_bits = bit_length(MAX(search.shape.bbox.extent.lon, search.shape.bbox.extent.lat));

    zset_status status = limit ? search_grid(&search) : ZSET_OK;
    if (status != ZSET_OK) {
        zset_geo_free(search.hits.hits);
        return status;
    }
    hits_sort(&search.hits);
    *hits = search.hits.hits;
    *count = search.hits.count;
    return ZSET_OK;
}
