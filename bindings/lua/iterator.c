/* Loops over a range of ranks.
 *
 * An iterator reads a few rows ahead, which it may use until the set changes. After a change that
 * keeps the order, it reads them again. Expiry is such a change, but shifts the ranks, so on a set
 * with a ttl the iterator also keeps marks of the last entry that it took and of its range's end.
 */
#include "clock.h"
#include "output.h"
#include "record.h"

enum { READ_AHEAD = 16, MIN_MARK_CAPACITY = 128 };

/* A step uses three values: the iterator, its set, and for a set with a ttl an array that keeps the
 * marks alive. They are its upvalues, after UP_STATE.
 *
 * But LuaJIT ties a trace to the C closure that it calls, so a new one for each loop would leave
 * the trace at every step, at three times the cost. There the values are the arguments of one
 * shared function, which a Lua closure passes. */
#if LUA_VERSION_NUM == 501
enum { ITERATOR_AT = 1, SET_AT, MARKS_AT, STEP_ARGUMENTS = MARKS_AT };
#else
enum {
    ITERATOR_AT = lua_upvalueindex(UP_STATE + 1),
    SET_AT = lua_upvalueindex(UP_STATE + 2),
    MARKS_AT = lua_upvalueindex(UP_STATE + 3),
    STEP_ARGUMENTS = 0
};
#endif

enum { TAKEN_MARK = 1, END_MARK }; /* in the array of marks */

typedef struct {
    size_t size, capacity;
    unsigned char bytes[];
} mark;

typedef struct {
    userdata_header header;
    reader from;
    uint64_t order_revision;
    zset_range left;   /* what has not been returned */
    mark *taken, *end; /* NULL while no entry comes before `left`, or is in it */
    uint32_t flags;
    bool ranked, finished;

    /* Rows `next` up to `count` start `left`. They are borrowed from the set. */
    size_t next, count;
    zset_member members[READ_AHEAD], payloads[READ_AHEAD];
    zset_score scores[];
} iterator;

/* ---- Marks ---- */

/* Pushes a mark of the entry at `rank`. NULL if the set has changed. */
static mark *push_mark(lua_State *L, const reader *from, size_t rank, uint32_t flags) {
    size_t size;
    zset_mark(from->set, rank, flags & ZSET_REVERSE, NULL, 0, &size);
    size_t capacity = MIN_MARK_CAPACITY + size;
    mark *made = push_scratch(L, from->box->state, 1, sizeof *made + capacity);
    if (!is_unchanged(from)) return NULL;
    made->capacity = capacity;
    zset_mark(from->set, rank, flags & ZSET_REVERSE, made->bytes, capacity, &made->size);
    return made;
}

/* False, with the mark as it was, if there is none or it is too small. */
static bool move_mark(mark *old, const zset *set, size_t rank, uint32_t flags) {
    size_t size;
    if (!old ||
        zset_mark(set, rank, flags & ZSET_REVERSE, old->bytes, old->capacity, &size) != ZSET_OK)
        return false;
    old->size = size;
    return true;
}

static size_t rank_after(lua_State *L, const iterator *it, const mark *entry) {
    size_t rank = 0;
    if (entry)
        check_status(L, zset_find_mark(it->from.set, (zset_member){entry->bytes, entry->size},
                                       it->flags & ZSET_REVERSE, &rank));
    return rank;
}

/* ---- Steps ---- */

/* For a set that has changed since the last step. */
static void resume(lua_State *L, iterator *it) {
    set_box *box = check_set(L, SET_AT);
    if (zset_order_revision(box->set) != it->order_revision)
        raise_error(L, "the set changed during iteration");
    if (box->expires) {
        size_t first = rank_after(L, it, it->taken), end = rank_after(L, it, it->end);
        it->left = (zset_range){first, end > first ? end - first : 0};
    }
    it->from = start_reading(box);
    it->next = it->count = 0;
}

static void read_ahead(iterator *it) {
    it->next = 0;
    if (reads_entries(it->from.box, it->flags)) {
        zset_entry entries[READ_AHEAD];
        zset_read(it->from.set, it->left, it->flags, entries, READ_AHEAD, &it->count);
        for (size_t i = 0; i < it->count; i++) {
            it->members[i] = entries[i].member;
            it->scores[i] = entries[i].score;
        }
    } else {
        zset_columns columns = {it->members, it->scores,
                                .payloads = it->flags & WITH_PAYLOADS ? it->payloads : NULL};
        zset_read_columns(it->from.set, it->left, it->flags & ZSET_REVERSE, &columns, READ_AHEAD,
                          &it->count);
    }
}

