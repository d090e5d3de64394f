/* The vectors' calls that find a range of ranks, and then read, count or remove it. */
#include "vectors/run.h"

static uint32_t direction(const vector_run *run) {
    return run->flags & ZSET_REVERSE;
}

/* ---- Finding -------------------------------------------------------------------------------- */

/* From Redis's ranks: inclusive, and negative from the end. */
static zset_range between(const vector_run *run, int64_t first, int64_t last) {
    int64_t size = (int64_t)zset_size(run->set);
    if (first < 0) first = first < -size ? 0 : first + size;
    if (last < 0) last += size;
    if (first > last) return (zset_range){0, 0};
    return (zset_range){(size_t)first, last < INT32_MAX ? (size_t)(last - first + 1) : ZSET_ALL};
}

static zset_range find_ranks(const vector_run *run) {
    return between(run, argument(run, 1)->integer, argument(run, 2)->integer);
}

static zset_status find_scores(const vector_run *run, zset_range *range) {
    score_fields min, max;
    size_t min_count = as_fields(argument(run, 1), min),
           max_count = as_fields(argument(run, 2), max);
    if (min_count == 1 && max_count == 1)
        return zset_find_scores(run->set, min[0], max[0], run->flags, range);
    return zset_find_fields(run->set, min, min_count, max, max_count, run->flags, range);
}

static const zset_member *lex_bound(const vector_run *run, const char *name, zset_member *bound) {
    vector_value *value = option(run, name);
    if (!value) return NULL;
    *bound = as_member(value);
    return bound;
}

static zset_status find_lex(const vector_run *run, zset_range *range) {
    zset_member min, max;
    if (lex_bound(run, "prefix", &min)) return zset_find_prefix(run->set, min, run->flags, range);
    return zset_find_lex(run->set, lex_bound(run, "min", &min), lex_bound(run, "max", &max),
                         run->flags, range);
}

/* ---- Acting --------------------------------------------------------------------------------- */

static zset_status visit(void *run, const zset_entry *entry) {
    answer_entry(run, entry);
    return ZSET_OK;
}

static zset_status answer_entries(vector_run *run, zset_range range) {
    return zset_each(run->set, range, direction(run), visit, run);
}

static zset_status answer_count(vector_run *run, zset_range range) {
    answer_size(run, range.count);
    return ZSET_OK;
}

static zset_status answer_removed(vector_run *run, zset_range range) {
    size_t removed;
    zset_status status = zset_remove_range(run->set, range, direction(run), &removed);
    if (!status) answer_size(run, removed);
    return status;
}

static zset_status answer_popped(vector_run *run, zset_range range) {
    zset_status status = answer_entries(run, range);
    return status ? status : zset_remove_range(run->set, range, direction(run), NULL);
}

static zset_status answer_sum(vector_run *run, zset_range range) {
    score_fields sums;
    zset_status status = zset_keep_totals(run->set);
    if (!status) status = zset_sum(run->set, range, direction(run), sums);
    if (!status) answer_score(run, sums);
    return status;
}

static zset_status answer_rows(vector_run *run, zset_range range) {
    size_t capacity = zset_size(run->set), count, rank_count;
    zset_entry *entries = scratch(run, capacity, sizeof *entries);
    size_t *ranks = scratch(run, capacity, sizeof *ranks);
    zset_status status = zset_read(run->set, range, direction(run), entries, capacity, &count);
    if (status) return status;
    status = zset_read_ranks(run->set, range, run->flags, ranks, capacity, &rank_count);
    if (status) return status;
    require(run, count == rank_count, "there is a rank for each entry");
    for (size_t i = 0; i < count; i++) {
        answer_size(run, ranks[i]);
        answer_entry(run, &entries[i]);
    }
    return ZSET_OK;
}

static zset_status answer_one(vector_run *run, zset_range range, uint32_t flags) {
    zset_entry entry;
    size_t count;
    zset_status status = zset_read(run->set, range, flags, &entry, 1, &count);
    if (status) return status;
    if (count) answer_entry(run, &entry);
    return or_nil(run, count ? ZSET_OK : ZSET_NOT_FOUND);
}

/* ---- The calls ------------------------------------------------------------------------------ */

static zset_status query(vector_run *run, zset_status (*find)(const vector_run *, zset_range *),
                         zset_status (*act)(vector_run *, zset_range)) {
    zset_range found;
    zset_status status = find(run, &found);
    if (status) return status;
    size_t offset = size_option(run, "offset", 0), limit = size_option(run, "limit", ZSET_ALL);
    return act(run, zset_slice(found, offset, limit));
}

#define QUERY(name, find, act)                                                                     \
    static zset_status name(vector_run *run) {                                                     \
        return query(run, find, act);                                                              \
    }
QUERY(range_by_score, find_scores, answer_entries)
QUERY(count_by_score, find_scores, answer_count)
QUERY(remove_by_score, find_scores, answer_removed)
QUERY(pop_by_score, find_scores, answer_popped)
QUERY(sum_by_score, find_scores, answer_sum)
QUERY(range_by_lex, find_lex, answer_entries)
QUERY(count_by_lex, find_lex, answer_count)
QUERY(remove_by_lex, find_lex, answer_removed)

static zset_status at(vector_run *run) {
    int64_t rank = argument(run, 1)->integer;
    return answer_one(run, between(run, rank, rank), run->flags);
}

