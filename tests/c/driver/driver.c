#include "driver/operations.h"
#include "support/entropy.h"

#include <stdlib.h>

enum {
    WRITES = 1 << 0,
    ALLOCATES = 1 << 1, /* and so may return ZSET_NO_MEMORY */
    LINEAR = 1 << 2     /* too slow for every step of a large run */
};

typedef struct {
    const char *name;
    operation *run;
    uint8_t growing, draining; /* its weight in each phase */
    uint8_t traits;
    uint8_t feature; /* in a run without it, the operation can only fail, and so is rare */
} weighted_operation;

#define OPERATION(name) #name, op_##name

static const weighted_operation operations[] = {
    {OPERATION(add_fresh), 60, 4, WRITES | ALLOCATES, 0},
    {OPERATION(add), 30, 20, WRITES | ALLOCATES, 0},
    {OPERATION(add_many), 6, 0, WRITES | ALLOCATES, 0},
    {OPERATION(incr), 20, 20, WRITES | ALLOCATES, 0},
    {OPERATION(add_arrays), 3, 0, WRITES | ALLOCATES, 0},
    {OPERATION(incr_many), 4, 1, WRITES | ALLOCATES | LINEAR, 0},
    {OPERATION(geo_add), 4, 1, WRITES | ALLOCATES, 0},
    {OPERATION(geo_add_many), 1, 0, WRITES | ALLOCATES, 0},
    {OPERATION(remove), 10, 70, WRITES, 0},
    {OPERATION(remove_range), 3, 16, WRITES, 0},
    {OPERATION(remove_every), 1, 5, WRITES, 0},
    {OPERATION(remove_many), 1, 6, WRITES, 0},
    {OPERATION(pop), 4, 24, WRITES, 0},
    {OPERATION(clear), 1, 1, WRITES | LINEAR, 0},
    {OPERATION(cast_members), 1, 1, WRITES, 0},
    {OPERATION(set_payload), 12, 12, WRITES | ALLOCATES, WITH_PAYLOADS},
    {OPERATION(cast_payloads), 1, 1, WRITES | LINEAR, WITH_PAYLOADS},
    {OPERATION(set_deadline), 8, 8, WRITES, WITH_EXPIRY},
    {OPERATION(expire), 10, 14, WRITES, WITH_EXPIRY},
    {OPERATION(set_own_clock), 1, 1, WRITES | LINEAR, WITH_EXPIRY},
    {OPERATION(keep_totals), 4, 4, WRITES | ALLOCATES, WITH_TOTALS},
    {OPERATION(sum), 12, 12, 0, WITH_TOTALS},
    {OPERATION(get_columns), 2, 2, 0, 0},
    {OPERATION(read_columns), 3, 3, 0, 0},
    {OPERATION(get), 4, 4, 0, 0},
    {OPERATION(get_many), 2, 2, 0, 0},
    {OPERATION(rank), 8, 8, 0, 0},
    {OPERATION(rank_many), 1, 1, 0, 0},
    {OPERATION(get_reals), 1, 1, 0, 0},
    {OPERATION(read), 6, 6, 0, 0},
    {OPERATION(read_ranks), 3, 3, 0, 0},
    {OPERATION(each), 3, 3, 0, 0},
    {OPERATION(sample), 3, 3, ALLOCATES, 0},
    {OPERATION(find_scores), 8, 8, 0, 0},
    {OPERATION(find_lex), 4, 4, 0, 0},
    {OPERATION(find_prefix), 3, 3, 0, 0},
    {OPERATION(find_extreme), 2, 2, 0, 0},
    {OPERATION(find_around), 2, 2, 0, 0},
    {OPERATION(page), 6, 6, ALLOCATES, 0},
    {OPERATION(page_before), 2, 2, ALLOCATES, 0},
    {OPERATION(mark), 2, 2, 0, 0},
    {OPERATION(slice), 1, 1, 0, 0},
    {OPERATION(new), 2, 2, ALLOCATES, 0},
    {OPERATION(copy), 2, 2, ALLOCATES | LINEAR, 0},
    {OPERATION(serialize), 2, 2, ALLOCATES | LINEAR, 0},
    {OPERATION(deserialize), 1, 1, ALLOCATES | LINEAR, 0},
    {OPERATION(save), 1, 1, ALLOCATES | LINEAR, 0},
    {OPERATION(union), 3, 3, ALLOCATES | LINEAR, 0},
    {OPERATION(intersection), 3, 3, ALLOCATES | LINEAR, 0},
    {OPERATION(intersection_size), 1, 1, ALLOCATES | LINEAR, 0},
    {OPERATION(difference), 2, 2, ALLOCATES | LINEAR, 0},
    {OPERATION(subset), 2, 2, ALLOCATES, 0},
    {OPERATION(equal), 2, 2, LINEAR, 0},
    {OPERATION(geo_position), 2, 2, 0, 0},
    {OPERATION(geo_distance), 2, 2, 0, 0},
    {OPERATION(geo_search), 5, 5, ALLOCATES | LINEAR, 0},
};

