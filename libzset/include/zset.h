/* libzset: Redis's sorted set as a library. This header is the C manual.
 *
 * A set maps unique members (byte strings) to scores and keeps them in order. Every query has two
 * steps: a zset_find_* call turns it into a range of ranks, in O(log n), and zset_read or
 * zset_remove_range acts on that range. Popping is one after the other. Without its error checks,
 * this prints the players who have 90 points or more, best first:
 *
 *     zset *board;
 *     zset_new(&(zset_options){.size = sizeof(zset_options), .descending = 1}, &board);
 *     zset_add(board, zset_text("tom"), zset_real(90), 0, NULL);
 *     zset_incr(board, zset_text("jerry"), zset_real(95), 0, NULL);
 *
 *     zset_range range;
 *     zset_entry top[10];
 *     size_t count;
 *     zset_find_scores(board, zset_real(90), zset_real(INFINITY), 0, &range);
 *     zset_read(board, range, 0, top, 10, &count);
 *     for (size_t i = 0; i < count; i++)
 *         printf("%.*s\n", (int)top[i].member.size, (const char *)top[i].member.data);
 *     zset_free(board);
 *
 * Errors     A call that fails changes nothing and, unless it says so, writes no output. The
 *            library never aborts, prints or exits. Removal never fails for memory. A call
 *            that makes a skiplist asks the system for a hash key, and so can return ZSET_SYSTEM.
 * Lifetimes  Arguments are not kept after a call. A member that is read is borrowed from the set
 *            until the next write that changes the set in any way; it may be passed to a write that
 *            takes a single member.
 * Threads    Calls that take a const set write nothing to it, so any number of threads may read at
 *            once. A write needs the set to itself. Only zset_begin_save and durable sets start a
 *            thread, which blocks all signals and never calls a set's allocator.
 * Pointers   Must be valid, except where a call allows NULL. An array of 0 items may be NULL.
 * Paths      Are UTF-8 on Windows, where a file that is replaced takes its folder's permissions.
 * Versions   zset_options and zset_geo_query start with their `size`, and later versions add fields
 *            at the end, where 0 means the old behaviour. A `size` of 0 stands for 1.0's.
 * Costs      Are expected costs, for a set of n members and a result of k. A listpack's calls are
 *            O(n), but a set of more than ZSET_MAX_LISTPACK_ENTRIES is never one. */
#ifndef ZSET_H
#define ZSET_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Define ZSET_API as empty to compile the library into a host without exporting it. */
#ifndef ZSET_API
#if defined(__GNUC__) && !defined(_WIN32)
#define ZSET_API __attribute__((visibility("default")))
#else
#define ZSET_API
#endif
#endif

#define ZSET_VERSION "1.1.0"

#define ZSET_MAX_MEMBERS 2147483647
#define ZSET_MAX_MEMBER_SIZE 536870912  /* 512 MiB */
#define ZSET_MAX_LISTPACK_ENTRIES 1024  /* whatever a set's options say. Since 1.1 */
#define ZSET_MAX_PAYLOAD_SIZE 536870912 /* Since 1.1 */
#define ZSET_MAX_FIELDS 8               /* of a score. Since 1.1 */
#define ZSET_ALL SIZE_MAX               /* as a count or a limit */

/* The ZSET_VERSION of the library that is running. */
ZSET_API const char *zset_version(void);

/* ---- Statuses ------------------------------------------------------------------------------- */

typedef int32_t zset_status;
enum {
    ZSET_OK = 0,
    ZSET_NOT_FOUND = 1,
    ZSET_SKIPPED = 2, /* a flag or the cap stopped an increment */
    ZSET_NO_MEMORY = 3,
    ZSET_SYSTEM = 4, /* a system call failed; errno says why */
    ZSET_SHORT_BUFFER = 5,
    ZSET_CORRUPT = 6,     /* zset_check found a broken invariant */
    ZSET_MOUNT_POINT = 7, /* zset_save cannot replace a bind-mounted file; errno is EBUSY */
    ZSET_LOCKED = 8,      /* a durable set has the file open; errno is EWOULDBLOCK */
    ZSET_FORKED = 9,      /* the file or the save is the parent process's; errno is EWOULDBLOCK */

    ZSET_BAD_OPTIONS = 10,
    ZSET_BAD_FLAGS = 11,      /* a flag that the call does not take */
    ZSET_CLASHING_FLAGS = 12, /* NX with XX, GT or LT; GT with LT */
    ZSET_FULL = 13,           /* past ZSET_MAX_MEMBERS */
    ZSET_UNEQUAL_LENGTHS = 14,

    ZSET_NAN = 20,
    ZSET_INEXACT = 21,   /* an integer past 2^53 in a float set */
    ZSET_NOT_WHOLE = 22, /* a fraction or an infinity in an integer set */
    ZSET_OVERFLOW = 23,  /* past 64 bits in an integer set */
    ZSET_BAD_SCORE = 24, /* both fields of a zset_score are set */

    ZSET_WRONG_MEMBER_KIND = 30,
    ZSET_MEMBER_TOO_LONG = 31,

    ZSET_LEX_UNEQUAL_SCORES = 40,
    ZSET_LEX_ARRIVAL_TIES = 41,
    ZSET_EMPTY_PAGE = 42,
    ZSET_BAD_CURSOR = 43,
    ZSET_CURSOR_DIRECTION = 44,
    ZSET_CLASHING_BOUNDS = 45, /* a prefix with a min or a max */
    ZSET_BAD_STEP = 46,

    ZSET_NO_INPUTS = 50,
    ZSET_MIXED_KINDS = 51,
    ZSET_BAD_AGGREGATE = 52,

    ZSET_BAD_COORDINATES = 60,
    ZSET_BAD_UNIT = 61,
    ZSET_BAD_DISTANCE = 62, /* a radius, width or height that is negative or NaN */
    ZSET_BAD_POLYGON = 63,
    ZSET_BAD_GEO_QUERY = 64, /* an unknown shape, no centre or two */
    ZSET_NOT_A_PLACE = 65,   /* the member's score is no geohash */
    ZSET_INCOMPLETE_CENTRE = 66,
    ZSET_INCOMPLETE_BOX = 67,
    ZSET_CLASHING_SHAPES = 68,
    ZSET_NO_SHAPE = 69,

    ZSET_NOT_A_SNAPSHOT = 70,
    ZSET_SNAPSHOT_TRUNCATED = 71,
    ZSET_SNAPSHOT_DAMAGED = 72,
    ZSET_SNAPSHOT_TOO_NEW = 73,
    ZSET_JOURNAL_DAMAGED = 74,
    ZSET_FILE_FAILED = 75, /* an earlier sync or clear failed; errno says why */
    ZSET_DURABLE = 76,     /* a durable set could not log what the call would change */

