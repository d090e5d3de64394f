/* A million-player leaderboard or, given a file, its most frequent words. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <zset.h>

enum { PLAYERS = 1000000, NAME_SIZE = 16, DEEP_RANK = 900000, PAGE = 10 };

static void must(zset_status status) {
    if (status == ZSET_OK) return;
    fprintf(stderr, "demo: %s\n", zset_strerror(status));
    exit(1);
}

static void print_page(const zset *set, size_t first, size_t limit) {
    zset_entry entries[PAGE];
    size_t count;
    must(zset_read(set, (zset_range){first, limit}, 0, entries, PAGE, &count));
    for (size_t i = 0; i < count; i++)
        printf("%7zu. %.*s %.0f\n", first + i + 1, (int)entries[i].member.size,
               (const char *)entries[i].member.data, entries[i].score.real);
}

static double seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static void play(zset *board) {
    static char names[PLAYERS][NAME_SIZE];
    for (int i = 0; i < PLAYERS; i++) snprintf(names[i], NAME_SIZE, "player:%07d", i);

    size_t rank;
    int64_t random = 1;
    double start = seconds();
    for (int i = 0; i < PLAYERS; i++) {
        random = random * 48271 % 2147483647;
        must(zset_add(board, zset_text(names[i]), zset_integer(random % 10000000), 0, NULL));
    }
    double added = seconds();
    for (int i = 0; i < PLAYERS; i++) must(zset_rank(board, zset_text(names[i]), 0, &rank));
    double ranked = seconds();

    print_page(board, 0, PAGE);
    must(zset_rank(board, zset_text(names[42]), 0, &rank));
    printf("%s is number %zu of %zu\n", names[42], rank + 1, zset_size(board));
    print_page(board, DEEP_RANK, 3);
    printf("%.1f million adds and %.1f million ranks a second\n", 1 / (added - start),
           1 / (ranked - added));
}

static void count_words(zset *counts, FILE *file) {
    char *word = NULL;
    size_t size = 0, capacity = 0;
    for (int byte = 0; byte != EOF;) {
        byte = getc(file);
        int lower = byte | 0x20;
        if (lower >= 'a' && lower <= 'z') {
            if (size == capacity) {
                char *larger = realloc(word, capacity = 2 * capacity + 64);
                must(larger ? ZSET_OK : ZSET_NO_MEMORY);
                word = larger;
            }
            word[size++] = (char)lower;
        } else if (size) {
            must(zset_incr(counts, (zset_member){word, size}, zset_integer(1), 0, NULL));
            size = 0;
        }
    }
    free(word);
    print_page(counts, 0, PAGE);
}

int main(int argc, char **argv) {
    zset *set;
    must(zset_new(&(zset_options){.size = sizeof(zset_options), .descending = 1}, &set));
    if (argc < 2) {
        play(set);
    } else {
        FILE *file = fopen(argv[1], "rb");
        if (file) count_words(set, file);
        if (!file || ferror(file)) {
            perror(argv[1]);
            exit(1);
        }
        fclose(file);
    }
    zset_free(set);
    return 0;
}
