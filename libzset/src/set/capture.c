/* The reader's side of a watch, which watch.h describes. */
#include <errno.h>

#include "walk.h"
#include "watch.h"

enum {
    MAX_STEPS = IF_TINY(3, 1024), /* with the lock held */

    /* A mutex is not fair. After a write has had to wait, this lets it in, and many after it. */
    PAUSE_MICROSECONDS = 100,
};

INTERNAL zset_status capture_begin(capture *view, set_watch *watch, const zset *set) {
    *view = (capture){.next = watch->captures, .watch = watch, .source = set};
    TRY(set_create_bare(NULL, (entry_layout){0}, &view->written));
    zset_status status = set_create_bare(NULL, set->layout, &view->originals);
    if (status == ZSET_OK)
        watch->captures = view;
    else
        set_free(view->written);
    return status;
}

INTERNAL void capture_end(capture *view) {
    mutex_lock(&view->watch->lock);
    capture **link = &view->watch->captures;
    while (*link != view) link = &(*link)->next;
    *link = view->next;
    mutex_unlock(&view->watch->lock);
    set_free(view->written);
    set_free(view->originals);
    private_release(view->member, view->member_capacity);
}

/* ---- Notes ---- */

static bool is_ahead(const capture *view, const item *entry) {
    return !view->has_cursor || item_compare(view->originals->layout, entry, &view->cursor) > 0;
}

static void add_note(capture *view, zset *notes, const lookup *absent, const item *entry) {
    zset_member payload = extras_payload(notes->layout, entry->extras);
    view->status = set_put(notes, absent, entry, &payload, true);
    view->error = errno;
}

static void keep_original(capture *view, const item *old) {
    lookup absent;
    set_find_many(view->originals, &old->member, 1, &absent);
    ASSERT(!absent.entry);
    add_note(view, view->originals, &absent, old);
}

INTERNAL void capture_note_put(capture *view, zset_member member, const item *old) {
    lookup found;
    if (view->status != ZSET_OK) return;
    set_find_many(view->written, &member, 1, &found);
    if (found.entry) return;
    /* Keys that ascend are the quickest to add. */
    add_note(view, view->written, &found, &(item){set_size(view->written), view->ties, member});
    if (view->status == ZSET_OK && old && is_ahead(view, old)) keep_original(view, old);
}

INTERNAL void capture_note_removal(capture *view, const item *old) {
    lookup found;
    if (view->status != ZSET_OK || !is_ahead(view, old)) return;
    set_find_many(view->written, &old->member, 1, &found);
    if (!found.entry) keep_original(view, old);
}

/* ---- Reading ---- */

/* The entries of a set that follow the cursor, a chunk at a time. */
typedef struct {
    walk over;
    const zset *skipped; /* the members to pass over, or NULL */
    size_t next, count;
    item items[CHUNK];
    lookup found[CHUNK];
} merge_input;

static void start_input(merge_input *in, const capture *view, const zset *set,
                        const zset *skipped) {
    size_t first =
        view->has_cursor ? set_index_of_gap(set, &(search_key){view->cursor, AFTER_ITEM}) : 0;
    in->over = walk_from(set, first, set_size(set) - first, false);
    in->skipped = skipped && set_size(skipped) ? skipped : NULL;
    in->next = in->count = 0;
}

static void refill_input(merge_input *in) {
    in->next = 0;
    in->count = walk_next(&in->over, in->items);
    if (!in->skipped) return;
    zset_member members[CHUNK];
    for (size_t i = 0; i < in->count; i++) members[i] = in->items[i].member;
    set_find_many(in->skipped, members, in->count, in->found);
}

INLINE const item *peek_input(merge_input *in) {
    if (in->next == in->count && in->over.left) refill_input(in);
    return in->next < in->count ? &in->items[in->next] : NULL;
}

static zset_status move_cursor(capture *view, const item *to) {
    if (to->member.size > view->member_capacity) {
        uint8_t *larger = private_allocate(to->member.size);
        if (!larger) return ZSET_NO_MEMORY;
        private_release(view->member, view->member_capacity);
        view->member = larger;
        view->member_capacity = to->member.size;
    }
    member_copy(view->member, to->member);
    member_copy(view->ties, (zset_member){to->extras, view->originals->layout.tie_size});
    view->cursor = (item){to->key, view->ties, {view->member, to->member.size}};
    view->has_cursor = true;
    return ZSET_OK;
}

/* An original goes before an equal entry, which is a written member's and need not be passed. */
static zset_status merge_some(capture *view, capture_visitor visit, void *context, bool *is_done) {
    const entry_layout layout = view->originals->layout;
    merge_input current, originals;
    start_input(&current, view, view->source, view->written);
    start_input(&originals, view, view->originals, NULL);
    for (unsigned steps = 1;; steps++) {
        const item *entry = peek_input(&current), *original = peek_input(&originals);
        if ((*is_done = !entry && !original)) return ZSET_OK;
        merge_input *in = original && (!entry || item_compare(layout, original, entry) <= 0)
                              ? &originals
                              : &current;
        size_t at = in->next++;
        bool is_skipped = in->skipped && in->found[at].entry;
        bool wants_more = is_skipped || visit(view->source, &in->items[at], context);
        if (!wants_more || steps == MAX_STEPS) return move_cursor(view, &in->items[at]);
    }
}

INTERNAL zset_status capture_read(capture *view, capture_visitor visit, void *context,
                                  bool *is_done) {
    set_watch *watch = view->watch;
    if (atomic_exchange(&watch->write_has_waited, false)) thread_sleep(PAUSE_MICROSECONDS);
    mutex_lock(&watch->lock);
    zset_status status = view->status;
    errno = view->error;
    if (status == ZSET_OK) status = merge_some(view, visit, context, is_done);
    mutex_unlock(&watch->lock);
    return status;
}
