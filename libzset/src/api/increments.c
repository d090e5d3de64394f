/* A batch of increments, which is applied whole or not at all.
 *
 * Any of them may overflow, so all are first worked out apart from the set: in a table with a row
 * for each member, or where the cap may come into play, in a rehearsal. The results then go into
 * the set in one transaction, and whatever has expired or been evicted is removed. */
#include "../set/transaction.h"
#include "../set/walk.h"
#include "rehearsal.h"

static void remove_if_present(zset *set, zset_member member, bool has_expired) {
    lookup found;
    set_find_many(set, &member, 1, &found);
    if (found.entry)
        (has_expired ? set_remove_quietly : set_remove_range)(set, set_index_of(set, &found), 1);
}

/* ---- In a table ---- */

typedef struct {
    const zset *set;
    staging rows;
    uint64_t arrivals;
} increment_table;

/* Gives new rows their members' entries. `is_absent` is for each write of the chunk. */
static void find_rows(increment_table *sums, const zset_member *members, const uint64_t *hashes,
                      size_t count, staged **rows, bool *is_absent) {
    zset_member fresh[CHUNK];
    size_t writes[CHUNK], fresh_count = 0;
    for (size_t i = 0; i < count; i++) {
        rows[i] = staging_put(&sums->rows, members[i], hashes[i], &is_absent[i]);
        fresh[fresh_count] = members[i];
        writes[fresh_count] = i;
        fresh_count += is_absent[i];
    }
    if (!fresh_count) return;
    lookup found[CHUNK];
    set_find_many(sums->set, fresh, fresh_count, found);
    for (size_t i = 0; i < fresh_count; i++) {
        item old;
        if (!live_entry(sums->set, &found[i], &old)) continue;
        is_absent[writes[i]] = false;
        rows[writes[i]]->key = old.key;
        member_copy(staged_extras(&sums->rows, rows[writes[i]]),
                    (zset_member){old.extras, sums->rows.layout.fixed_size});
    }
}

INLINE zset_status tally_entry(increment_table *sums, staged *row, bool is_absent, zset_score by) {
    const zset *set = sums->set;
    uint64_t key = 0;
    key_of_score(set_integers(set), by, &key);
    TRY(plan_write(set, !is_absent, row->key, &key, &by, 0));
    if (set->arrival && (is_absent || key != row->key))
        set_store_arrival(set, staged_extras(&sums->rows, row), sums->arrivals++);
    row->key = key;
    return ZSET_OK;
}

static zset_status tally_record(increment_table *sums, staged *row, bool is_absent,
                                const zset_record *record) {
    const zset *set = sums->set;
    const item old = staged_item(&sums->rows, row);
    const bool is_live = !is_absent && !is_overdue(set, &old);
    write_plan plan = {0};
    check_record(set, record, true, plan.keys);
    TRY(plan_record(set, record, true, 0, is_live ? &old : NULL, &plan));
    if (set->arrival && plan.change.reorders && plan.change.entry)
        set_store_arrival(set, plan.fixed, sums->arrivals++);
    row->key = plan.entry.key;
    member_copy(staged_extras(&sums->rows, row), (zset_member){plan.fixed, set->layout.fixed_size});
    if (!set->has_file) return ZSET_OK;
    if (plan.change.entry)
        log_change(journal_of(set), set,
                   &(set_change){.entry = &plan.entry, .payload = is_live ? NULL : &plan.payload});
    else
        log_member_removal(journal_of(set), record->member);
    return ZSET_OK;
}

static zset_status tally_each(increment_table *sums, const batch *all, size_t *failed) {
    const bool is_plain = is_plain_batch(sums->set, all) && !sums->set->has_file;
    for (size_t done = 0, count; done < all->count; done += count) {
        zset_member members[CHUNK];
        uint64_t hashes[CHUNK];
        staged *rows[CHUNK];
        bool is_absent[CHUNK];
        count = batch_members(all, done, members);
        TRY(staging_prepare(&sums->rows, members, count, hashes));
        find_rows(sums, members, hashes, count, rows, is_absent);
        for (size_t i = 0; i < count; i++) {
            zset_score buffer[ZSET_MAX_FIELDS];
            const zset_record record = record_at(all, done + i, buffer);
            zset_status status = is_plain ? tally_entry(sums, rows[i], is_absent[i], *record.score)
                                          : tally_record(sums, rows[i], is_absent[i], &record);
            if (UNLIKELY(status != ZSET_OK)) *failed = done + i;
            TRY(status);
        }
    }
    return ZSET_OK;
}

