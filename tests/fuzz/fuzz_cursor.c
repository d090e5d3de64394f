/* Any bytes are rejected as a cursor, or return a full page inside the set: as its text, and again
 * as its contents, behind a good checksum. As a mark, they are rejected or name a rank. */
#include "driver/driver.h"
#include "support/forged_cursor.h"
#include "support/sets.h"

enum { SIZE = 60, PAGE = 5 };

static heap memory;
static zset *sets[4 * KIND_COMBINATIONS];

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    heap_init(&memory);
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        zset_options options = options_of_combination(i / 4);
        if (i / 2 % 2) options = with_records(options);
        options.listpack_entries = i % 2 ? ZSET_LIMIT_ZERO : 0;
        options.allocator = &memory.allocator;
        sets[i] = set_filled(options, SIZE);
    }
    zset_range page;
    zset_member plain = {(uint8_t[CURSOR_HEAD_SIZE]){0}, CURSOR_HEAD_SIZE};
    REQUIRE(page_after_forgery(sets[0], plain, PAGE, 0, &page) == ZSET_OK);
    zset_member three_fields = {(uint8_t[CURSOR_HEAD_SIZE + 16]){0}, CURSOR_HEAD_SIZE + 16};
    REQUIRE(page_after_forgery(sets[2], three_fields, PAGE, 0, &page) == ZSET_OK);
    return 0;
}

static void require_error_or_page(zset_status status, const zset_range *page) {
    if (status == ZSET_BAD_CURSOR || status == ZSET_CURSOR_DIRECTION) return;
    REQUIRE(status == ZSET_OK && page->first <= SIZE);
    REQUIRE(page->count == (SIZE - page->first < PAGE ? SIZE - page->first : PAGE));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    choice_stream input = choices_of_bytes(data, size);
    const zset *set = CHOOSE_FROM(&input, sets);
    uint32_t flags = choose_one_in(&input, 2) ? ZSET_REVERSE : 0;
    zset_member rest = {input.bytes + input.position, size - input.position};

    size_t held = memory.peak = memory.held;
    zset_range page;
    zset_status status = zset_find_page(set, &rest, PAGE, flags, &page);
    require_error_or_page(status, &page);
    require_entry_or_error(set, rest, flags, status);
    require_same_gap_before(set, rest, flags, status, &page);
    require_error_or_page(page_after_forgery(set, rest, PAGE, flags, &page), &page);

    size_t rank = 0;
    status = zset_find_mark(set, rest, flags, &rank);
    REQUIRE(status == ZSET_BAD_CURSOR || (status == ZSET_OK && rank <= SIZE));
    REQUIRE(memory.held == held && memory.peak - held <= size + 64);
    return 0;
}