    ZSET_WRONG_FIELD_COUNT = 80, /* a score, an increment or a bound has too few or too many */
    ZSET_SEVERAL_FIELDS = 81,    /* GEO and ZSET_COUNT need scores of one field */
    ZSET_NO_PAYLOADS = 82,       /* the set lacks that option */
    ZSET_PAYLOAD_TOO_LONG = 83,
    ZSET_MIXED_PAYLOADS = 84, /* strings in one input, and bytes in another */
    ZSET_NO_EXPIRY = 85,      /* the set lacks the ttl option */
    ZSET_BAD_TIME = 86,       /* a deadline that is NaN, or a time that is not finite */
    ZSET_NO_TIME = 87,        /* a write needs the set's time, and zset_expire has not given one */
    ZSET_MIXED_CLOCKS = 88,
    ZSET_NO_TOTALS = 89,      /* zset_keep_totals has not been called */
    ZSET_CLASHING_RANKS = 90, /* DENSE with SHARED */
    ZSET_BAD_WEIGHT = 91,     /* a weighted draw from scores that are negative or infinite */

    ZSET_OTHER_SCORES = 100, /* zset_open: the file's option differs from the one given */
    ZSET_OTHER_MEMBERS = 101,
    ZSET_OTHER_DESCENDING = 102,
    ZSET_OTHER_TIES = 103,
    ZSET_OTHER_LISTPACK_ENTRIES = 104,
    ZSET_OTHER_LISTPACK_VALUE = 105,
    ZSET_OTHER_TTL = 106,
    ZSET_OTHER_PAYLOADS = 107,
    ZSET_OTHER_CLOCK = 108, /* the file's set has a clock of its own, and none was given */
    ZSET_OVER_CAP = 109,    /* the file's set is larger than the max_size given */

    ZSET_NOT_A_QUEUE = 120,
    ZSET_QUEUE_FILE = 121, /* zset_open: the file is a queue's */
    ZSET_BAD_DUE_TIME = 122,
    ZSET_BAD_LEASE = 123
};

/* A static sentence that names the cause. */
ZSET_API const char *zset_strerror(zset_status status);

/* ---- Values --------------------------------------------------------------------------------- */

typedef struct zset zset;

/* Any bytes; not NUL-terminated. `data` may be NULL when `size` is 0. */
typedef struct {
    const void *data;
    size_t size;
} zset_member;

/* One field is 0. Either field suits either kind of set, if the value fits it exactly; results
 * use the set's kind. */
typedef struct {
    double real;
    int64_t integer;
} zset_score;

typedef struct {
    zset_member member;
    zset_score score;
} zset_entry;

/* `count` ranks from `first`, which counts from 0. It is clamped to the set. */
typedef struct {
    size_t first, count;
} zset_range;

typedef int32_t zset_outcome;
enum { ZSET_UNCHANGED = 0, ZSET_ADDED = 1, ZSET_UPDATED = 2 };

/* Each call lists the flags it takes; any other is ZSET_BAD_FLAGS. */
enum {
    ZSET_NX = 1 << 0,      /* only add */
    ZSET_XX = 1 << 1,      /* only update */
    ZSET_GT = 1 << 2,      /* update only to a greater score */
    ZSET_LT = 1 << 3,      /* update only to a lesser score */
    ZSET_REVERSE = 1 << 4, /* ranks count, and entries come, from the other end */
    ZSET_SHARED = 1 << 5,  /* equal scores share the first one's rank: 0, 1, 1, 3 */
    ZSET_EXCLUDE_MIN = 1 << 6,
    ZSET_EXCLUDE_MAX = 1 << 7,
    ZSET_REPLACE = 1 << 8,   /* a sample may repeat members */
    ZSET_DENSE = 1 << 9,     /* a rank counts the distinct scores ahead: 0, 1, 1, 2. Since 1.1 */
    ZSET_WEIGHTED = 1 << 10, /* a sample draws in proportion to the score. Since 1.1 */
    ZSET_NO_SYNC = 1 << 11,  /* writes do not wait for the disk. Since 1.1 */
    ZSET_AT = 1 << 12        /* a job's time is a Unix time, not a delay. Since 1.1 */
};

static inline zset_member zset_text(const char *text) {
    zset_member member = {text, strlen(text)};
    return member;
}

static inline zset_score zset_real(double value) {
    zset_score score = {value, 0};
    return score;
}

static inline zset_score zset_integer(int64_t value) {
    zset_score score = {0, value};
    return score;
}

/* An integer member is 8 bytes, big-endian, with the sign bit flipped, so that it orders by
 * value. The packed member points into `bytes`. */
ZSET_API zset_member zset_pack_integer(int64_t value, unsigned char bytes[8]);
ZSET_API int64_t zset_unpack_integer(zset_member member);

/* ---- Making a set --------------------------------------------------------------------------- */

/* `allocate` returns memory aligned to 8 bytes or more, or NULL; `release` is told the size that
 * was asked for. Neither may call back into the set. Reads that need scratch memory (algebra,
 * samples, searches, cursors, snapshots) use it too, from whichever thread is reading. */
typedef struct {
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *memory, size_t size);
    void *context;
} zset_allocator;

enum { ZSET_FLOAT_SCORES = 0, ZSET_INTEGER_SCORES = 1 };
enum { ZSET_STRING_MEMBERS = 0, ZSET_BYTES_MEMBERS = 1, ZSET_INTEGER_MEMBERS = 2 };
enum { ZSET_MEMBER_TIES = 0, ZSET_ARRIVAL_TIES = 1 };
enum { ZSET_LIMIT_ZERO = -1 }; /* a listpack limit of 0, since 0 itself means the default */

enum { ZSET_WITHOUT_PAYLOADS = 0, ZSET_STRING_PAYLOADS = 1, ZSET_BYTES_PAYLOADS = 2 };

/* A field of a score, after the first. */
typedef struct {
    int32_t scores, descending;
} zset_field;

/* A zero field means the default. */
typedef struct {
    size_t size;     /* sizeof(zset_options) */
    int32_t scores;  /* doubles, or exact signed 64-bit integers */
    int32_t members; /* strings and bytes are alike in C; integer members are packed */
    int32_t descending;
    int32_t ties;             /* equal scores order by member, or by who reached the score first */
    int32_t listpack_entries; /* 128: a set is a listpack up to this many members, */
    int32_t listpack_value;   /* 64: none of them longer than this many bytes */

    /* Not copied: it must outlive the set and every set or result made from it. */
    const zset_allocator *allocator;

    /* Since 1.1. "Records", below, describes these. */
    double ttl;        /* above 0, or INFINITY; 0 allows no expiry */
    int64_t max_size;  /* 0 is no cap */
    int32_t payloads;  /* strings and bytes are alike in C */
    int32_t own_clock; /* with a ttl: its times are not the system's. Only recorded and compared */
    int64_t more_field_count; /* up to ZSET_MAX_FIELDS - 1 */
    zset_field more_fields[ZSET_MAX_FIELDS - 1];
} zset_options;

/* `options` may be NULL. O(1). */
ZSET_API zset_status zset_new(const zset_options *options, zset **set);

/* A compact copy with the same options and order. O(n). */
ZSET_API zset_status zset_copy(const zset *set, zset **copy);

/* Removes every member and starts afresh as a listpack. */
ZSET_API void zset_clear(zset *set);

/* `set` may be NULL. It first waits for the set's running saves, and closes its file. */
ZSET_API void zset_free(zset *set);

/* Fills in the options in force, as zset_new takes them. Set `options->size` first: nothing is
 * written past it, and it is lowered if the library's struct is the smaller. */
