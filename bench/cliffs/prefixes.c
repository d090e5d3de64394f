/* Adds and lex searches among $N members (100000) with equal scores and a long common prefix, in
 * nanoseconds. The control has the same members with their bytes reversed, so they differ early.
 *
 *     cc -O2 bench/cliffs/prefixes.c -I$PREFIX/include $PREFIX/lib/libzset.a -lm
 *     ./a.out 30|60|100|200|urls */
#include <math.h>

#include "../common/sets.h"

enum { SUFFIX_SIZE = 16, TRIES = 3 };

static size_t prefix_size;

static size_t write_prefixed(char *out, uint32_t id) {
    for (size_t i = 0; i < prefix_size; i++) out[i] = (char)('a' + i % 26);
    write_digits(out + prefix_size, mix(id), 16, SUFFIX_SIZE);
    return prefix_size + SUFFIX_SIZE;
}

/* Members in random order, followed by their bytes in that order. */
static zset_member *make_members(size_t (*generate)(char *, uint32_t), size_t max_size,
                                 size_t count) {
    zset_member *members = allocate(count, sizeof *members + max_size);
    uint32_t *ids = shuffled_ids(0, count);
    char *bytes = (char *)(members + count);
    for (size_t i = 0; i < count; i++) {
        members[i] = (zset_member){bytes, generate(bytes, ids[i])};
        bytes += members[i].size;
    }
    free(ids);
    return members;
}

static void reverse_each(zset_member *members, size_t count) {
    char *bytes = (char *)(members + count);
    for (size_t i = 0; i < count; bytes += members[i++].size) {
        for (char *low = bytes, *high = bytes + members[i].size - 1; low < high; low++, high--) {
            char byte = *low;
            *low = *high;
            *high = byte;
        }
    }
}

typedef struct {
    double add, search;
} timings;

/* Lowers `least` to this try's times. */
static void time_calls(const zset_member *added, const zset_member *asked, size_t count,
                       timings *least) {
    zset *set = new_set(NULL);
    double start = now_ns();
    for (size_t i = 0; i < count; i++) must(zset_add(set, added[i], zset_real(0), 0, NULL));
    least->add = fmin(least->add, (now_ns() - start) / (double)count);

    size_t ranks = 0;
    start = now_ns();
    for (size_t i = 0; i < count; i++) {
        zset_range range;
        must(zset_find_lex(set, &asked[i], NULL, 0, &range));
        ranks += range.first;
    }
    least->search = fmin(least->search, (now_ns() - start) / (double)count);
    expect(ranks == count * (count - 1) / 2, "the ranks to add up");
    zset_free(set);
}

static void compare(size_t (*generate)(char *, uint32_t), size_t max_size) {
    size_t count = member_count(100000);
    zset_member *added = make_members(generate, max_size, count);
    zset_member *asked = make_members(generate, max_size, count);
    timings shared = {INFINITY, INFINITY}, control = shared;
    for (int i = 0; i < 2 * TRIES; i++) {
        time_calls(added, asked, count, i % 2 ? &control : &shared);
        reverse_each(added, count);
        reverse_each(asked, count);
    }
    report("add", shared.add);
    report("add control", control.add);
    report("search", shared.search);
    report("search control", control.search);
    free(added), free(asked);
}

int main(int argc, char **argv) {
    static const char *const cases[] = {"30", "60", "100", "200", "urls"};
    const char *name =
        cases[choose("The argument", argc == 2 ? argv[1] : "", cases, COUNT_OF(cases))];
    seed_random();
    prefix_size = strtoul(name, NULL, 10);
    if (prefix_size)
        compare(write_prefixed, prefix_size + SUFFIX_SIZE);
    else
        compare(write_url, MAX_URL_SIZE);
}
