/* The sets' allocator, and when to collect garbage because of them.
 *
 * The collector sees a set as a few bytes, so it would let dropped sets pile up, and in
 * generational mode stepping it does not free them. So the binding asks for a full collection:
 *
 * - when idle sets hold much memory. A set that is being written is not garbage, so only the sets
 *   that have not changed between two reviews count;
 * - when the host's memory cap is near. Lua's own emergency collection runs no finalizer, so it
 *   frees no set, and dropped sets would make Lua's allocations fail. */
#include "binding.h"

enum {
    MIN_GARBAGE = 8 << 20,
    MIN_REVIEW_INTERVAL = 2 << 20,
    HEADROOM = 2 * CHECK_INTERVAL, /* enough to last until the next check */
};

/* ---- The allocator ---- */

/* A host may replace its allocator at any time, and Lua then uses the new one for old blocks too.
 * So do sets. */
static void *host_reallocate(const module_state *state, void *memory, size_t old_size,
                             size_t size) {
    void *context;
    lua_Alloc reallocate = lua_getallocf(state->thread, &context);
    return reallocate(context, memory, old_size, size);
}

static void *counting_allocate(void *context, size_t size) {
    module_state *state = context;
    void *memory = host_reallocate(state, NULL, 0, size);
    if (!memory) return NULL;
    state->held += size;
    state->unchecked += size;
    return memory;
}

static void counting_release(void *context, void *memory, size_t size) {
    module_state *state = context;
    host_reallocate(state, memory, size, 0);
    state->held -= size;
    if (state->reviewed > state->held) state->reviewed = state->held;
    if (state->survived > state->held) state->survived = state->held;
}

zset_allocator counting_allocator(module_state *state) {
    return (zset_allocator){counting_allocate, counting_release, state};
}

/* ---- Collecting ---- */

/* A collection takes time in proportion to Lua's heap, so it waits for that much possible garbage.
 * The limit doubles with what survives, or quadruples if nearly everything does. */
static void collect_idle_sets(lua_State *L, module_state *state) {
    if (state->held - state->reviewed < MIN_REVIEW_INTERVAL + state->reviewed / 4) return;
    int heap_kib = lua_gc(L, LUA_GCCOUNT, 0);
    if (heap_kib < 0) return; /* inside a finalizer */

    size_t idle = review_idle_sets(state), before = state->held;
    state->reviewed = before;
    uint64_t limit = (uint64_t)state->survived * (state->backed_off ? 4 : 2) + MIN_GARBAGE +
                     (uint64_t)heap_kib * 1024;
    if (idle <= limit) return;
    collect_without_waiting(L, state);
    state->survived = state->held;
    state->backed_off = state->held > before - idle / 8;
}

/* Lua's API cannot say what the cap is, so this allocates the memory and frees it untouched. */
static bool has_room(const module_state *state, size_t size) {
    void *memory = size ? host_reallocate(state, NULL, 0, size) : NULL;
    if (memory) host_reallocate(state, memory, size, 0);
    return memory || !size;
}

/* Collects if the `wanted` bytes cannot be had. For the headroom alone it does not keep trying. */
static void collect_near_cap(lua_State *L, module_state *state, size_t wanted) {
    if (has_room(state, wanted + HEADROOM)) {
        state->near_cap = false;
    } else if (!state->near_cap || !has_room(state, wanted)) {
        collect_garbage(L, state);
        state->near_cap = !has_room(state, wanted + HEADROOM);
    }
}

void check_memory(lua_State *L, module_state *state, size_t wanted) {
    state->unchecked = 0;
    if (state->retrying) return;
    if (lua_gc(L, LUA_GCISRUNNING, 0) != 0) collect_idle_sets(L, state);
    collect_near_cap(L, state, wanted);
}

static int check_registered_memory(lua_State *L) {
    check_memory(L, registered_state(L), 0);
    return 0;
}

/* Before Lua 5.4, a collection raises the errors of finalizers, which would fail a write that has
 * been made. */
void check_memory_after_write(lua_State *L, module_state *state) {
    if (LUA_VERSION_NUM >= 504)
        check_memory(L, state, 0);
    else
        call_protected(L, check_registered_memory);
}
