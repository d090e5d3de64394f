#include "array_input.h"

bool check_row_count(const member_column *members, const column *rows, const char *name) {
    size_t count = members->rows.count;
    return rows->count == count ||
           FAIL(PyExc_ValueError, "%s: %zu members, and %zu in %s, so one is missing",
                zset_strerror(ZSET_UNEQUAL_LENGTHS), count, rows->count, name) ||
           failed_at(Py_MIN(count, rows->count));
}

/* ---- Nulls ---- */

static bool raise_null(const char *name, size_t row) {
    return FAIL(PyExc_ValueError, "%s has a null or a NaN", name) || failed_at(row);
}

/* Whether an item that failed to convert, with a TypeError, is a null. If so, that is cleared. */
static bool clear_error_of_null(const module_state *state, PyObject *item) {
    if (!PyErr_ExceptionMatches(PyExc_TypeError)) return false;
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    OWNED *is_null = PyObject_CallMethod(state->arrays, "is_null", "(O)", item);
    if (is_null == Py_False) {
        PyErr_Restore(type, error, traceback);
        return false;
    }
    Py_XDECREF(type);
    Py_XDECREF(error);
    Py_XDECREF(traceback);
    return is_null;
}

/* Ends a write whose item has failed to convert. */
static bool failed_in_row(const module_state *state, PyObject *item, const char *name, size_t row) {
    return clear_error_of_null(state, item) ? raise_null(name, row) : failed_at(row);
}

static size_t first_null(const column *rows) {
    const bool *found = rows->nulls ? memchr(rows->nulls, true, rows->count) : NULL;
    return found ? (size_t)(found - rows->nulls) : rows->count;
}

/* ---- Members ---- */

void drop_members(member_column *members) {
    drop_column(&members->rows);
    PyMem_Free(members->memory);
    if (members->is_skipped) PyMem_Free(members->is_skipped);
}

static void point_array(member_column *members, const void *values) {
    bool are_integers = members->kind == ZSET_INTEGER_MEMBERS;
    members->array.integers = are_integers ? values : NULL;
    members->array.members = are_integers ? NULL : values;
}

static bool skip_row(member_column *members, size_t row) {
    if (!members->is_skipped) members->is_skipped = PyMem_Calloc(members->rows.count, sizeof(bool));
    if (!members->is_skipped) return succeeded(ZSET_NO_MEMORY);
    return members->is_skipped[row] = true;
}

static void append_text(member_column *members, zset_member text) {
    ((zset_member *)members->memory)[members->array.count++] = text;
}

static void append_integer(member_column *members, int64_t integer) {
    ((int64_t *)members->memory)[members->array.count++] = integer;
}

/* The quick way, for a row that needs no conversion. Returns whether it was one. */
static inline bool append_if_plain(member_column *members, size_t row) {
    const column *rows = &members->rows;
    if (rows->type == OF_OBJECTS) {
        PyObject *item = PyTuple_GET_ITEM(rows->objects, row);
        if (members->kind == ZSET_STRING_MEMBERS && is_ascii_str(item) &&
            PyUnicode_GET_LENGTH(item) <= ZSET_MAX_MEMBER_SIZE) {
            append_text(members, ascii_bytes(item));
            return true;
        }
        if (members->kind != ZSET_INTEGER_MEMBERS || !PyLong_CheckExact(item)) return false;
        int overflow;
        int64_t integer = PyLong_AsLongLongAndOverflow(item, &overflow);
        if (!overflow) append_integer(members, integer);
        return !overflow;
    }
    if ((int32_t)rows->type != members->kind || is_null_row(rows, row)) return false;
    if (rows->type == OF_INTEGERS)
        append_integer(members, rows->integers[row]);
    else
        append_text(members, rows->texts[row]);
    return true;
}

static bool append_converted(const module_state *state, member_use use, member_column *members,
                             size_t row) {
    OWNED *item = column_item(&members->rows, row);
    MEMBER(member);
    if (!item || !(use == FOR_SCORE ? to_lookup_member : to_member)(state, item, &member))
        return failed_at(row);
    if (member.kind != members->kind) {
        if (use == FOR_SCORE || (use == FOR_RANK && item == Py_None)) return skip_row(members, row);
        raise_wrong_kind(members->kind, &member);
        if (use == FOR_WRITE) return failed_in_row(state, item, "members", row);
        return use == FOR_RANK && clear_error_of_null(state, item) ? skip_row(members, row)
                                                                   : failed_at(row);
    }
    if (members->kind == ZSET_INTEGER_MEMBERS)
        append_integer(members, zset_unpack_integer(member.bytes));
    else
        append_text(members, member.bytes);
    return !member.converted || members->kind == ZSET_INTEGER_MEMBERS ||
           column_keep(&members->rows, member.converted);
}

bool convert_members(const module_state *state, int32_t kind, member_use use,
                     member_column *members) {
    const column *rows = &members->rows;
    members->kind = kind;
    if ((int32_t)rows->type == kind && first_null(rows) == rows->count) {
        members->array.count = rows->count;
        point_array(members, rows->values);
        return true;
    }
    if (!(members->memory = allocate_array(rows->count, value_size((column_type)kind))))
        return false;
    point_array(members, members->memory);
    for (size_t row = 0; row < rows->count; row++)
        if (!append_if_plain(members, row) && !append_converted(state, use, members, row))
            return false;
    return true;
}

bool pack_members(member_column *members) {
    const int64_t *integers = members->array.integers;
    size_t count = members->array.count;
    if (!integers) return true;
    zset_member *packed = allocate_array(count, sizeof(zset_member) + 8);
    if (!packed) return false;
    unsigned char *bytes = (unsigned char *)(packed + count);
    for (size_t i = 0; i < count; i++) packed[i] = zset_pack_integer(integers[i], bytes + 8 * i);
    PyMem_Free(members->memory);
    members->memory = packed;
    members->array = (zset_member_array){count, packed, NULL};
    return true;
}

