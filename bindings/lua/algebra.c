/* The module's functions that take several sets. */
#include "input.h"
#include "options.h"
#include "output.h"

typedef struct {
    size_t count;
    const zset **sets;
    zset_score *weights;
} operands;

/* Pushes scratch memory. Nothing may allocate between this and the sets' use. */
static operands push_operands(lua_State *L, int weights) {
    size_t count = check_array(L, 1, "sets");
    size_t weight_count = weights ? check_array(L, weights, "weights") : count;
    if (weight_count != count)
        raise_error(L, "there must be as many weights as sets: %d, not %d", (int)count,
                    (int)weight_count);
    zset_score *memory = push_scratch(L, state_of(L), count, sizeof(zset_score) + sizeof(zset *));
    operands inputs = {count, (const zset **)(memory + count), weights ? memory : NULL};
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, 1, (int)i + 1);
        const set_box *box = to_box(L, -1);
        if (!box || !box->set) raise_not_open(L, element_name(L, "sets", i), -2);
        inputs.sets[i] = box->set;
        lua_pop(L, 1);
        if (!weights) continue;
        push_element(L, weights, i, LUA_TNUMBER, "weights");
        memory[i] = to_score(L, -1);
        lua_pop(L, 1);
    }
    return inputs;
}

/* The name of the first set or weight that fails with `status` on its own, or NULL. Each is put to
 * a library call that only validates: a count that stops at 0, or a weight as an entry's score. */
static const char *find_bad_operand(lua_State *L, const operands *inputs, zset_status status) {
    if (status == ZSET_NO_MEMORY) return NULL;
    for (size_t i = 0, size; i < inputs->count; i++) {
        const zset *pair[] = {inputs->sets[0], inputs->sets[i]};
        if (zset_intersection_size(pair, 2, 0, &size) == status) return element_name(L, "sets", i);
        if (!inputs->weights) continue;
        packed_integer packed;
        zset_entry entry = {zset_pack_integer(0, packed.bytes), inputs->weights[i]};
        if (zset_validate_entries(pair[0], &entry, 1, NULL) == status)
            return element_name(L, "weights", i);
    }
    return NULL;
}

typedef zset_status (*operation)(const zset *const *, size_t, const zset_score *, zset_aggregate,
                                 zset **);

static int combine(lua_State *L, operation apply, option_mask allowed) {
    static const char *const aggregates[] = {"sum", "min", "max", "count", NULL};
    int arguments = lua_gettop(L);
    check_type(L, 1, LUA_TTABLE, "sets");
    options given = check_options(L, 2, allowed);
    int at = OPTION(given, aggregate);
    zset_aggregate aggregate = at ? check_choice(L, at, "aggregate", aggregates) : ZSET_SUM;
    set_box *result = push_box(L);
    operands inputs = push_operands(L, OPTION(given, weights));
    zset_status status = apply(inputs.sets, inputs.count, inputs.weights, aggregate, &result->set);
    if (status != ZSET_OK)
        return retry_or_raise(L, arguments, find_bad_operand(L, &inputs, status), status);
    lua_pop(L, 1);
    return open_box(L, result);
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
    int arguments = lua_gettop(L);
    options given = check_options(L, 2, TAKES(limit));
    size_t limit = check_limit(L, &given), size;
    operands inputs = push_operands(L, 0);
    zset_status status = zset_intersection_size(inputs.sets, inputs.count, limit, &size);
    if (status != ZSET_OK)
        return retry_or_raise(L, arguments, find_bad_operand(L, &inputs, status), status);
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
