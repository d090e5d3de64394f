/* The Lua binding's userdata, and the rules that keep it safe.
 *
 * Any Lua call that allocates can run a finalizer, which may change or close a set, and can raise,
 * which skips all C cleanup. So arguments are read with calls that do not allocate; C memory
 * belongs to a userdata that was made first; and a result is built through a `reader`, which
 * notices a change and retries the call. */
#ifndef ZSET_LUA_BINDING_H
#define ZSET_LUA_BINDING_H

#include <stdbool.h>
#include <zset.h>

#include "compat.h"

/* zset_lua.c is what gets built, so that no name but luaopen_zset can clash with a host's. Each
 * file also compiles alone, for editors and linters. */
#ifdef ZSET_LUA_ONE_UNIT
#define INTERNAL static
#else
#define INTERNAL
#endif

/* For the steps of a call that takes a few dozen nanoseconds in all. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Whole, and within the range where a double holds every integer. */
static inline bool is_safe_integer(double value) {
    return value >= -0x1p53 && value <= 0x1p53 && (double)(int64_t)value == value;
}

/* ---- Userdata ---- */

/* Every userdata starts with this. LÖVE takes the first two words of any userdata for its own type
 * and object, and writes through them, unless they are NULL. */
typedef struct {
    const void *nulls[2];
} userdata_header;

/* `size` includes the header. */
static inline void *push_userdata(lua_State *L, size_t size) {
    userdata_header *header = lua_newuserdata(L, size);
    *header = (userdata_header){0};
    return header;
}

typedef struct tracked_node tracked_node;

/* rows.c */
enum { RECENT_MEMBERS = 128, MAX_RECENT_SIZE = 128 };

typedef struct {
    const void *address; /* in its set, of the member that was last met here; never followed */
    zset_member string;  /* the bytes of the string at the same index of the UP_RECENT array */
} recent_member;

/* The module's data in one Lua state. */
typedef struct {
    userdata_header header;
    lua_State *thread; /* never run: a handle on the Lua state that outlives any coroutine */
    bool retrying;     /* inside retry_call */
    bool is_finalized; /* by lua_close */
    int clock_depth;   /* how many calls of sets' own clocks are running */

    /* sweep.c */
    tracked_node *nodes;
    size_t node_count, peak_node_count, made_since_sweep;
    bool has_sentinel;

    /* memory.c, in bytes */
    zset_allocator allocator;
    size_t held;      /* by all sets */
    size_t unchecked; /* allocated since the last check_memory */
    size_t reviewed;  /* the least held since the last look for idle sets */
    size_t survived;  /* the least held since the last collection for idle sets */
    bool backed_off;  /* that collection freed little */
    bool near_cap;    /* the last collection for headroom left too little */

    /* geo.c */
    zset_geo_hit *hits;
    size_t search_count;

    recent_member recent[RECENT_MEMBERS];
} module_state;

/* Frees the hits that the module held before. `hits` may be NULL. */
static inline void hold_hits(module_state *state, zset_geo_hit *hits) {
    zset_geo_free(state->hits);
    state->hits = hits;
}

/* A set as a Lua value. */
typedef struct {
    userdata_header header;
    const void *type_tag; /* &set_type_tag */
    zset *set;            /* NULL once closed */
    module_state *state;
    tracked_node *node; /* owns the set */

    /* What every call needs of the set's options. */
    uint8_t field_count;
    uint8_t integer_fields; /* a bit for each */
    bool integer_members, has_payloads, expires, has_clock;
} set_box;

static inline bool is_integer_field(const set_box *box, size_t field) {
    return box->integer_fields >> field & 1;
}

/* A set keeps totals from the first call that needs them. True if the call that returned `status`
 * can be made again now; otherwise `status` is its result. */
static inline bool start_totals(const set_box *box, zset_status *status) {
    return *status == ZSET_NO_TOTALS && (*status = zset_keep_totals(box->set)) == ZSET_OK;
}

INTERNAL const char set_type_tag;

/* The module's functions and a set's methods have these upvalues. */
enum { UP_STATE = 1, UP_RECENT, UP_METATABLE, UP_ADDED, UP_UPDATED, UPVALUES = UP_UPDATED };

static inline module_state *state_of(lua_State *L) {
    return lua_touserdata(L, lua_upvalueindex(UP_STATE));
}

/* Open or closed; NULL for any other value. */
ALWAYS_INLINE set_box *to_box(lua_State *L, int index) {
    set_box *box = lua_touserdata(L, index);
    return box && lua_rawlen(L, index) == sizeof *box && box->type_tag == &set_type_tag ? box
                                                                                        : NULL;
}

/* ---- errors.c ---- */

/* A `subject` starts the message, as in "scores[3]: ...". It may be NULL. */
INTERNAL _Noreturn void raise_error(lua_State *L, const char *format, ...);
INTERNAL _Noreturn void raise_about(lua_State *L, const char *subject, const char *format, ...);
INTERNAL _Noreturn void raise_status(lua_State *L, const char *subject, zset_status status);
INTERNAL _Noreturn void raise_not_open(lua_State *L, const char *subject, int index);

/* A set's path, for an error message. Building one can run a finalizer that closes the set. */
typedef struct {
    char text[FILENAME_MAX];
} path_copy;

/* NULL for a set with no file. */
INTERNAL const char *copy_path(const zset *set, path_copy *copy);