static zset_status range_by_rank(vector_run *run) {
    return answer_entries(run, find_ranks(run));
}

static zset_status remove_range(vector_run *run) {
    return answer_removed(run, find_ranks(run));
}

static zset_status sum(vector_run *run) {
    return answer_sum(run, find_ranks(run));
}

static zset_status trim(vector_run *run) {
    return answer_popped(run, (zset_range){as_size(argument(run, 1)), ZSET_ALL});
}

static zset_status standings(vector_run *run) {
    return answer_rows(run, (zset_range){size_option(run, "offset", 0), as_size(argument(run, 1))});
}

static zset_status around(vector_run *run) {
    zset_range found;
    zset_status status = zset_find_around(run->set, as_member(argument(run, 1)),
                                          as_size(argument(run, 2)), direction(run), &found);
    if (status == ZSET_NOT_FOUND) return ZSET_OK;
    return status ? status : answer_rows(run, found);
}

static zset_status iter(vector_run *run) {
    run->loop.order_revision = zset_order_revision(run->set);
    run->loop.mark_size = 0;
    run->loop.flags = run->flags;
    return ZSET_OK;
}

static zset_status next(vector_run *run) {
    if (zset_order_revision(run->set) != run->loop.order_revision) return VECTOR_CHANGED;
    zset_member mark = {run->loop.mark, run->loop.mark_size};
    uint32_t flags = run->loop.flags;
    size_t rank = 0;
    zset_status status = mark.size ? zset_find_mark(run->set, mark, flags, &rank) : ZSET_OK;
    if (!status)
        status = zset_mark(run->set, rank, flags, run->loop.mark, sizeof run->loop.mark,
                           &run->loop.mark_size);
    return status ? or_nil(run, status) : answer_one(run, (zset_range){rank, 1}, flags);
}

/* Finds the page that follows `after`, which may be NULL, and keeps the cursor to the next. */
static zset_status turn_page(vector_run *run, const zset_member *after, zset_range *found,
                             bool *more) {
    zset_status status =
        zset_find_page(run->set, after, as_size(argument(run, 1)), run->flags, found);
    if (status) return status;
    size_t length;
    status = zset_cursor(run->set, *found, run->flags, run->cursor, sizeof run->cursor, &length);
    *more = status == ZSET_OK;
    if (!*more) return status == ZSET_NOT_FOUND ? ZSET_OK : status;
    const char *safe = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._~-";
    require(run, length > 0 && strspn(run->cursor, safe) == length, "a cursor is URL-safe");
    return ZSET_OK;
}

/* Keeps the cursor to the gap after that rank, if there is one. */
static zset_status keep_cursor_at(vector_run *run, size_t rank) {
    size_t length;
    return zset_cursor_at(run->set, rank, run->flags, run->cursor, sizeof run->cursor, &length);
}

static zset_status cursor(vector_run *run) {
    size_t rank;
    zset_status status = zset_rank(run->set, as_member(argument(run, 1)), run->flags, &rank);
    if (!status) status = keep_cursor_at(run, rank);
    if (!status) answer_truth(run, true);
    return or_nil(run, status);
}

static zset_status page_back(vector_run *run) {
    zset_range found;
    zset_member before = zset_text(text_option(run, "before", run->cursor));
    zset_status status =
        zset_find_page_before(run->set, before, as_size(argument(run, 1)), run->flags, &found);
    if (status || (status = answer_entries(run, found))) return status;
    status = keep_cursor_at(run, found.first - 1);
    answer_word(run, status == ZSET_OK ? "more" : "end");
    return status == ZSET_NOT_FOUND ? ZSET_OK : status;
}

static zset_status page(vector_run *run) {
    if (has_option(run, "back") || has_option(run, "before")) return page_back(run);
    zset_range found;
    bool more;
    zset_member after = zset_text(text_option(run, "after", run->cursor));
    bool is_first = !has_option(run, "next") && !has_option(run, "after");
    zset_status status = turn_page(run, is_first ? NULL : &after, &found, &more);
    if (status || (status = answer_entries(run, found))) return status;
    answer_word(run, more ? "more" : "end");
    return ZSET_OK;
}

static zset_status walk(vector_run *run) {
    size_t pages = 0, seen = 0;
    for (bool more = true; more; pages++) {
        zset_range found;
        zset_member after = zset_text(run->cursor);
        zset_status status = turn_page(run, pages ? &after : NULL, &found, &more);
        if (!status && has_option(run, "remove"))
            status = zset_remove_range(run->set, found, run->flags, NULL);
        if (status) return status;
        seen += found.count;
    }
    answer_size(run, pages);
    answer_size(run, seen);
    return ZSET_OK;
}

const vector_call vector_range_calls[] = {
    {"range_by_score", range_by_score},
    {"count_by_score", count_by_score},
    {"remove_by_score", remove_by_score},
    {"pop_by_score", pop_by_score},
    {"range_by_lex", range_by_lex},
    {"count_by_lex", count_by_lex},
    {"remove_by_lex", remove_by_lex},
    {"sum_by_score", sum_by_score},
    {"sum", sum},
    {"cursor", cursor},
    {"at", at},
    {"range", range_by_rank},
    {"remove_range", remove_range},
    {"trim", trim},
    {"standings", standings},
    {"around", around},
    {"iter", iter},
    {"next", next},
    {"page", page},
    {"walk", walk},
    {NULL, NULL},
};
