/* When a set is freed: once nothing can reach its userdata, not even a finalizer.
 *
 * A __gc on the userdata would be too early. Lua finalizes the newest object first, so an owner
 * that saves its set in its own __gc would find the set closed. Instead, each userdata is a key in
 * a weak table, which Lua clears only when the key is about to be freed, and each set is also in a
 * list of nodes. A sweep frees the nodes whose key has gone. It runs after each cycle of the
 * collector, from the finalizer of a sentinel object.
 *
 * A save job is tracked in the same way. While it runs, it keeps its own node, so that a failure
 * can be reported, and its set's, since freeing that set would wait for the save. */
#include "sweep.h"

/* The stack of the state's thread, where these can be read without allocating. */
enum {
    TRACKED = 1, /* weak keys: each set or job to its node, and the sentinel to NULL */
    WATCHED = 2  /* weak values: see collect */
};

enum { MIN_NODE_COUNT = 32 }; /* so few are not worth an early sweep, or a smaller table */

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
static void track(lua_State *L, const module_state *state, tracked_node *node) {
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

static size_t node_size(const char *path) {
    return sizeof(tracked_node) + strlen(path) + 1;
}

static void free_node(module_state *state, tracked_node *node) {
    if (node->set) {
        path_copy copy;
        const char *path = copy_path(node->set, &copy);
        warn_of_failure(state, "close", path, zset_close(node->set));
    }
    if (node->job && !node->is_reported)
        warn_of_failure(state, "save", node->path, zset_save_wait(node->job));
    zset_save_release(node->job);
    state->allocator.release(state, node, node_size(node->path));
    state->node_count--;
}

static void free_unmarked_nodes(module_state *state) {
    for (tracked_node **link = &state->nodes, *node; (node = *link);) {
        if (node->marked) {
            node->marked = false;
            link = &node->next;
        } else {
            *link = node->next;
            free_node(state, node);
        }
    }
}

/* Returns how many nodes still have their userdata. */
static size_t mark_reachable_nodes(module_state *state) {
    lua_State *thread = state->thread;
    size_t count = 0;
    state->has_sentinel = false;
    for (lua_pushnil(thread); lua_next(thread, TRACKED); lua_pop(thread, 1)) {
        tracked_node *node = lua_touserdata(thread, -1);
        if (node) {
            node->marked = true;
            count++;
        } else {
            state->has_sentinel = true;
        }
    }
    return count;
}

/* If this `waits`, it first lets the saves of unmarked sets finish. */
static void mark_running_saves(module_state *state, bool waits) {
    for (tracked_node *node = state->nodes; node; node = node->next) {
        if (!node->source) continue;
        if (waits && !node->source->marked) zset_save_wait(node->job);
        if (zset_save_done(node->job))
            node->source = NULL;
        else
            node->marked = node->source->marked = true;
    }
}

/* Returns how many nodes are reachable. O(peak_node_count), which is about the size of the table.
 * It neither allocates nor raises. */
static size_t sweep(module_state *state, bool waits) {
    state->made_since_sweep = 0;
    size_t count = mark_reachable_nodes(state);
    mark_running_saves(state, waits);
    free_unmarked_nodes(state);
    return count;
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
    sweep(state, false);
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
    sweep(state, false);
    for (tracked_node *node = state->nodes; node; node = node->next) {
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

static size_t collect_and_sweep(lua_State *L, module_state *state, bool waits) {
    bool is_stopped = lua_gc(L, LUA_GCISRUNNING, 0) == 0;
    lua_gc(L, LUA_GCCOLLECT, 0);
    if (is_stopped) lua_gc(L, LUA_GCSTOP, 0); /* a collection restarts LuaJIT's collector */
    return sweep(state, waits);
}

/* A set whose owner has a finalizer outlasts one collection. Lua clears it from weak values in that
 * one, and from weak keys in the next, so a difference in their numbers calls for a second. */
static void collect(lua_State *L, module_state *state, bool waits) {
    call_protected(L, watch_sets);
    size_t key_count = collect_and_sweep(L, state, waits);
    if (stop_watching(state) < key_count) collect_and_sweep(L, state, waits);
}

void collect_garbage(lua_State *L, module_state *state) {
    collect(L, state, true);
}

void collect_without_waiting(lua_State *L, module_state *state) {
    collect(L, state, false);
}

/* ---- Userdata ---- */

tracked_node *attach_node(lua_State *L, module_state *state, const char *path) {
    /* In generational mode, sets that die young would otherwise wait for a major collection. */
    if (++state->made_since_sweep > state->peak_node_count / 2 + MIN_NODE_COUNT)
        sweep(state, false);

    tracked_node *node = state->allocator.allocate(state, node_size(path));
    if (!node && collect_to_retry(L, state, ZSET_NO_MEMORY))
        node = state->allocator.allocate(state, node_size(path));
    if (!node) raise_status(L, NULL, ZSET_NO_MEMORY);
    *node = (tracked_node){state->nodes, .reviewed_revision = UINT64_MAX};
    memcpy(node->path, path, strlen(path) + 1);
    state->nodes = node;
    if (++state->node_count > state->peak_node_count) state->peak_node_count = state->node_count;
    track(L, state, node);
    return node;
}

set_box *push_box(lua_State *L) {
    module_state *state = state_of(L);
    if (!state->has_sentinel) make_sentinel(L);
    set_box *box = push_userdata(L, sizeof *box);
    *box = (set_box){.type_tag = &set_type_tag, .state = state};
    lua_pushvalue(L, lua_upvalueindex(UP_METATABLE));
    lua_setmetatable(L, -2);
    box->node = attach_node(L, state, "");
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

zset_status close_box(set_box *box) {
    zset *set = box->set;
    box->set = box->node->set = NULL;
    return zset_close(set);
}

bool has_durable_sets(const module_state *state) {
    for (const tracked_node *node = state->nodes; node; node = node->next)
        if (node->set && zset_path(node->set)) return true;
    return false;
}

/* ---- The first and last steps ---- */

void start_tracking(lua_State *L, module_state *state) {
    push_weak_table(L, "k", 0);
    lua_pushnil(L);
    lua_xmove(L, state->thread, 2); /* TRACKED and WATCHED */
    push_finalizer_metatable(L, finalize_sentinel);
    lua_setfield(L, LUA_REGISTRYINDEX, SENTINEL_METATABLE);
}

void free_all_nodes(module_state *state) {
    lua_State *thread = state->thread;
    for (lua_pushnil(thread); lua_next(thread, TRACKED);) {
        set_box *box = to_box(thread, -2);
        if (box)
            box->set = NULL;
        else if (lua_touserdata(thread, -1))
            ((job_box *)lua_touserdata(thread, -2))->node = NULL;

        /* An older finalizer may yet make a set, and so sweep: it must not find this node. */
        lua_pop(thread, 1);
        lua_pushvalue(thread, -1);
        lua_pushnil(thread);
        lua_rawset(thread, TRACKED);
    }
    free_unmarked_nodes(state);
}