ZSET_API void zset_get_options(const zset *set, zset_options *options);

/* Relabels string members as bytes, or bytes as strings. Integer members stay what they are:
 * ZSET_WRONG_MEMBER_KIND. A durable set keeps its file's label: ZSET_DURABLE. O(1). */
ZSET_API zset_status zset_cast_members(zset *set, int32_t members);

/* The same for payloads: ZSET_NO_PAYLOADS if the set has none. Since 1.1. */
ZSET_API zset_status zset_cast_payloads(zset *set, int32_t payloads);

/* Changes that option, as when a loaded set gets a clock. Without a ttl, or in a durable set, it
 * stays as it is. Since 1.1. */
ZSET_API void zset_set_own_clock(zset *set, int32_t own_clock);

/* ---- Single members ------------------------------------------------------------------------- */

/* Adds a member or sets its score. Flags: NX, XX, GT, LT. `outcome` may be NULL. O(log n). */
ZSET_API zset_status zset_add(zset *set, zset_member member, zset_score score, uint32_t flags,
                              zset_outcome *outcome);

/* Adds `by` to a score; an absent member starts from 0. Flags: NX, XX, GT, LT, and ZSET_SKIPPED
 * if one stops it. `result` may be NULL. O(log n). */
ZSET_API zset_status zset_incr(zset *set, zset_member member, zset_score by, uint32_t flags,
                               zset_score *result);

/* Returns the status and the `result` that zset_incr would, but writes nothing to the set. Until
 * the set changes, zset_incr can differ only by running out of room. O(1). Since 1.1. */
ZSET_API zset_status zset_incr_preview(const zset *set, zset_member member, zset_score by,
                                       uint32_t flags, zset_score *result);

/* These three return ZSET_NOT_FOUND for an absent member. Removing and ranking are O(log n), and
 * getting is O(1). Flags: REVERSE, SHARED, DENSE. */
ZSET_API zset_status zset_remove(zset *set, zset_member member);
ZSET_API zset_status zset_get(const zset *set, zset_member member, zset_score *score);
ZSET_API zset_status zset_rank(const zset *set, zset_member member, uint32_t flags, size_t *rank);

/* Removes the entry that zset_find_min or zset_find_max names, after copying its member into
 * `buffer`, where `entry->member` then points. ZSET_SHORT_BUFFER removes nothing, and leaves the
 * size that is needed in `entry->member.size`. O(log n). */
ZSET_API zset_status zset_pop_min(zset *set, void *buffer, size_t capacity, zset_entry *entry);
ZSET_API zset_status zset_pop_max(zset *set, void *buffer, size_t capacity, zset_entry *entry);

/* ---- Batches: the same answers as single calls, with their cache misses overlapped ---------- */

/* The whole batch is validated first; only running out of room can leave it part applied, and then
 * the counts say how much. Its members must not be borrowed from `set`. Flags: NX, XX, GT, LT.
 * `added` and `updated` may be NULL. O(k log n). */
ZSET_API zset_status zset_add_many(zset *set, const zset_entry *entries, size_t count,
                                   uint32_t flags, size_t *added, size_t *updated);

/* zset_add_many, which also sets `done` (unless NULL), whatever the status, to how many leading
 * entries were applied, unchanged ones included. After ZSET_NO_MEMORY, free some and resume from
 * there. Since 1.1. */
ZSET_API zset_status zset_add_batch(zset *set, const zset_entry *entries, size_t count,
                                    uint32_t flags, size_t *added, size_t *updated, size_t *done);

/* Validates a batch as zset_add_many does. It returns the error of the first invalid entry, and
 * only then sets `index` (which may be NULL) to that entry's. Call it after a batch has failed, to
 * say where; ZSET_OK then means that no entry was the cause. O(k). Since 1.1. */
ZSET_API zset_status zset_validate_entries(const zset *set, const zset_entry *entries, size_t count,
                                           size_t *index);

/* Sets found[i] to 1 and scores[i] to the score of members[i], or both to 0. O(k). */
ZSET_API zset_status zset_get_many(const zset *set, const zset_member *members, size_t count,
                                   zset_score *scores, uint8_t *found);

/* ---- Finding a range of ranks: all O(log n) --------------------------------------------------
 * A range found with ZSET_REVERSE counts from the other end: read or remove it with that flag. */

/* Scores from `min` to `max`, which are the lower and the higher bound in any direction. Any
 * value but NaN is a bound, and compares exactly. Flags: EXCLUDE_MIN, EXCLUDE_MAX, REVERSE. */
ZSET_API zset_status zset_find_scores(const zset *set, zset_score min, zset_score max,
                                      uint32_t flags, zset_range *range);

/* Members from `min` to `max`; NULL is an open end. All scores must be equal and ties by member.
 * Flags: EXCLUDE_MIN, EXCLUDE_MAX, REVERSE. */
ZSET_API zset_status zset_find_lex(const zset *set, const zset_member *min, const zset_member *max,
                                   uint32_t flags, zset_range *range);

/* Members that start with `prefix`, on the same terms; not for integer members. Flags: REVERSE. */
ZSET_API zset_status zset_find_prefix(const zset *set, zset_member prefix, uint32_t flags,
                                      zset_range *range);

/* zset_find_prefix if `prefix` is not NULL, or else zset_find_lex, with that call's flags. A prefix
 * with a `min` or a `max` is ZSET_CLASHING_BOUNDS. Since 1.1. */
ZSET_API zset_status zset_find_members(const zset *set, const zset_member *min,
                                       const zset_member *max, const zset_member *prefix,
                                       uint32_t flags, zset_range *range);

/* The one entry with the lowest or the highest score, or ZSET_NOT_FOUND. Among equals it is the
 * smallest and the greatest member, or with arrival ties the earliest. */
ZSET_API zset_status zset_find_min(const zset *set, zset_range *range);
ZSET_API zset_status zset_find_max(const zset *set, zset_range *range);

/* A member and `each_side` neighbours before and after it, or ZSET_NOT_FOUND. The window slides
 * at either end of the set to stay full. Flags: REVERSE. */
ZSET_API zset_status zset_find_around(const zset *set, zset_member member, size_t each_side,
                                      uint32_t flags, zset_range *range);

/* Up to `limit` (not 0) entries that follow the cursor `after`, or the first ones if it is NULL.
 * Flags: REVERSE, which must match the cursor's. */
ZSET_API zset_status zset_find_page(const zset *set, const zset_member *after, size_t limit,
                                    uint32_t flags, zset_range *range);

/* Writes the cursor that follows `page` into `text`, URL-safe and NUL-terminated, and its length
 * into `length`. It stays valid across writes, for this set, its copies and its snapshots.
 * ZSET_NOT_FOUND if the page is empty or nothing follows it. ZSET_SHORT_BUFFER, with `length` set,
 * unless `capacity` is greater than that. Flags: REVERSE. */
ZSET_API zset_status zset_cursor(const zset *set, zset_range page, uint32_t flags, char *text,
                                 size_t capacity, size_t *length);

/* A cursor marks the gap just after an entry. This finds up to `limit` (not 0) entries that precede
 * one, and is otherwise as zset_find_page. Since 1.1. */
