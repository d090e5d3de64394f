/* When a set is freed: once nothing can reach its userdata, not even a finalizer.
 *
 * A __gc on the userdata would be too early. Lua finalizes the newest object first, so an owner
 * that saves its set in its own __gc would find the set closed. Instead, each userdata is a key in
 * a weak table, which Lua clears only when the key is about to be freed, and each set is also in a
 * list of nodes. A sweep frees the nodes whose key has gone. It runs after each cycle of the
 * collector, from the finalizer of a sentinel object. */
#include "binding.h"

/* The stack of the state's thread, where these can be read without allocating. */
enum {
    TRACKED = 1, /* weak keys: each set's userdata to its node, and the sentinel to NULL */
    WATCHED = 2  /* weak values: see collect_garbage */
};

enum { MIN_NODE_COUNT = 32 }; /* so few are not worth an early sweep, or a smaller table */

struct set_node {
    set_node *next;
    zset *set;
    uint64_t reviewed_revision;
    bool marked;
};

/* ---- Weak tables ---- */

static void push_weak_table(lua_State *L, const char *mode, size_t length) {
    lua_createtable(L, (int)length, 0);
    lua_createtable(L, 0, 1);
    lua_pushstring(L, mode);
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
}

static void push_tracked(lua_State *L, const module_state *state) {
    lua_pushvalue(state->thread, TRACKED);
    lua_xmove(state->thread, L, 1);
}

static void pop_into_slot(lua_State *L, const module_state *state, int slot) {
    lua_xmove(L, state->thread, 1);
    lua_replace(state->thread, slot);
}

/* Adds the userdata on top of the stack. It can raise, but runs no finalizer. */
static void track(lua_State *L, const module_state *state, set_node *node) {
    push_tracked(L, state);
    lua_pushvalue(L, -2);
    lua_pushlightuserdata(L, node);
    lua_rawset(L, -3);
    lua_pop(L, 1);
}

/* Lua does not shrink a table when its keys are cleared. */
static int shrink_tracked(lua_State *L) {
    module_state *state = registered_state(L);
    push_weak_table(L, "k", 0);
    push_tracked(L, state);
    for (lua_pushnil(L); lua_next(L, -2);) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
        lua_rawset(L, -5);
    }
    lua_pop(L, 1);
    pop_into_slot(L, state, TRACKED);
    state->peak_node_count = state->node_count;
    return 0;
}

/* ---- Sweeping ---- */

static void free_unmarked_nodes(module_state *state) {
    for (set_node **link = &state->nodes, *node; (node = *link);) {
        if (node->marked) {
            node->marked = false;
            link = &node->next;
        } else {
            *link = node->next;
            zset_free(node->set);
            state->allocator.release(state, node, sizeof *node);
            state->node_count--;
        }
    }
}

/* O(peak_node_count), which is about the size of the table. It neither allocates nor raises. */
static void sweep(module_state *state) {
    lua_State *thread = state->thread;
    state->has_sentinel = false;
    state->made_since_sweep = 0;
    for (lua_pushnil(thread); lua_next(thread, TRACKED); lua_pop(thread, 1)) {
        set_node *node = lua_touserdata(thread, -1);
        if (node)
            node->marked = true;
        else
            state->has_sentinel = true;
    }
    free_unmarked_nodes(state);
}

static int make_sentinel(lua_State *L) {
    module_state *state = registered_state(L);
    push_userdata(L, sizeof(userdata_header));
    track(L, state, NULL);
    luaL_getmetatable(L, SENTINEL_METATABLE);
    lua_setmetatable(L, -2);
    lua_pop(L, 1);
    state->has_sentinel = true;
    return 0;
}

/* If this fails for memory, a later sweep finds the sentinel gone, and push_box replaces it. */
static int finalize_sentinel(lua_State *L) {
    module_state *state = registered_state(L);
    sweep(state);
#if LUA_VERSION_NUM >= 503
    /* Marked again, it grows old, so in generational mode only major collections sweep. */
    lua_getmetatable(L, 1);
    lua_setmetatable(L, 1);
#else
    call_protected(L, make_sentinel); /* these finalize an object only once */
#endif
    if (state->peak_node_count > 4 * state->node_count + MIN_NODE_COUNT)
        call_protected(L, shrink_tracked);
    return 0;
}

size_t review_idle_sets(module_state *state) {
    size_t idle = 0;
    sweep(state);
    for (set_node *node = state->nodes; node; node = node->next) {
        if (!node->set) continue;
        uint64_t revision = zset_revision(node->set);
        if (revision == node->reviewed_revision) idle += zset_memory_usage(node->set);
        node->reviewed_revision = revision;
    }
    return idle;
}

/* ---- Full collections ---- */

