/* A set as an Arrow stream of one record batch.
 *
 * The consumer may move any struct out of its parent, and release each from any thread, even after
 * the interpreter has gone. So each column owns its buffers, and all memory is from malloc. */
#include "array_output.h"
#include "arrow.h"
#include "errors.h"
#include "long_read.h"

enum { MAX_COLUMNS = 1 + ZSET_MAX_FIELDS + 1, MAX_BUFFERS = ARROW_TEXT + 1 };

/* The columns are the member, each field, and any payload. */
static size_t column_count(const set_shape *shape) {
    return 1U + shape->field_count + (shape->payloads != 0);
}

/* ---- The schema ---- */

typedef struct {
    arrow_schema *pointers[MAX_COLUMNS], columns[MAX_COLUMNS];
} schema_children;

static void release_schema(arrow_schema *schema) {
    for (int64_t i = 0; i < schema->n_children; i++) ARROW_RELEASE(schema->children[i]);
    free(schema->private_data);
    schema->release = NULL;
}

/* Strings have 64-bit offsets, so that a column's type does not depend on its size. */
static const char *format_of_kind(int32_t members) {
    return members == ZSET_INTEGER_MEMBERS ? "l" : members == ZSET_STRING_MEMBERS ? "U" : "Z";
}

static arrow_schema describe_column(const set_shape *shape, size_t index) {
    static const char *const field_names[ZSET_MAX_FIELDS] = {
        "score_0", "score_1", "score_2", "score_3", "score_4", "score_5", "score_6", "score_7"};
    arrow_schema column = {format_of_kind(shape->members), "member", .flags = ARROW_NULLABLE,
                           .release = release_schema};
    if (index > shape->field_count) {
        column.format = format_of_kind(member_kind_of_payloads(shape->payloads));
        column.name = "payload";
    } else if (index > 0) {
        column.format = is_integer_field(shape, index - 1) ? "l" : "g";
        column.name = shape->field_count > 1 ? field_names[index - 1] : "score";
    }
    return column;
}

static bool describe_batch(const set_shape *shape, arrow_schema *schema) {
    schema_children *children = malloc(sizeof *children);
    if (!children) return false;
    for (size_t i = 0; i < column_count(shape); i++) {
        children->columns[i] = describe_column(shape, i);
        children->pointers[i] = &children->columns[i];
    }
    *schema = (arrow_schema){"+s",
                             "",
                             .n_children = (int64_t)column_count(shape),
                             .children = children->pointers,
                             .release = release_schema,
                             .private_data = children};
    return true;
}

/* ---- Allocating the batch ---- */

typedef struct {
    void *buffers[MAX_BUFFERS];
    arrow_array *pointers[MAX_COLUMNS], columns[]; /* only the batch itself has these */
} array_storage;

static void release_array(arrow_array *array) {
    array_storage *storage = array->private_data;
    for (int64_t i = 0; i < array->n_children; i++) ARROW_RELEASE(array->children[i]);
    for (size_t i = 0; i < MAX_BUFFERS; i++) free(storage->buffers[i]);
    free(storage);
    array->release = NULL;
}

/* An array whose buffers are NULL, and whose children are empty. */
static bool new_array(size_t length, int64_t buffers, size_t children, arrow_array *array) {
    array_storage *storage = calloc(1, sizeof *storage + children * sizeof(arrow_array));
    if (!storage) return false;
    for (size_t i = 0; i < children; i++) storage->pointers[i] = &storage->columns[i];
    *array = (arrow_array){.length = (int64_t)length,
                           .n_buffers = buffers,
                           .n_children = (int64_t)children,
                           .buffers = (const void **)storage->buffers,
                           .children = storage->pointers,
                           .release = release_array,
                           .private_data = storage};
    return true;
}

static void **buffers_of(const arrow_array *array) {
    return ((array_storage *)array->private_data)->buffers;
}

/* Text gets as much room as the whole set takes. The pages left untouched cost nothing. */
static bool new_column(const zset *set, bool is_text, bool has_nulls, arrow_array *column) {
    size_t size = zset_size(set);
    if (!new_array(size, is_text ? MAX_BUFFERS : ARROW_VALUES + 1, 0, column)) return false;
    void **buffers = buffers_of(column);
    int64_t *values = buffers[ARROW_VALUES] = malloc((size + 1) * sizeof *values);
    if (values) values[0] = 0; /* the first offset */
    return values && (!is_text || (buffers[ARROW_TEXT] = malloc(zset_memory_usage(set)))) &&
           (!has_nulls || (buffers[ARROW_VALIDITY] = calloc(size / 8 + 1, 1)));
}

static void trim_text(const arrow_array *column) {
    void **buffers = buffers_of(column);
    if (!buffers[ARROW_TEXT]) return;
    size_t size = (size_t)((int64_t *)buffers[ARROW_VALUES])[column->length];
    void *trimmed = realloc(buffers[ARROW_TEXT], size + 1);
    if (trimmed) buffers[ARROW_TEXT] = trimmed;
}

/* ---- Filling it: each of these stores `count` rows from `row` ---- */

static void put_texts(arrow_array *column, size_t row, const zset_member *texts, size_t count) {
    void **buffers = buffers_of(column);
    int64_t *offsets = (int64_t *)buffers[ARROW_VALUES] + row;
    char *text = buffers[ARROW_TEXT];
    for (size_t i = 0; i < count; i++) {
        if (texts[i].size) memcpy(text + offsets[i], texts[i].data, texts[i].size);
        offsets[i + 1] = offsets[i] + (int64_t)texts[i].size;
    }
}

