/* The main function of a program with several cases. A process runs one case, so that none
 * inherits another's heap. */
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

#include "measure.h"

typedef struct {
    const char *name;
    void (*run)(void);
} bench_case;

/* Runs the case that the one argument names, or lists the cases. */
static inline int run_case(int argc, char **argv, const bench_case *cases, size_t count) {
    const char *names[count];
    for (size_t i = 0; i < count; i++) names[i] = cases[i].name;
    seed_random();
    cases[choose("The argument", argc == 2 ? argv[1] : "", names, count)].run();
    return 0;
}

#endif