ZSET_API zset_status zset_find_page_before(const zset *set, zset_member before, size_t limit,
                                           uint32_t flags, zset_range *range);

/* As zset_cursor, for the gap just after the entry at `rank`, even the last one; ZSET_NOT_FOUND if
 * there is no such rank. The gap ahead of a page is that after `page.first - 1`, which is not found
 * for a page that nothing precedes. Since 1.1. */
ZSET_API zset_status zset_cursor_at(const zset *set, size_t rank, uint32_t flags, char *text,
                                    size_t capacity, size_t *length);

/* Decodes a cursor into the entry that it follows, for paging through a copy of the set that is
 * stored elsewhere. `set` supplies only its options, so it may be empty. The cursor is checked as
 * in zset_find_page. `entry->member` points into `buffer`, whose `capacity` must be at least
 * `cursor.size`, or it is ZSET_SHORT_BUFFER. With arrival ties a cursor holds no member, and that
 * is empty. Flags: REVERSE, which must match the cursor's. O(its length). Since 1.1. */
ZSET_API zset_status zset_cursor_entry(const zset *set, zset_member cursor, uint32_t flags,
                                       void *buffer, size_t capacity, zset_entry *entry);

/* What is left of `range` after skipping `offset` ranks, up to `limit` of them. O(1). */
ZSET_API zset_range zset_slice(zset_range range, size_t offset, size_t limit);

/* ---- Acting on a range: all O(log n + k) ---------------------------------------------------- */

/* Reads up to `capacity` entries, and sets `count` to how many. Flags: REVERSE. */
ZSET_API zset_status zset_read(const zset *set, zset_range range, uint32_t flags,
                               zset_entry *entries, size_t capacity, size_t *count);

/* The rank of each entry that zset_read would read. Flags: REVERSE, SHARED, DENSE. */
ZSET_API zset_status zset_read_ranks(const zset *set, zset_range range, uint32_t flags,
                                     size_t *ranks, size_t capacity, size_t *count);

/* Calls `visit`, which must not write to the set, on each entry. The first status it returns other
 * than ZSET_OK ends the walk and is returned. Flags: REVERSE. */
typedef zset_status (*zset_visitor)(void *context, const zset_entry *entry);
ZSET_API zset_status zset_each(const zset *set, zset_range range, uint32_t flags,
                               zset_visitor visit, void *context);

/* Flags: REVERSE. `removed` may be NULL. To trim a set to `size`, remove {size, ZSET_ALL}. */
ZSET_API zset_status zset_remove_range(zset *set, zset_range range, uint32_t flags,
                                       size_t *removed);

/* Removes the first rank of a range, and every `step`th after it, in one write. A step of 0 is
 * ZSET_BAD_STEP. O(k log n). Since 1.1. */
ZSET_API zset_status zset_remove_every(zset *set, zset_range range, size_t step, uint32_t flags,
                                       size_t *removed);

/* ---- Records: several fields, payloads, deadlines and a cap. All since 1.1 ---------------------
 * These options are read only if `size` is set: 0 stands for 1.0's struct, which ends before them.
 *
 * Fields     With `more_fields`, a score is an array. Scores compare field by field, and a field
 *            whose `descending` differs from the first one's compares the other way round. "Lower",
 *            "greater", `min` and `max` all mean that order, and equal scores agree in every field.
 *            The calls above that return one zset_score return the first field, and those that take
 *            one as an increment or a bound apply it to the first field. zset_add and zset_add_many
 *            return ZSET_WRONG_FIELD_COUNT.
 * Payloads   Each member may carry one, of any bytes. It has no part in the order or in zset_equal.
 *            A payload that is read is borrowed as a member is.
 * Expiry     With a `ttl`, each member has a deadline, which may be INFINITY. The library has no
 *            clock: zset_expire tells a set the time, and removes the members that are due. Call it
 *            before any call that must not see them. A write that no flag stops, even of the same
 *            score, sets the deadline to its own, or else to the set's time plus its `ttl`. If it
 *            has none and that is INFINITY, the deadline stays. A deadline that is not after the
 *            set's time makes the member expire at once: the write has its usual outcome and
 *            result, but the member is absent afterwards, and the cap drops nobody.
 * A cap      A write that adds a member to a set of `max_size` drops the last in the set's
 *            order. If that would be the new member, nothing changes, as if a flag had stopped it.
 *
 * A write that changes only a payload or a deadline is ZSET_UNCHANGED, and keeps the member's
 * place. zset_add, zset_incr and the other writes above obey the ttl and the cap, and keep a
 * payload. */

typedef struct {
    zset_member member;
    const zset_score *score;
    size_t field_count;         /* of `score` */
    const zset_member *payload; /* NULL keeps the old one */
    const double *deadline;     /* NULL for the set's rule */
} zset_record;

/* 1, or more with `more_fields`. */
ZSET_API size_t zset_field_count(const zset *set);

/* These are zset_add, zset_incr, zset_incr_preview, zset_add_batch and zset_validate_entries, for
 * records. An increment has every field, or only the first; `result` gets every field. A record's
 * member and payload may be borrowed from the set, but not in a batch. */
ZSET_API zset_status zset_put(zset *set, const zset_record *record, uint32_t flags,
                              zset_outcome *outcome);
ZSET_API zset_status zset_put_incr(zset *set, const zset_record *record, uint32_t flags,
                                   zset_score *result);
ZSET_API zset_status zset_put_incr_preview(const zset *set, const zset_record *record,
                                           uint32_t flags, zset_score *result);
ZSET_API zset_status zset_put_many(zset *set, const zset_record *records, size_t count,
                                   uint32_t flags, size_t *added, size_t *updated, size_t *done);
ZSET_API zset_status zset_validate_records(const zset *set, const zset_record *records,
                                           size_t count, size_t *index);

/* These two change nothing else, and return ZSET_NOT_FOUND for an absent member. A NULL `payload`
 * clears it. O(log n). */
ZSET_API zset_status zset_set_payload(zset *set, zset_member member, const zset_member *payload);
ZSET_API zset_status zset_set_deadline(zset *set, zset_member member, double deadline);

/* The deadline that is `ttl` after the set's time: later than that time if `ttl` is above 0. */
ZSET_API zset_status zset_deadline_after(const zset *set, double ttl, double *deadline);

/* Arrays to read into, with an item for each entry. Any may be NULL. Asking for what the set lacks
 * is ZSET_NO_PAYLOADS or ZSET_NO_EXPIRY, even if there is nothing to read. */
typedef struct {
    zset_member *members;
    zset_score *scores;    /* zset_field_count items for each entry */
    zset_member *payloads; /* `data` is NULL for none, and never for an empty one */
    double *deadlines;
} zset_columns;

/* These are zset_read and zset_get_many, into columns. An absent member's items are all zeros. */
ZSET_API zset_status zset_read_columns(const zset *set, zset_range range, uint32_t flags,
                                       const zset_columns *columns, size_t capacity, size_t *count);
ZSET_API zset_status zset_get_columns(const zset *set, const zset_member *members, size_t count,
                                      const zset_columns *columns, uint8_t *found);