static void put_payloads(arrow_array *column, size_t row, const zset_member *payloads,
                         size_t count) {
    unsigned char *validity = buffers_of(column)[ARROW_VALIDITY];
    put_texts(column, row, payloads, count);
    for (size_t i = 0; i < count; i++, row++) {
        if (payloads[i].data)
            validity[row / 8] |= (unsigned char)(1U << row % 8);
        else
            column->null_count++;
    }
}

static void put_integers(arrow_array *column, size_t row, const zset_member *members,
                         size_t count) {
    int64_t *values = (int64_t *)buffers_of(column)[ARROW_VALUES] + row;
    for (size_t i = 0; i < count; i++) values[i] = zset_unpack_integer(members[i]);
}

static void put_field(arrow_array *column, size_t row, const zset_score *first, size_t width,
                      size_t count) {
    uint64_t *values = (uint64_t *)buffers_of(column)[ARROW_VALUES] + row;
    for (size_t i = 0; i < count; i++) values[i] = bits_of_score(first[i * width]);
}

static void fill_columns(const zset *set, const set_shape *shape, arrow_array **columns) {
    zset_member members[ITEMS_AT_ONCE], payloads[ITEMS_AT_ONCE];
    zset_score scores[ITEMS_AT_ONCE];
    const zset_columns read = {members, scores, shape->payloads ? payloads : NULL, NULL};
    size_t width = shape->field_count;
    for (size_t row = 0, count; row < zset_size(set); row += count) {
        zset_read_columns(set, (zset_range){row, ZSET_ALL}, 0, &read, ITEMS_AT_ONCE / width,
                          &count);
        (shape->members == ZSET_INTEGER_MEMBERS ? put_integers : put_texts)(columns[0], row,
                                                                            members, count);
        for (size_t i = 0; i < width; i++) put_field(columns[1 + i], row, scores + i, width, count);
        if (read.payloads) put_payloads(columns[1 + width], row, payloads, count);
    }
}

/* If it fails for memory, the batch is still to be released. */
static bool build_batch(const zset *set, const set_shape *shape, arrow_array *batch) {
    size_t count = column_count(shape);
    if (!new_array(zset_size(set), 1, count, batch)) return false;
    for (size_t i = 0; i < count; i++) {
        bool is_payload = i > shape->field_count;
        bool is_text = is_payload || (i == 0 && shape->members != ZSET_INTEGER_MEMBERS);
        if (!new_column(set, is_text, is_payload, batch->children[i])) return false;
    }
    fill_columns(set, shape, batch->children);
    for (size_t i = 0; i < count; i++) trim_text(batch->children[i]);
    return true;
}

/* ---- The stream ---- */

typedef struct {
    set_shape shape;
    arrow_array batch; /* empty once it has been taken */
} stream_state;

static int get_schema(arrow_stream *stream, arrow_schema *schema) {
    return describe_batch(&((stream_state *)stream->private_data)->shape, schema) ? 0 : ENOMEM;
}

static int get_next(arrow_stream *stream, arrow_array *batch) {
    stream_state *state = stream->private_data;
    *batch = state->batch;
    state->batch.release = NULL;
    return 0;
}

static const char *get_last_error(arrow_stream *Py_UNUSED(stream)) {
    return zset_strerror(ZSET_NO_MEMORY);
}

static void release_stream(arrow_stream *stream) {
    stream_state *state = stream->private_data;
    if (state) ARROW_RELEASE(&state->batch);
    free(state);
    stream->release = NULL;
}

static void free_stream(PyObject *capsule) {
    arrow_stream *stream = PyCapsule_GetPointer(capsule, ARROW_STREAM_CAPSULE);
    ARROW_RELEASE(stream);
    free(stream);
}

static bool export_guarded(set_object *self, stream_state *state) {
    const zset *set = self->set;
    state->shape = self->shape;
    LONG_READ(self, zset_memory_usage(set));
    return build_batch(set, &state->shape, &state->batch);
}

/* The interface lets a producer ignore the schema that is requested; the consumer then casts. */
METHOD(__arrow_c_stream__) {
    PARSE("__arrow_c_stream__", 0, 1, {KW_requested_schema}, 0);
    arrow_stream *stream = malloc(sizeof *stream);
    if (!stream) return PyErr_NoMemory();
    *stream = (arrow_stream){get_schema, get_next, get_last_error, release_stream, NULL};
    OWNED *capsule = PyCapsule_New(stream, ARROW_STREAM_CAPSULE, free_stream);
    if (!capsule) {
        free(stream);
        return NULL;
    }
    if (!(stream->private_data = calloc(1, sizeof(stream_state)))) return PyErr_NoMemory();
    GUARD_FOR(self, LONG_READ_ACCESS);
    return export_guarded(self, stream->private_data) ? Py_NewRef(capsule) : PyErr_NoMemory();
}

PyMethodDef arrow_methods[] = {
    ENTRY(
        __arrow_c_stream__, FAST,
        "__arrow_c_stream__($self, /, requested_schema=None)\n--\n\n"
        "A copy of the entries in order, for pyarrow.table(z) and polars.from_dataframe(z). O(n)."
        "\n\nThe columns are member, score (score_0, score_1... for several fields) and payload."),
    {0},
};
