/* Patterns of use on which an allocator pauses, holds on to memory or runs out of mappings. $N
 * replaces a case's number of members. With no argument, the program lists its cases.
 *
 *     cc -O2 bench/cliffs/allocation.c -I$PREFIX/include $PREFIX/lib/libzset.a -lm
 *     ./a.out long-drained */
#include "../common/call_timer.h"
#include "../common/cases.h"
#include "../common/sets.h"

enum { HUGE_MEMBER_SIZE = 48 * 1024 };

/* A member of `min` to `max` bytes, which is valid until the next call. */
static zset_member padded(size_t id, size_t min, size_t max) {
    static char bytes[HUGE_MEMBER_SIZE];
    return (zset_member){bytes, write_padded(bytes, (uint32_t)id, min + id % (max - min + 1))};
}

static zset *padded_set(size_t count, size_t min, size_t max) {
    zset *set = new_set(NULL);
    for (size_t id = 0; id < count; id++)
        must(zset_add(set, padded(id, min, max), random_score(), 0, NULL));
    return set;
}

/* glibc keeps freed chunks of up to 128 bytes in its fast bins, and merges them all at the next
 * large request, whoever makes it. So this times every removal, an add, and such a request. */
static void long_drained(void) {
    size_t count = member_count(MILLION);
    uint32_t *ids = shuffled_ids(0, count);
    zset *set = padded_set(count, 112, 120);
    call_timer timer = timer_start();
    for (size_t i = 0; i < count; i++) {
        must(zset_remove(set, padded(ids[i], 112, 120)));
        timer_lap(&timer);
    }
    must(zset_add(set, padded(0, 112, 120), random_score(), 0, NULL));
    timer_lap(&timer);
    void *volatile large = malloc(4096);
    timer_lap(&timer);
    free(large);
    report("slowest us", timer_slowest_us(&timer));
    zset_free(set);
    free(ids);
}

static void report_resident_after_trim(size_t min, size_t max) {
    size_t count = member_count(MILLION);
    double before = resident_bytes();
    zset *set = padded_set(count, min, max);
    trim(set, count / 100);
    report("resident", resident_bytes() - before);
    report("reported", (double)zset_memory_usage(set));
    zset_free(set);
}

static void long_trimmed(void) {
    report_resident_after_trim(112, 112);
}

static void longer_trimmed(void) {
    report_resident_after_trim(112, 1000);
}

/* The lines of /proc/self/maps. stdio is avoided, since at the limit it may fail to allocate. */
static double mapping_count(void) {
    char text[4096];
    size_t lines = 0;
    int file = open("/proc/self/maps", O_RDONLY);
    if (file < 0) abort();
    for (ssize_t size; (size = read(file, text, sizeof text)) > 0;)
        for (ssize_t i = 0; i < size; i++) lines += text[i] == '\n';
    close(file);
    return (double)lines;
}

/* Removing every other member leaves the most gaps. This takes 6.2 GiB of memory. */
static void mappings(void) {
    size_t count = member_count(134000);
    double before = mapping_count();
    zset *set = padded_set(count, HUGE_MEMBER_SIZE, HUGE_MEMBER_SIZE);
    double full = mapping_count();
    for (size_t id = 0; id < count; id += 2)
        must(zset_remove(set, padded(id, HUGE_MEMBER_SIZE, HUGE_MEMBER_SIZE)));
    double most = fmax(full, mapping_count());
    zset_free(set);
    report("mappings", most - before);
}

static void report_trimmed_and_copy(zset *set, size_t size) {
    zset *copy;
    trim(set, size);
    must(zset_copy(set, &copy));
    report("bytes", (double)zset_memory_usage(set));
    report("copy", (double)zset_memory_usage(copy));
    zset_free(set), zset_free(copy);
}

static void trim_to_10(void) {
    report_trimmed_and_copy(padded_set(member_count(10000), PLAYER_SIZE, PLAYER_SIZE), 10);
}

static void trim_to_130000(void) {
    report_trimmed_and_copy(padded_set(member_count(MILLION), PLAYER_SIZE, PLAYER_SIZE), 130000);
}

static void trim_mixed(void) {
    report_trimmed_and_copy(padded_set(member_count(MILLION), 1, MAX_MIXED_SIZE), 1000);
}

/* One byte longer than a listpack's members may be by default. */
static void three_members(void) {
    zset *set = padded_set(3, 65, 65);
    report("bytes", (double)zset_memory_usage(set));
    zset_free(set);
}

/* Nanoseconds to add x, remove y, remove x and add y, which leaves the set as it was. */
static double time_cycle(zset *set, zset_entry x, zset_entry y) {
    enum { CYCLES = 4 };
    double start = now_ns();
    for (int i = 0; i < CYCLES; i++) {
        must(zset_add(set, x.member, x.score, 0, NULL));
        must(zset_remove(set, y.member));
        must(zset_remove(set, x.member));
        must(zset_add(set, y.member, y.score, 0, NULL));
    }
    return (now_ns() - start) / CYCLES;
}

static int compare_doubles(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* The cycle at every size up to $N (100000), so that it meets whatever boundaries the allocator
 * has. A size's time is the least of several tries, and of many if it would be the worst so far:
 * noise and costs that are paid once do not repeat. */
static void boundary(void) {
    size_t count = member_count(100000), worst_size = 0;
    zset_entry *players = make_players(0, count + 1);
    double *times = allocate(count, sizeof *times), worst = 0;
    zset *set = new_set(NULL);
    for (size_t size = 1; size <= count; size++) {
        add_each(set, &players[size - 1], 1);
        zset_entry x = players[size], y = players[next_random() % size];
        double least = INFINITY;
        for (int tries = 0; tries < 3 || (least > worst && tries < 1000); tries++)
            least = fmin(least, time_cycle(set, x, y));
        if (least > worst) worst = least, worst_size = size;
        times[size - 1] = least;
    }
    qsort(times, count, sizeof *times, compare_doubles);
    report("median ns", times[count / 2]);
    report("worst ns", worst);
    report("worst size", (double)worst_size);
    zset_free(set);
    free(players), free(times);
}

int main(int argc, char **argv) {
    static const bench_case cases[] = {
        {"long-drained", long_drained},
        {"long-trimmed", long_trimmed},
        {"longer-trimmed", longer_trimmed},
        {"mappings", mappings},
        {"trim-to-10", trim_to_10},
        {"trim-to-130000", trim_to_130000},
        {"trim-mixed", trim_mixed},
        {"three-members", three_members},
        {"boundary", boundary},
    };
    return run_case(argc, argv, cases, COUNT_OF(cases));
}
