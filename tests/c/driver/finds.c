#include "driver/operations.h"

enum { BOUND_FLAGS = ZSET_EXCLUDE_MIN | ZSET_EXCLUDE_MAX | ZSET_REVERSE };

/* Where an empty range starts is the library's choice. */
static void require_range(zset_range found, zset_range expected) {
    if (found.count != expected.count || (found.count && found.first != expected.first))
        FAIL("%zu from %zu, not %zu from %zu", found.count, found.first, expected.count,
             expected.first);
}

static bool within(int order_to_min, int order_to_max, uint32_t flags) {
    return order_to_min >= (flags & ZSET_EXCLUDE_MIN ? 1 : 0) &&
           order_to_max <= (flags & ZSET_EXCLUDE_MAX ? -1 : 0);
}

typedef struct {
    zset_score min, max;
    uint32_t flags;
} score_bounds;

static bool within_scores(const item *candidate, const void *context) {
    const score_bounds *bounds = context;
    return within(compare_scores(candidate->score, bounds->min),
                  compare_scores(candidate->score, bounds->max), bounds->flags);
}

static zset_score draw_score_bound(driver *d, const model *m) {
    zset_score bound = draw_score(d, m);
    expect(d, model_validate_bound(bound));
    return bound;
}

void op_find_scores(driver *d, subject *s) {
    score_bounds bounds;
    bounds.min = draw_score_bound(d, &s->model);
    bounds.max = choose_one_in(&d->choices, 8) ? bounds.min : draw_score_bound(d, &s->model);
    bounds.flags = draw_flags(d, BOUND_FLAGS);
    zset_range range;
    if (SUCCEEDED(d, zset_find_scores(s->set, bounds.min, bounds.max, bounds.flags, &range)))
        require_range(range, model_select(&s->model, within_scores, &bounds, bounds.flags));
}

typedef struct {
    const zset_member *min, *max;
    uint32_t flags;
} lex_bounds;

static bool within_members(const item *candidate, const void *context) {
    const lex_bounds *bounds = context;
    return within(bounds->min ? compare_members(candidate->member, *bounds->min) : 1,
                  bounds->max ? compare_members(candidate->member, *bounds->max) : -1,
                  bounds->flags);
}

static const zset_member *draw_lex_bound(driver *d, const model *m, zset_member *bound) {
    if (choose_one_in(&d->choices, 4)) return NULL;
    *bound = draw_member(d, m);
    return bound;
}

static void expect_lex_order(driver *d, const model *m) {
    expect_if(d, m->options.ties == ZSET_ARRIVAL_TIES, ZSET_LEX_ARRIVAL_TIES);
    if (m->size && compare_scores(model_at(m, 0, 0)->score, model_at(m, 0, ZSET_REVERSE)->score))
        expect(d, ZSET_LEX_UNEQUAL_SCORES);
}

void op_find_lex(driver *d, subject *s) {
    zset_member min, max;
    lex_bounds bounds;
    bounds.min = draw_lex_bound(d, &s->model, &min);
    bounds.max = draw_lex_bound(d, &s->model, &max);
    bounds.flags = draw_flags(d, BOUND_FLAGS);
    expect_lex_order(d, &s->model);
    zset_range range;
    zset_status status =
        choose_one_in(&d->choices, 2)
            ? zset_find_lex(s->set, bounds.min, bounds.max, bounds.flags, &range)
            : zset_find_members(s->set, bounds.min, bounds.max, NULL, bounds.flags, &range);
    if (SUCCEEDED(d, status))
        require_range(range, model_select(&s->model, within_members, &bounds, bounds.flags));
}

static bool has_prefix(const item *candidate, const void *prefix) {
    return starts_with(candidate->member, *(const zset_member *)prefix);
}

void op_find_prefix(driver *d, subject *s) {
    zset_member prefix = draw_member(d, &s->model);
    size_t longest_cut = choose_one_in(&d->choices, 4) || prefix.size < 4 ? prefix.size : 4;
    prefix.size -= choose_below(&d->choices, longest_cut + 1);
    uint32_t flags = draw_flags(d, ZSET_REVERSE);
    expect_lex_order(d, &s->model);
    expect_if(d, s->model.options.members == ZSET_INTEGER_MEMBERS, ZSET_WRONG_MEMBER_KIND);
    zset_range range;
    zset_status status = choose_one_in(&d->choices, 2)
                             ? zset_find_prefix(s->set, prefix, flags, &range)
                             : zset_find_members(s->set, NULL, NULL, &prefix, flags, &range);
    if (SUCCEEDED(d, status))
        require_range(range, model_select(&s->model, has_prefix, &prefix, flags));
    REQUIRE(zset_find_members(s->set, &prefix, NULL, &prefix, 0, &range) == ZSET_CLASHING_BOUNDS);
    REQUIRE(zset_find_members(s->set, NULL, &prefix, &prefix, 0, &range) == ZSET_CLASHING_BOUNDS);
}

