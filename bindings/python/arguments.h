/* Vectorcall arguments, matched by interned name. */
#ifndef ZSET_PYTHON_ARGUMENTS_H
#define ZSET_PYTHON_ARGUMENTS_H

#include <Python.h>
#include <stdbool.h>
#include <stdint.h>
#include <zset.h>

/* The flags come first, in the order of their bits: zset.h's, and then the binding's own. */
// clang-format off
#define KEYWORDS(X)                                                                                \
    X(nx) X(xx) X(gt) X(lt) X(reverse) X(shared) X(exclude_min) X(exclude_max) X(replace)          \
    X(dense) X(weighted) X(with_payloads)                                                          \
    X(a) X(after) X(aggregate) X(b) X(before) X(by) X(clock) X(count) X(data) X(default)           \
    X(each_side) X(height) X(items) X(lat) X(limit) X(lon) X(max) X(member) X(members) X(min)      \
    X(offset) X(path) X(payload) X(payloads) X(polygon) X(prefix) X(radius) X(score) X(seed)       \
    X(sets) X(size) X(start) X(stop) X(ttl) X(unit) X(weights) X(width)                            \
    X(lats) X(lons) X(monotonic) X(out) X(requested_schema) X(scores) X(time)
// clang-format on

#define KEYWORD_CONSTANT(name) KW_##name,
enum { KEYWORDS(KEYWORD_CONSTANT) KEYWORD_COUNT, FLAG_COUNT = KW_with_payloads + 1 };
enum { MAX_PARAMETERS = 9, WITH_PAYLOADS = 1 << KW_with_payloads };

enum { WRITE_FLAGS = ZSET_NX | ZSET_XX | ZSET_GT | ZSET_LT };
enum { RANK_FLAGS = ZSET_REVERSE | ZSET_SHARED | ZSET_DENSE };

static inline uint32_t library_flags(uint32_t flags) {
    return flags & ~(uint32_t)WITH_PAYLOADS;
}

typedef struct module_state module_state;

typedef struct {
    const char *name;
    uint8_t required, positional;       /* how many of the parameters, from the first */
    uint8_t parameters[MAX_PARAMETERS]; /* ending at the first 0 */
    uint32_t flags;                     /* the true-or-false keywords that it takes */
} signature;

typedef struct {
    PyObject *values[MAX_PARAMETERS]; /* borrowed, in the signature's order; NULL if not given */
    uint32_t flags;
} arguments;

bool match_arguments(const module_state *state, const signature *takes, Py_ssize_t count,
                     PyObject *const *args, PyObject *names, arguments *given);

static inline bool parse_arguments(const module_state *state, const signature *takes,
                                   Py_ssize_t count, PyObject *const *args, PyObject *names,
                                   arguments *given) {
    *given = (arguments){0};
    for (Py_ssize_t i = 0; i < takes->positional && i < count; i++) given->values[i] = args[i];
    if (!names && count >= takes->required && count <= takes->positional) return true;
    return match_arguments(state, takes, count, args, names, given);
}

/* Declares `given` in a METHOD, from the fields of a signature. */
#define PARSE_WITH(state, ...)                                                                     \
    static const signature takes = {__VA_ARGS__};                                                  \
    arguments given;                                                                               \
    if (!parse_arguments(state, &takes, count, args, names, &given)) return NULL
#define PARSE(...) PARSE_WITH(self->state, __VA_ARGS__)

static inline bool is_given(const PyObject *value) {
    return value && value != Py_None;
}

#endif