/* raise_status, which names the set's file if that is at fault. */
INTERNAL _Noreturn void raise_write_error(lua_State *L, const set_box *box, zset_status status);

/* Reports a failure that no call can raise. It neither allocates nor raises. */
INTERNAL void warn_of_failure(const module_state *state, const char *action, const char *path,
                              zset_status status);

/* Pushes and returns "array[i + 1]". It allocates, so it is only for an error. */
INTERNAL const char *element_name(lua_State *L, const char *array, size_t i);

ALWAYS_INLINE set_box *check_set(lua_State *L, int index) {
    set_box *box = to_box(L, index);
    if (!box || !box->set) raise_not_open(L, NULL, index);
    return box;
}

/* For a library call that does not allocate. One that does needs retry_or_raise. */
static inline void check_status(lua_State *L, zset_status status) {
    if (status != ZSET_OK) raise_status(L, NULL, status);
}

/* The same for a write, such as a removal. One that allocates needs retry_write. */
static inline void check_write(lua_State *L, const set_box *box, zset_status status) {
    if (status != ZSET_OK) raise_write_error(L, box, status);
}

/* False for ZSET_NOT_FOUND. */
static inline bool check_found(lua_State *L, zset_status status) {
    if (status != ZSET_NOT_FOUND) check_status(L, status);
    return status == ZSET_OK;
}

/* ---- retry.c: each int is the number of results ---- */

/* Runs the current function again, on its first `arguments`. No finalizer runs this time. */
INTERNAL int retry_call(lua_State *L, int arguments);

/* For a library call that failed and changed nothing. If dropped sets may be the cause, since it
 * ran out of memory or found its file open, this collects garbage and retries the current function,
 * once. */
INTERNAL int retry_or_raise(lua_State *L, int arguments, const char *subject, zset_status status);

/* The same for a write. One that the disk failed may have been applied, and is never retried. */
INTERNAL int retry_write(lua_State *L, int arguments, const set_box *box, zset_status status);

/* Only collects, in those same cases. True if it did, and the caller should try again. */
INTERNAL bool collect_to_retry(lua_State *L, module_state *state, zset_status status);

/* ---- state.c ---- */

/* Its name in the registry. */
#define SENTINEL_METATABLE "zset.sentinel"

/* Pushes the module's state and its array of recent members, which the first call makes. */
INTERNAL void push_state(lua_State *L);

/* As state_of, for a function that lacks the upvalues. */
INTERNAL module_state *registered_state(lua_State *L);

/* Raises once the module is finalized: nothing would then wait for the thread of a save or of a
 * durable set, and Lua is about to unload its code. */
INTERNAL void check_can_start_thread(lua_State *L, const char *path);

/* Pushes a new table whose __gc is that function. */
INTERNAL void push_finalizer_metatable(lua_State *L, lua_CFunction finalizer);

/* ---- sweep.c ---- */

INTERNAL void start_tracking(lua_State *L, module_state *state);

/* Waits for every save, and closes every set. */
INTERNAL void free_all_nodes(module_state *state);

/* Pushes a closed set, for a library call to fill... */
INTERNAL set_box *push_box(lua_State *L);

/* ...and opens it, before anything else allocates. Returns 1, the number of results. */
INTERNAL int open_box(lua_State *L, set_box *box);

/* Waits for an open set's saves, and frees it whatever the status. */
INTERNAL zset_status close_box(set_box *box);

/* Whether any set has a file open, even one that has been dropped. */
INTERNAL bool has_durable_sets(const module_state *state);

/* The memory of the open sets that have not changed since the last time that this was called. */
INTERNAL size_t review_idle_sets(module_state *state);

/* Both run a full collection, even if the collector is stopped, and free the unreachable sets. Of
 * those that are being saved, the first waits for them and the second leaves them. */
INTERNAL void collect_garbage(lua_State *L, module_state *state);
INTERNAL void collect_without_waiting(lua_State *L, module_state *state);

/* ---- memory.c ---- */

enum {
    CHECK_INTERVAL = 32 << 10, /* bytes */
    MIN_RESERVATION = 2 << 10  /* less comes out of the headroom that check_memory keeps */
};

INTERNAL zset_allocator counting_allocator(module_state *state);
INTERNAL void check_memory(lua_State *L, module_state *state, size_t wanted);
INTERNAL void check_memory_after_write(lua_State *L, module_state *state);

/* Call this before allocating `size` bytes of Lua values. True if finalizers may have run. */
static inline bool reserve_memory(lua_State *L, module_state *state, size_t size) {
    if (size < MIN_RESERVATION || (state->unchecked += size) <= CHECK_INTERVAL) return false;
    check_memory(L, state, size);
    return true;
}

/* Call this after a set may have grown, as the last step. It can run finalizers, but does not
 * raise. */
static inline void check_growth(lua_State *L, module_state *state) {
    if (state->unchecked > CHECK_INTERVAL) check_memory_after_write(L, state);
}

/* ---- job.c ---- */

INTERNAL void register_job_type(lua_State *L);

/* ---- iterator.c ---- */

/* For the set at index 1. A `ranked` iterator returns each row's rank first. */
INTERNAL int return_iterator(lua_State *L, int arguments, set_box *box, zset_range range,
                             uint32_t flags, bool ranked);
INTERNAL int set_pairs(lua_State *L);

#endif
