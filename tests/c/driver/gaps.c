/* Cursors and marks. Each names the gap after an entry, and is kept across later steps. */
#include "driver/operations.h"

enum { MARK_OVERHEAD = 80 };

static void save_gap(saved_gap *gap, const void *bytes, size_t size, const item *last,
                     uint32_t direction) {
    REQUIRE(size > 0 && size <= sizeof gap->bytes);
    memcpy(gap->bytes, bytes, size);
    gap->size = size;
    memcpy(gap->member, last->member.data, last->member.size);
    gap->member_size = last->member.size;
    gap->score = last->score;
    gap->arrival = last->arrival;
    gap->direction = direction;
}

/* How many items precede a gap, in its direction. */
static size_t rank_of_gap(const model *m, const saved_gap *gap) {
    item last = {
        .member = {gap->member, gap->member_size}, .score = gap->score, .arrival = gap->arrival};
    size_t before = model_count_before(m, &last);
    if (gap->direction) return m->size - before;
    return before + (before < m->size && model_order(m, model_at(m, before, 0), &last) == 0);
}

static void require_cursor_entry(driver *d, const subject *s, zset_member cursor, uint32_t flags,
                                 item expected) {
    zset_entry entry;
    void *buffer = step_allocate(d, cursor.size);
    REQUIRE(zset_cursor_entry(s->set, cursor, flags, buffer, cursor.size - 1, &entry) ==
            ZSET_SHORT_BUFFER);
    REQUIRE(zset_cursor_entry(s->set, cursor, flags ^ ZSET_REVERSE, buffer, cursor.size, &entry) ==
            ZSET_CURSOR_DIRECTION);
    REQUIRE(zset_cursor_entry(s->set, cursor, flags, buffer, cursor.size, &entry) == ZSET_OK);
    if (s->model.options.ties == ZSET_ARRIVAL_TIES) expected.member.size = 0;
    require_entry(&entry, &expected);
}

/* The gap after a page, or else after the entry at `page.first`. */
typedef struct {
    zset_range page;
    bool by_rank;
    uint32_t direction;
} cursor_request;

static zset_status write_cursor(const zset *set, cursor_request asked, char *text, size_t capacity,
                                size_t *length) {
    if (asked.by_rank)
        return zset_cursor_at(set, asked.page.first, asked.direction, text, capacity, length);
    return zset_cursor(set, asked.page, asked.direction, text, capacity, length);
}

static void save_cursor(driver *d, subject *s, zset_range page, bool by_rank) {
    const model *m = &s->model;
    cursor_request asked = {page, by_rank, draw_flags(d, ZSET_REVERSE)};
    zset_range clamped = model_clamp(m, by_rank ? (zset_range){page.first, 1} : page);
    size_t end = clamped.first + clamped.count, length = 0;
    bool exists = clamped.count && (by_rank || end < m->size);
    expect_later(d, exists ? ZSET_SHORT_BUFFER : ZSET_NOT_FOUND);
    zset_status status = write_cursor(s->set, asked, NULL, 0, &length);
    SUCCEEDED(d, status);
    if (status != ZSET_SHORT_BUFFER) return;

    size_t capacity = length + !choose_one_in(&d->choices, 16), written = 0;
    char *text = step_allocate(d, capacity);
    expect_if(d, capacity == length, ZSET_SHORT_BUFFER);
    if (!SUCCEEDED(d, write_cursor(s->set, asked, text, capacity, &written))) return;
    const char *url_safe = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~";
    REQUIRE(written == length && text[length] == '\0' && strspn(text, url_safe) == length);

    const item *last = model_at(m, end - 1, asked.direction);
    require_cursor_entry(d, s, (zset_member){text, length}, asked.direction, *last);
    save_gap(&s->cursor, text, length, last, asked.direction);
}

/* Mostly in the cursor's direction, if there is one. */
static uint32_t draw_page_flags(driver *d, const saved_gap *cursor) {
    uint32_t flags = draw_flags(d, ZSET_REVERSE);
    if (!cursor) return flags;
    if (!choose_one_in(&d->choices, 16))
        flags = (flags & ~(uint32_t)ZSET_REVERSE) | cursor->direction;
    expect_if(d, (flags & ZSET_REVERSE) != cursor->direction, ZSET_CURSOR_DIRECTION);
    return flags;
}

static size_t draw_limit(driver *d, const model *m) {
    size_t limit = draw_count(d, m);
    expect_if(d, limit == 0, ZSET_EMPTY_PAGE);
    return limit;
}

void op_page(driver *d, subject *s) {
    const model *m = &s->model;
    bool resumes = s->cursor.size && !choose_one_in(&d->choices, 16);
    uint32_t flags = draw_page_flags(d, resumes ? &s->cursor : NULL);
    size_t limit = draw_limit(d, m);
    zset_member after = step_copy(d, s->cursor.bytes, s->cursor.size);
    zset_range page;
    if (!SUCCEEDED(d, zset_find_page(s->set, resumes ? &after : NULL, limit, flags, &page))) return;
    size_t first = resumes ? rank_of_gap(m, &s->cursor) : 0;
    require_range(page, model_clamp(m, (zset_range){first, limit}));

    if (choose_one_in(&d->choices, 3)) page = draw_range(d, m);
    save_cursor(d, s, page, choose_one_in(&d->choices, 4));
}

void op_page_before(driver *d, subject *s) {
    if (!s->cursor.size) return;
    uint32_t flags = draw_page_flags(d, &s->cursor);
    size_t limit = draw_limit(d, &s->model);
    zset_member before = step_copy(d, s->cursor.bytes, s->cursor.size);
    zset_range page;
    if (!SUCCEEDED(d, zset_find_page_before(s->set, before, limit, flags, &page))) return;
    size_t end = rank_of_gap(&s->model, &s->cursor), count = end < limit ? end : limit;
    REQUIRE(page.first == end - count && page.count == count);

    save_cursor(d, s, (zset_range){page.first - 1, 1}, true);
}

static void save_mark(driver *d, subject *s) {
    const model *m = &s->model;
    size_t rank = draw_range(d, m).first, size = 0, written = 0;
    uint32_t direction = draw_flags(d, ZSET_REVERSE);
    expect_later(d, rank < m->size ? ZSET_SHORT_BUFFER : ZSET_NOT_FOUND);
    zset_status status = zset_mark(s->set, rank, direction, NULL, 0, &size);
    SUCCEEDED(d, status);
    if (status != ZSET_SHORT_BUFFER) return;

    const item *last = model_at(m, rank, direction);
    REQUIRE(size <= last->member.size + MARK_OVERHEAD);
    size_t capacity = size - choose_one_in(&d->choices, 16);
    void *bytes = step_allocate(d, capacity);
    expect_if(d, capacity < size, ZSET_SHORT_BUFFER);
    if (SUCCEEDED(d, zset_mark(s->set, rank, direction, bytes, capacity, &written)))
        save_gap(&s->mark, bytes, size, last, direction);
    REQUIRE(written == size);
}

void op_mark(driver *d, subject *s) {
    if (!s->mark.size || choose_one_in(&d->choices, 2)) save_mark(d, s);
    if (!s->mark.size) return;
    uint32_t flags = (draw_flags(d, ZSET_REVERSE) & ~(uint32_t)ZSET_REVERSE) | s->mark.direction;
    size_t rank = SIZE_MAX;
    if (SUCCEEDED(d,
                  zset_find_mark(s->set, step_copy(d, s->mark.bytes, s->mark.size), flags, &rank)))
        REQUIRE(rank == rank_of_gap(&s->model, &s->mark));
}