/* zset_find_scores, with bounds of up to zset_field_count fields. A shorter one includes, or
 * excludes, every score that starts so. One of no fields is an open end, and excludes nothing. */
ZSET_API zset_status zset_find_fields(const zset *set, const zset_score *min, size_t min_count,
                                      const zset_score *max, size_t max_count, uint32_t flags,
                                      zset_range *range);

/* Advances the set's time to `now`, unless it is already later. Then removes up to `limit` of the
 * members whose deadlines are not after that time. `removed` may be NULL. It never fails for
 * memory. O(1) if none is due, and O(k log n) for k.
 * Any that the limit leaves can still be read and removed. But to every other write they are
 * absent, and a full set drops one of them first. */
ZSET_API zset_status zset_expire(zset *set, double now, size_t limit, size_t *removed);

/* The set's time, or -INFINITY if it has not been given one. Copies keep it, a result has the
 * earliest of its inputs', and snapshots have none. */
ZSET_API double zset_time(const zset *set);

/* ---- Arrays: batches from columns. Since 1.1 ---------------------------------------------------
 * These give the same answers as single calls in order, with their cache misses overlapped. Members
 * may repeat, and must not be borrowed from a set that is written. Each is O(k log n). */

/* One of the pointers is set. Integers need no packing, and suit only integer members. */
typedef struct {
    size_t count;
    const zset_member *members;
    const int64_t *integers;
} zset_member_array;

/* One of the pointers is set, to `count` rows of `field_count` items. One row serves every member.
 */
typedef struct {
    size_t count, field_count;
    const zset_score *scores;
    const double *reals;
    const int64_t *integers;
} zset_score_array;

/* It is set whatever the status. */
typedef struct {
    size_t added, updated, done; /* as by zset_add_batch */
    size_t invalid;              /* the index of the row that caused the error, or ZSET_ALL */
} zset_batch_result;

/* zset_put_many, with one `deadline` (or NULL) for all, and no payloads. Filling an empty set of
 * one field takes 4 bytes a row beside the set, unless members repeat or most scores are equal.
 * Flags: NX, XX, GT, LT. */
ZSET_API zset_status zset_add_arrays(zset *set, const zset_member_array *members,
                                     const zset_score_array *scores, const double *deadline,
                                     uint32_t flags, zset_batch_result *result);

/* zset_put_incr for each member, whole or not at all: even for want of memory, a failure leaves the
 * entries as they were, though it may move the revisions. `invalid` (unless NULL) is as above. */
ZSET_API zset_status zset_incr_many(zset *set, const zset_member_array *members,
                                    const zset_score_array *by, const double *deadline,
                                    size_t *invalid);

/* `removed` may be NULL. */
ZSET_API zset_status zset_remove_many(zset *set, const zset_member_array *members, size_t *removed);

/* An absent member's rank is -1. Flags: REVERSE, SHARED, DENSE. */
ZSET_API zset_status zset_rank_many(const zset *set, const zset_member_array *members,
                                    uint32_t flags, int64_t *ranks);

/* Scores of one field, as doubles, and NaN for an absent member. An integer that no double equals
 * is ZSET_INEXACT, with its index in `invalid` (unless NULL), and `reals` part written. O(k). */
ZSET_API zset_status zset_get_reals(const zset *set, const zset_member_array *members,
                                    double *reals, size_t *invalid);

/* ---- Totals: dense ranks, sums and weighted draws. Since 1.1 ------------------------------- */

/* Makes the set keep totals from now on, in O(n); O(1) if it does already. That is a write, for
 * threads, but moves no revision. Copies, results and snapshots start without totals. Until then,
 * zset_sum and the flags DENSE and WEIGHTED are ZSET_NO_TOTALS. */
ZSET_API zset_status zset_keep_totals(zset *set);

/* Sets `sums`, of zset_field_count items, to the sums of a range's scores, field by field. Integers
 * are exact, or ZSET_OVERFLOW if the sum is past 64 bits. Floats are as accurate as adding up that
 * range afresh, and a range with both infinities sums to 0. Flags: REVERSE. O(log n). */
ZSET_API zset_status zset_sum(const zset *set, zset_range range, uint32_t flags, zset_score *sums);

/* ---- Loops over a set that may expire members meanwhile. Since 1.1 ---------------------------
 * While zset_order_revision stands, a loop may go on. If zset_revision has moved, it reads again,
 * and if the set has a ttl it first finds its rank again, from a mark of the last entry it took. */

/* As zset_revision, but expiry does not move it, nor a write of only a payload or a deadline. */
ZSET_API uint64_t zset_order_revision(const zset *set);

/* Writes a mark of the entry at `rank` into `buffer`, and its size into `size`: the member's, plus
 * 80 at most. ZSET_NOT_FOUND if there is no such rank. ZSET_SHORT_BUFFER, with `size` set, if
 * `capacity` is less. Flags: REVERSE. O(log n). */
ZSET_API zset_status zset_mark(const zset *set, size_t rank, uint32_t flags, void *buffer,
                               size_t capacity, size_t *size);

/* The rank just after a marked entry, which need not be there any more. The mark must be from this
 * set. Flags: REVERSE. O(log n). */
ZSET_API zset_status zset_find_mark(const zset *set, zset_member mark, uint32_t flags,
                                    size_t *rank);

/* ---- Sort keys, for a set that is stored elsewhere. Since 1.1 --------------------------------
 * Sort keys compare by memcmp as their entries do, from the lowest score up, so a descending set
 * reads them backwards:
 *
 *     [ the score: 8 bytes a field | with arrival ties, a sequence number: 8 | the member ]
 *
 * The first four calls take only the options from `set`, so it may be empty, and are O(1). */

/* Writes the score's part of a key. As in an increment, `count` may be 1, for the first field
 * and then zeros. */
ZSET_API zset_status zset_encode_score(const zset *set, const zset_score *score, size_t count,
                                       unsigned char *key);

/* Writes as many bytes, which exactly the keys of the scores below a bound precede; if `past`, also
 * those of the scores that start as it does. The bound is as in zset_find_fields, but not empty.
 * ZSET_NOT_FOUND if there are no such bytes, since it is past every score. */
ZSET_API zset_status zset_encode_bound(const zset *set, const zset_score *bound, size_t count,
                                       int32_t past, unsigned char *key);

/* `member` then points into the key, and `score` gets every field. If `member` is NULL, the score's
 * part of a key will do. ZSET_CORRUPT if no set with these options has such a key. */
ZSET_API zset_status zset_decode_key(const zset *set, zset_member key, zset_member *member,
                                     zset_score *score);

/* The key of the entry that a cursor follows, in `buffer`, on the terms of zset_cursor_entry. With
 * arrival ties it ends after the sequence number. Flags: REVERSE. */
ZSET_API zset_status zset_cursor_key(const zset *set, zset_member cursor, uint32_t flags,
                                     void *buffer, size_t capacity, size_t *size);

/* The key of the entry at `rank`, on the terms of zset_mark. Flags: REVERSE. O(log n). */
ZSET_API zset_status zset_key_at(const zset *set, size_t rank, uint32_t flags, void *buffer,
                                 size_t capacity, size_t *size);

