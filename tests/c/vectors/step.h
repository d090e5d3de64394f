/* One line of a conformance vector, parsed. tests/vectors/README.md describes the format. */
#ifndef VECTOR_STEP_H
#define VECTOR_STEP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { VECTOR_MAX_OPTIONS = 12 };

typedef enum { VALUE_INTEGER, VALUE_REAL, VALUE_TEXT } value_kind;

typedef struct vector_value {
    value_kind kind;
    int64_t integer;
    double real;      /* of an integer too */
    double tolerance; /* 0 unless the number was written with ~ */
    char *text;       /* NUL-terminated, and may hold other NULs */
    size_t size;
    unsigned char packed[8];         /* room for an integer as a member */
    struct vector_value *next_field; /* of a score that has several */
} vector_value;

typedef struct {
    vector_value *items;
    size_t count;
} vector_values;

typedef struct {
    const char *name;
    vector_values values; /* none for a flag */
} vector_option;

typedef struct {
    char *words; /* the copy of the line that the names point into */
    const char *into, *call;
    vector_values arguments, answer;
    vector_option options[VECTOR_MAX_OPTIONS];
    size_t option_count;
} vector_step;

vector_step vector_parse_step(const char *line);
void vector_free_step(vector_step *step);

/* NULL if the step has no such option. */
const vector_values *vector_find_option(const vector_step *step, const char *name);

/* Zeroed memory, never NULL, even for 0 items. */
void *vector_allocate(size_t count, size_t size);

#endif
