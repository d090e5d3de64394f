/* The writer's side of a watch. */
#include "watch.h"

#include "walk.h"

struct retired_entries {
    retired_entries *next;
    zset set;
};

INTERNAL void watch_attach(set_watch *watch, zset *set) {
    *watch = (set_watch){.allocator = {*set_allocator(set), set_allocator(set)}};
    mutex_init(&watch->lock);
    set->pool.memory.allocator = &watch->allocator.copy;
    set->is_watched = true;
    set_update_is_plain(set);
}

/* It was the host that allocated them, so only the set's own thread frees them. */
static void free_retired(set_watch *watch) {
    for (retired_entries **link = &watch->retired, *retired; (retired = *link);) {
        const capture *view = watch->captures;
        while (view && view->source != &retired->set) view = view->next;
        if (view) {
            link = &retired->next;
            continue;
        }
        *link = retired->next;
        watch->retired_memory -= retired->set.pool.memory.held;
        set_release_entries(&retired->set);
        private_release(retired, sizeof *retired);
    }
}

INTERNAL void watch_detach(zset *set) {
    set_watch *watch = watch_of(set);
    ASSERT(!watch->captures);
    free_retired(watch);
    mutex_destroy(&watch->lock);
    set->pool.memory.allocator = watch->allocator.original;
    set->is_watched = false;
    set_update_is_plain(set);
}

INTERNAL void watch_reset_after_fork(set_watch *watch) {
    mutex_init(&watch->lock);
    watch->captures = NULL;
}

ALWAYS_INLINE set_watch *watch_lock(const zset *set) {
    set_watch *watch = watch_of(set);
    if (UNLIKELY(!mutex_try_lock(&watch->lock))) {
        watch->write_has_waited = true;
        mutex_lock(&watch->lock);
    }
    return watch;
}

ALWAYS_INLINE void watch_unlock(set_watch *watch, int64_t growth) {
    if (growth) watch->bytes += growth;
    if (UNLIKELY(watch->retired)) free_retired(watch);
    mutex_unlock(&watch->lock);
}

/* ---- Before a write ---- */

static int64_t bytes_of_entry(const zset *set, const item *entry) {
    return (int64_t)(watch_of(set)->entry_bytes + entry->member.size +
                     extras_payload(set->layout, entry->extras).size);
}

/* Returns the bytes of a range's entries, which the captures are told are leaving. */
static int64_t note_removals(const zset *set, size_t first, size_t count) {
    int64_t bytes = 0;
    item items[CHUNK];
    walk over = walk_from(set, first, count, false);
    for (size_t some; (some = walk_next(&over, items));) {
        for (size_t i = 0; i < some; i++) bytes += bytes_of_entry(set, &items[i]);
        for (capture *view = watch_of(set)->captures; view; view = view->next)
            for (size_t i = 0; view->source == set && i < some; i++)
                capture_note_removal(view, &items[i]);
    }
    return bytes;
}

/* No capture has the set for its source when this is called, so none is told anything. */
INTERNAL int64_t watch_bytes_of(const zset *set) {
    return note_removals(set, 0, set_size(set));
}

INTERNAL void watch_count_bytes(const zset *set, unsigned entry_bytes) {
    set_watch *watch = watch_of(set);
    ASSERT(!watch->captures);
    watch->entry_bytes = entry_bytes;
    watch->bytes = watch_bytes_of(set);
}

INTERNAL int64_t watch_before_put(const zset *set, const lookup *found, zset_member member,
                                  const zset_member *payload) {
    const set_watch *watch = watch_of(set);
    item old = found->entry ? entry_item(found->entry) : (item){0};
    for (capture *view = watch->captures; view; view = view->next)
        if (view->source == set) capture_note_put(view, member, found->entry ? &old : NULL);

    int64_t payload_size = payload ? (int64_t)payload->size : 0;
    if (!found->entry) return (int64_t)(watch->entry_bytes + member.size) + payload_size;
    return payload ? payload_size - (int64_t)extras_payload(set->layout, old.extras).size : 0;
}

/* Moves all the entries out of the set, for its captures to go on reading. */
static void retire_entries(zset *set) {
    set_watch *watch = watch_of(set);
    retired_entries *retired = private_allocate(sizeof *retired);
    for (capture *view = watch->captures; view; view = view->next) {
        if (view->source != set) continue;
        if (retired)
            view->source = &retired->set;
        else
            view->status = ZSET_NO_MEMORY;
    }
    if (!retired) return;
    retired->next = watch->retired;
    watch->retired = retired;
    retired->set = *set;
    if (set->has_lanes) set->list->dict.pool = &retired->set.pool;
    set->pool.classes = NULL;
    set->pool.memory.held = size_of_set(set->has_records);
    watch->retired_memory += retired->set.pool.memory.held -= set->pool.memory.held;
    set->pack = NULL;
    set->has_lanes = false;
}

INTERNAL void watch_before_fill(zset *set) {
    if (watch_of(set)->captures) retire_entries(set);
}

INTERNAL int64_t watch_before_removal(zset *set, size_t first, size_t count) {
    if (count < set_size(set)) return -note_removals(set, first, count);
    if (watch_of(set)->captures) retire_entries(set);
    return -watch_of(set)->bytes;
}