/* A finalizer may change the set, or take a step itself, while the row is pushed. So the iterator
 * moves only at the end, and if neither has happened. */
static int iterator_next(lua_State *L) {
    iterator *it = lua_touserdata(L, ITERATOR_AT);
    set_box *box = it->from.box;
    if (it->finished) return push_nil(L);
    if (box->expires && box->set) expire_set(L, SET_AT, box);
    if (!is_unchanged(&it->from)) resume(L, it);
    if ((it->finished = !it->left.count)) return push_nil(L);
    if (it->next == it->count) read_ahead(it);

    reader from = it->from;
    size_t rank = it->left.first, row = it->next;
    bool with_payload = it->flags & WITH_PAYLOADS;
    if (it->ranked) push_size(L, rank + 1);
    if (!push_row(L, &from, it->members[row], it->scores + row * box->field_count,
                  with_payload ? &it->payloads[row] : NULL) ||
        it->left.first != rank)
        return retry_call(L, STEP_ARGUMENTS);

    if (box->expires && !move_mark(it->taken, from.set, rank, it->flags)) {
        mark *taken = push_mark(L, &from, rank, it->flags);
        if (!taken || it->left.first != rank) return retry_call(L, STEP_ARGUMENTS);
        it->taken = taken;
        lua_rawseti(L, MARKS_AT, TAKEN_MARK);
    }
    it->left = (zset_range){rank + 1, it->left.count - 1};
    it->next++;
    return it->ranked + 2 + with_payload;
}

/* ---- Starting ---- */

/* Pushes the array of marks, or nil if none is needed. False if the set has changed. */
static bool push_first_marks(lua_State *L, iterator *it) {
    size_t first = it->left.first, last = first + it->left.count - 1;
    if (!it->from.box->expires || !it->left.count) return push_nil(L);
    lua_createtable(L, END_MARK, 0);
    if (!is_unchanged(&it->from) || !(it->end = push_mark(L, &it->from, last, it->flags)))
        return false;
    lua_rawseti(L, -2, END_MARK);
    if (!first) return true;
    if (!(it->taken = push_mark(L, &it->from, first - 1, it->flags))) return false;
    lua_rawseti(L, -2, TAKEN_MARK);
    return true;
}

#if LUA_VERSION_NUM == 501
#define BINDER_KEY "zset.iterator"

/* Pushes the function that makes an iterator's closure, which the first call compiles. */
static void push_binder(lua_State *L) {
    static const char source[] = "local step = ... return function(iterator, set, marks) "
                                 "return function() return step(iterator, set, marks) end end";
    lua_getfield(L, LUA_REGISTRYINDEX, BINDER_KEY);
    if (!lua_isnil(L, -1)) return;
    lua_pop(L, 1);
    if (luaL_loadbuffer(L, source, sizeof source - 1, "=zset")) lua_error(L);
    lua_pushvalue(L, lua_upvalueindex(UP_STATE));
    lua_pushcclosure(L, iterator_next, 1);
    lua_call(L, 1, 1);
    lua_pushvalue(L, -1);
    lua_setfield(L, LUA_REGISTRYINDEX, BINDER_KEY);
}
#endif

/* Replaces a step's three values, on top of the stack, with the function that a loop calls. */
static void bind_step(lua_State *L) {
#if LUA_VERSION_NUM == 501
    push_binder(L);
    lua_insert(L, -4);
    lua_call(L, 3, 1);
#else
    lua_pushvalue(L, lua_upvalueindex(UP_STATE));
    lua_insert(L, -4);
    lua_pushcclosure(L, iterator_next, 4);
#endif
}

int return_iterator(lua_State *L, int arguments, set_box *box, zset_range range, uint32_t flags,
                    bool ranked) {
    if (flags & WITH_PAYLOADS) check_has_payloads(L, box);
    reader from = start_reading(box);
    iterator *it =
        push_userdata(L, sizeof *it + READ_AHEAD * box->field_count * sizeof(zset_score));
    if (!is_unchanged(&from)) return retry_call(L, arguments);
    it->from = from;
    it->order_revision = zset_order_revision(box->set);
    it->left = range;
    it->taken = it->end = NULL;
    it->flags = flags;
    it->ranked = ranked;
    it->finished = false;
    it->next = it->count = 0;
    lua_pushvalue(L, 1);
    if (!push_first_marks(L, it)) return retry_call(L, arguments);
    bind_step(L);
    return 1;
}

int set_pairs(lua_State *L) {
    set_box *box = current_set(L);
    return return_iterator(L, 1, box, all_ranks(box), 0, false);
}
