/* Adding and looking up arrays of members. */
#include "clock.h"
#include "output.h"
#include "record.h"

/* ---- add_many ---- */

/* The arrays at 2 and 3, and the options that go with them. */
typedef struct {
    size_t count;
    options given;
    void *scratch; /* for add_entries or add_records */
    size_t done;   /* how many elements have been applied */
} batch;

typedef struct {
    size_t added, updated, done;
} batch_counts;

static inline zset_score check_score_element(lua_State *L, size_t i, const set_box *box) {
    push_element(L, 3, i, LUA_TNUMBER, "scores");
    zset_score score = to_score(L, -1);
    if (may_be_rounded(score.real) && is_integer_field(box, 0))
        raise_rounded(L, element_name(L, "scores", i));
    lua_pop(L, 1);
    return score;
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

static _Noreturn void raise_about_element(lua_State *L, size_t i, zset_status status) {
    const char *array = status == ZSET_MEMBER_TOO_LONG    ? "members"
                        : status == ZSET_PAYLOAD_TOO_LONG ? "payloads"
                                                          : "scores";
    raise_status(L, element_name(L, array, i), status);
}

/* These two read what is left of a batch and apply it. They raise if an element is invalid. */
static zset_status add_entries(lua_State *L, const set_box *box, const batch *all,
                               batch_counts *part) {
    size_t count = all->count - all->done, bad;
    zset_entry *entries = all->scratch;
    packed_integer *packed = (packed_integer *)(entries + count);
    for (size_t i = 0; i < count; i++) {
        entries[i].member = check_member_element(L, 2, all->done + i, box, &packed[i]);
        entries[i].score = check_score_element(L, all->done + i, box);
    }
    zset_status status = zset_add_batch(box->set, entries, count, all->given.flags, &part->added,
                                        &part->updated, &part->done);
    if (status != ZSET_OK && zset_validate_entries(box->set, entries, count, &bad) == status)
        raise_about_element(L, all->done + bad, status);
    return status;
}

/* What a record of a batch points to. */
typedef struct {
    packed_integer packed;
    zset_member payload;
    zset_score score[];
} record_parts;

static size_t parts_size(const set_box *box) {
    return sizeof(record_parts) + box->field_count * sizeof(zset_score);
}

static zset_status add_records(lua_State *L, const set_box *box, const batch *all,
                               batch_counts *part) {
    size_t count = all->count - all->done, bad;
    int payloads = OPTION(all->given, payloads), ttl = OPTION(all->given, ttl);
    int score = lua_gettop(L) + 1;
    double deadline = ttl ? check_deadline(L, ttl, box) : 0;
    zset_record *records = all->scratch;
    for (size_t i = 0, element = all->done; i < count; i++, element++) {
        record_parts *parts = (record_parts *)((char *)(records + count) + i * parts_size(box));
        records[i] = (zset_record){check_member_element(L, 2, element, box, &parts->packed),
                                   parts->score, box->field_count, NULL, ttl ? &deadline : NULL};
        if (box->field_count == 1) {
            parts->score[0] = check_score_element(L, element, box);
        } else {
            push_raw(L, 3, element);
            check_fields(L, score, box, (value_name){"scores", element}, parts->score);
            lua_pop(L, 1);
        }
        if (payloads)
            records[i].payload = check_payload_element(L, payloads, element, &parts->payload);
    }
    zset_status status = zset_put_many(box->set, records, count, all->given.flags, &part->added,
                                       &part->updated, &part->done);
    if (status != ZSET_OK && zset_validate_records(box->set, records, count, &bad) == status)
        raise_about_element(L, all->done + bad, status);
    return status;
}

static void check_same_length(lua_State *L, int index, const char *name, size_t member_count) {
    size_t count = check_array(L, index, name);
    if (count != member_count)
        raise_error(L, "the arrays of members and %s differ in length: %d and %d", name,
                    (int)member_count, (int)count);
}

/* Running out of memory can leave a batch part applied, so this resumes instead of retrying. */
static int set_add_many(lua_State *L) {
    const set_box *box = current_set(L);
    batch all = {.count = check_array(L, 2, "members")};
    check_same_length(L, 3, "scores", all.count);
    all.given = check_options(L, 4, WRITE_FLAGS | TAKES(payloads) | TAKES(ttl));
    int payloads = OPTION(all.given, payloads);
    if (payloads) {
        check_has_payloads(L, box);
        check_same_length(L, payloads, "payloads", all.count);
    }
    bool is_plain = box->field_count == 1 && !payloads && !OPTION(all.given, ttl);
    all.scratch = push_scratch(L, box->state, all.count,
                               is_plain ? sizeof(zset_entry) + sizeof(packed_integer)
                                        : sizeof(zset_record) + parts_size(box));

    size_t added = 0, updated = 0;
    for (bool has_collected = false;; has_collected = true) {
        batch_counts part = {0};
        check_set(L, 1);
        zset_status status = (is_plain ? add_entries : add_records)(L, box, &all, &part);
        all.done += part.done;
        added += part.added;
        updated += part.updated;
        if (status == ZSET_OK) break;
        if (status != ZSET_NO_MEMORY || has_collected) raise_write_error(L, box, status);
        collect_garbage(L, box->state);
    }
    check_growth(L, box->state);
    push_size(L, added);
    push_size(L, updated);
    return 2;
}

/* ---- scores ---- */

static void store_scores(lua_State *L, int result, const set_box *box, size_t done,
                         const zset_score *scores, const uint8_t *found, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (found[i])
            push_score(L, box, scores + i * box->field_count);
        else
            lua_pushboolean(L, false);
        lua_rawseti(L, result, (int)(done + i + 1));
    }
}

static void fill_with_numbers(lua_State *L, int result, const set_box *box, size_t count) {
    enum { CHUNK_SIZE = 256 };
    const zset_member *members = push_members(L, 2, count);
    for (size_t done = 0; done < count; done += CHUNK_SIZE) {
        zset_score scores[CHUNK_SIZE];
        uint8_t found[CHUNK_SIZE];
        size_t chunk = count - done < CHUNK_SIZE ? count - done : CHUNK_SIZE;
        check_status(L, zset_get_many(box->set, members + done, chunk, scores, found));
        store_scores(L, result, box, done, scores, found, chunk);
    }
}

/* Making an array can run finalizers, so every score is looked up before the first is made. */
static void fill_with_arrays(lua_State *L, int result, const set_box *box, size_t count) {
    zset_score *scores = push_scratch(L, box->state, count, box->field_count * sizeof *scores + 1);
    uint8_t *found = (uint8_t *)(scores + count * box->field_count);
    const zset_member *members = push_members(L, 2, count);
    check_status(
        L, zset_get_columns(box->set, members, count, &(zset_columns){.scores = scores}, found));
    reserve_memory(L, box->state, count * score_size(box));
    store_scores(L, result, box, 0, scores, found, count);
}

static int set_scores(lua_State *L) {
    const set_box *box = current_set(L);
    check_no_options(L, 3);
    size_t count = check_array(L, 2, "members");
    push_array(L, box->state, count);
    int result = lua_gettop(L);
    (box->field_count == 1 ? fill_with_numbers : fill_with_arrays)(L, result, box, count);
    lua_settop(L, result);
    return 1;
}

INTERNAL const luaL_Reg batch_methods[] = {{"add_many", set_add_many}, {"scores", set_scores}, {0}};
