/* The Lua binding's userdata, and the rules that keep it safe.
 *
 * Any Lua call that allocates can run a finalizer, which may change or close a set, and can raise,
 * which skips all C cleanup. So arguments are read with calls that do not allocate; C memory
 * belongs to a userdata that was made first; and a result is built through a `reader`, which
 * notices a change and starts the call again. */
#ifndef ZSET_LUA_BINDING_H
#define ZSET_LUA_BINDING_H

#include <lauxlib.h>
#include <lua.h>
#include <stdbool.h>
#include <zset.h>

/* LuaJIT has Lua 5.1's API, and only doubles for numbers. */
#define HAS_INTEGERS (LUA_VERSION_NUM >= 503)
#if LUA_VERSION_NUM == 501
#define lua_rawlen lua_objlen
#endif

/* One for each Lua state: sets take their memory from its allocator, and it keeps the total. */
typedef struct {
    zset_allocator allocator;
    lua_Alloc host;
    void *host_context;
    size_t held;
    size_t survived; /* the least held since the last collection that the binding asked for */
    size_t allowed;  /* below this, nothing is worth collecting */
} ledger;

typedef struct {
    const void *identity; /* &set_identity */
    zset *set;            /* NULL once closed */
    ledger *ledger;
    bool integers, integer_members;
} set_box;

extern const char set_identity;

/* Every function has these upvalues. */
enum { UP_LEDGER = 1, UP_METATABLE, UP_ADDED, UP_UPDATED, UPVALUES = UP_UPDATED };

/* Open or closed; NULL for any other value. */
static inline set_box *to_box(lua_State *L, int index) {
    set_box *box = lua_touserdata(L, index);
    return box && lua_rawlen(L, index) == sizeof *box && box->identity == &set_identity ? box
                                                                                        : NULL;
}

_Noreturn void raise_not_open(lua_State *L, int index);
_Noreturn void raise_error(lua_State *L, const char *format, ...);
_Noreturn void raise_status(lua_State *L, zset_status status);

static inline set_box *check_set(lua_State *L, int index) {
    set_box *box = to_box(L, index);
    if (!box || !box->set) raise_not_open(L, index);
    return box;
}

static inline void check_status(lua_State *L, zset_status status) {
    if (status != ZSET_OK) raise_status(L, status);
}

/* False for ZSET_NOT_FOUND. */
static inline bool check_found(lua_State *L, zset_status status) {
    if (status != ZSET_NOT_FOUND) check_status(L, status);
    return status == ZSET_OK;
}

/* Pushes a closed set, for a library call to fill... */
set_box *push_box(lua_State *L);

/* ...and opens it with that call's status. Gives 1, the number of results. */
int open_box(lua_State *L, set_box *box, zset_status status);

void ledger_init(lua_State *L, ledger *books);
void collect_dropped_sets(lua_State *L, const set_box *grown);

/* After a call that may have taken memory, as its last step: it can run finalizers. */
static inline void mind_memory(lua_State *L, const set_box *grown) {
    if (grown->ledger->held > grown->ledger->allowed) collect_dropped_sets(L, grown);
}

int set_pairs(lua_State *L);

extern const luaL_Reg set_functions[], set_methods[], set_metamethods[], member_methods[],
    range_methods[], board_methods[], geo_methods[], algebra_functions[], snapshot_functions[],
    snapshot_methods[];

#endif
