/* Resident memory of sets of 14-byte members with random scores, in bytes.
 *
 *     cc -O2 bench/memory/memory.c -I$PREFIX/include $PREFIX/lib/libzset.a -lm
 *     ./a.out growth|drain|window|ten */
#include "../common/cases.h"
#include "../common/sets.h"

/* Bytes a member while one set grows to $N (10000000), after each 1% of growth from 50,000 on. */
static void growth(void) {
    size_t count = member_count(10000000), next_sample = 50000, next_power = 100000;
    double worst = 0, worst_size = 0;
    report("members", (double)count); /* before the baseline, since stdout allocates a buffer */
    double before = resident_bytes();
    zset *set = new_set(NULL);
    for (size_t size = 1; size <= count; size++) {
        add_player(set, size - 1);
        if (size != next_sample && size != next_power) continue;

        double each = (resident_bytes() - before) / (double)size;
        if (each > worst) worst = each, worst_size = (double)size;
        if (size == next_sample) next_sample += size / 100;
        if (size == next_power) {
            printf("%zu\t%.2f\n", size, each);
            next_power *= 10;
        }
    }
    report("worst", worst);
    report("worst size", worst_size);
    zset_free(set);
}

/* A set of $N (1000000), removed in random order. */
static void drain(void) {
    size_t count = member_count(MILLION);
    uint32_t *ids = shuffled_ids(0, count);
    double before = resident_bytes();
    zset *set = new_set(NULL);
    for (size_t id = 0; id < count; id++) add_player(set, id);
    report("full", resident_bytes() - before);
    report("reported", (double)zset_memory_usage(set));
    for (size_t i = 0; i < count; i++) {
        if (i == count - count / 100) report("nearly drained", resident_bytes() - before);
        must(zset_remove(set, player(ids[i])));
    }
    report("drained", resident_bytes() - before);
    zset_free(set);
    free(ids);
}

/* A sliding window of $N (100000), whose members are all replaced 50 times. */
static void window(void) {
    size_t count = member_count(100000);
    double before = resident_bytes();
    zset *set = new_set(NULL);
    for (size_t tick = 0; tick < 50 * count; tick++) {
        must(zset_add(set, player(tick), zset_real((double)tick), 0, NULL));
        if (tick >= count) must(zset_remove_range(set, (zset_range){0, 1}, 0, NULL));
        if (tick == 2 * count) report("early", resident_bytes() - before);
    }
    report("late", resident_bytes() - before);
    zset_free(set);
}

/* The mean of many sets of ten, which the process's exit frees. */
static void ten(void) {
    enum { SETS = 100000 };
    double before = resident_bytes();
    for (size_t i = 0; i < SETS; i++) {
        zset *set = new_set(NULL);
        for (size_t j = 0; j < 10; j++) add_player(set, 10 * i + j);
    }
    report("bytes", (resident_bytes() - before) / SETS);
}

int main(int argc, char **argv) {
    static const bench_case cases[] = {
        {"growth", growth},
        {"drain", drain},
        {"window", window},
        {"ten", ten},
    };
    return run_case(argc, argv, cases, COUNT_OF(cases));
}