/* zset_put with ZSET_NX, of the entry that has this key, sequence number included. ZSET_CORRUPT as
 * above, or if another member has the same score and number. A journal takes arrivals only in
 * order, so in a durable set it is ZSET_DURABLE, as is zset_advance_sequence. O(log n). */
ZSET_API zset_status zset_put_key(zset *set, zset_member key, const zset_member *payload,
                                  const double *deadline);

/* The sequence number of the next arrival. Each is one above the last, big-endian, or in a
 * descending set one below. Advancing never goes back, and does nothing without arrival ties;
 * bytes that are no such number are ZSET_CORRUPT. O(1). */
ZSET_API void zset_next_sequence(const zset *set, unsigned char sequence[8]);
ZSET_API zset_status zset_advance_sequence(zset *set, const unsigned char sequence[8]);

/* ---- Sampling ------------------------------------------------------------------------------- */

/* Draws `count` entries uniformly, in random order, and sets `drawn` to how many: at most the
 * whole set without ZSET_REPLACE, and none from an empty set. `entries` has room for that many.
 * The same `seed` and contents make the same draw; NULL takes a seed from the system.
 * With ZSET_WEIGHTED, each draw is in proportion to the first field, among the entries that are
 * left, so a score of 0 is never drawn; a negative or infinite one is ZSET_BAD_WEIGHT.
 * O(k log n). */
ZSET_API zset_status zset_sample(const zset *set, size_t count, uint32_t flags,
                                 const uint64_t *seed, zset_entry *entries, size_t *drawn);

/* ---- Algebra ---------------------------------------------------------------------------------
 * A result is a new set with the first input's options and allocator. Inputs must agree in their
 * kinds of member and score. They combine in argument order; 0 * inf and inf - inf count as 0.
 * `weights` is NULL, or one for each input.
 *
 * With several fields, the inputs must agree in each one's kind, and in which run against the
 * first. A weight multiplies every field, SUM adds field by field, and MIN and MAX pick whole
 * scores. A difference or a subset keeps the first input's payloads and deadlines. A union or an
 * intersection has no cap, and has payloads or expiry if any input has: with a ttl of INFINITY and
 * that input's `own_clock`, if the first has none. Each payload is from the first input that has
 * one. A union keeps a member's latest deadline, and an intersection its earliest; in an input
 * without expiry, that is INFINITY. */

typedef int32_t zset_aggregate;
enum {
    ZSET_SUM = 0,
    ZSET_MIN = 1,
    ZSET_MAX = 2,
    ZSET_COUNT = 3 /* the sum of the weights of the inputs that hold the member */
};

/* O(all the inputs' members + k log k). */
ZSET_API zset_status zset_union(const zset *const *sets, size_t count, const zset_score *weights,
                                zset_aggregate aggregate, zset **result);

/* O(the smallest input's members * count + k log k). */
ZSET_API zset_status zset_intersection(const zset *const *sets, size_t count,
                                       const zset_score *weights, zset_aggregate aggregate,
                                       zset **result);

/* Counts without building, and stops at `limit`. */
ZSET_API zset_status zset_intersection_size(const zset *const *sets, size_t count, size_t limit,
                                            size_t *size);

/* The first input's entries whose members are in no other. O(its members * count). */
ZSET_API zset_status zset_difference(const zset *const *sets, size_t count, zset **result);

/* The entries of those `members` that are present, in the same order as in `set`. O(k log k). */
ZSET_API zset_status zset_subset(const zset *set, const zset_member *members, size_t count,
                                 zset **result);

/* Whether both hold the same members with equal scores, whatever their order and options. String
 * and bytes members compare by their bytes; an integer member equals neither. O(n). */
ZSET_API int32_t zset_equal(const zset *a, const zset *b);

/* ---- GEO -------------------------------------------------------------------------------------
 * A place is a member whose score is Redis's 52-bit geohash of its position. A unit is "m", "km",
 * "mi" or "ft", in either case; NULL is "m". A member that is absent is ZSET_NOT_FOUND, and
 * one whose score is below 0 or from 2^54 up is ZSET_NOT_A_PLACE and is in no search.
 * A set with several fields has no places: ZSET_SEVERAL_FIELDS. */

/* Degrees: longitude within +-180, latitude within +-85.05112878. */
typedef struct {
    double lon, lat;
} zset_point;

/* In metres. Distances are measured on Redis's sphere, which has this radius. Since 1.1. */
#define ZSET_EARTH_RADIUS 6372797.560856

/* Sets `metres` to the length of one `unit`, or returns ZSET_BAD_UNIT. Since 1.1. */
ZSET_API zset_status zset_geo_unit(const char *unit, double *metres);

/* Flags: NX, XX. `outcome` may be NULL. O(log n). */
ZSET_API zset_status zset_geo_add(zset *set, zset_member member, zset_point point, uint32_t flags,
                                  zset_outcome *outcome);

/* zset_geo_add with the member, payload and deadline of a record, whose score is not read.
 * Since 1.1. */
ZSET_API zset_status zset_geo_put(zset *set, const zset_record *record, zset_point point,
                                  uint32_t flags, zset_outcome *outcome);

/* zset_add_arrays, of places. Flags: NX, XX. Since 1.1. */
ZSET_API zset_status zset_geo_add_many(zset *set, const zset_member_array *members,
                                       const double *lons, const double *lats,
                                       const double *deadline, uint32_t flags,
                                       zset_batch_result *result);

/* These three are O(1). `hash` gets a standard geohash of 11 characters and a NUL. */
ZSET_API zset_status zset_geo_position(const zset *set, zset_member member, zset_point *point);
ZSET_API zset_status zset_geo_hash(const zset *set, zset_member member, char hash[12]);
ZSET_API zset_status zset_geo_distance(const zset *set, zset_member a, zset_member b,
                                       const char *unit, double *distance);

enum {
    ZSET_GEO_ANYWHERE = 0, /* with a limit, the nearest members */
    ZSET_GEO_RADIUS = 1,
    ZSET_GEO_BOX = 2, /* its width is measured at each member's latitude */

    /* Edges are straight in longitude and latitude. They take the short way round, across
     * longitude 180 if need be, unless they join -180 to 180 or the outline would then circle
     * a pole. A last corner that repeats the first is ignored. */
    ZSET_GEO_POLYGON = 3
};

typedef struct {
    size_t size; /* sizeof(zset_geo_query) */

    /* The centre is one of these. A polygon may have neither: then it is its corners' mean. */
    const zset_point *point;
    const zset_member *member;

    const char *unit; /* of the sizes below, and of the distances found */
    const zset_point *corners;
    size_t corner_count;
    double radius, width, height;
    int64_t shape;
} zset_geo_query;

typedef struct {
    zset_member member; /* borrowed */
    double distance;
} zset_geo_hit;

/* Finds the `limit` nearest places in a shape, nearest first and equal distances by member.
 * ZSET_REVERSE is the mirror of that order, before the limit. `hits` gets an array of `count`,
 * or NULL for none; pass it to zset_geo_free. O((k + b) log n + corners) for a result of k, and b
 * places near the edge of the part of the shape that holds it. With arrival ties, b includes all
 * that share a position with a hit. */
