/* Searching places. Geohashes in order trace a quadtree: a square cell is one range of scores,
 * and its quarters are four ranges in a row. The search descends into the cells that meet the
 * area's window until they hold few places, and tests those exactly. With a limit, it takes the
 * most promising quarter first, and skips a cell that cannot beat the hits that it has. */
#include <math.h>

#include "../set/walk.h"
#include "area.h"
#include "hits.h"

enum { FEW_PLACES = IF_TINY(2, 48) };
#define NOT_LOOKED_UP SIZE_MAX

typedef struct {
    const zset *set;
    geo_area area;
    hit_list found;
    unsigned window_bits; /* a cell with more is larger than the window */
} search;

/* A square of 2^bits steps, and where the indexes of its first and past its last place are kept.
 * Neighbours share those, and look them up only when they need them. */
typedef struct {
    steps low;
    unsigned bits;
    size_t *first, *end;
} cell;

INLINE steps high_corner(const cell *square) {
    uint32_t more = (uint32_t)low_mask(square->bits);
    return (steps){square->low.lon + more, square->low.lat + more};
}

static void look_up_edge(const zset *set, uint64_t hash, size_t *index) {
    /* A cell's edge is a multiple of 4, which a double holds exactly. */
    uint64_t key = set->integers ? key_of_integer((int64_t)hash) : key_of_real((double)hash);
    if (*index == NOT_LOOKED_UP) *index = set_index_of_key(set, key);
}

/* The angle from `low` to `high` that is nearest to `target`, going either way round. */
static double nearest_angle(double target, double low, double high) {
    double middle = (low + high) / 2;
    return fmax(low, fmin(high, middle + remainder(target - middle, 360)));
}

/* The best that a place in the cell could do: its least distance, or minus its greatest. */
static double promise_of(const search *state, const cell *square) {
    zset_point centre = state->area.centre, best;
    zset_point low = geo_point_at(square->low), high = geo_point_at(high_corner(square));
    double opposite = state->found.farthest ? 180 : 0, lat = centre.lat * DEGREE;
    best.lon = nearest_angle(centre.lon + opposite, low.lon, high.lon);
    double foot = atan2(sin(lat), cos(lat) * cos((best.lon - centre.lon) * DEGREE)) / DEGREE;
    best.lat = nearest_angle(foot + opposite, low.lat, high.lat);
    double distance = geo_distance(centre, best);
    return state->found.farthest ? -distance : distance;
}

static bool could_improve(const search *state, double promise) {
    const zset_geo_hit *worst = hits_worst(&state->found);
    if (!worst) return true;
    double bar = worst->distance * state->area.metres, rounding = 0.01 + bar * 1e-7;
    return promise <= (state->found.farthest ? -bar : bar) + rounding;
}

static zset_status test_places(search *state, size_t first, size_t count) {
    chunk some;
    for (walk over = {state->set, {first, count}, false}; walk_next(&over, &some);) {
        for (size_t i = 0; i < some.count; i++) {
            steps place;
            double distance;
            if (geo_steps_of_score(score_of_key(state->set->integers, some.keys[i]), &place) &&
                window_meets(&state->area, place, place) &&
                area_holds(&state->area, geo_point_at(place), &distance))
                TRY(hits_offer(&state->found,
                               (zset_geo_hit){some.members[i], distance / state->area.metres}));
        }
    }
    return ZSET_OK;
}

static zset_status search_cell(search *state, const cell *square);

static zset_status search_quarters(search *state, const cell *square, bool choosy) {
    size_t edges[3] = {NOT_LOOKED_UP, NOT_LOOKED_UP, NOT_LOOKED_UP};
    cell quarters[4];
    double promises[4];
    unsigned count = 0, bits = square->bits - 1;
    for (unsigned i = 0; i < 4; i++) {
        cell quarter = {{square->low.lon | i >> 1 << bits, square->low.lat | (i & 1) << bits},
                        bits,
                        i == 0 ? square->first : &edges[i - 1],
                        i == 3 ? square->end : &edges[i]};
        if (!window_meets(&state->area, quarter.low, high_corner(&quarter))) continue;
        double promise = choosy ? promise_of(state, &quarter) : -INFINITY;
        unsigned at = count++;
        for (; at > 0 && promises[at - 1] > promise; at--) {
            quarters[at] = quarters[at - 1];
            promises[at] = promises[at - 1];
        }
        quarters[at] = quarter;
        promises[at] = promise;
    }
    for (unsigned i = 0; i < count && could_improve(state, promises[i]); i++)
        TRY(search_cell(state, &quarters[i]));
    return ZSET_OK;
}

static zset_status search_cell(search *state, const cell *square) {
    /* A window meets at most four cells of a size larger than its own, so those need no counting.
     * Cells past a limit do: they all lie on it, and any number may meet the window. */
    bool past_limit = square->low.lon >= STEPS || square->low.lat >= STEPS;
    if (square->bits > state->window_bits && !past_limit)
        return search_quarters(state, square, false);

    uint64_t hash = geo_interleave(square->low);
    look_up_edge(state->set, hash, square->first);
    look_up_edge(state->set, hash + ((uint64_t)1 << 2 * square->bits), square->end);

    size_t count = *square->end - *square->first;
    bool choosy = state->found.count + count > state->found.limit;
    bool all_wanted = !choosy && window_covers(&state->area, square->low, high_corner(square));
    if (count <= FEW_PLACES || square->bits == 1 || all_wanted)
        return test_places(state, *square->first, count);
    return search_quarters(state, square, choosy);
}

zset_status zset_geo_search(const zset *set, const zset_geo_query *query, size_t limit,
                            uint32_t flags, zset_geo_hit **hits, size_t *count) {
    search state = {set,
                    .found = {set->account.allocator, limit, .farthest = flags & ZSET_REVERSE}};
    TRY(allow_flags(flags, ZSET_REVERSE));
    TRY(area_of_query(set, query, &state.area));
    state.window_bits = bit_length(MAX(state.area.extent.lon, state.area.extent.lat));

    size_t first = NOT_LOOKED_UP, end = NOT_LOOKED_UP;
    cell world = {{0, 0}, STEP_BITS + 1, &first, &end};
    zset_status status = limit ? search_cell(&state, &world) : ZSET_OK;
    if (status != ZSET_OK) {
        zset_geo_free(state.found.hits);
        return status;
    }
    hits_sort(&state.found);
    *hits = state.found.hits;
    *count = state.found.count;
    return ZSET_OK;
}
