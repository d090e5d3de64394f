/* Columns from Arrow's arrays and streams. Their buffers are trusted to be as long as they say:
 * the interface gives no way to check. */
#include "arrow.h"
#include "numbers.h"
#include "utf8.h"

typedef enum { NUMBERS, BITS, OFFSETS, LARGE_OFFSETS, VIEWS } arrow_layout;

typedef struct {
    char name[3];
    arrow_layout layout;
    column_type type;
    number_format number;
} arrow_format;

static const arrow_format formats[] = {
    {"l", NUMBERS, OF_INTEGERS, {SIGNED, 8, false}},
    {"i", NUMBERS, OF_INTEGERS, {SIGNED, 4, false}},
    {"s", NUMBERS, OF_INTEGERS, {SIGNED, 2, false}},
    {"c", NUMBERS, OF_INTEGERS, {SIGNED, 1, false}},
    {"L", NUMBERS, OF_INTEGERS, {UNSIGNED, 8, false}},
    {"I", NUMBERS, OF_INTEGERS, {UNSIGNED, 4, false}},
    {"S", NUMBERS, OF_INTEGERS, {UNSIGNED, 2, false}},
    {"C", NUMBERS, OF_INTEGERS, {UNSIGNED, 1, false}},
    {"g", NUMBERS, OF_REALS, {FLOATING, 8, false}},
    {"f", NUMBERS, OF_REALS, {FLOATING, 4, false}},
    {"e", NUMBERS, OF_REALS, {FLOATING, 2, false}},
    {"b", BITS, OF_INTEGERS, {0}},
    {"u", OFFSETS, OF_STRINGS, {0}},
    {"U", LARGE_OFFSETS, OF_STRINGS, {0}},
    {"vu", VIEWS, OF_STRINGS, {0}},
    {"z", OFFSETS, OF_BYTES, {0}},
    {"Z", LARGE_OFFSETS, OF_BYTES, {0}},
    {"vz", VIEWS, OF_BYTES, {0}},
};

/* Metadata is a count of pairs, and then each key and each value after its size. */
static bool is_extension(const arrow_schema *schema) {
    static const char key[] = "ARROW:extension:name";
    const char *at = schema->metadata;
    size_t strings = at ? 2 * load_bits(at, 4, false) : 0;
    for (size_t i = 0, size = 0; i < strings; i++) {
        at += 4 + size;
        size = load_bits(at, 4, false);
        if (i % 2 == 0 && size == sizeof key - 1 && !memcmp(at + 4, key, size)) return true;
    }
    return false;
}

/* NULL for any other type, and for an extension, whose values may mean something else. */
static const arrow_format *find_format(const arrow_schema *schema) {
    for (size_t i = 0; i < Py_ARRAY_LENGTH(formats); i++)
        if (!strcmp(schema->format, formats[i].name))
            return is_extension(schema) ? NULL : &formats[i];
    return NULL;
}

/* ---- Rows. A `slot` is a row's place in its array's buffers, so past the array's offset ---- */

static bool bit_at(const void *bits, int64_t slot) {
    return ((const unsigned char *)bits)[slot >> 3] >> (slot & 7) & 1;
}

/* A count of -1 means that nobody has counted. */
static bool has_nulls(const arrow_array *array) {
    return array->null_count && array->buffers[ARROW_VALIDITY];
}

static bool is_null_slot(const arrow_array *array, int64_t slot) {
    return has_nulls(array) && !bit_at(array->buffers[ARROW_VALIDITY], slot);
}

static const char *item_at(const arrow_array *array, int64_t slot, size_t size) {
    return (const char *)array->buffers[ARROW_VALUES] + (size_t)slot * size;
}

/* A view has four 32-bit words. The first is the size. A short string fills the rest; a longer one
 * has its first bytes there, the number of the buffer that holds it, and its place in that. */
static zset_member viewed_text(const arrow_array *array, int64_t slot) {
    enum { VIEW_SIZE = 16, MOST_INLINE = 12 };
    const char *view = item_at(array, slot, VIEW_SIZE);
    size_t size = load_bits(view, 4, false);
    if (size <= MOST_INLINE) return (zset_member){view + 4, size};
    const char *buffer = array->buffers[ARROW_TEXT + load_bits(view + 8, 4, false)];
    return (zset_member){buffer + load_bits(view + 12, 4, false), size};
}

