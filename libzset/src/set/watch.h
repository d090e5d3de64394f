/* Reading a set as it was, from another thread, while it goes on changing.
 *
 * A capture reads the entries in order, some at a time, under the watch's lock. Its cursor is the
 * last that it has passed. A write takes the lock too, and first notes two things for each capture:
 *
 *     written     each member that has been written since the capture began
 *     originals   the first entry of each member that has changed or left, if the cursor had yet to
 *                 pass it
 *
 * The capture's entries are the set's, less those of written members, merged with the originals:
 *
 *                         cursor
 *     at first    a1 b2 c3  |  d4 e5 f6
 *     now            b2 c3  |     e5 f6 a7 d8      written: a d      originals: d4
 *     to be read               d4 e5 f6
 *
 * So a capture begins in O(1), takes memory only for what changes, and knows neither encoding. A
 * note that no change follows is harmless. The set's own thread needs no lock to read. */
#ifndef ZSET_WATCH_H
#define ZSET_WATCH_H

#include <stdatomic.h>

#include "../os/thread.h"
#include "set.h"

typedef struct capture capture;
typedef struct retired_entries retired_entries;

typedef struct {
    allocator_proxy allocator;
    mutex lock;
    atomic_bool write_has_waited;
    capture *captures;
    retired_entries *retired; /* what captures are still reading of a set that was emptied */
    size_t retired_memory;

    /* Of the members and the payloads, and `entry_bytes` more for each entry. It counts from 0
     * unless watch_count_bytes is called. */
    _Atomic int64_t bytes;
    unsigned entry_bytes;
} set_watch;

struct capture {
    capture *next;
    set_watch *watch;
    const zset *source;
    zset *written, *originals;
    zset_status status; /* of the notes */
    int error;
    bool has_cursor;
    item cursor;
    uint8_t ties[MAX_TIE_SIZE];
    uint8_t *member;
    size_t member_capacity;
};

/* ---- For the set's own thread: watch.c ---- */

INLINE set_watch *watch_of(const zset *set) {
    ASSERT(set->is_watched);
    return (set_watch *)set->pool.memory.allocator;
}

INTERNAL void watch_attach(set_watch *watch, zset *set);
INTERNAL void watch_count_bytes(const zset *set, unsigned entry_bytes);

/* No capture may be left. */
INTERNAL void watch_detach(zset *set);

/* Forgets the captures, whose thread is not in this process. */
INTERNAL void watch_reset_after_fork(set_watch *watch);

/* A write is between these two. `growth` is what one of those below returned, or 0. */
ALWAYS_INLINE set_watch *watch_lock(const zset *set);
ALWAYS_INLINE void watch_unlock(set_watch *watch, int64_t growth);

/* If a note cannot be made, its capture fails. Removing every entry instead passes them to the
 * captures, and leaves the set empty. */
INTERNAL int64_t watch_before_put(const zset *set, const lookup *found, zset_member member,
                                  const zset_member *payload);
INTERNAL int64_t watch_before_removal(zset *set, size_t first, size_t count);

/* For an empty set that a builder is about to fill. Its growth is then watch_bytes_of it. */
INTERNAL void watch_before_fill(zset *set);
INTERNAL int64_t watch_bytes_of(const zset *set);

/* ---- For any thread: capture.c ---- */

/* Call it with the watch's lock held. */
INTERNAL zset_status capture_begin(capture *view, set_watch *watch, const zset *set);
INTERNAL void capture_end(capture *view);

/* Visits the next entries, with the lock held, until `visit` returns false or a few have passed. It
 * sets `is_done` after the last. The first argument of `visit` has the entries' options. */
typedef bool (*capture_visitor)(const zset *set, const item *entry, void *context);
INTERNAL zset_status capture_read(capture *view, capture_visitor visit, void *context,
                                  bool *is_done);

/* With the lock held, before a member is written, or an entry removed. `old` may be NULL. */
INTERNAL void capture_note_put(capture *view, zset_member member, const item *old);
INTERNAL void capture_note_removal(capture *view, const item *old);

#endif