static int watch_sets(lua_State *L) {
    module_state *state = registered_state(L);
    int count = 0;
    push_weak_table(L, "v", state->node_count);
    push_tracked(L, state);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (!lua_touserdata(L, -1)) continue;
        lua_pushvalue(L, -2);
        lua_rawseti(L, -5, ++count);
    }
    lua_pop(L, 1);
    pop_into_slot(L, state, WATCHED);
    return 0;
}

/* Returns how many of the watched sets are left. */
static size_t stop_watching(const module_state *state) {
    lua_State *thread = state->thread;
    size_t count = 0;
    if (lua_isnil(thread, WATCHED)) return 0;
    for (lua_pushnil(thread); lua_next(thread, WATCHED); lua_pop(thread, 1)) count++;
    lua_pushnil(thread);
    lua_replace(thread, WATCHED);
    return count;
}

static void collect_and_sweep(lua_State *L, module_state *state) {
    bool is_stopped = lua_gc(L, LUA_GCISRUNNING, 0) == 0;
    lua_gc(L, LUA_GCCOLLECT, 0);
    if (is_stopped) lua_gc(L, LUA_GCSTOP, 0); /* a collection restarts LuaJIT's collector */
    sweep(state);
}

/* A set whose owner has a finalizer outlasts one collection. Lua clears it from weak values in that
 * one, and from weak keys in the next, so a difference in their numbers calls for a second. */
void collect_garbage(lua_State *L, module_state *state) {
    call_protected(L, watch_sets);
    collect_and_sweep(L, state);
    if (stop_watching(state) < state->node_count) collect_and_sweep(L, state);
}

/* ---- A set's userdata ---- */

static set_node *add_node(lua_State *L, module_state *state) {
    /* In generational mode, sets that die young would otherwise wait for a major collection. */
    if (++state->made_since_sweep > state->peak_node_count / 2 + MIN_NODE_COUNT) sweep(state);

    set_node *node = state->allocator.allocate(state, sizeof *node);
    if (!node && !state->retrying) {
        collect_garbage(L, state);
        node = state->allocator.allocate(state, sizeof *node);
    }
    if (!node) raise_status(L, NULL, ZSET_NO_MEMORY);
    *node = (set_node){state->nodes, .reviewed_revision = UINT64_MAX};
    state->nodes = node;
    if (++state->node_count > state->peak_node_count) state->peak_node_count = state->node_count;
    return node;
}

set_box *push_box(lua_State *L) {
    module_state *state = state_of(L);
    if (!state->has_sentinel) make_sentinel(L);
    set_box *box = push_userdata(L, sizeof *box);
    *box = (set_box){.type_tag = &set_type_tag, .state = state};
    lua_pushvalue(L, lua_upvalueindex(UP_METATABLE));
    lua_setmetatable(L, -2);
    box->node = add_node(L, state);
    track(L, state, box->node);
    return box;
}

int open_box(lua_State *L, set_box *box) {
    zset_options settings = {.size = sizeof settings};
    zset_get_options(box->set, &settings);
    box->field_count = (uint8_t)(1 + settings.more_field_count);
    box->integer_fields = settings.scores == ZSET_INTEGER_SCORES;
    for (int i = 0; i < settings.more_field_count; i++)
        if (settings.more_fields[i].scores == ZSET_INTEGER_SCORES) box->integer_fields |= 2 << i;
    box->has_payloads = settings.payloads != ZSET_WITHOUT_PAYLOADS;
    box->expires = settings.ttl > 0;
    box->integer_members = settings.members == ZSET_INTEGER_MEMBERS;
    box->node->set = box->set;
    check_growth(L, box->state);
    return 1;
}

void close_box(set_box *box) {
    if (!box->set) return;
    zset_free(box->set);
    box->set = box->node->set = NULL;
}

/* ---- The first and last steps ---- */

void start_tracking(lua_State *L, module_state *state) {
    push_weak_table(L, "k", 0);
    lua_pushnil(L);
    lua_xmove(L, state->thread, 2); /* TRACKED and WATCHED */
    push_finalizer_metatable(L, finalize_sentinel);
    lua_setfield(L, LUA_REGISTRYINDEX, SENTINEL_METATABLE);
}

void free_all_sets(module_state *state) {
    lua_State *thread = state->thread;
    for (lua_pushnil(thread); lua_next(thread, TRACKED);) {
        if (lua_touserdata(thread, -1)) close_box(lua_touserdata(thread, -2));

        /* An older finalizer may yet make a set, and so sweep: it must not find this node. */
        lua_pop(thread, 1);
        lua_pushvalue(thread, -1);
        lua_pushnil(thread);
        lua_rawset(thread, TRACKED);
    }
    free_unmarked_nodes(state);
}
