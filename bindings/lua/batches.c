/* Writing arrays of members: add_many, geo_add_many, incr_many and remove_many. */
#include "clock.h"
#include "output.h"
#include "record.h"

/* The array of members at index 2, and the values that go with them. */
typedef struct {
    size_t count;
    size_t done; /* how many elements have been applied */
    option_mask allowed;
    options given;

    /* Scratch memory, for the elements that are left. */
    zset_member *members;
    packed_integer *packed;
    void *values;
    double deadline;
    uint64_t room[512]; /* that memory for a small batch, which so makes no garbage */
} batch;

/* ---- Reading a batch ---- */

/* An initializer would also clear `room`. */
static void start_batch(lua_State *L, batch *all, option_mask allowed) {
    all->allowed = allowed;
    all->count = check_array_argument(L, 2, "members", allowed);
    all->done = 0;
}

static void check_same_length(lua_State *L, int index, const char *name, const batch *all) {
    size_t count = check_array_argument(L, index, name, all->allowed);
    if (count != all->count)
        raise_error(L, "the arrays of members and %s differ in length: %d and %d", name,
                    (int)all->count, (int)count);
}

/* `value_size` is for each member. Finalizers may run, so the elements are read afterwards. */
static void make_room(lua_State *L, const set_box *box, batch *all, size_t value_size) {
    size_t size = sizeof *all->members + sizeof *all->packed + value_size;
    all->members = all->count <= sizeof all->room / size
                       ? (void *)all->room
                       : push_scratch(L, box->state, all->count, size);
    all->packed = (packed_integer *)(all->members + all->count);
    all->values = all->packed + all->count;
    check_set(L, 1);
}

static zset_member_array check_batch_members(lua_State *L, const set_box *box, const batch *all) {
    size_t count = all->count - all->done;
    read_members(L, 2, all->done, count, box, all->members, all->packed);
    return (zset_member_array){count, .members = all->members};
}

/* The scores or increments in the array at index 3, which an error calls `name`. */
static zset_score *check_batch_scores(lua_State *L, const set_box *box, const batch *all,
                                      const char *name) {
    zset_score *score = all->values;
    int element = lua_gettop(L) + 1;
    for (size_t i = all->done; i < all->count; i++, score += box->field_count) {
        if (box->field_count == 1) {
            push_element(L, 3, i, LUA_TNUMBER, name);
            *score = to_score(L, element);
            if (may_be_rounded(score->real) && is_integer_field(box, 0))
                raise_rounded(L, element_name(L, name, i));
        } else {
            push_raw(L, 3, i);
            check_fields(L, element, box, (value_name){name, i}, score);
        }
        lua_pop(L, 1);
    }
    return all->values;
}

/* NULL without the `ttl` option. */
static const double *check_batch_deadline(lua_State *L, const set_box *box, batch *all) {
    if (!OPTION(all->given, ttl)) return NULL;
    all->deadline = check_deadline(L, OPTION(all->given, ttl), box);
    return &all->deadline;
}

/* `values` names the array that goes with the members. */
static _Noreturn void raise_about_row(lua_State *L, size_t i, const char *values,
                                      zset_status status) {
    if (status == ZSET_BAD_COORDINATES)
        raise_status(L, lua_pushfstring(L, "lons[%d], lats[%d]", (int)i + 1, (int)i + 1), status);
    const char *array = status == ZSET_MEMBER_TOO_LONG    ? "members"
                        : status == ZSET_PAYLOAD_TOO_LONG ? "payloads"
                                                          : values;
    raise_status(L, element_name(L, array, i), status);
}

/* ---- Adding ---- */

/* Reads the elements that are left, and applies them. */
typedef zset_status (*batch_adder)(lua_State *L, const set_box *box, batch *all,
                                   zset_batch_result *result);

/* Running out of memory can leave a batch part applied, so this resumes instead of retrying. But a
 * durable set would log the rest as a second change, so there it resumes only from the start. */
static int add_batch(lua_State *L, const set_box *box, batch *all, batch_adder add) {
    size_t added = 0, updated = 0;
    for (bool has_collected = false;; has_collected = true) {
        zset_batch_result part;
        zset_status status = add(L, box, all, &part);
        added += part.added;
        updated += part.updated;
        if (status == ZSET_OK) break;
        if (part.invalid != ZSET_ALL)
            raise_about_row(L, all->done + part.invalid, "scores", status);
        all->done += part.done;
        if (status != ZSET_NO_MEMORY || has_collected || (all->done && zset_path(box->set)))
            raise_write_error(L, box, status);
        collect_garbage(L, box->state);
        check_set(L, 1);
    }
    check_growth(L, box->state);
    push_size(L, added);
    push_size(L, updated);
    return 2;
}