size_t extreme_rank(const model *m, bool highest) {
    if (highest == (bool)m->options.descending) return 0;
    const item *last = model_at(m, 0, ZSET_REVERSE);
    return model_rank(m, last, m->options.ties == ZSET_ARRIVAL_TIES ? ZSET_SHARED : 0);
}

void op_find_extreme(driver *d, subject *s) {
    bool highest = choose_one_in(&d->choices, 2);
    expect_if(d, s->model.size == 0, ZSET_NOT_FOUND);
    zset_range range;
    if (SUCCEEDED(d, (highest ? zset_find_max : zset_find_min)(s->set, &range)))
        require_range(range, (zset_range){extreme_rank(&s->model, highest), 1});
}

void op_find_around(driver *d, subject *s) {
    const model *m = &s->model;
    uint32_t flags = draw_flags(d, ZSET_REVERSE);
    size_t each_side = draw_count(d, m);
    zset_member member = draw_member(d, m);
    const item *found = expect_present(d, m, member);
    zset_range range;
    if (!SUCCEEDED(d, zset_find_around(s->set, member, each_side, flags, &range))) return;

    /* Widen by two a turn: on both sides, or twice on the one that has room. */
    size_t first = model_rank(m, found, flags), end = first + 1;
    for (size_t turn = 0; turn < each_side && end - first < m->size; turn++) {
        if (first > 0)
            first--;
        else
            end++;
        if (end < m->size)
            end++;
        else if (first > 0)
            first--;
    }
    require_range(range, (zset_range){first, end - first});
}

void op_slice(driver *d, subject *s) {
    zset_range range = model_clamp(&s->model, draw_range(d, &s->model)), expected = range;
    size_t offset = draw_count(d, &s->model), limit = draw_count(d, &s->model);
    for (size_t i = 0; i < offset && expected.count; i++) expected.first++, expected.count--;
    if (expected.count > limit) expected.count = limit;
    require_range(zset_slice(range, offset, limit), expected);
}

static bool follows_cursor(const item *candidate, const void *context) {
    const subject *s = context;
    const saved_cursor *mark = &s->cursor;
    item marked = {{mark->member, mark->member_size}, mark->score, mark->arrival};
    int order = model_order(&s->model, candidate, &marked);
    return mark->direction ? order < 0 : order > 0;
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

static void save_cursor(driver *d, subject *s, zset_range page) {
    uint32_t direction = draw_flags(d, ZSET_REVERSE);
    zset_range clamped = model_clamp(&s->model, page);
    size_t end = clamped.first + clamped.count, length = 0;
    expect_later(d, clamped.count && end < s->model.size ? ZSET_SHORT_BUFFER : ZSET_NOT_FOUND);
    zset_status status = zset_cursor(s->set, page, direction, NULL, 0, &length);
    SUCCEEDED(d, status);
    if (status != ZSET_SHORT_BUFFER) return;

    size_t capacity = length + !choose_one_in(&d->choices, 16), written = 0;
    char *text = step_allocate(d, capacity);
    expect_if(d, capacity == length, ZSET_SHORT_BUFFER);
    if (!SUCCEEDED(d, zset_cursor(s->set, page, direction, text, capacity, &written))) return;
    const char *url_safe = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~";
    REQUIRE(written == length && length < MAX_CURSOR);
    REQUIRE(text[length] == '\0' && strspn(text, url_safe) == length);

    const item *last = model_at(&s->model, end - 1, direction);
    require_cursor_entry(d, s, (zset_member){text, length}, direction, *last);
    saved_cursor *mark = &s->cursor;
    memcpy(mark->text, text, capacity);
    memcpy(mark->member, last->member.data, last->member.size);
    mark->member_size = last->member.size;
    mark->score = last->score;
    mark->arrival = last->arrival;
    mark->direction = direction;
}

void op_page(driver *d, subject *s) {
    bool resumes = s->cursor.text[0] && !choose_one_in(&d->choices, 16);
    uint32_t flags = draw_flags(d, ZSET_REVERSE);
    if (resumes && !choose_one_in(&d->choices, 16))
        flags = (flags & ~(uint32_t)ZSET_REVERSE) | s->cursor.direction;
    size_t limit = draw_count(d, &s->model);
    expect_if(d, limit == 0, ZSET_EMPTY_PAGE);
    expect_if(d, resumes && (flags & ZSET_REVERSE) != s->cursor.direction, ZSET_CURSOR_DIRECTION);

    zset_member after = zset_text(s->cursor.text);
    after.data = memcpy(step_allocate(d, after.size), after.data, after.size);
    zset_range page, rest = {0, s->model.size};
    if (!SUCCEEDED(d, zset_find_page(s->set, resumes ? &after : NULL, limit, flags, &page))) return;
    if (resumes) rest = model_select(&s->model, follows_cursor, s, flags);
    require_range(page, (zset_range){rest.first, rest.count < limit ? rest.count : limit});

    save_cursor(d, s, choose_one_in(&d->choices, 3) ? draw_range(d, &s->model) : page);
}
