/* Places. */
#include "clock.h"
#include "record.h"
#include "rows.h"

static zset_point check_point(lua_State *L, int lon, int lat) {
    double longitude = check_double(L, lon, "lon");
    return (zset_point){longitude, check_double(L, lat, "lat")};
}

static const char *check_unit(lua_State *L, const options *given) {
    return OPTION(*given, unit) ? check_text(L, OPTION(*given, unit), "unit") : NULL;
}

static int set_geo_add(lua_State *L) {
    record_buffer buffer;
    zset_outcome outcome;
    set_box *box = current_set(L);
    start_record(L, box, &buffer);
    zset_point point = check_point(L, 3, 4);
    uint32_t flags = check_write_options(L, 5, ZSET_NX | ZSET_XX, box, &buffer);
    zset_status status = zset_geo_put(box->set, &buffer.record, point, flags, &outcome);
    if (status != ZSET_OK) return retry_write(L, 5, box, status);
    check_growth(L, box->state);
    return push_outcome(L, outcome);
}

static int set_geo_position(lua_State *L) {
    packed_integer packed;
    zset_point point;
    const set_box *box = current_set(L);
    check_no_options(L, 3);
    if (!check_found(L, zset_geo_position(box->set, check_member(L, 2, box, &packed), &point)))
        return push_nil(L);
    lua_pushnumber(L, point.lon);
    lua_pushnumber(L, point.lat);
    return 2;
}

static int set_geo_hash(lua_State *L) {
    packed_integer packed;
    char hash[12];
    const set_box *box = current_set(L);
    check_no_options(L, 3);
    if (!check_found(L, zset_geo_hash(box->set, check_member(L, 2, box, &packed), hash)))
        return push_nil(L);
    lua_pushstring(L, hash);
    return 1;
}

static int set_geo_distance(lua_State *L) {
    packed_integer packed[2];
    double distance;
    const set_box *box = current_set(L);
    zset_member a = check_member(L, 2, box, &packed[0]), b = check_member(L, 3, box, &packed[1]);
    options given;
    check_options(L, 4, TAKES(unit), &given);
    if (!check_found(L, zset_geo_distance(box->set, a, b, check_unit(L, &given), &distance)))
        return push_nil(L);
    lua_pushnumber(L, distance);
    return 1;
}

/* ---- Searching ---- */

static void push_polygon(lua_State *L, int index, zset_geo_query *query) {
    size_t count = query->corner_count = check_array(L, index, "polygon");
    zset_point *corners = push_scratch(L, state_of(L), count, sizeof *corners);
    for (size_t i = 0; i < count; i++) {
        push_element(L, index, i, LUA_TTABLE, "polygon");
        lua_rawgeti(L, -1, 1);
        lua_rawgeti(L, -2, 2);
        if (lua_rawlen(L, -3) != 2 || lua_type(L, -2) != LUA_TNUMBER ||
            lua_type(L, -1) != LUA_TNUMBER)
            raise_about(L, element_name(L, "polygon", i),
                        "a corner must be {lon, lat}, two numbers");
        corners[i] = (zset_point){lua_tonumber(L, -2), lua_tonumber(L, -1)};
        lua_pop(L, 3);
    }
    query->corners = corners;
}

static void check_shape(lua_State *L, const options *given, zset_geo_query *query) {
    int radius = OPTION(*given, radius), polygon = OPTION(*given, polygon);
    int width = OPTION(*given, width), height = OPTION(*given, height);
    uint32_t present = (OPTION(*given, lon) ? ZSET_GEO_HAS_LON : 0) |
                       (OPTION(*given, lat) ? ZSET_GEO_HAS_LAT : 0) |
                       (OPTION(*given, limit) ? ZSET_GEO_HAS_LIMIT : 0) |
                       (radius ? ZSET_GEO_HAS_RADIUS : 0) | (polygon ? ZSET_GEO_HAS_POLYGON : 0) |
                       (width ? ZSET_GEO_HAS_WIDTH : 0) | (height ? ZSET_GEO_HAS_HEIGHT : 0);
    check_status(L, zset_geo_choose_shape(present, &query->shape));
    if (radius) query->radius = check_double(L, radius, "radius");
    if (width) query->width = check_double(L, width, "width");
    if (height) query->height = check_double(L, height, "height");
    if (polygon) push_polygon(L, polygon, query);
}