static zset_status add_scores(lua_State *L, const set_box *box, batch *all,
                              zset_batch_result *result) {
    zset_member_array members = check_batch_members(L, box, all);
    zset_score_array scores = {members.count, box->field_count,
                               .scores = check_batch_scores(L, box, all, "scores")};
    return zset_add_arrays(box->set, &members, &scores, check_batch_deadline(L, box, all),
                           all->given.flags, result);
}

/* NULL for false. The array keeps the bytes alive. */
static const zset_member *check_payload_element(lua_State *L, int index, size_t i,
                                                zset_member *payload) {
    int type = push_raw(L, index, i);
    if (type == LUA_TSTRING)
        payload->data = lua_tolstring(L, -1, &payload->size);
    else if (type != LUA_TBOOLEAN || lua_toboolean(L, -1))
        raise_error(L, "%s must be a string or false, not %s", element_name(L, "payloads", i),
                    lua_typename(L, type));
    lua_pop(L, 1);
    return type == LUA_TSTRING ? payload : NULL;
}

/* The batch's values are the scores, then the records, then the payloads. */
static zset_status add_records(lua_State *L, const set_box *box, batch *all,
                               zset_batch_result *result) {
    size_t count = check_batch_members(L, box, all).count, fields = box->field_count;
    zset_score *scores = check_batch_scores(L, box, all, "scores");
    zset_record *records = (zset_record *)(scores + count * fields);
    zset_member *payloads = (zset_member *)(records + count);
    const double *deadline = check_batch_deadline(L, box, all);
    for (size_t i = 0; i < count; i++)
        records[i] = (zset_record){
            all->members[i], scores + i * fields, fields,
            check_payload_element(L, OPTION(all->given, payloads), all->done + i, &payloads[i]),
            deadline};

    *result = (zset_batch_result){.invalid = ZSET_ALL};
    zset_status status = zset_put_many(box->set, records, count, all->given.flags, &result->added,
                                       &result->updated, &result->done);
    size_t invalid;
    if (status != ZSET_OK && zset_validate_records(box->set, records, count, &invalid) == status)
        result->invalid = invalid;
    return status;
}

static int set_add_many(lua_State *L) {
    const set_box *box = current_set(L);
    batch all;
    start_batch(L, &all, WRITE_FLAGS | TAKES(payloads) | TAKES(ttl));
    check_same_length(L, 3, "scores", &all);
    check_options(L, 4, all.allowed, &all.given);
    int payloads = OPTION(all.given, payloads);
    size_t value_size = box->field_count * sizeof(zset_score);
    if (payloads) {
        check_has_payloads(L, box);
        check_same_length(L, payloads, "payloads", &all);
        value_size += sizeof(zset_record) + sizeof(zset_member);
    }
    make_room(L, box, &all, value_size);
    return add_batch(L, box, &all, payloads ? add_records : add_scores);
}

static void read_degrees(lua_State *L, int index, const char *name, const batch *all,
                         double *degrees) {
    for (size_t i = all->done; i < all->count; i++) {
        push_element(L, index, i, LUA_TNUMBER, name);
        *degrees++ = lua_tonumber(L, -1);
        lua_pop(L, 1);
    }
}

static zset_status add_places(lua_State *L, const set_box *box, batch *all,
                              zset_batch_result *result) {
    zset_member_array members = check_batch_members(L, box, all);
    double *lons = all->values, *lats = lons + members.count;
    read_degrees(L, 3, "lons", all, lons);
    read_degrees(L, 4, "lats", all, lats);
    return zset_geo_add_many(box->set, &members, lons, lats, check_batch_deadline(L, box, all),
                             all->given.flags, result);
}

static int set_geo_add_many(lua_State *L) {
    const set_box *box = current_set(L);
    batch all;
    start_batch(L, &all, ZSET_NX | ZSET_XX | TAKES(ttl));
    check_same_length(L, 3, "lons", &all);
    check_same_length(L, 4, "lats", &all);
    check_options(L, 5, all.allowed, &all.given);
    make_room(L, box, &all, sizeof(zset_point));
    return add_batch(L, box, &all, add_places);
}

/* ---- Incrementing ---- */

static double magnitude(zset_score value) {
    return fabs(value.real) + fabs((double)value.integer);
}