ALWAYS_INLINE zset_member text_between_offsets(const arrow_array *array, int64_t slot,
                                               size_t width) {
    const char *offsets = item_at(array, slot, width);
    size_t start = load_bits(offsets, width, false), end = load_bits(offsets + width, width, false);
    return (zset_member){start == end ? "" : (const char *)array->buffers[ARROW_TEXT] + start,
                         end - start};
}

/* These return false, without raising, for a value that no set holds. */

static bool read_text(const arrow_format *format, const arrow_array *array, int64_t slot,
                      zset_member *text) {
    *text = format->layout == VIEWS     ? viewed_text(array, slot)
            : format->layout == OFFSETS ? text_between_offsets(array, slot, 4)
                                        : text_between_offsets(array, slot, 8);
    return text->size <= ZSET_MAX_MEMBER_SIZE && (format->type == OF_BYTES || is_utf8(*text));
}

static bool read_numbers(const arrow_format *format, const arrow_array *array, int64_t slot,
                         size_t count, void *to) {
    size_t size = format->number.size;
    return widen_numbers(format->number, item_at(array, slot, size), (Py_ssize_t)size, count, to);
}

static bool read_row(const arrow_format *format, const arrow_array *array, int64_t slot,
                     column *rows, size_t row) {
    if (is_null_slot(array, slot)) return rows->nulls[row] = true;
    if (is_text_type(format->type))
        return read_text(format, array, slot, (zset_member *)rows->memory + row);
    int64_t *number = (int64_t *)rows->memory + row;
    if (format->layout == NUMBERS) return read_numbers(format, array, slot, 1, number);
    *number = bit_at(array->buffers[ARROW_VALUES], slot);
    return true;
}

/* ---- Chunks ---- */

typedef struct {
    const arrow_format *values;
    const arrow_format *indexes; /* into each chunk's dictionary, or NULL */
} arrow_type;

static bool find_type(const arrow_schema *schema, arrow_type *type) {
    const arrow_schema *dictionary = schema->dictionary;
    *type = (arrow_type){find_format(dictionary ? dictionary : schema),
                         dictionary ? find_format(schema) : NULL};
    return type->values && (!dictionary || (type->indexes && !dictionary->dictionary));
}

/* Only the entries that are used are read, since many chunks may share a large dictionary. */
static bool read_encoded_row(arrow_type type, const arrow_array *chunk, int64_t slot, column *rows,
                             size_t row) {
    const arrow_array *dictionary = chunk->dictionary;
    int64_t index;
    if (is_null_slot(chunk, slot)) return rows->nulls[row] = true;
    if (!read_numbers(type.indexes, chunk, slot, 1, &index) || index < 0 ||
        index >= dictionary->length)
        return FAIL(PyExc_ValueError, "the array's dictionary lacks an entry") || failed_at(row);
    return read_row(type.values, dictionary, dictionary->offset + index, rows, row);
}

static bool read_chunk(arrow_type type, const arrow_array *chunk, column *rows, size_t row) {
    if (!chunk->length) return true; /* it need have no buffers */
    bool may_be_null = has_nulls(chunk) || (type.indexes && has_nulls(chunk->dictionary));
    if (may_be_null && !allocate_nulls(rows)) return false;
    if (!may_be_null && !type.indexes && type.values->layout == NUMBERS)
        return read_numbers(type.values, chunk, chunk->offset, (size_t)chunk->length,
                            (int64_t *)rows->memory + row);
    for (int64_t slot = chunk->offset; slot < chunk->offset + chunk->length; slot++, row++)
        if (!(type.indexes ? read_encoded_row(type, chunk, slot, rows, row)
                           : read_row(type.values, chunk, slot, rows, row)))
            return false;
    return true;
}

