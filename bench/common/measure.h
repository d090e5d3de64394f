/* What every C benchmark shares: settings, seeded random numbers, the clock, resident memory, and
 * output as "label<TAB>figure" lines. It is also compiled as C++. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { MILLION = 1000000 };

static uint64_t random_state;

static inline const char *setting(const char *name, const char *fallback) {
    const char *value = getenv(name);
    return value ? value : fallback;
}

/* $N. */
static inline size_t member_count(size_t fallback) {
    const char *text = getenv("N");
    if (!text) return fallback;
    char *end;
    size_t count = strtoul(text, &end, 10);
    if (!*end && count >= 4 && count <= 100000000) return count;
    fputs("N must be a number of members, from 4 to 100000000\n", stderr);
    exit(2);
}

/* The index of `name` in `names`. If it is not there, lists them and exits. */
static inline size_t choose(const char *what, const char *name, const char *const *names,
                            size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!strcmp(name, names[i])) return i;
    fprintf(stderr, "%s must be one of:", what);
    for (size_t i = 0; i < count; i++) fprintf(stderr, " %s", names[i]);
    fputs("\n", stderr);
    exit(2);
}

static inline void seed_random(void) {
    random_state = strtoul(setting("SEED", "1"), NULL, 10);
}

/* SplitMix64's output function. No two inputs have the same result. */
static inline uint64_t mix(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
    return x ^ (x >> 31);
}

static inline uint64_t next_random(void) {
    return mix(random_state += 0x9e3779b97f4a7c15ULL);
}

static inline void shuffle(uint32_t *ids, size_t count) {
    for (size_t i = count; i > 1; i--) {
        size_t j = next_random() % i;
        uint32_t last = ids[i - 1];
        ids[i - 1] = ids[j];
        ids[j] = last;
    }
}

static inline void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) abort();
    return memory;
}

static inline double clock_ns(clockid_t clock) {
    struct timespec t;
    clock_gettime(clock, &t);
    return (double)t.tv_sec * 1e9 + (double)t.tv_nsec;
}

static inline double now_ns(void) {
    return clock_ns(CLOCK_MONOTONIC);
}

/* Resident anonymous memory, which leaves out the program's code. The kernel counts it from the
 * page tables, so it is exact. stdio is avoided because it would allocate. */
static inline double resident_bytes(void) {
    static const char field[] = "Anonymous:";
    char text[4096] = "";
    int file = open("/proc/self/smaps_rollup", O_RDONLY);
    if (file < 0 || read(file, text, sizeof text - 1) <= 0) abort();
    close(file);
    const char *line = strstr(text, field);
    if (!line) abort();
    return 1024 * strtod(line + strlen(field), NULL);
}

static inline void report(const char *label, double figure) {
    printf("%s\t%.9g\n", label, figure);
}

#endif
