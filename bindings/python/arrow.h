/* The structs of Arrow's C data and stream interfaces, whose layout is Arrow's ABI, and the
 * capsules that carry them between Python packages. A struct whose `release` is NULL is empty. */
#ifndef ZSET_PYTHON_ARROW_H
#define ZSET_PYTHON_ARROW_H

#include <stdint.h>

#define ARROW_SCHEMA_CAPSULE "arrow_schema"
#define ARROW_ARRAY_CAPSULE "arrow_array"
#define ARROW_STREAM_CAPSULE "arrow_array_stream"

enum { ARROW_NULLABLE = 2 }; /* a schema's flag */

typedef struct arrow_schema {
    const char *format, *name, *metadata;
    int64_t flags, n_children;
    struct arrow_schema **children, *dictionary;
    void (*release)(struct arrow_schema *);
    void *private_data;
} arrow_schema;

/* The first buffer is NULL, or has a bit for each row that is not null. The second has numbers, or
 * says where in the later ones each string is. */
enum { ARROW_VALIDITY, ARROW_VALUES, ARROW_TEXT };

typedef struct arrow_array {
    int64_t length, null_count, offset, n_buffers, n_children;
    const void **buffers;
    struct arrow_array **children, *dictionary;
    void (*release)(struct arrow_array *);
    void *private_data;
} arrow_array;

/* The first two return 0 or an errno. An empty array ends the stream. */
typedef struct arrow_stream {
    int (*get_schema)(struct arrow_stream *, arrow_schema *);
    int (*get_next)(struct arrow_stream *, arrow_array *);
    const char *(*get_last_error)(struct arrow_stream *);
    void (*release)(struct arrow_stream *);
    void *private_data;
} arrow_stream;

#define ARROW_RELEASE(object) ((object)->release ? (object)->release(object) : (void)0)

#endif