/* Whether an integer field could pass 2^53, were one member to get every increment. */
static bool may_pass_safe_integers(lua_State *L, const set_box *box,
                                   const zset_member_array *members, const zset_score_array *by) {
    double largest = 0, total = 0;
    for (size_t i = 0; i < members->count; i++) {
        zset_score score[ZSET_MAX_FIELDS];
        const zset_score *increment = by->scores + (by->count > 1 ? i * by->field_count : 0);
        look_up(L, box, members->members[i], &(zset_columns){.scores = score});
        for (size_t field = 0; field < by->field_count; field++) {
            if (!is_integer_field(box, field)) continue;
            if (magnitude(score[field]) > largest) largest = magnitude(score[field]);
            total += magnitude(increment[field]);
        }
    }
    return !(largest + total < 0x1p53);
}

/* Without integers, a sum that no number can hold must raise before it is stored. So a batch that
 * could make one is first tried on a copy of its members. Other errors are left to the batch. */
static zset_status check_sums_are_exact(lua_State *L, const set_box *box,
                                        const zset_member_array *members,
                                        const zset_score_array *by, const double *deadline) {
    if (HAS_INTEGERS || !box->integer_fields || !may_pass_safe_integers(L, box, members, by))
        return ZSET_OK;
    zset *copy = NULL;
    zset_status status = zset_subset(box->set, members->members, members->count, &copy);
    for (size_t i = 0; i < members->count && (status == ZSET_OK || status == ZSET_SKIPPED); i++) {
        zset_score sum[ZSET_MAX_FIELDS];
        zset_record record = {members->members[i],
                              by->scores + (by->count > 1 ? i * by->field_count : 0),
                              by->field_count, NULL, deadline};
        status = zset_put_incr(copy, &record, 0, sum);
        for (size_t field = 0; status == ZSET_OK && field < by->field_count; field++) {
            if (is_exact(sum[field].integer)) continue;
            zset_free(copy);
            raise_inexact(L, element_name(L, "members", i));
        }
    }
    zset_free(copy);
    return status == ZSET_NO_MEMORY ? status : ZSET_OK;
}

/* With several fields, an array of numbers is one increment. */
static bool has_increment_for_each(lua_State *L, const set_box *box) {
    if (!lua_istable(L, 3)) return false;
    bool starts_with_number = push_raw(L, 3, 0) == LUA_TNUMBER;
    lua_pop(L, 1);
    return box->field_count == 1 || !starts_with_number;
}

/* Options may stand in for the increments, but an empty table is an array of those. */
static bool has_options_for_increments(lua_State *L) {
    return lua_gettop(L) == 3 && lua_istable(L, 3) && !lua_rawlen(L, 3) && has_more_keys(L, 3, 0);
}

static int set_incr_many(lua_State *L) {
    const set_box *box = current_set(L);
    batch all;
    start_batch(L, &all, TAKES(ttl));
    if (has_options_for_increments(L)) shift_options(L, 4);

    zset_score one[ZSET_MAX_FIELDS];
    zset_score_array by = {1, box->field_count, .scores = one};
    bool is_for_each = has_increment_for_each(L, box);
    if (is_for_each)
        check_same_length(L, 3, "increments", &all);
    else
        by.field_count = check_increment(L, 3, box, one);
    if (lua_gettop(L) < 4) lua_settop(L, 4);
    check_options(L, 4, all.allowed, &all.given);

    make_room(L, box, &all, is_for_each ? box->field_count * sizeof(zset_score) : 0);
    zset_member_array members = check_batch_members(L, box, &all);
    if (is_for_each) {
        by.count = all.count;
        by.scores = check_batch_scores(L, box, &all, "increments");
        count_wholes_as_integers(all.values, all.count * box->field_count);
    }
    const double *deadline = check_batch_deadline(L, box, &all);

    size_t invalid = ZSET_ALL;
    zset_status status = check_sums_are_exact(L, box, &members, &by, deadline);
    if (status == ZSET_OK) status = zset_incr_many(box->set, &members, &by, deadline, &invalid);
    if (invalid != ZSET_ALL && status != ZSET_NO_MEMORY)
        raise_about_row(L, invalid, is_for_each ? "increments" : "the increment of members",
                        status);
    if (status != ZSET_OK) return retry_write(L, 4, box, status);
    check_growth(L, box->state);
    return 0;
}

/* ---- Removing ---- */

static int set_remove_many(lua_State *L) {
    const set_box *box = current_set(L);
    check_no_options(L, 3);
    batch all;
    start_batch(L, &all, 0);
    make_room(L, box, &all, 0);
    zset_member_array members = check_batch_members(L, box, &all);
    size_t removed;
    check_write(L, box, zset_remove_many(box->set, &members, &removed));
    push_size(L, removed);
    return 1;
}

INTERNAL const luaL_Reg batch_methods[] = {
    {"add_many", set_add_many},
    {"geo_add_many", set_geo_add_many},
    {"incr_many", set_incr_many},
    {"remove_many", set_remove_many},
    {0},
};
