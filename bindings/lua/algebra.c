/* The module's functions that take several sets. */
#include "input.h"
#include "output.h"

typedef struct {
    size_t count;
    const zset **sets;
    zset_score *weights;
} operands;

/* Pushes scratch memory. Nothing may allocate between this and the sets' use. */
static operands push_operands(lua_State *L, int weights) {
    size_t count = check_array(L, 1, "the sets");
    if (weights && check_array(L, weights, "weights") != count)
        raise_error(L, "there must be as many weights as sets");
    zset_score *memory = push_scratch(L, count, sizeof(zset_score) + sizeof(zset *));
    operands inputs = {count, (const zset **)(memory + count), weights ? memory : NULL};
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, 1, (int)i + 1);
        inputs.sets[i] = check_set(L, -1)->set;
        lua_pop(L, 1);
        if (!weights) continue;
        lua_rawgeti(L, weights, (int)i + 1);
        memory[i] = check_score(L, -1, "a weight");
        lua_pop(L, 1);
    }
    return inputs;
}

typedef zset_status (*operation)(const zset *const *, size_t, const zset_score *, zset_aggregate,
                                 zset **);

static int combine(lua_State *L, operation apply, uint32_t allowed) {
    static const char *const aggregates[] = {"sum", "min", "max", "count", NULL};
    check_type(L, 1, LUA_TTABLE, "the sets");
    options given = check_options(L, 2, allowed);
    int at = OPTION(given, aggregate);
    zset_aggregate aggregate = at ? check_choice(L, at, "aggregate", aggregates) : ZSET_SUM;
    set_box *result = push_box(L);
    operands inputs = push_operands(L, OPTION(given, weights));
    zset_status status = apply(inputs.sets, inputs.count, inputs.weights, aggregate, &result->set);
    lua_pop(L, 1);
    return open_box(L, result, status);
}

static int module_union(lua_State *L) {
    return combine(L, zset_union, TAKES(weights) | TAKES(aggregate));
}

static int module_intersection(lua_State *L) {
    return combine(L, zset_intersection, TAKES(weights) | TAKES(aggregate));
}

static zset_status subtract(const zset *const *sets, size_t count, const zset_score *weights,
                            zset_aggregate aggregate, zset **result) {
    (void)weights, (void)aggregate;
    return zset_difference(sets, count, result);
}

static int module_difference(lua_State *L) {
    return combine(L, subtract, 0);
}

static int module_intersection_size(lua_State *L) {
    options given = check_options(L, 2, TAKES(limit));
    size_t limit = check_limit(L, &given), size;
    operands inputs = push_operands(L, 0);
    check_status(L, zset_intersection_size(inputs.sets, inputs.count, limit, &size));
    push_size(L, size);
    return 1;
}

INTERNAL const luaL_Reg algebra_functions[] = {
    {"union", module_union},
    {"intersection", module_intersection},
    {"difference", module_difference},
    {"intersection_size", module_intersection_size},
    {0},
};
