/* What the C benchmarks share: settings, seeded numbers, the clock and resident memory. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static uint64_t random_state;

static inline const char *setting(const char *name, const char *fallback) {
    const char *value = getenv(name);
    return value ? value : fallback;
}

/* $N. */
static inline size_t member_count(void) {
    size_t count = strtoul(setting("N", ""), NULL, 10);
    if (count >= 4 && count <= 100000000) return count;
    fputs("set N to a number of members, from 4 to 100000000\n", stderr);
    exit(2);
}

static inline void seed_random(void) {
    random_state = strtoul(setting("SEED", "1"), NULL, 10);
}

static inline uint64_t next_random(void) {
    uint64_t x = (random_state += 0x9e3779b97f4a7c15ULL);
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
    return x ^ (x >> 31);
}

static inline double now_ns(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec * 1e9 + (double)t.tv_nsec;
}

static inline double resident_bytes(void) {
    long size = 0, pages = 0;
    FILE *f = fopen("/proc/self/statm", "r");
    if (!f || fscanf(f, "%ld %ld", &size, &pages) != 2) abort();
    fclose(f);
    return (double)pages * (double)sysconf(_SC_PAGESIZE);
}

#endif