/* ---- Checking a call ------------------------------------------------------------------------- */

void expect(driver *d, zset_status error) {
    if (error != ZSET_OK) d->errors[error] = true;
}

void expect_if(driver *d, bool condition, zset_status error) {
    if (condition) expect(d, error);
}

bool expects_error(const driver *d) {
    return memchr(d->errors, true, sizeof d->errors);
}

void forget_errors(driver *d) {
    memset(d->errors, false, sizeof d->errors);
}

void expect_later(driver *d, zset_status error) {
    expect_if(d, !expects_error(d), error);
}

bool check_status(driver *d, zset_status status, const char *file, int line) {
    REQUIRE(status >= 0 && status < STATUS_LIMIT);
    const bool *first = memchr(d->errors, true, sizeof d->errors);
    zset_status wanted = first ? (zset_status)(first - d->errors) : ZSET_OK;

    bool ran_out =
        status == ZSET_NO_MEMORY && d->may_run_out && d->heap.failures > d->earlier_failures;
    if (d->disk_may_fail && (status == ZSET_SYSTEM || status == ZSET_FILE_FAILED))
        d->refusal = status;
    else if (!d->errors[status] && !ran_out)
        require_status(status, wanted, file, line);
    forget_errors(d);
    return status == ZSET_OK;
}

struct scratch_block {
    scratch_block *next;
    void *memory;
};

void *step_allocate(driver *d, size_t size) {
    d->scratch =
        must_copy(&(scratch_block){d->scratch, must_allocate(size)}, sizeof(scratch_block));
    return d->scratch->memory;
}

zset_member step_copy(driver *d, const void *bytes, size_t size) {
    if (!size) return (zset_member){choose_one_in(&d->choices, 2) ? NULL : "", 0};
    return (zset_member){memcpy(step_allocate(d, size), bytes, size), size};
}

static void free_scratch(driver *d) {
    while (d->scratch) {
        scratch_block *first = d->scratch;
        d->scratch = first->next;
        free(first->memory);
        free(first);
    }
}

/* ---- Subjects ------------------------------------------------------------------------------- */

static zset_columns borrowed_columns(subject *s) {
    return (zset_columns){.members = &s->borrowed_member,
                          .payloads = s->model.options.payloads ? &s->borrowed_payload : NULL};
}

void record_state(driver *d, subject *s) {
    s->revision = zset_revision(s->set);
    s->order_revision = zset_order_revision(s->set);
    s->changes = s->model.changes;
    s->reorderings = s->model.reorderings;
    if (!s->model.size) return;
    s->borrowed_rank = d->steps % s->model.size;
    size_t count = 0;
    zset_range one = {s->borrowed_rank, 1};
    zset_columns columns = borrowed_columns(s);
    REQUIRE(zset_read_columns(s->set, one, 0, &columns, 1, &count) == ZSET_OK && count == 1);
}

static void install(driver *d, subject *s, zset *set, model contents) {
    zset_free(s->set);
    model_free(&s->model);
    s->set = set;
    s->model = contents;
    s->mark.size = 0;
    record_state(d, s);
}

zset *driver_exchange(driver *d, zset *set, model contents) {
    subject *s = &d->subjects[0];
    zset *old = s->set;
    s->set = NULL;
    s->cursor.size = 0;
    install(d, s, set, contents);
    return old;
}

void adopt(driver *d, zset *set, model contents, const saved_gap *cursor) {
    require_match(set, &contents);
    if (d->reads_only || choose_one_in(&d->choices, 3)) {
        zset_free(set);
        model_free(&contents);
        return;
    }
    /* Only its own copy or snapshot replaces the first set, which so keeps its options and size. */
    subject *s = &d->subjects[1 + choose_below(&d->choices, SUBJECT_COUNT - 1)];
    subject *first = &d->subjects[0];
    if (cursor == &first->cursor && !zset_path(first->set) && choose_one_in(&d->choices, 4))
        s = first;

    install(d, s, set, contents);
    if (cursor)
        memmove(&s->cursor, cursor, sizeof *cursor);
    else
        s->cursor.size = 0;
}

/* The first set must last long enough to reach its ceiling, and then to drain step by step. */
bool may_lose_much(driver *d, const subject *s) {
    if (s != &d->subjects[0]) return true;
    return d->draining && s->model.size < 1000 && choose_one_in(&d->choices, 4);
}

size_t most_to_lose(const driver *d, const subject *s) {
    if (d->draining) return s->model.size / 32 + 8;

    /* Under a short ttl, a set would lose members as fast as it gains them. */
    return d->steps - d->cycle_start < 5 * d->plan.ceiling ? 4 : 0;
}

