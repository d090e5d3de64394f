/* interop FILE CURSOR: prints the next ten entries and their cursor, removes the last and saves. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <zset.h>

static void must(zset_status status) {
    if (status == ZSET_OK) return;
    fprintf(stderr, "%s\n", zset_strerror(status));
    exit(1);
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    zset *board;
    zset_member after = zset_text(argv[2]);
    zset_range page;
    zset_entry entries[10];
    char cursor[256];
    size_t count, length;
    must(zset_load(argv[1], NULL, &board));
    must(zset_find_page(board, &after, 10, 0, &page));
    must(zset_read(board, page, 0, entries, 10, &count));
    must(zset_cursor(board, page, 0, cursor, sizeof cursor, &length));
    for (size_t i = 0; i < count; i++)
        printf("%.*s %" PRId64 "\n", (int)entries[i].member.size,
               (const char *)entries[i].member.data, entries[i].score.integer);
    puts(cursor);
    must(zset_remove(board, entries[count - 1].member));
    must(zset_save(board, argv[1]));
    zset_free(board);
    return 0;
}