size_t row_of_member(const member_column *members, size_t index) {
    for (size_t row = 0; members->is_skipped && row <= index; row++)
        index += members->is_skipped[row];
    return index;
}

void spread_results(const member_column *members, void *results, const void *absent) {
    char *bytes = results;
    for (size_t row = members->rows.count, left = members->array.count; left < row--;)
        memcpy(bytes + 8 * row, members->is_skipped[row] ? absent : bytes + 8 * --left, 8);
}

/* ---- Scores ---- */

void drop_scores(score_column *scores) {
    for (size_t i = 0; i < scores->field_count; i++) drop_column(&scores->fields[i]);
    PyMem_Free(scores->memory);
}

static bool read_field(const module_state *state, PyObject *values, const char *name,
                       score_column *scores) {
    column *field = &scores->fields[scores->field_count++];
    *field = (column)EMPTY_COLUMN;
    return read_column(state, values, name, field);
}

bool read_scores(const module_state *state, PyObject *values, const char *name, bool by_field,
                 score_column *scores) {
    if (!by_field || PyList_Check(values) || PyTuple_Check(values))
        return read_field(state, values, name, scores);
    OWNED *fields = PyObject_CallMethod(state->arrays, "split_fields", "(O)", values);
    if (!fields) return false;
    Py_ssize_t count = PyTuple_GET_SIZE(fields);
    if (count > ZSET_MAX_FIELDS)
        return FAIL(PyExc_ValueError, "a score has %d fields at most, and %s has %zd",
                    ZSET_MAX_FIELDS, name, count);
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!read_field(state, PyTuple_GET_ITEM(fields, i), name, scores)) return false;
        if (scores->fields[i].count != scores->fields[0].count)
            return succeeded(ZSET_UNEQUAL_LENGTHS);
    }
    return true;
}

static bool is_numeric(const column *rows) {
    return rows->type == OF_INTEGERS || rows->type == OF_REALS;
}

static bool to_row_number(const module_state *state, const column *rows, size_t row,
                          const char *name, number_input *number) {
    if (is_numeric(rows) && !is_null_row(rows, row)) {
        *number = (number_input){rows->type == OF_REALS ? zset_real(rows->reals[row])
                                                        : zset_integer(rows->integers[row]),
                                 false};
        return true;
    }
    OWNED *item = column_item(rows, row);
    return item && (to_number(state, item, number) || failed_in_row(state, item, name, row));
}

/* From a column for each field. */
static bool interleave_fields(const module_state *state, const char *name, score_column *scores) {
    zset_score *next = scores->memory;
    for (size_t row = 0; row < scores->array.count; row++) {
        for (size_t field = 0; field < scores->field_count; field++) {
            number_input number;
            if (!to_row_number(state, &scores->fields[field], row, name, &number)) return false;
            note_lost_fractions(&scores->lost, (uint8_t)(number.lost_fraction << field), row);
            *next++ = number.value;
        }
    }
    return true;
}

/* From one column, whose rows are numbers or sequences of them. */
static bool convert_rows(const module_state *state, const set_shape *shape, const char *name,
                         bool are_increments, score_column *scores) {
    const column *rows = scores->fields;
    zset_score *next = scores->memory;
    for (size_t row = 0; row < rows->count; row++) {
        OWNED *item = column_item(rows, row);
        score_input score;
        if (!item) return false;
        if (!to_score(state, item, &score) ||
            ((score.container || !are_increments) && !check_length(shape, &score)))
            return failed_in_row(state, item, name, row);
        note_lost_fractions(&scores->lost, score.lost_fractions, row);
        *next++ = score.fields[0];
        for (size_t i = 1; i < shape->field_count; i++)
            *next++ = i < score.count ? score.fields[i] : zset_integer(0);
    }
    return true;
}

bool convert_scores(const module_state *state, const set_shape *shape, const char *name,
                    bool are_increments, score_column *scores) {
    const column *first = scores->fields;
    if (scores->field_count == 1 && is_numeric(first) &&
        (shape->field_count == 1 || are_increments)) {
        scores->array =
            (zset_score_array){first->count, 1, NULL, first->type == OF_REALS ? first->reals : NULL,
                               first->type == OF_REALS ? NULL : first->integers};
        size_t null = first_null(first);
        return null == first->count || raise_null(name, null);
    }
    if (scores->field_count > 1 &&
        !check_length(shape, &(score_input){.container = "an array", .count = scores->field_count}))
        return false;
    scores->memory = allocate_array(first->count, shape->field_count * sizeof(zset_score));
    scores->array =
        (zset_score_array){first->count, shape->field_count, scores->memory, NULL, NULL};
    return scores->memory &&
           (scores->field_count > 1 ? interleave_fields(state, name, scores)
                                    : convert_rows(state, shape, name, are_increments, scores));
}

/* ---- Coordinates ---- */

bool to_reals(const module_state *state, PyObject *values, const char *name, column *rows) {
    if (!read_column(state, values, name, rows)) return false;
    if (rows->type == OF_REALS && first_null(rows) == rows->count) return true;
    SCOPED(drop_column) column given = *rows;
    *rows = (column){.type = OF_REALS, .count = given.count};
    if (!allocate_values(rows)) return false;
    for (size_t row = 0; row < given.count; row++) {
        number_input number;
        if (!to_row_number(state, &given, row, name, &number)) return false;
        ((double *)rows->memory)[row] = number.value.real + (double)number.value.integer;
    }
    return true;
}
