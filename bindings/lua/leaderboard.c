/* Standings, pages and cursors, subsets and samples. */
#include "clock.h"
#include "input.h"
#include "options.h"
#include "rows.h"

static int return_ranked(lua_State *L, int arguments, set_box *box, zset_range range,
                         options *given) {
    if (given->flags & ZSET_DENSE) {
        /* Reading no ranks checks the flags, and says whether the set has totals. */
        size_t count;
        zset_status status = zset_read_ranks(box->set, (zset_range){0, 0},
                                             given->flags & RANK_FLAGS, NULL, 0, &count);
        start_totals(box, &status);
        if (status != ZSET_OK) return retry_or_raise(L, arguments, NULL, status);
    }
    given->flags |= WITH_RANKS;
    return return_range(L, arguments, box, range, given);
}

static int set_standings(lua_State *L) {
    int arguments = lua_gettop(L);
    set_box *box = current_set(L);
    size_t limit = check_size(L, 2, "limit");
    options given;
    check_options(L, 3, RANK_FLAGS | WITH_PAYLOADS | TAKES(offset) | TAKES(into), &given);
    zset_range range = zset_slice(slice_by_options(L, &given, all_ranks(box)), 0, limit);
    return return_ranked(L, arguments, box, range, &given);
}

static int set_around(lua_State *L) {
    int arguments = lua_gettop(L);
    packed_integer packed;
    set_box *box = current_set(L);
    zset_member member = check_member(L, 2, box, &packed);
    size_t each_side = check_size(L, 3, "each_side");
    options given;
    check_options(L, 4, RANK_FLAGS | WITH_PAYLOADS | TAKES(into), &given);
    zset_range range = {0, 0};
    check_found(L,
                zset_find_around(box->set, member, each_side, given.flags & ZSET_REVERSE, &range));
    return return_ranked(L, arguments, box, range, &given);
}

static int set_trim(lua_State *L) {
    int arguments = lua_gettop(L);
    set_box *box = current_set(L);
    zset_range rest = zset_slice(all_ranks(box), check_size(L, 2, "size"), ZSET_ALL);
    return pop_range(L, arguments, box, rest, check_flags(L, 3, ROW_FLAGS));
}

/* The cursor of the gap just after `rank`, or nil if there is no such rank. */
static bool push_cursor(lua_State *L, const reader *from, size_t rank, uint32_t flags) {
    char on_stack[256], *text = on_stack;
    size_t length;
    zset_status status = zset_cursor_at(from->set, rank, flags, text, sizeof on_stack, &length);
    if (status == ZSET_NOT_FOUND) return push_nil(L);
    if (status == ZSET_SHORT_BUFFER) {
        text = push_scratch(L, from->box->state, length + 1, 1);
        if (!is_unchanged(from)) return false;
        status = zset_cursor_at(from->set, rank, flags, text, length + 1, &length);
    }
    check_status(L, status);
    push_string(L, from->box->state, text, length);
    if (text != on_stack) lua_remove(L, -2);
    return is_unchanged(from);
}

static int set_cursor(lua_State *L) {
    int arguments = lua_gettop(L);
    packed_integer packed;
    size_t rank;
    reader from = start_reading(current_set(L));
    zset_member member = check_member(L, 2, from.box, &packed);
    uint32_t flags = check_flags(L, 3, ZSET_REVERSE);
    if (!check_found(L, zset_rank(from.set, member, flags, &rank))) return push_nil(L);
    return push_cursor(L, &from, rank, flags) ? 1 : retry_call(L, arguments);
}

/* The cursor that leads on from a page in that direction, or nil if nothing lies there. */
static bool push_next_cursor(lua_State *L, const reader *from, zset_range page, bool backwards,
                             uint32_t flags) {
    size_t gap = backwards ? page.first : page.first + page.count;
    if (!page.count || gap == (backwards ? 0 : zset_size(from->set))) return push_nil(L);
    return push_cursor(L, from, gap - 1, flags);
}

static int set_page(lua_State *L) {
    int arguments = lua_gettop(L);
    set_box *box = current_set(L);
    size_t limit = check_size(L, 2, "limit");
    options given;
    check_options(L, 3, ROW_FLAGS | TAKES(after) | TAKES(before), &given);
    int after = OPTION(given, after), before = OPTION(given, before), at = after ? after : before;
    if (after && before) raise_error(L, "a page is either after a cursor or before one, not both");
    zset_member cursor = zset_text(at ? check_text(L, at, "the cursor") : "");
    uint32_t direction = given.flags & ZSET_REVERSE;
    zset_range page;
    zset_status status =
        before ? zset_find_page_before(box->set, cursor, limit, direction, &page)
               : zset_find_page(box->set, after ? &cursor : NULL, limit, direction, &page);
    if (status != ZSET_OK) return retry_or_raise(L, arguments, NULL, status);

    reader from = start_reading(box);
    if (!push_range(L, &from, page, given.flags, 0) ||
        !push_next_cursor(L, &from, page, before, direction))
        return retry_call(L, arguments);
    if (given.flags & WITH_PAYLOADS) lua_insert(L, -2);
    return result_count(given.flags) + 1;
}

static int set_subset(lua_State *L) {
    const set_box *box = current_set(L);
    check_no_options(L, 3);
    size_t count = check_array(L, 2, "members");
    set_box *subset = push_box(L);
    share_clock(L, lua_gettop(L), 1);
    const zset_member *members = push_members(L, 2, count);
    zset_status status = zset_subset(box->set, members, count, &subset->set);
    lua_pop(L, 1);
    return status == ZSET_OK ? open_box(L, subset) : retry_or_raise(L, 2, NULL, status);
}

static int set_sample(lua_State *L) {
    int arguments = lua_gettop(L);
    set_box *box = current_set(L);
    size_t count = check_size(L, 2, "count"), size = zset_size(box->set);
    options given;
    check_options(L, 3, ZSET_REPLACE | ZSET_WEIGHTED | WITH_PAYLOADS | TAKES(seed), &given);
    int seeded = OPTION(given, seed);
    uint64_t seed = seeded ? (uint64_t)check_integer(L, seeded, "seed") : 0;
    if (count > size && (!(given.flags & ZSET_REPLACE) || !size)) count = size;

    result_arrays result = {.from = start_reading(box)};
    zset_entry few[FEW_ROWS];
    zset_entry *entries = count > FEW_ROWS ? push_scratch(L, box->state, count, sizeof *few) : few;
    if (!push_result(L, &result, count, given.flags, 0)) return retry_call(L, arguments);
    uint32_t flags = given.flags & ~WITH_PAYLOADS;
    size_t drawn;
    zset_status status =
        zset_sample(box->set, count, flags, seeded ? &seed : NULL, entries, &drawn);
    if (start_totals(box, &status))
        status = zset_sample(box->set, count, flags, seeded ? &seed : NULL, entries, &drawn);
    if (status != ZSET_OK) return retry_or_raise(L, arguments, NULL, status);

    bool has_fields = box->field_count > 1; /* an entry holds only the first */
    if (!store_members(L, &result, entries, sizeof *entries, drawn, has_fields))
        return retry_call(L, arguments);
    for (size_t i = 0; !has_fields && i < drawn; i++) {
        push_field(L, box, 0, entries[i].score);
        set_raw(L, result.scores, i);
    }
    return result_count(given.flags);
}

INTERNAL const luaL_Reg leaderboard_methods[] = {
    {"standings", set_standings}, {"around", set_around},
    {"trim", set_trim},           {"page", set_page},
    {"cursor", set_cursor},       {"subset", set_subset},
    {"sample", set_sample},       {0},
};
