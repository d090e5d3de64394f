#include "support/forged_cursor.h"

#include "model/format.h"
#include "support/require.h"

#include <math.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { CHECK_SIZE = 4 };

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
    format_put(bytes + contents.size, CHECK_SIZE, XXH64(bytes, contents.size, 0));

    char *text = must_allocate(length);
    for (size_t i = 0; i < length; i++) {
        unsigned pair = (unsigned)bytes[6 * i / 8] << 8 | bytes[6 * i / 8 + 1];
        text[i] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
            [pair >> (10 - 6 * i % 8) & 63];
    }
    zset_status status = zset_find_page(set, &(zset_member){text, length}, limit, flags, page);
    require_entry_or_error(set, (zset_member){text, length}, flags, status);
    free(text);
    free(bytes);
    return status;
}
