/* Standings, pages, subsets and samples. */
#include "input.h"
#include "options.h"
#include "output.h"

enum { RANK_FLAGS = ZSET_REVERSE | ZSET_SHARED };

static int return_rows(lua_State *L, int arguments, set_box *box, zset_range range,
                       uint32_t flags) {
    enum { CHUNK_SIZE = 256 };
    reader from = start_reading(box);
    if (!push_range(L, &from, range, flags)) return retry_call(L, arguments);
    push_array(L, box->state, range.count);
    if (!is_unchanged(&from)) return retry_call(L, arguments);
    for (size_t done = 0, count; done < range.count;) {
        size_t ranks[CHUNK_SIZE];
        zset_read_ranks(box->set, zset_slice(range, done, CHUNK_SIZE), flags, ranks, CHUNK_SIZE,
                        &count);
        for (size_t i = 0; i < count; i++) {
            push_size(L, ranks[i] + 1);
            lua_rawseti(L, -2, (int)++done);
        }
    }
    return 3;
}

static int set_standings(lua_State *L) {
    int arguments = lua_gettop(L);
    set_box *box = check_set(L, 1);
    size_t limit = check_size(L, 2, "limit");
    options given = check_options(L, 3, RANK_FLAGS | TAKES(offset));
    zset_range range = zset_slice(slice_by_options(L, &given, all_ranks(box)), 0, limit);
    return return_rows(L, arguments, box, range, given.flags);
}

static int set_around(lua_State *L) {
    int arguments = lua_gettop(L);
    packed_integer packed;
    set_box *box = check_set(L, 1);
    zset_member member = check_member(L, 2, box, &packed);
    size_t each_side = check_size(L, 3, "each_side");
    uint32_t flags = check_flags(L, 4, RANK_FLAGS);
    zset_range range = {0, 0};
    check_found(L, zset_find_around(box->set, member, each_side, flags & ZSET_REVERSE, &range));
    return return_rows(L, arguments, box, range, flags);
}

static int set_trim(lua_State *L) {
    int arguments = lua_gettop(L);
    set_box *box = check_set(L, 1);
    zset_range rest = zset_slice(all_ranks(box), check_size(L, 2, "size"), ZSET_ALL);
    return return_range(L, arguments, box, rest, check_flags(L, 3, ZSET_REVERSE), true);
}

static bool push_cursor(lua_State *L, const reader *from, zset_range page, uint32_t flags) {
    char on_stack[256], *text = on_stack;
    size_t length;
    zset_status status = zset_cursor(from->set, page, flags, text, sizeof on_stack, &length);
    if (status == ZSET_NOT_FOUND) return push_nil(L);
    if (status == ZSET_SHORT_BUFFER) {
        text = push_scratch(L, from->box->state, length + 1, 1);
        if (!is_unchanged(from)) return false;
        status = zset_cursor(from->set, page, flags, text, length + 1, &length);
    }
    check_status(L, status);
    push_string(L, from->box->state, text, length);
    if (text != on_stack) lua_remove(L, -2);
    return true;
}

static int set_page(lua_State *L) {
    int arguments = lua_gettop(L);
    set_box *box = check_set(L, 1);
    size_t limit = check_size(L, 2, "limit");
    options given = check_options(L, 3, ZSET_REVERSE | TAKES(after));
    int at = OPTION(given, after);
    zset_member after = zset_text(at ? check_text(L, at, "the cursor") : "");
    zset_range page;
    zset_status status = zset_find_page(box->set, at ? &after : NULL, limit, given.flags, &page);
    if (status != ZSET_OK) return retry_or_raise(L, arguments, NULL, status);

    reader from = start_reading(box);
    bool pushed =
        push_range(L, &from, page, given.flags) && push_cursor(L, &from, page, given.flags);
    return pushed ? 3 : retry_call(L, arguments);
}

static int set_subset(lua_State *L) {
    const set_box *box = check_set(L, 1);
    check_no_options(L, 3);
    size_t count = check_array(L, 2, "members");
    set_box *subset = push_box(L);
    const zset_member *members = push_members(L, 2, count);
    zset_status status = zset_subset(box->set, members, count, &subset->set);
    lua_pop(L, 1);
    return status == ZSET_OK ? open_box(L, subset) : retry_or_raise(L, 2, NULL, status);
}

static uint64_t check_seed(lua_State *L, int index) {
    check_whole(L, index, "seed");
    zset_score seed = check_score(L, index, "seed");
    if (seed.real < -0x1p63 || seed.real >= 0x1p63) raise_status(L, "seed", ZSET_OVERFLOW);
    return (uint64_t)(seed.integer + (int64_t)seed.real);
}

static int set_sample(lua_State *L) {
    int arguments = lua_gettop(L);
    set_box *box = check_set(L, 1);
    size_t count = check_size(L, 2, "count"), size = zset_size(box->set);
    options given = check_options(L, 3, ZSET_REPLACE | TAKES(seed));
    int seeded = OPTION(given, seed);
    uint64_t seed = seeded ? check_seed(L, seeded) : 0;
    if (count > size && (!(given.flags & ZSET_REPLACE) || !size)) count = size;

    reader from = start_reading(box);
    zset_entry *entries = push_scratch(L, box->state, count, sizeof *entries);
    if (!push_arrays(L, &from, count)) return retry_call(L, arguments);
    zset_status status =
        zset_sample(box->set, count, given.flags, seeded ? &seed : NULL, entries, &count);
    if (status != ZSET_OK) return retry_or_raise(L, arguments, NULL, status);
    return fill_arrays(L, &from, 0, entries, count) ? 2 : retry_call(L, arguments);
}

INTERNAL const luaL_Reg leaderboard_methods[] = {
    {"standings", set_standings},
    {"around", set_around},
    {"trim", set_trim},
    {"page", set_page},
    {"subset", set_subset},
    {"sample", set_sample},
    {0},
};
