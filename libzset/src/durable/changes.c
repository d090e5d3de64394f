/* Encoding the changes in a record's body. Each is an effect, which a replay need not decide again.
 */
#include "journal.h"

static void put_logged_place(journal *log, const zset *set, const item *entry) {
    put_place(&log->body, set, has_jobs(set->layout), entry);
}

INTERNAL void log_member_removal(journal *log, zset_member member) {
    stream_put_byte(&log->body, CHANGE_REMOVE);
    put_member(&log->body, member);
}

INTERNAL void log_expiry(journal *log, double time) {
    uint8_t bytes[9] = {CHANGE_EXPIRE};
    store_double(bytes + 1, time);
    stream_put(&log->body, bytes, sizeof bytes);
}

/* The eviction is first, so that a replay is never over the cap. */
INTERNAL void log_change(journal *log, const zset *set, const set_change *what) {
    if (!what->entry) {
        if (what->found->entry) log_member_removal(log, entry_member(what->found->entry));
        return;
    }
    if (what->evicts) log_member_removal(log, what->evicted);
    stream_put_byte(&log->body,
                    what->payload || !set->layout.payloads ? CHANGE_PUT : CHANGE_PUT_PLACE);
    put_logged_place(log, set, what->entry);
    if (what->payload && set->layout.payloads) put_payload(&log->body, *what->payload);
}

INTERNAL void log_removal(journal *log, const zset *set, size_t first, size_t count) {
    item low = set_item_at(set, first);
    if (count == 1) {
        log_member_removal(log, low.member);
    } else if (count == set_size(set)) {
        stream_put_byte(&log->body, CHANGE_CLEAR);
    } else {
        item high = set_item_at(set, first + count - 1);
        stream_put_byte(&log->body, CHANGE_REMOVE_RANGE);
        put_logged_place(log, set, &low);
        put_logged_place(log, set, &high);
    }
}