ZSET_API zset_status zset_geo_search(const zset *set, const zset_geo_query *query, size_t limit,
                                     uint32_t flags, zset_geo_hit **hits, size_t *count);

/* `hits` may be NULL, and its set may be gone. */
ZSET_API void zset_geo_free(zset_geo_hit *hits);

/* The optional arguments of a search, in a language that has them. */
enum {
    ZSET_GEO_HAS_LON = 1 << 0,
    ZSET_GEO_HAS_LAT = 1 << 1,
    ZSET_GEO_HAS_RADIUS = 1 << 2,
    ZSET_GEO_HAS_WIDTH = 1 << 3,
    ZSET_GEO_HAS_HEIGHT = 1 << 4,
    ZSET_GEO_HAS_POLYGON = 1 << 5,
    ZSET_GEO_HAS_LIMIT = 1 << 6
};

/* Sets a query's `shape` from the arguments that were `given`, or returns the first that applies:
 * ZSET_INCOMPLETE_CENTRE (lon or lat alone), ZSET_INCOMPLETE_BOX (width or height alone),
 * ZSET_CLASHING_SHAPES (more than one) or ZSET_NO_SHAPE (none, and no limit). zset_geo_search
 * checks their values, and that there is one centre. Since 1.1. */
ZSET_API zset_status zset_geo_choose_shape(uint32_t given, int64_t *shape);

/* The scores from `min` up to, but not including, `max`. A double holds both exactly. */
typedef struct {
    int64_t min, max;
} zset_geo_range;

enum { ZSET_GEO_MAX_RANGES = 82 };

typedef struct {
    zset_point centre; /* the query's point, its member's position, or its polygon's mean */

    /* A bounding box. If it crosses longitude 180, `north_east.lon` runs on past 180. */
    zset_point south_west, north_east;

    size_t count;
    zset_geo_range ranges[ZSET_GEO_MAX_RANGES]; /* ascending, with gaps between them */
} zset_geo_covering;

/* Covers a search with ranges of scores, for places that are stored elsewhere: fetch those ranges
 * into a set, and search that. The ranges and the box hold every place of the shape that is no
 * farther than `within` from the centre, and some others. `within` is in the query's unit, or
 * INFINITY for the whole shape. `set` supplies only the position of `query->member`, so without one
 * it may be NULL. The errors are zset_geo_search's, and ZSET_BAD_DISTANCE for `within` too.
 * O(corners). Since 1.1. */
ZSET_API zset_status zset_geo_cover(const zset *set, const zset_geo_query *query, double within,
                                    zset_geo_covering *covering);

/* ---- Snapshots: all O(n) ---------------------------------------------------------------------
 * A snapshot keeps the entries, their arrival order and every option but the allocator, which a
 * reader supplies (NULL for the default). */

/* Writes a snapshot into `buffer` and its size into `size`. If `capacity` is too small, as 0 is,
 * it returns ZSET_SHORT_BUFFER with `size` set. zset_memory_usage plus 128 is always enough. */
ZSET_API zset_status zset_serialize(const zset *set, void *buffer, size_t capacity, size_t *size);
ZSET_API zset_status zset_deserialize(const void *data, size_t size,
                                      const zset_allocator *allocator, zset **set);

/* Streams to a temporary file beside `path`, syncs it, renames it and syncs the folder, so that
 * `path` always holds a whole snapshot. An existing file keeps its permissions, and a symbolic
 * link is followed. File errors are ZSET_SYSTEM, with errno set: EACCES for a read-only file. If it
 * is a sync after the rename that fails, the new snapshot is already in place. A file that is
 * itself mounted, as Docker can, is ZSET_MOUNT_POINT, and one that another set has open is
 * ZSET_LOCKED. It first waits for the saves that zset_begin_save has begun on this set. */
ZSET_API zset_status zset_save(const zset *set, const char *path);

/* This and zset_deserialize also read a durable set's file, even while it is being written. The set
 * that they return has no file. */
ZSET_API zset_status zset_load(const char *path, const zset_allocator *allocator, zset **set);

/* ---- Saving beside writes. Since 1.1 ---------------------------------------------------------
 * A set has one thread for its saves, while any is running. They finish in the order begun, so the
 * later state wins; a save that is still waiting for its turn gives way to a later one to the same
 * path, and has that one's result. Where no thread can be started, the caller's does the work.
 *
 * Meanwhile, a write first copies what it changes, if the save has yet to read that. The copies and
 * the thread's buffers come from malloc. If that fails, the save fails, and never the write. */

typedef struct zset_save_job zset_save_job;

/* Begins a zset_save of the set as it is now, in O(1). For threads, this is a write. It fails only
 * for memory or for the length of `path`; the job reports all else. */
ZSET_API zset_status zset_begin_save(zset *set, const char *path, zset_save_job **job);

/* These three may be called from any thread, and after the set is freed. Waiting returns the save's
 * status and sets errno, as often as it is called. In the child of a fork, a job that was running
 * is done, with ZSET_FORKED. Releasing a job (or NULL) does not wait, and the save goes on. */
ZSET_API int32_t zset_save_done(const zset_save_job *job);
ZSET_API zset_status zset_save_wait(const zset_save_job *job);
ZSET_API void zset_save_release(zset_save_job *job);

/* ---- Durable sets. Since 1.1 -----------------------------------------------------------------
 * Every change goes to one file, a snapshot followed by a journal, before it is applied. Each call,
 * a batch included, is there whole or not at all. A thread compacts the file when it is due.
 *
 * Writes     Any write, even a removal, can return ZSET_SYSTEM. If the disk refused the change,
 *            nothing has changed. If a sync failed, the change stays in the set, and may or may
 *            not survive; reads go on, and every write is ZSET_FILE_FAILED until the file is opened
 *            again. A pop sets its `entry` in all these cases.
 * Memory     A write that is ZSET_NO_MEMORY is taken out of the file again, but for the leading
 *            part of a batch that it applied. Until it returns, a crash or a zset_load may find it
 *            there whole.
 * Expiry     zset_expire never waits for the disk: what it removes is logged with the next write,
 *            sync or close that the disk has room for. Members that its limit left are not
 *            recovered.
 * Forks      A child may read the set, save it elsewhere and free it. Its writes are ZSET_FORKED.
 * Saves      Saving a set to its own path compacts and syncs the file. */

/* An option that is left out comes from the file. These flags say which were given; if there are
 * none, those that are not 0 were. SCORES covers the kinds and the number of all the fields, and
 * DESCENDING their directions; without SCORES and `more_fields`, one direction stands for all. */
enum {
    ZSET_GIVEN_SCORES = 1 << 16,
    ZSET_GIVEN_MEMBERS = 1 << 17,
    ZSET_GIVEN_DESCENDING = 1 << 18,
    ZSET_GIVEN_TIES = 1 << 19,
    ZSET_GIVEN_LISTPACK_ENTRIES = 1 << 20,
    ZSET_GIVEN_LISTPACK_VALUE = 1 << 21,
    ZSET_GIVEN_TTL = 1 << 22,
    ZSET_GIVEN_MAX_SIZE = 1 << 23,
    ZSET_GIVEN_PAYLOADS = 1 << 24
};