/* The part of a query that `status` is about, or NULL. A corner is tried as a search's centre. */
static const char *find_bad_argument(lua_State *L, const zset_geo_query *query,
                                     zset_status status) {
    if (status == ZSET_NOT_FOUND || status == ZSET_NOT_A_PLACE) return "the centre";
    for (size_t i = 0; status == ZSET_BAD_COORDINATES && i < query->corner_count; i++) {
        zset_geo_query corner = {sizeof corner, &query->corners[i], .shape = ZSET_GEO_RADIUS};
        zset_geo_covering covering;
        if (zset_geo_cover(NULL, &corner, 0, &covering) == status)
            return element_name(L, "polygon", i);
    }
    return NULL;
}

/* Moves a search's hits into `few`, or else into scratch memory. Making that can raise, so they
 * belong to the module meanwhile. NULL if a finalizer makes another search, which frees them. */
static const zset_geo_hit *take_hits(lua_State *L, module_state *state, zset_geo_hit *found,
                                     size_t count, zset_geo_hit few[FEW_ROWS]) {
    size_t search = ++state->search_count;
    hold_hits(state, found);
    zset_geo_hit *hits = count > FEW_ROWS ? push_scratch(L, state, count, sizeof *hits) : few;
    if (search != state->search_count) return NULL;
    if (count) memcpy(hits, found, count * sizeof *hits);
    hold_hits(state, NULL);
    return hits;
}

static bool push_hits(lua_State *L, const reader *from, const zset_geo_hit *hits, size_t count,
                      uint32_t flags) {
    result_arrays result = {.from = *from};
    if (!push_result(L, &result, count, flags, 0) ||
        !store_members(L, &result, hits, sizeof *hits, count, false))
        return false;
    for (size_t i = 0; i < count; i++) {
        lua_pushnumber(L, hits[i].distance);
        set_raw(L, result.scores, i);
    }
    return true;
}

static int set_geo_search(lua_State *L) {
    int arguments = lua_gettop(L);
    set_box *box = current_set(L);
    options given;
    check_options(L, 2,
                  ROW_FLAGS | TAKES(lon) | TAKES(lat) | TAKES(member) | TAKES(radius) |
                      TAKES(width) | TAKES(height) | TAKES(polygon) | TAKES(unit) | TAKES(limit),
                  &given);
    int lon = OPTION(given, lon), lat = OPTION(given, lat), member = OPTION(given, member);
    zset_point point;
    zset_member centre;
    zset_geo_query query = {sizeof query, lon ? &point : NULL, member ? &centre : NULL,
                            .unit = check_unit(L, &given)};
    check_shape(L, &given, &query);
    packed_integer packed;
    if (lon) point = check_point(L, lon, lat);
    if (member) centre = check_member(L, member, box, &packed);
    size_t limit = check_limit(L, &given), count;

    reader from = start_reading(check_set(L, 1));
    zset_geo_hit *found, few[FEW_ROWS];
    zset_status status =
        zset_geo_search(box->set, &query, limit, given.flags & ZSET_REVERSE, &found, &count);
    if (status != ZSET_OK)
        return retry_or_raise(L, arguments, find_bad_argument(L, &query, status), status);
    const zset_geo_hit *hits = take_hits(L, box->state, found, count, few);
    bool pushed = hits && push_hits(L, &from, hits, count, given.flags);
    return pushed ? result_count(given.flags) : retry_call(L, arguments);
}

INTERNAL const luaL_Reg geo_methods[] = {
    {"geo_add", set_geo_add},       {"geo_position", set_geo_position},
    {"geo_hash", set_geo_hash},     {"geo_distance", set_geo_distance},
    {"geo_search", set_geo_search}, {0},
};
