/* Cursors with a good checksum and any contents. Their layout is the library's own affair, so those
 * who forge one also require that a plain forgery is accepted, and so notice if it changes. */
#ifndef FORGED_CURSOR_H
#define FORGED_CURSOR_H

#include <zset.h>

/* A byte of options and direction, and a field. Any later fields follow, then the member or the
 * arrival number. */
enum { CURSOR_HEAD_SIZE = 9, CURSOR_BY_ARRIVAL = 1 << 2 };

/* Finds a page of `limit` after the cursor that holds these contents, in a set that is not empty.
 */
zset_status page_after_forgery(const zset *set, zset_member contents, size_t limit, uint32_t flags,
                               zset_range *page);

/* zset_cursor_entry must fail as zset_find_page did, or else yield an entry that a set could hold.
 */
void require_entry_or_error(const zset *set, zset_member cursor, uint32_t flags,
                            zset_status as_page);

/* zset_find_page_before must fail as zset_find_page did, or else end where its `page` starts. */
void require_same_gap_before(const zset *set, zset_member cursor, uint32_t flags,
                             zset_status as_page, const zset_range *page);

#endif
