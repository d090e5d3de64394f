/* Holds the library to the model. */
#include "model/format.h"
#include "support/heap.h"
#include "support/require.h"
#include "support/sets.h"

#include <inttypes.h>
#include <stdlib.h>

void require_entry(const zset_entry *entry, const item *expected) {
    REQUIRE(compare_members(entry->member, expected->member) == 0);
    if (!identical_scores(entry->score, expected->score))
        FAIL("the score is {%.17g, %" PRId64 "}, not {%.17g, %" PRId64 "}", entry->score.real,
             entry->score.integer, expected->score.real, expected->score.integer);
}

void require_valid(const zset *set) {
    const char *problem = "";
    if (zset_check(set, &problem) != ZSET_OK) FAIL("zset_check: %s", problem);
}

static void require_options(const zset *set, const zset_options *expected) {
    zset_options options = {.size = sizeof options};
    zset_get_options(set, &options);
    REQUIRE(options.scores == expected->scores);
    REQUIRE(options.members == expected->members);
    REQUIRE(options.descending == expected->descending);
    REQUIRE(options.ties == expected->ties);
    REQUIRE(options.listpack_entries == expected->listpack_entries);
    REQUIRE(options.listpack_value == expected->listpack_value);
    REQUIRE(!expected->allocator || options.allocator == expected->allocator);
}

void require_match(const zset *set, const model *m) {
    require_valid(set);
    require_options(set, &m->options);
    REQUIRE(strcmp(zset_encoding(set), m->is_skiplist ? "skiplist" : "listpack") == 0);
    REQUIRE(zset_size(set) == m->size);

    zset_entry entries[100];
    for (size_t rank = 0, count = 0; rank < m->size; rank += count) {
        zset_range rest = {rank, ZSET_ALL};
        REQUIRE(zset_read(set, rest, 0, entries, COUNT_OF(entries), &count) == ZSET_OK && count);
        for (size_t i = 0; i < count; i++) require_entry(&entries[i], model_at(m, rank + i, 0));
    }
}

void require_read_as_documented(const uint8_t *snapshot, size_t size) {
    heap memory;
    heap_init(&memory);
    model contents;
    zset *set = NULL;
    zset_status expected = format_read(snapshot, size, &contents);
    zset_status status = zset_deserialize(snapshot, size, &memory.allocator, &set);
    if (status != expected)
        FAIL("\"%s\", not \"%s\"", zset_strerror(status), zset_strerror(expected));
    REQUIRE(memory.peak <= format_memory_allowance(size));

    if (status == ZSET_OK) {
        require_match(set, &contents);
        blob again = blob_of_set(set);
        REQUIRE(again.size == size && memcmp(again.bytes, snapshot, size) == 0);
        free(again.bytes);
    }
    zset_free(set);
    model_free(&contents);
    REQUIRE(memory.held == 0);
}
