/* The module's functions that take several sets. */
#include "clock.h"
#include "input.h"
#include "options.h"
#include "output.h"

typedef struct {
    size_t count;
    const zset **sets;
    zset_score *weights;
} operands;

/* ---- The inputs' clocks ---- */

/* The first of the sets from element `i` on that has a ttl, pushed; or `count`, and nothing. */
static size_t push_next_expiring(lua_State *L, size_t i, size_t count) {
    for (; i < count; i++, lua_pop(L, 1)) {
        push_raw(L, 1, i);
        const set_box *box = to_box(L, -1);
        if (box && box->expires) break;
    }
    return i;
}

/* Removes the inputs' expired members, and returns whether any input has a ttl. A clock could
 * change the array of sets, so the call then goes on with a copy of it. */
static bool expire_operands(lua_State *L) {
    size_t count = lua_rawlen(L, 1);
    if (push_next_expiring(L, 0, count) == count) return false;
    lua_pop(L, 1);
    count = check_array(L, 1, "sets");
    push_array(L, state_of(L), count);
    for (size_t i = 0; i < count; i++) {
        push_raw(L, 1, i);
        lua_rawseti(L, -2, (int)i + 1);
    }
    lua_replace(L, 1);
    expire_sets(L, 1, count);
    return true;
}

/* Gives the set at `result` the clock of the inputs that have a ttl, which must all share one. */
static void merge_clocks(lua_State *L, int result, size_t count) {
    int first = lua_gettop(L) + 1;
    size_t i = push_next_expiring(L, 0, count);
    if (i == count) return;
    share_clock(L, result, first);
    push_clock(L, first);
    while ((i = push_next_expiring(L, i + 1, count)) < count) {
        push_clock(L, lua_gettop(L));
        if (!lua_rawequal(L, -1, first + 1))
            raise_status(L, element_name(L, "sets", i), ZSET_MIXED_CLOCKS);
        lua_pop(L, 2);
    }
    lua_pop(L, 2);
}

static void share_first_clock(lua_State *L, int result) {
    push_raw(L, 1, 0);
    share_clock(L, result, lua_gettop(L));
    lua_pop(L, 1);
}

/* ---- Operations ---- */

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
 * a library call that only validates: a count that stops at 0, or a weight as a record's score. */
static const char *find_bad_operand(lua_State *L, const operands *inputs, zset_status status) {
    if (status == ZSET_NO_MEMORY) return NULL;
    for (size_t i = 0, size; i < inputs->count; i++) {
        const zset *pair[] = {inputs->sets[0], inputs->sets[i]};
        if (zset_intersection_size(pair, 2, 0, &size) == status) return element_name(L, "sets", i);
        if (!inputs->weights) continue;
        packed_integer packed;
        zset_score score[ZSET_MAX_FIELDS];
        zset_record record = {zset_pack_integer(0, packed.bytes), score,
                              .field_count = zset_field_count(pair[0])};
        for (size_t field = 0; field < record.field_count; field++)
            score[field] = inputs->weights[i];
        if (zset_validate_records(pair[0], &record, 1, NULL) == status)
            return element_name(L, "weights", i);
    }
    return NULL;
}

typedef zset_status (*operation)(const zset *const *, size_t, const zset_score *, zset_aggregate,
                                 zset **);

/* An operation that `merges` takes scores and deadlines from every input, not the first alone. */
static int combine(lua_State *L, operation apply, bool merges) {
    static const char *const aggregates[] = {"sum", "min", "max", "count", NULL};
    int arguments = lua_gettop(L);
    option_mask allowed = merges ? TAKES(weights) | TAKES(aggregate) : 0;
    check_array_argument(L, 1, "sets", allowed);
    options given;
    check_options(L, 2, allowed, &given);
    int at = OPTION(given, aggregate);
    zset_aggregate aggregate = at ? check_choice(L, at, "aggregate", aggregates) : ZSET_SUM;
    bool any_expires = expire_operands(L);
    set_box *result = push_box(L);
    int result_index = lua_gettop(L);
    operands inputs = push_operands(L, OPTION(given, weights));
    if (merges && any_expires)
        merge_clocks(L, result_index, inputs.count);
    else if (inputs.count)
        share_first_clock(L, result_index);
    zset_status status = apply(inputs.sets, inputs.count, inputs.weights, aggregate, &result->set);
    if (status != ZSET_OK)
        return retry_or_raise(L, arguments, find_bad_operand(L, &inputs, status), status);
    lua_pop(L, 1);
    return open_box(L, result);
}

static int module_union(lua_State *L) {
    return combine(L, zset_union, true);
}

static int module_intersection(lua_State *L) {
    return combine(L, zset_intersection, true);
}

static zset_status subtract(const zset *const *sets, size_t count, const zset_score *weights,
                            zset_aggregate aggregate, zset **result) {
    (void)weights, (void)aggregate;
    return zset_difference(sets, count, result);
}

static int module_difference(lua_State *L) {
    return combine(L, subtract, false);
}

static int module_intersection_size(lua_State *L) {
    int arguments = lua_gettop(L);
    check_array_argument(L, 1, "sets", TAKES(limit));
    options given;
    check_options(L, 2, TAKES(limit), &given);
    size_t limit = check_limit(L, &given), size;
    expire_operands(L);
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
