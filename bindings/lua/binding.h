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

/* zset_lua.c is what gets built, so that no name but luaopen_zset can clash with a host's. Each
 * file also compiles alone, for editors and linters. */
#ifdef ZSET_LUA_ONE_UNIT
#define INTERNAL static
#else
#define INTERNAL
#endif

/* LuaJIT has Lua 5.1's API, and only doubles for numbers. Modules for it are often built against
 * Lua 5.1's own headers, which lack its additions. */
#define HAS_INTEGERS (LUA_VERSION_NUM >= 503)
#if LUA_VERSION_NUM == 501
#define lua_rawlen lua_objlen
#define luaL_setfuncs(L, functions, upvalues) luaL_openlib(L, NULL, functions, upvalues)
#define LUA_GCISRUNNING 9
#endif

/* Whole, and within the range where a double holds every integer. */
static inline bool is_safe_integer(double value) {
    return value >= -0x1p53 && value <= 0x1p53 && (double)(int64_t)value == value;
}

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
    const void *type_tag; /* &set_type_tag */
    zset *set;            /* NULL once closed */
    ledger *ledger;
    bool integers, integer_members;
} set_box;

INTERNAL const char set_type_tag;

/* Every function has these upvalues. */
enum { UP_LEDGER = 1, UP_METATABLE, UP_ADDED, UP_UPDATED, UPVALUES = UP_UPDATED };

/* Open or closed; NULL for any other value. */
static inline set_box *to_box(lua_State *L, int index) {
    set_box *box = lua_touserdata(L, index);
    return box && lua_rawlen(L, index) == sizeof *box && box->type_tag == &set_type_tag ? box
                                                                                        : NULL;
}

INTERNAL _Noreturn void raise_not_open(lua_State *L, int index);
INTERNAL _Noreturn void raise_error(lua_State *L, const char *format, ...);
INTERNAL _Noreturn void raise_status(lua_State *L, zset_status status);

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
INTERNAL set_box *push_box(lua_State *L);

/* ...and opens it with that call's status. Returns 1, the number of results. */
INTERNAL int open_box(lua_State *L, set_box *box, zset_status status);

INTERNAL void ledger_init(lua_State *L, ledger *books);
INTERNAL void collect_dropped_sets(lua_State *L, const set_box *grown);

/* After a call that may have taken memory, as its last step: it can run finalizers. */
static inline void check_growth(lua_State *L, const set_box *grown) {
    if (grown->ledger->held > grown->ledger->allowed) collect_dropped_sets(L, grown);
}

INTERNAL int set_pairs(lua_State *L);

#endif
