#include "support/forged_cursor.h"

#include "model/format.h"
#include "support/require.h"

#include <math.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { CHECK_SIZE = 4, ROOM = 256 };

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/* What a set mixes into its cursors' checksums, as one of its own cursors shows. */
static uint64_t check_mask(const zset *set) {
    char text[ROOM];
    uint8_t bytes[ROOM] = {0};
    size_t length = 0;
    REQUIRE(zset_cursor_at(set, 0, 0, text, sizeof text, &length) == ZSET_OK);
    for (size_t bit = 0; bit < 6 * length; bit++) {
        ptrdiff_t digit = strchr(digits, text[bit / 6]) - digits;
        bytes[bit / 8] |= (uint8_t)((digit >> (5 - bit % 6) & 1) << (7 - bit % 8));
    }
    size_t checked = 6 * length / 8 - CHECK_SIZE;
    return format_get(bytes + checked, CHECK_SIZE) ^ XXH64(bytes, checked, 0);
}

void require_same_gap_before(const zset *set, zset_member cursor, uint32_t flags,
                             zset_status as_page, const zset_range *page) {
    zset_range before;
    REQUIRE(zset_find_page_before(set, cursor, ZSET_ALL, flags, &before) == as_page);
    REQUIRE(as_page != ZSET_OK || (before.first == 0 && before.count == page->first));
}

void require_entry_or_error(const zset *set, zset_member cursor, uint32_t flags,
                            zset_status as_page) {
    zset_entry entry;
    void *buffer = must_allocate(cursor.size);
    zset_status status = zset_cursor_entry(set, cursor, flags, buffer, cursor.size, &entry);
    REQUIRE(status == as_page || (as_page == ZSET_OK && status == ZSET_BAD_CURSOR));
    REQUIRE(status != ZSET_OK || (!isnan(entry.score.real) && entry.member.size < cursor.size));
    free(buffer);
}

zset_status page_after_forgery(const zset *set, zset_member contents, size_t limit, uint32_t flags,
                               zset_range *page) {
    size_t size = contents.size + CHECK_SIZE, length = (8 * size + 5) / 6;
    uint8_t *bytes = memcpy(must_allocate(size + 1), contents.data, contents.size);
    format_put(bytes + contents.size, CHECK_SIZE, XXH64(bytes, contents.size, 0) ^ check_mask(set));

    char *text = must_allocate(length);
    for (size_t i = 0; i < length; i++) {
        unsigned pair = (unsigned)bytes[6 * i / 8] << 8 | bytes[6 * i / 8 + 1];
        text[i] = digits[pair >> (10 - 6 * i % 8) & 63];
    }
    zset_status status = zset_find_page(set, &(zset_member){text, length}, limit, flags, page);
    require_entry_or_error(set, (zset_member){text, length}, flags, status);
    require_same_gap_before(set, (zset_member){text, length}, flags, status, page);
    free(text);
    free(bytes);
    return status;
}
