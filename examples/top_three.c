/* A leaderboard from C:  cc top_three.c $(pkg-config --cflags --libs zset) */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <zset.h>

static void check(zset_status status) {
    if (status == ZSET_OK) return;
    fprintf(stderr, "%s\n", zset_strerror(status));
    exit(EXIT_FAILURE);
}

int main(void) {
    zset_options options = {.size = sizeof options,
                            .scores = ZSET_INTEGER_SCORES,
                            .descending = 1,
                            .ties = ZSET_ARRIVAL_TIES};
    zset *board;
    check(zset_new(&options, &board));
    check(zset_add(board, zset_text("tom"), zset_integer(90), 0, NULL));
    check(zset_add(board, zset_text("jerry"), zset_integer(85), 0, NULL));
    check(zset_add(board, zset_text("spike"), zset_integer(95), 0, NULL));
    check(zset_add(board, zset_text("tyke"), zset_integer(70), 0, NULL));
    check(zset_incr(board, zset_text("jerry"), zset_integer(5), 0, NULL));

    zset_entry top[3];
    size_t count;
    check(zset_read(board, (zset_range){0, 3}, 0, top, 3, &count));
    for (size_t i = 0; i < count; i++)
        printf("%zu. %.*s %" PRId64 "\n", i + 1, (int)top[i].member.size,
               (const char *)top[i].member.data, top[i].score.integer);
    zset_free(board);
    return EXIT_SUCCESS;
}