static zset_status put_result(transaction *puts, const item *entry, bool keeps_payload) {
    const zset_member none = {0};
    lookup found;
    item old;
    set_find(puts->set, entry->member, &found);
    return transaction_put(puts, &found, entry,
                           keeps_payload && live_entry(puts->set, &found, &old) ? NULL : &none);
}

static zset_status put_rows(zset *set, const staging *rows) {
    transaction puts;
    zset_status status = transaction_begin(&puts, set, rows->count);
    for (size_t done = 0, count; status == ZSET_OK && done < rows->count; done += count) {
        zset_member members[CHUNK];
        uint64_t keys[CHUNK];
        count = MIN(rows->count - done, CHUNK);
        for (size_t i = 0; i < count; i++) {
            members[i] = staged_member(&rows->rows[done + i]);
            keys[i] = rows->rows[done + i].key;
        }
        if (!set->is_watched) set_prefetch_writes(set, members, keys, count); /* which would lock */
        for (size_t i = 0; status == ZSET_OK && i < count; i++) {
            const item entry = staged_item(rows, &rows->rows[done + i]);
            if (!is_overdue(set, &entry)) status = put_result(&puts, &entry, true);
        }
    }
    TRY(transaction_end(&puts, status));
    for (size_t i = 0; set->layout.deadlines && i < rows->count; i++) {
        const item entry = staged_item(rows, &rows->rows[i]);
        if (is_overdue(set, &entry)) remove_if_present(set, entry.member, true);
    }
    return ZSET_OK;
}

static zset_status increment_by_tally(zset *set, increment_table *sums, const batch *all,
                                      size_t *failed) {
    entry_layout layout = set->layout;
    layout.payloads = false;
    zset_status status =
        staging_init(&sums->rows, set_allocator(set), layout, MIN(all->count, 1024), all->count);
    TRY(append_logged(set, status == ZSET_OK ? tally_each(sums, all, failed) : status));
    if (set_size(set) || !set->is_plain) {
        status = put_rows(set, &sums->rows);
    } else if ((status = staging_finish(&sums->rows, set)) == ZSET_OK) {
        set->revision++;
    }
    if (status == ZSET_OK) set->arrivals = sums->arrivals;
    return undo_logged(set, status);
}

/* ---- In a rehearsal ---- */

static zset_status put_rehearsed(zset *set, const zset *before, const zset *after) {
    item items[CHUNK];
    transaction puts;
    zset_status status = transaction_begin(&puts, set, set_size(after));
    walk over = walk_upward(after);
    for (size_t count; status == ZSET_OK && (count = walk_next(&over, items));)
        for (size_t i = 0; status == ZSET_OK && i < count; i++)
            if (!is_overdue(set, &items[i]))
                status =
                    put_result(&puts, &items[i], extras_payload(set->layout, items[i].extras).data);
    TRY(transaction_end(&puts, status));

    set->arrivals = after->arrivals;
    over = walk_upward(before);
    for (size_t count; (count = walk_next(&over, items));) {
        for (size_t i = 0; i < count; i++) {
            lookup found;
            set_find_many(after, &items[i].member, 1, &found);
            if (!found.entry) remove_if_present(set, items[i].member, false);
        }
    }
    return ZSET_OK;
}

static zset_status rehearse_and_put(zset *set, const batch *all, const zset *before, zset *after,
                                    size_t *failed) {
    TRY(append_logged(set, rehearse(after, set, all, 0, NULL, failed)));
    return undo_logged(set, put_rehearsed(set, before, after));
}

static zset_status increment_by_rehearsal(zset *set, const batch *all, size_t *failed) {
    zset *before = NULL, *after = NULL;
    zset_status status = rehearsal_set(set, all, &before);
    if (status == ZSET_OK) status = zset_copy(before, &after);
    if (status == ZSET_OK) status = rehearse_and_put(set, all, before, after, failed);
    int error = errno;
    zset_free(before);
    zset_free(after);
    return fail_as(status, error);
}

INTERNAL zset_status write_increments(zset *set, const batch *all, size_t *failed) {
    const bool adds = !all->deadline || *all->deadline > set->records->time;
    if (set->arrival && all->count > MAX_ARRIVALS - set->arrivals) return ZSET_FULL;
    TRY(begin_write(set));
    if (adds && may_evict(set, all->count))
        return end_write(set, increment_by_rehearsal(set, all, failed));
    increment_table sums = {set, .arrivals = set->arrivals};
    zset_status status = increment_by_tally(set, &sums, all, failed);
    staging_free(&sums.rows);
    return end_write(set, status);
}
