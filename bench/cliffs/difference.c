/* The difference of $N members (1000000) and 1,000 sets of ten, in milliseconds. The control takes
 * the union of the small sets first, and then the difference of two sets.
 *
 *     cc -O2 bench/cliffs/difference.c -I$PREFIX/include $PREFIX/lib/libzset.a -lm
 *     ./a.out */
#include "../common/sets.h"

enum { SMALL_SETS = 1000 };

int main(void) {
    size_t count = member_count(MILLION);
    seed_random();
    zset *sets[1 + SMALL_SETS], *direct, *others, *control;
    const zset *const *inputs = (const zset *const *)sets;
    sets[0] = new_set(NULL);
    for (size_t id = 0; id < count; id++) add_player(sets[0], id);
    for (size_t i = 1; i <= SMALL_SETS; i++) {
        sets[i] = new_set(NULL);
        while (zset_size(sets[i]) < 10) add_player(sets[i], next_random() % (count + 10));
    }

    double start = now_ns();
    must(zset_union(inputs + 1, SMALL_SETS, NULL, ZSET_SUM, &others));
    must(zset_difference((const zset *[]){sets[0], others}, 2, &control));
    report("control", (now_ns() - start) / 1e6);

    start = now_ns();
    must(zset_difference(inputs, 1 + SMALL_SETS, &direct));
    report("difference", (now_ns() - start) / 1e6);

    expect(zset_equal(direct, control), "the same difference both ways");
    zset_free(direct), zset_free(others), zset_free(control);
    for (size_t i = 0; i <= SMALL_SETS; i++) zset_free(sets[i]);
}
