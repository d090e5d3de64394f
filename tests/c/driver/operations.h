/* What the driver's operations are made of. Each draws its arguments, noting the errors that they
 * deserve; makes its call; and if that succeeded, compares the answer and updates the model. */
#ifndef OPERATIONS_H
#define OPERATIONS_H

#include "driver/driver.h"

/* ---- Checking a call ------------------------------------------------------------------------- */

/* Notes an error that the next call may return; ZSET_OK is none. Which of several comes first is
 * the library's choice. */
void expect(driver *d, zset_status error);
void expect_if(driver *d, bool condition, zset_status error);
bool expects_error(const driver *d);

/* For what a call finds out only once its arguments have passed. */
void expect_later(driver *d, zset_status error);

/* Requires a status that was expected, then forgets the expectations. */
#define SUCCEEDED(d, call) check_status(d, call, __FILE__, __LINE__)
bool check_status(driver *d, zset_status status, const char *file, int line);

/* Checks a set that a call has made, then frees it or makes it a subject. */
void adopt(driver *d, zset *set, model contents, const saved_cursor *mark);

/* Memory that lasts to the end of the step. */
void *step_allocate(driver *d, size_t size);

/* ---- Drawing arguments ---------------------------------------------------------------------- */

zset_options draw_options(choice_stream *input, size_t combination);
uint32_t draw_flags(driver *d, uint32_t taken);
size_t draw_count(driver *d, const model *m);
zset_range draw_range(driver *d, const model *m);
zset_point draw_point(driver *d);

/* A valid one, of the run's shape. */
zset_member draw_fresh_member(driver *d, const model *m);
zset_score draw_valid_score(driver *d, const model *m);

/* Often one that the set holds, and sometimes an invalid one. */
zset_member draw_member(driver *d, const model *m);
zset_score draw_score(driver *d, const model *m);

/* Sometimes the same bytes, borrowed from the set. */
zset_member maybe_borrowed(driver *d, const subject *s, zset_member member);

/* Expects ZSET_NOT_FOUND, and returns NULL, for an absent member. */
const item *expect_present(driver *d, const model *m, zset_member member);

/* ---- Operations ----------------------------------------------------------------------------- */

typedef void operation(driver *d, subject *s);

operation op_add, op_add_fresh, op_add_many, op_incr, op_remove, op_remove_range, op_pop, op_clear,
    op_cast_members;
operation op_get, op_get_many, op_rank, op_read, op_read_ranks, op_each, op_sample;
operation op_find_scores, op_find_lex, op_find_prefix, op_find_extreme, op_find_around, op_page,
    op_slice;
operation op_new, op_copy, op_serialize, op_save, op_union, op_intersection, op_intersection_size,
    op_difference, op_subset, op_equal;
operation op_geo_add, op_geo_position, op_geo_distance, op_geo_search;

/* The rank of what zset_find_min or zset_find_max must name, in a set that is not empty. */
size_t extreme_rank(const model *m, bool highest);

#endif