static void audit_revision(driver *d, subject *s) {
    bool changed = s->model.changes != s->changes;
    bool reordered = s->model.reorderings != s->reorderings;
    REQUIRE((zset_revision(s->set) != s->revision) == changed);
    REQUIRE((zset_order_revision(s->set) != s->order_revision) == reordered);
    zset_columns borrowed = borrowed_columns(s);
    REQUIRE(zset_size(s->set) == s->model.size);
    if (!changed && s->model.size)
        require_row(&borrowed, 0, model_at(&s->model, s->borrowed_rank, 0));
    record_state(d, s);
}

static void audit_memory(const driver *d) {
    size_t usage = 0;
    for (size_t i = 0; i < SUBJECT_COUNT; i++) usage += zset_memory_usage(d->subjects[i].set);
    if (!d->plan.default_allocator && usage != d->heap.held)
        FAIL("the sets report %zu bytes and hold %zu", usage, d->heap.held);
}

/* ---- Steps ---------------------------------------------------------------------------------- */

static bool audit_is_due(const driver *d) {
    return d->steps % d->plan.audit_interval == 0;
}

static size_t weight_of(const driver *d, const weighted_operation *candidate) {
    if (d->reads_only && candidate->traits & WRITES) return 0;
    if (d->plan.writes_only && !(candidate->traits & WRITES)) return 0;
    if (!audit_is_due(d) && candidate->traits & LINEAR) return 0;
    if (!d->plan.file && candidate->run == op_save) return 0;
    if (candidate->feature & ~d->plan.features) return d->steps % 4 == 0;
    return d->draining ? candidate->draining : candidate->growing;
}

static const weighted_operation *draw_operation(driver *d) {
    size_t total = 0;
    for (size_t i = 0; i < COUNT_OF(operations); i++) total += weight_of(d, &operations[i]);
    const weighted_operation *chosen = operations;
    for (size_t drawn = choose_below(&d->choices, total); drawn >= weight_of(d, chosen); chosen++)
        drawn -= weight_of(d, chosen);
    return chosen;
}

static void advance_phase(driver *d) {
    size_t size = d->subjects[0].model.size;
    d->steps_at_cap += size && size == (uint64_t)d->plan.options.max_size;
    if (size + d->steps_at_cap / 4 >= d->plan.ceiling) d->draining = true;
    if (d->draining && size == 0) {
        d->draining = false;
        d->cycle_start = d->steps;
        d->steps_at_cap = 0;
        d->cycles++;
    }
}

void driver_step(driver *d) {
    const weighted_operation *chosen = draw_operation(d);
    bool any_subject = !d->plan.writes_only && choose_one_in(&d->choices, 4);
    subject *s = &d->subjects[any_subject ? choose_below(&d->choices, SUBJECT_COUNT) : 0];
    current_position = (run_position){d->choices.seed, d->steps, chosen->name};
    d->may_run_out = chosen->traits & ALLOCATES;
    d->earlier_failures = d->heap.failures;
    d->refusal = ZSET_OK;
    d->only_expired = chosen->run == op_expire;

    chosen->run(d, s);

    free_scratch(d);
    if (d->refusal) return;
    for (size_t i = 0; i < SUBJECT_COUNT; i++) audit_revision(d, &d->subjects[i]);
    audit_memory(d);
    if (audit_is_due(d)) require_match(s->set, &s->model);
    advance_phase(d);
    d->steps++;
}

driver *driver_new(plan run, choice_stream input) {
    driver *d = must_allocate(sizeof *d);
    d->plan = run;
    d->choices = input;
    d->now = run.start_time;
    heap_init(&d->heap);
    entropy_seed(choose_byte(&d->choices));
    d->plan.options.allocator = run.default_allocator ? NULL : &d->heap.allocator;
    for (size_t i = 0; i < SUBJECT_COUNT; i++) {
        zset *set = NULL;
        REQUIRE(zset_new(&d->plan.options, &set) == ZSET_OK);
        install(d, &d->subjects[i], set, model_new(d->plan.options));
    }
    return d;
}

void driver_free(driver *d) {
    for (size_t i = 0; i < SUBJECT_COUNT; i++) {
        require_match(d->subjects[i].set, &d->subjects[i].model);
        zset_free(d->subjects[i].set);
        model_free(&d->subjects[i].model);
    }
    REQUIRE(d->heap.held == 0);
    current_position = (run_position){0};
    free(d);
}

void driver_run(plan run, choice_stream input, size_t cycles) {
    driver *d = driver_new(run, input);
    while (d->cycles < cycles) driver_step(d);
    driver_free(d);
}

void driver_read(const driver *d, choice_stream input, size_t steps, const char *file) {
    driver *reader = must_copy(d, sizeof *d);
    reader->choices = input;
    entropy_seed(input.seed);
    reader->plan.file = file;
    reader->reads_only = true;
    while (steps--) driver_step(reader);
    free(reader);
}
