/* Columns as libzset's arrays of members, scores and coordinates. A function that returns false
 * has raised. They are converted for the shape that a set had when the call began. */
#ifndef ZSET_PYTHON_ARRAY_INPUT_H
#define ZSET_PYTHON_ARRAY_INPUT_H

#include "column.h"
#include "record_input.h"

/* ---- Members ---- */

/* What becomes of a null, and of a member of another kind. */
typedef enum {
    FOR_WRITE,  /* a ValueError; a TypeError */
    FOR_SUBSET, /* a TypeError for both */
    FOR_RANK,   /* absent; a TypeError */
    FOR_SCORE   /* absent for both */
} member_use;

typedef struct {
    column rows;
    int32_t kind;
    zset_member_array array; /* of the rows that are not skipped */
    bool *is_skipped;        /* NULL, or a flag for each row */
    void *memory;
} member_column;

void drop_members(member_column *members);
#define MEMBERS(name) SCOPED(drop_members) member_column name = {.rows = EMPTY_COLUMN}

/* Converts the rows that have been read. */
bool convert_members(const module_state *state, int32_t kind, member_use use,
                     member_column *members);

static inline bool to_members(const module_state *state, PyObject *values, int32_t kind,
                              member_use use, member_column *members) {
    return read_column(state, values, "members", &members->rows) &&
           convert_members(state, kind, use, members);
}

/* Packs integers, for the calls that take only zset_member. */
bool pack_members(member_column *members);

/* The row of an item of the array. */
size_t row_of_member(const member_column *members, size_t index);

/* `results` has room for 8 bytes a row, and starts with a result for each item of the array. This
 * moves each to its row, and gives the skipped rows `absent`. */
void spread_results(const member_column *members, void *results, const void *absent);

/* ---- Scores ---- */

typedef struct {
    column fields[ZSET_MAX_FIELDS]; /* one, or one for each field of a 2-D or a structured array */
    size_t field_count;
    zset_score_array array;
    lost_fractions lost;
    zset_score *memory;
} score_column;

void drop_scores(score_column *scores);

static inline void init_scores(score_column *scores) {
    scores->field_count = 0;
    scores->lost.fields = 0;
    scores->memory = NULL;
}
#define SCORES(name)                                                                               \
    SCOPED(drop_scores) score_column name;                                                         \
    init_scores(&(name))

/* With `by_field`, it takes a 2-D or a structured array too. */
bool read_scores(const module_state *state, PyObject *values, const char *name, bool by_field,
                 score_column *scores);

/* Converts the rows that have been read. An increment may be a number, for the first field. */
bool convert_scores(const module_state *state, const set_shape *shape, const char *name,
                    bool are_increments, score_column *scores);

/* ---- Coordinates ---- */

/* Leaves a column of reals, with no nulls. */
bool to_reals(const module_state *state, PyObject *values, const char *name, column *rows);

/* Raises unless the argument `name` has a row for each member. */
bool check_row_count(const member_column *members, const column *rows, const char *name);

#endif