static bool borrow_chunk(arrow_type type, const arrow_array *chunk, column *rows) {
    if (type.indexes || type.values->layout != NUMBERS || !chunk->length || has_nulls(chunk))
        return false;
    rows->values = item_at(chunk, chunk->offset, type.values->number.size);
    return is_native(type.values->number, rows->values, 8);
}

/* The column's owners are its chunks' capsules. */
static const arrow_array *chunk_at(const column *rows, Py_ssize_t index) {
    return PyCapsule_GetPointer(PyList_GET_ITEM(rows->owners, index), ARROW_ARRAY_CAPSULE);
}

static bool read_chunks(arrow_type type, column *rows) {
    Py_ssize_t chunks = rows->owners ? PyList_GET_SIZE(rows->owners) : 0;
    rows->type = type.values->type;
    for (Py_ssize_t i = 0; i < chunks; i++) rows->count += (size_t)chunk_at(rows, i)->length;
    if (chunks == 1 && borrow_chunk(type, chunk_at(rows, 0), rows)) return true;
    if (!allocate_values(rows)) return false;
    size_t row = 0;
    for (Py_ssize_t i = 0; i < chunks; row += (size_t)chunk_at(rows, i++)->length)
        if (!read_chunk(type, chunk_at(rows, i), rows, row)) return false;
    return true;
}

/* ---- Capsules ---- */

static bool raise_released(void) {
    return FAIL(PyExc_ValueError, "the Arrow data has already been consumed");
}

static bool read_array(PyObject *schema_capsule, PyObject *array_capsule, column *rows) {
    const arrow_schema *schema = PyCapsule_GetPointer(schema_capsule, ARROW_SCHEMA_CAPSULE);
    const arrow_array *array =
        schema ? PyCapsule_GetPointer(array_capsule, ARROW_ARRAY_CAPSULE) : NULL;
    if (!array) return false;
    if (!schema->release || !array->release) return raise_released();
    arrow_type type;
    return find_type(schema, &type) && column_keep(rows, array_capsule) && read_chunks(type, rows);
}

static bool check_stream(arrow_stream *stream, int error) {
    if (!error) return true;
    const char *message = stream->get_last_error(stream);
    return FAIL(error == ENOMEM ? PyExc_MemoryError : PyExc_ValueError,
                "the Arrow stream failed: %s", message ? message : strerror(error));
}

static void free_chunk(PyObject *capsule) {
    arrow_array *chunk = PyCapsule_GetPointer(capsule, ARROW_ARRAY_CAPSULE);
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback); /* the producer's callback may be Python code */
    ARROW_RELEASE(chunk);
    PyErr_Restore(type, error, traceback);
    PyMem_Free(chunk);
}

static bool collect_chunks(arrow_stream *stream, column *rows) {
    for (;;) {
        arrow_array *chunk = PyMem_Calloc(1, sizeof *chunk);
        if (!chunk) return succeeded(ZSET_NO_MEMORY);
        OWNED *capsule = PyCapsule_New(chunk, ARROW_ARRAY_CAPSULE, free_chunk);
        if (!capsule) PyMem_Free(chunk);
        if (!capsule || !check_stream(stream, stream->get_next(stream, chunk))) return false;
        if (!chunk->release) return true;
        if (!column_keep(rows, capsule)) return false;
    }
}

static bool read_stream(PyObject *capsule, column *rows) {
    arrow_stream *stream = PyCapsule_GetPointer(capsule, ARROW_STREAM_CAPSULE);
    if (!stream) return false;
    if (!stream->release) return raise_released();
    arrow_schema schema;
    arrow_type type;
    if (!check_stream(stream, stream->get_schema(stream, &schema))) return false;
    bool is_readable = find_type(&schema, &type);
    ARROW_RELEASE(&schema);
    return is_readable && collect_chunks(stream, rows) && read_chunks(type, rows);
}

bool read_arrow(PyObject *capsules, column *rows) {
    if (!PyTuple_Check(capsules) || PyTuple_GET_SIZE(capsules) != 2)
        return read_stream(capsules, rows);
    return read_array(PyTuple_GET_ITEM(capsules, 0), PyTuple_GET_ITEM(capsules, 1), rows);
}
