/* A Lua module that hosts a fresh Lua state, on an allocator that counts, poisons what it frees,
 * and fails when told to. Code in that state reaches the allocator by require "heap", and can fill
 * the disk by require "disk". */
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>

typedef struct {
    lua_Alloc inner;
    void *inner_context;
    size_t used, peak, cap, allowed_leak;
    lua_Integer countdown; /* to the allocation that fails; 0 for none */
    bool keeps_failing, has_failed;
} heap;

static bool should_fail(heap *memory) {
    if (!memory->countdown) return false;
    if (memory->countdown > 1 || !memory->keeps_failing)
        if (--memory->countdown) return false;
    return memory->has_failed = true;
}

static void *reallocate(void *context, void *block, size_t old_size, size_t size) {
    heap *memory = context;
    size_t held = block ? old_size : 0;
    if (size > held && should_fail(memory)) return NULL;
    if (block && !size) memset(block, 0xDD, held);
    void *moved = memory->inner(memory->inner_context, block, old_size, size);
    if (moved || !size) memory->used += size - held;
    if (memory->used > memory->peak) memory->peak = memory->used;
    return moved;
}

static void *reallocate_within_cap(void *context, void *block, size_t old_size, size_t size) {
    const heap *memory = context;
    size_t held = block ? old_size : 0;
    if (size > held && memory->used + (size - held) > memory->cap) return NULL;
    return reallocate(context, block, old_size, size);
}

static heap *heap_of(lua_State *L) {
    void *context;
    lua_getallocf(L, &context);
    return context;
}

/* heap.fail(n, keeps_failing): fails the nth allocation from now, and perhaps all after it. */
static int heap_fail(lua_State *L) {
    heap *memory = heap_of(L);
    memory->countdown = lua_tointeger(L, 1);
    memory->keeps_failing = lua_toboolean(L, 2);
    memory->has_failed = false;
    return 0;
}

/* heap.stop_failing(): stops failing, and returns whether any allocation failed. */
static int heap_stop_failing(lua_State *L) {
    heap_of(L)->countdown = 0;
    lua_pushboolean(L, heap_of(L)->has_failed);
    return 1;
}

/* heap.cap(bytes): replaces the state's allocator with one that has that limit; nil undoes it. */
static int heap_cap(lua_State *L) {
    heap *memory = heap_of(L);
    memory->cap = (size_t)lua_tonumber(L, 1);
    lua_setallocf(L, memory->cap ? reallocate_within_cap : reallocate, memory);
    return 0;
}

/* heap.used(): the bytes in use, and the most there have been. */
static int heap_used(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)heap_of(L)->used);
    lua_pushinteger(L, (lua_Integer)heap_of(L)->peak);
    return 2;
}

/* heap.allow_leak(bytes): up to that many may seem to be in use once the state is closed. */
static int heap_allow_leak(lua_State *L) {
    heap_of(L)->allowed_leak = (size_t)lua_tointeger(L, 1);
    return 0;
}

/* While the limit on a file's size is 0, every write to one fails with EFBIG. */
static void set_disk_full(bool is_full) {
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = is_full ? 0 : limit.rlim_max;
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &limit);
}

/* disk.set_full(is_full), which lasts until the state is closed. */
static int disk_set_full(lua_State *L) {
    set_disk_full(lua_toboolean(L, 1));
    return 0;
}

static const luaL_Reg heap_functions[] = {
    {"fail", heap_fail}, {"stop_failing", heap_stop_failing}, {"cap", heap_cap},
    {"used", heap_used}, {"allow_leak", heap_allow_leak},     {0}};
static const luaL_Reg disk_functions[] = {{"set_full", disk_set_full}, {0}};

static void offer_module(lua_State *L, const char *name, const luaL_Reg *functions) {
    lua_getfield(L, LUA_REGISTRYINDEX, "_LOADED");
    lua_newtable(L);
    for (const luaL_Reg *function = functions; function->name; function++) {
        lua_pushcfunction(L, function->func);
        lua_setfield(L, -2, function->name);
    }
    lua_setfield(L, -2, name);
    lua_pop(L, 1);
}

/* run(chunk, strings...): returns the bytes still in use once the state is closed, and the chunk's
 * error, if any. */
static int run(lua_State *L) {
    int arguments = lua_gettop(L);
    lua_State *guest = luaL_newstate();
    heap memory = {0};
    memory.used = (size_t)lua_gc(guest, LUA_GCCOUNT, 0) * 1024 + lua_gc(guest, LUA_GCCOUNTB, 0);
    memory.inner = lua_getallocf(guest, &memory.inner_context);
    lua_setallocf(guest, reallocate, &memory);
    luaL_openlibs(guest);
    offer_module(guest, "heap", heap_functions);
    offer_module(guest, "disk", disk_functions);

    size_t size;
    const char *text = lua_tolstring(L, 1, &size);
    int failure = luaL_loadbuffer(guest, text, size, "guest");
    for (int i = 2; i <= arguments && !failure; i++) {
        text = lua_tolstring(L, i, &size);
        lua_pushlstring(guest, text, size);
    }
    failure = failure || lua_pcall(guest, arguments - 1, 0, 0);
    lua_pushstring(L, failure ? lua_tostring(guest, -1) : NULL);
    lua_close(guest);
    set_disk_full(false);
    lua_pushinteger(L, memory.used > memory.allowed_leak ? (lua_Integer)memory.used : 0);
    lua_insert(L, -2);
    return 2;
}

int luaopen_host(lua_State *L) {
    lua_pushcfunction(L, run);
    return 1;
}
