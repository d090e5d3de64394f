/* The collector sees a set as a few bytes, so it would let dropped sets pile up. In generational
 * mode, stepping it does not free them either. What works in every mode is a full collection each
 * time the sets' memory has doubled, and grown by the size of Lua's own heap, which keeps the
 * collections' cost in proportion. */
#include "binding.h"

enum { LEAST_GARBAGE = 8 << 20 };

static void *take(void *context, size_t size) {
    ledger *books = context;
    void *memory = books->host(books->host_context, NULL, 0, size);
    if (memory) books->held += size;
    return memory;
}

static void give_back(void *context, void *memory, size_t size) {
    ledger *books = context;
    books->host(books->host_context, memory, size, 0);
    books->held -= size;
    if (books->held < books->survived) {
        books->survived = books->held;
        books->allowed = 2 * books->survived + LEAST_GARBAGE;
    }
}

void ledger_init(lua_State *L, ledger *books) {
    *books = (ledger){.allocator = {take, give_back, books}, .allowed = LEAST_GARBAGE};
    books->host = lua_getallocf(L, &books->host_context);
}

void collect_dropped_sets(lua_State *L, const set_box *grown) {
    /* The set in hand is no garbage, so one set that grows never causes a pause. */
    ledger *books = grown->ledger;
    size_t others = books->held - zset_memory_usage(grown->set);
    if (others <= books->allowed || lua_gc(L, LUA_GCISRUNNING, 0) == 0) return;
    int heap_kib = lua_gc(L, LUA_GCCOUNT, 0); /* -1 inside a finalizer */
    if (heap_kib < 0 || (others - books->allowed) / 1024 < (size_t)heap_kib) return;
    lua_gc(L, LUA_GCCOLLECT, 0);
    books->survived = books->held;
    books->allowed = 2 * books->survived + LEAST_GARBAGE;
}
