/* Places. */
#include "input.h"
#include "output.h"

static zset_point check_point(lua_State *L, int lon, int lat) {
    double longitude = check_double(L, lon, "lon");
    return (zset_point){longitude, check_double(L, lat, "lat")};
}

static const char *check_unit(lua_State *L, const options *given) {
    return OPTION(*given, unit) ? check_text(L, OPTION(*given, unit), "unit") : NULL;
}

static int set_geo_add(lua_State *L) {
    packed_integer packed;
    zset_outcome outcome;
    set_box *box = check_set(L, 1);
    zset_member member = check_member(L, 2, box, &packed);
    zset_point point = check_point(L, 3, 4);
    uint32_t flags = check_flags(L, 5, ZSET_NX | ZSET_XX);
    check_status(L, zset_geo_add(box->set, member, point, flags, &outcome));
    check_growth(L, box);
    return push_outcome(L, outcome);
}

static int set_geo_position(lua_State *L) {
    packed_integer packed;
    zset_point point;
    const set_box *box = check_set(L, 1);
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
    const set_box *box = check_set(L, 1);
    check_no_options(L, 3);
    if (!check_found(L, zset_geo_hash(box->set, check_member(L, 2, box, &packed), hash)))
        return push_nil(L);
    lua_pushstring(L, hash);
    return 1;
}

static int set_geo_distance(lua_State *L) {
    packed_integer packed[2];
    double distance;
    const set_box *box = check_set(L, 1);
    zset_member a = check_member(L, 2, box, &packed[0]), b = check_member(L, 3, box, &packed[1]);
    options given = check_options(L, 4, TAKES(unit));
    if (!check_found(L, zset_geo_distance(box->set, a, b, check_unit(L, &given), &distance)))
        return push_nil(L);
    lua_pushnumber(L, distance);
    return 1;
}

/* ---- Searching ---- */

static void push_polygon(lua_State *L, int index, zset_geo_query *query) {
    size_t count = query->corner_count = check_array(L, index, "polygon");
    zset_point *corners = push_scratch(L, count, sizeof *corners);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, index, (int)i + 1);
        if (!lua_istable(L, -1) || lua_rawlen(L, -1) != 2)
            raise_error(L, "a polygon's corner must be {lon, lat}");
        lua_rawgeti(L, -1, 1);
        lua_rawgeti(L, -2, 2);
        corners[i] = check_point(L, -2, -1);
        lua_pop(L, 3);
    }
    query->corners = corners;
}

static void check_shape(lua_State *L, const options *given, zset_geo_query *query) {
    int radius = OPTION(*given, radius), polygon = OPTION(*given, polygon);
    int width = OPTION(*given, width), height = OPTION(*given, height);
    if (!width != !height) raise_error(L, "a box needs both width and height");
    if (!!radius + !!width + !!polygon > 1)
        raise_error(L, "give one shape: radius, width and height, or polygon");
    if (radius) {
        query->shape = ZSET_GEO_RADIUS;
        query->radius = check_double(L, radius, "radius");
    } else if (width) {
        query->shape = ZSET_GEO_BOX;
        query->width = check_double(L, width, "width");
        query->height = check_double(L, height, "height");
    } else if (polygon) {
        query->shape = ZSET_GEO_POLYGON;
        push_polygon(L, polygon, query);
    } else if (!OPTION(*given, limit)) {
        raise_error(L, "give a shape, or a limit for the nearest members");
    }
}

/* The hits belong to a userdata, in case building the result raises. */
static int free_hits(lua_State *L) {
    zset_geo_free(*(zset_geo_hit **)lua_touserdata(L, 1));
    return 0;
}

static zset_geo_hit **push_hits_owner(lua_State *L) {
    zset_geo_hit **hits = lua_newuserdata(L, sizeof(zset_geo_hit *));
    *hits = NULL;
    luaL_getmetatable(L, "zset.hits");
    if (lua_isnil(L, -1)) {
        /* Registered only once it is whole. */
        lua_createtable(L, 0, 1);
        lua_replace(L, -2);
        lua_pushcfunction(L, free_hits);
        lua_setfield(L, -2, "__gc");
        lua_pushvalue(L, -1);
        lua_setfield(L, LUA_REGISTRYINDEX, "zset.hits");
    }
    lua_setmetatable(L, -2);
    return hits;
}

static bool push_hits(lua_State *L, const reader *from, const zset_geo_hit *hits, size_t count) {
    if (!push_arrays(L, from, count)) return false;
    for (size_t i = 0; i < count; i++) {
        if (!push_member(L, from, hits[i].member)) return false;
        lua_rawseti(L, -3, (int)i + 1);
        lua_pushnumber(L, hits[i].distance);
        lua_rawseti(L, -2, (int)i + 1);
    }
    return true;
}

static int set_geo_search(lua_State *L) {
    int arguments = lua_gettop(L);
    set_box *box = check_set(L, 1);
    options given = check_options(L, 2,
                                  ZSET_REVERSE | TAKES(lon) | TAKES(lat) | TAKES(member) |
                                      TAKES(radius) | TAKES(width) | TAKES(height) |
                                      TAKES(polygon) | TAKES(unit) | TAKES(limit));
    int lon = OPTION(given, lon), lat = OPTION(given, lat), member = OPTION(given, member);
    if (!lon != !lat) raise_error(L, "a centre needs both lon and lat");
    packed_integer packed;
    zset_point point = lon ? check_point(L, lon, lat) : (zset_point){0, 0};
    zset_member centre = member ? check_member(L, member, box, &packed) : zset_text("");
    zset_geo_query query = {sizeof query, lon ? &point : NULL, member ? &centre : NULL,
                            .unit = check_unit(L, &given)};
    size_t limit = check_limit(L, &given), count;
    check_shape(L, &given, &query);

    zset_geo_hit **hits = push_hits_owner(L);
    reader from = start_reading(check_set(L, 1));
    check_status(L, zset_geo_search(box->set, &query, limit, given.flags, hits, &count));
    bool pushed = push_hits(L, &from, *hits, count);
    zset_geo_free(*hits);
    *hits = NULL;
    return pushed ? 2 : retry_call(L, arguments);
}

INTERNAL const luaL_Reg geo_methods[] = {
    {"geo_add", set_geo_add},       {"geo_position", set_geo_position},
    {"geo_hash", set_geo_hash},     {"geo_distance", set_geo_distance},
    {"geo_search", set_geo_search}, {0},
};
