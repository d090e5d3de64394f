/* One member's score, rank, payload and ttl. */
#include "clock.h"
#include "output.h"
#include "record.h"

/* ---- Scores and ranks ---- */

static int set_add(lua_State *L) {
    record_buffer buffer;
    const zset_record *record = &buffer.record;
    zset_outcome outcome;
    set_box *box = current_set(L);
    start_record(L, box, &buffer);
    if (box->field_count == 1)
        buffer.score[0] = check_first_field(L, 3, box, "the score");
    else
        check_fields(L, 3, box, NAMED("the score"), buffer.score);
    uint32_t flags = check_write_options(L, 4, WRITE_FLAGS, box, &buffer);
    zset_status status = is_plain_record(box, record)
                             ? zset_add(box->set, record->member, buffer.score[0], flags, &outcome)
                             : zset_put(box->set, record, flags, &outcome);
    if (status != ZSET_OK) return retry_write(L, 4, box, status);
    check_growth(L, box->state);
    return push_outcome(L, outcome);
}

/* Without integers, a sum that no number can hold must raise before it is stored. */
static void check_sum_is_exact(lua_State *L, const set_box *box, const zset_record *record,
                               uint32_t flags) {
    zset_score sum[ZSET_MAX_FIELDS];
    zset_status status =
        is_plain_record(box, record)
            ? zset_incr_preview(box->set, record->member, record->score[0], flags, sum)
            : zset_put_incr_preview(box->set, record, flags, sum);
    for (size_t i = 0; status == ZSET_OK && i < box->field_count; i++)
        if (!is_exact(sum[i].integer)) raise_inexact(L, NULL);
}

static int set_incr(lua_State *L) {
    record_buffer buffer;
    zset_record *record = &buffer.record;
    zset_score sum[ZSET_MAX_FIELDS];
    set_box *box = current_set(L);
    bool has_fields = box->field_count > 1;
    start_record(L, box, &buffer);
    if (lua_istable(L, 3) && !lua_rawlen(L, 3)) shift_options(L, 4);
    record->field_count = check_increment(L, 3, box, buffer.score);
    uint32_t flags = check_write_options(L, 4, WRITE_FLAGS, box, &buffer);

    /* Nothing may fail after the write, so the result's array is made first. */
    int arguments = 4;
    if (has_fields) {
        if (lua_gettop(L) < arguments) arguments = lua_gettop(L);
        reader from = start_reading(box);
        lua_createtable(L, box->field_count, 0);
        if (!is_unchanged(&from)) return retry_call(L, arguments);
    }
    if (!HAS_INTEGERS && box->integer_fields) check_sum_is_exact(L, box, record, flags);

    zset_status status = is_plain_record(box, record)
                             ? zset_incr(box->set, record->member, buffer.score[0], flags, sum)
                             : zset_put_incr(box->set, record, flags, sum);
    if (status == ZSET_SKIPPED) return push_nil(L);
    if (status != ZSET_OK) return retry_write(L, arguments, box, status);
    if (has_fields)
        fill_fields(L, box, sum);
    else
        push_field(L, box, 0, sum[0]);
    check_growth(L, box->state);
    return 1;
}

static int set_score(lua_State *L) {
    packed_integer packed;
    zset_score score[ZSET_MAX_FIELDS];
    const set_box *box = current_set(L);
    check_only_member(L, box);
    zset_member member = check_member(L, 2, box, &packed);
    bool found = box->field_count == 1 ? check_found(L, zset_get(box->set, member, score))
                                       : look_up(L, box, member, &(zset_columns){.scores = score});
    if (!found) return push_nil(L);
    push_score(L, box, score);
    return 1;
}

static int set_rank(lua_State *L) {
    packed_integer packed;
    size_t rank;
    const set_box *box = current_set(L);
    zset_member member = check_member(L, 2, box, &packed);
    uint32_t flags = check_flags(L, 3, RANK_FLAGS);
    zset_status status = zset_rank(box->set, member, flags, &rank);
    if (start_totals(box, &status)) status = zset_rank(box->set, member, flags, &rank);
    if (status == ZSET_NOT_FOUND) return push_nil(L);
    if (status != ZSET_OK) return retry_or_raise(L, 3, NULL, status);
    push_size(L, rank + 1);
    return 1;
}

static int set_remove(lua_State *L) {
    packed_integer packed;
    const set_box *box = current_set(L);
    check_only_member(L, box);
    zset_status status = zset_remove(box->set, check_member(L, 2, box, &packed));
    if (status != ZSET_NOT_FOUND) check_write(L, box, status);
    lua_pushboolean(L, status == ZSET_OK);
    return 1;
}

/* ---- Payloads and ttls ---- */

static int set_get_payload(lua_State *L) {
    packed_integer packed;
    zset_member payload;
    reader from = start_reading(current_set(L));
    check_only_member(L, from.box);
    look_up(L, from.box, check_member(L, 2, from.box, &packed),
            &(zset_columns){.payloads = &payload});
    return push_payload(L, &from, payload) ? 1 : retry_call(L, 2);
}

static int set_set_payload(lua_State *L) {
    packed_integer packed;
    zset_member payload;
    const set_box *box = current_set(L);
    check_no_options(L, 4);
    zset_member member = check_member(L, 2, box, &packed);
    bool clears = lua_isnoneornil(L, 3);
    if (!clears) payload = check_payload(L, 3, box);
    zset_status status = zset_set_payload(box->set, member, clears ? NULL : &payload);
    if (status != ZSET_OK) return retry_write(L, 3, box, status);
    check_growth(L, box->state);
    return 0;
}

static int set_get_ttl(lua_State *L) {
    packed_integer packed;
    double deadline = INFINITY;
    const set_box *box = current_set(L);
    check_only_member(L, box);
    zset_columns columns = {.deadlines = box->expires ? &deadline : NULL};
    if (!look_up(L, box, check_member(L, 2, box, &packed), &columns)) return push_nil(L);
    push_real(L, deadline - zset_time(box->set));
    return 1;
}

static int set_set_ttl(lua_State *L) {
    packed_integer packed;
    const set_box *box = current_set(L);
    check_no_options(L, 4);
    zset_member member = check_member(L, 2, box, &packed);
    zset_status status = zset_set_deadline(box->set, member, check_deadline(L, 3, box));
    if (status != ZSET_OK) return retry_write(L, 3, box, status);
    check_growth(L, box->state);
    return 0;
}

INTERNAL const luaL_Reg member_methods[] = {
    {"add", set_add},
    {"incr", set_incr},
    {"score", set_score},
    {"rank", set_rank},
    {"remove", set_remove},
    {"get_payload", set_get_payload},
    {"set_payload", set_set_payload},
    {"get_ttl", set_get_ttl},
    {"set_ttl", set_set_ttl},
    {0},
};