/* Opens a durable set's file or a snapshot, or makes one if `path` is absent or empty. Its folder
 * must be writable, and the file no mount point. A file has one writer: any other is ZSET_LOCKED.
 *
 * An option that differs from the file's is one of ZSET_OTHER_*, and the file is left as it is. But
 * these changes are stored: of `ttl`, between values that are not 0; of `max_size`, to any but one
 * below the set's size; and of `own_clock`, from 0. If the set has a ttl and `now` is not NULL, it
 * first expires what is due by then. `options` may be NULL.
 *
 * A write that has returned survives a power cut. With ZSET_NO_SYNC it survives a crash of the
 * process, and a power cut only after zset_sync. Flags: NO_SYNC, GIVEN_*. O(the file's size). */
ZSET_API zset_status zset_open(const char *path, const zset_options *options, uint32_t flags,
                               const double *now, zset **set);

/* Makes all earlier writes survive a power cut; without a file it does nothing. It may run in any
 * thread, even beside a write, and threads that wait together share one sync. So threads that share
 * a set do best to open it with ZSET_NO_SYNC, and call this once they have let go of their lock. */
ZSET_API zset_status zset_sync(const zset *set);

/* zset_free, which also says whether the file was synced. The set is freed either way. */
ZSET_API zset_status zset_close(zset *set);

/* zset_clear, with a status. If zset_clear cannot log, it clears the set all the same, and later
 * writes are ZSET_FILE_FAILED. */
ZSET_API zset_status zset_remove_all(zset *set);

/* The absolute path of its file, with links followed, or NULL. It lasts as long as the set. */
ZSET_API const char *zset_path(const zset *set);

/* ---- Queues. Since 1.1 -----------------------------------------------------------------------
 * A queue holds jobs, which are members, until they are due. The most overdue comes first, and jobs
 * that are due within a microsecond of each other come in the order last put. Each call is one
 * change, which happens whole or not at all, in O(log n). A queue neither waits nor reads a clock.
 * For threads, every call that takes a queue that is not const is a write. */

typedef struct zset_queue zset_queue;

/* Two clocks, read together, in seconds. Jobs are ordered and stored by Unix time, but delays and
 * leases run on the monotonic clock, until the queue is loaded or opened again. If the first clock
 * has been set by more than a second, a call first gives those jobs new Unix times, one by one, in
 * O(n log n). If that fails halfway, the next call goes on. */
typedef struct {
    double unix_time, monotonic;
} zset_clocks;

/* The member and the payload are borrowed, as from a set. */
typedef struct {
    zset_member member;
    zset_member payload; /* `data` is NULL for none */
    double due;          /* a Unix time */
    uint64_t lease;    /* names its delivery, and is not used again; 0 if that is spent, or none */
    uint64_t attempts; /* its deliveries since it was last put */
} zset_job;

/* As for a set. Of the options, only `members`, `payloads` and `allocator` may be set. A file that
 * is neither a queue's nor a snapshot that could be one is ZSET_NOT_A_QUEUE. */
ZSET_API zset_status zset_queue_new(const zset_options *options, zset_queue **queue);
ZSET_API zset_status zset_queue_open(const char *path, const zset_options *options, uint32_t flags,
                                     zset_queue **queue);
ZSET_API zset_status zset_queue_load(const char *path, const zset_allocator *allocator,
                                     zset_queue **queue);
ZSET_API zset_status zset_queue_deserialize(const void *data, size_t size,
                                            const zset_allocator *allocator, zset_queue **queue);
ZSET_API zset_status zset_queue_begin_save(zset_queue *queue, const char *path,
                                           zset_save_job **job);
ZSET_API zset_status zset_queue_close(zset_queue *queue); /* frees it; it may be NULL */

/* The jobs, leased ones included, as a set with arrival ties whose scores are the due times. It
 * lasts as long as the queue. Count, find and list jobs with it; and pass it to zset_sync,
 * zset_save and zset_serialize, whose snapshots keep attempts and leases. */
ZSET_API const zset *zset_queue_jobs(const zset_queue *queue);

/* Only gives jobs new Unix times, if the clock was set. Call it before reading or saving those.
 * Like any write, it reports a file that can no longer be written, even with nothing to do. */
ZSET_API zset_status zset_queue_retime(zset_queue *queue, zset_clocks now);

/* Schedules a job after a delay of `time`, or with ZSET_AT at that Unix time. A job that is there
 * already is rescheduled, and its attempts and its lease are forgotten; with ZSET_NX it is left
 * alone: ZSET_SKIPPED. A NULL `payload` keeps the old one. Flags: NX, AT. */
ZSET_API zset_status zset_queue_put(zset_queue *queue, zset_clocks now, zset_member job,
                                    const zset_member *payload, double time, uint32_t flags);

/* Removes a job, leased or not, or returns ZSET_NOT_FOUND. */
ZSET_API zset_status zset_queue_cancel(zset_queue *queue, zset_member job);

/* Reads the first job, and sets `wait` to the seconds until it is due: 0 if it is. An empty queue
 * is ZSET_NOT_FOUND, with a `wait` of INFINITY. To take a job at most once, cancel it next. If the
 * clock was set and the file refuses the new Unix times, it goes by the old ones. */
ZSET_API zset_status zset_queue_peek(zset_queue *queue, zset_clocks now, zset_job *job,
                                     double *wait);

/* Delivers the first job if it is due. It stays in the queue, and is due again after `lease`
 * seconds. Otherwise it is ZSET_NOT_FOUND. `wait` is set as by zset_queue_peek. */
ZSET_API zset_status zset_queue_reserve(zset_queue *queue, zset_clocks now, double lease,
                                        zset_job *job, double *wait);

/* These remove a delivered job, make it due after `delay`, and restart its lease. They return
 * ZSET_NOT_FOUND, and do nothing, if `lease` is spent: by an ack or a retry, or because the job was
 * put, cancelled or delivered again. Running out does not spend it. */
ZSET_API zset_status zset_queue_ack(zset_queue *queue, zset_member job, uint64_t lease);
ZSET_API zset_status zset_queue_retry(zset_queue *queue, zset_clocks now, zset_member job,
                                      uint64_t lease, double delay);
ZSET_API zset_status zset_queue_extend(zset_queue *queue, zset_clocks now, zset_member job,
                                       uint64_t lease, double seconds);

/* ---- Inspection: O(1), but for zset_check --------------------------------------------------- */

ZSET_API size_t zset_size(const zset *set);

/* A number that moves with every write that changes the set, and with no other call. While it
 * stands, ranks and borrowed members stay valid. */
ZSET_API uint64_t zset_revision(const zset *set);

/* "listpack" or "skiplist". */
ZSET_API const char *zset_encoding(const zset *set);

/* The bytes that the set holds from its allocator. */
ZSET_API size_t zset_memory_usage(const zset *set);

/* Verifies every invariant, in O(n). On ZSET_CORRUPT, `problem` (which may be NULL) gets a static
 * sentence that names the broken one. */
ZSET_API zset_status zset_check(const zset *set, const char **problem);

#ifdef __cplusplus
}
#endif

#endif
