/* What a write stores: a score's fields, a payload and a deadline. Nothing here allocates, unless
 * it raises. */
#ifndef ZSET_LUA_RECORD_H
#define ZSET_LUA_RECORD_H

#include "clock.h"
#include "input.h"
#include "options.h"

enum { WRITE_FLAGS = ZSET_NX | ZSET_XX | ZSET_GT | ZSET_LT };

/* What an error calls a value: `name`, or that array's element, counted from 0. */
typedef struct {
    const char *name;
    size_t element;
} value_name;

#define NAMED(name) ((value_name){name, SIZE_MAX})

/* Reads the array at `index` into `score`, and returns its length. A bound may be shorter than the
 * set's scores; any other score has every field, and none that may have been rounded. */
INTERNAL size_t check_fields(lua_State *L, int index, const set_box *box, value_name name,
                             zset_score *score);
INTERNAL size_t check_bound_fields(lua_State *L, int index, const set_box *box, const char *name,
                                   zset_score *score);

/* A number to store in a score's first field. */
ALWAYS_INLINE zset_score check_first_field(lua_State *L, int index, const set_box *box,
                                           const char *name) {
    zset_score score = check_score(L, index, name);
    if (may_be_rounded(score.real) && is_integer_field(box, 0)) raise_rounded(L, name);
    return score;
}

/* Without integers, a whole increment stands for one, so that a count cannot stall at 2^53. */
static inline void count_wholes_as_integers(zset_score *by, size_t count) {
    for (size_t i = 0; !HAS_INTEGERS && i < count; i++)
        if (by[i].real != 0 && is_safe_integer(by[i].real))
            by[i] = zset_integer((int64_t)by[i].real);
}

/* Reads an increment, which is 1 if left out, and returns how many fields it has. */
ALWAYS_INLINE size_t check_increment(lua_State *L, int index, const set_box *box, zset_score *by) {
    size_t count = 1;
    if (lua_isnoneornil(L, index))
        by[0] = zset_integer(1);
    else if (box->field_count > 1 && lua_istable(L, index))
        count = check_fields(L, index, box, NAMED("the increment"), by);
    else
        by[0] = check_first_field(L, index, box, "the increment");
    count_wholes_as_integers(by, count);
    return count;
}

static inline void check_has_payloads(lua_State *L, const set_box *box) {
    if (!box->has_payloads) raise_status(L, NULL, ZSET_NO_PAYLOADS);
}

/* Its bytes are borrowed from the value. */
INTERNAL zset_member check_payload(lua_State *L, int index, const set_box *box);

/* A record, and what it points to. */
typedef struct {
    zset_record record;
    packed_integer packed;
    zset_member payload;
    double deadline;
    zset_score score[ZSET_MAX_FIELDS];
} record_buffer;

/* Starts a record of the member at index 2, with room for a score. */
ALWAYS_INLINE void start_record(lua_State *L, const set_box *box, record_buffer *buffer) {
    buffer->record = (zset_record){check_member(L, 2, box, &buffer->packed), buffer->score,
                                   .field_count = box->field_count};
}

/* Returns a write's flags, and gives its record the `payload` and `ttl` options. */
ALWAYS_INLINE uint32_t check_write_options(lua_State *L, int index, option_mask flags,
                                           const set_box *box, record_buffer *buffer) {
    options given;
    check_options(L, index, flags | TAKES(payload) | TAKES(ttl), &given);
    if (OPTION(given, payload)) {
        buffer->payload = check_payload(L, OPTION(given, payload), box);
        buffer->record.payload = &buffer->payload;
    }
    if (OPTION(given, ttl)) {
        buffer->deadline = check_deadline(L, OPTION(given, ttl), box);
        buffer->record.deadline = &buffer->deadline;
    }
    return given.flags;
}

/* Whether the library's quicker calls, which take a member and a number, can write it. */
static inline bool is_plain_record(const set_box *box, const zset_record *record) {
    return box->field_count == 1 && !record->payload && !record->deadline;
}

/* For a call that takes only a member. The score that follows one in z:remove(z:at(1)) may be an
 * array, and is no table of options. */
ALWAYS_INLINE void check_only_member(lua_State *L, const set_box *box) {
    if (lua_gettop(L) > 2 && (box->field_count == 1 || !is_filled_array(L, 3)))
        check_no_options(L, 3);
}

#endif
