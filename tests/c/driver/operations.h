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
void forget_errors(driver *d);

/* For what a call finds out only once its arguments have passed. */
void expect_later(driver *d, zset_status error);

/* Requires a status that was expected, then forgets the expectations. */
#define SUCCEEDED(d, call) check_status(d, call, __FILE__, __LINE__)
bool check_status(driver *d, zset_status status, const char *file, int line);

/* Checks a set that a call has made, then frees it or makes it a subject. */
void adopt(driver *d, zset *set, model contents, const saved_gap *cursor);

/* Takes the set's revisions as they are, for a call that may move them as it likes. */
void record_state(driver *d, subject *s);

/* Memory that lasts to the end of the step. */
void *step_allocate(driver *d, size_t size);

/* A copy in such memory. An empty one may be NULL. */
zset_member step_copy(driver *d, const void *bytes, size_t size);

/* Whether a call may remove any number of members. If not, it may remove `most_to_lose`. */
bool may_lose_much(driver *d, const subject *s);
size_t most_to_lose(const driver *d, const subject *s);

/* ---- Drawing arguments ---------------------------------------------------------------------- */

zset_options draw_options(choice_stream *input, size_t combination);
void draw_record_options(choice_stream *input, unsigned features, size_t ceiling,
                         zset_options *options);
uint32_t draw_flags(driver *d, uint32_t taken);
uint32_t draw_rank_flags(driver *d, const model *m);
size_t draw_count(driver *d, const model *m);
zset_range draw_range(driver *d, const model *m);
zset_point draw_point(driver *d);

/* A valid one, of the run's shape. */
zset_member draw_fresh_member(driver *d, const model *m);
tuple draw_valid_score(driver *d, const model *m);

/* Often one that the set holds, and sometimes an invalid one. */
zset_member draw_member(driver *d, const model *m);
zset_score draw_field(driver *d, const model *m, size_t field);
tuple draw_score(driver *d, const model *m);

/* As draw_score, but it keeps to a shape that any other score would spoil. */
tuple draw_new_score(driver *d, const model *m);
tuple draw_increment(driver *d, const model *m, zset_member member);

/* Sometimes the same bytes, borrowed from the set. */
zset_member maybe_borrowed(driver *d, const subject *s, zset_member member);

/* Valid ones, for a set with that option. */
const zset_member *draw_payload(driver *d);
double draw_deadline(driver *d, const model *m);

/* Sometimes swaps `*payload` for bytes of the set, and then returns them borrowed. */
const zset_member *maybe_borrowed_payload(driver *d, const subject *s, zset_member member,
                                          const zset_member **payload);

/* Each may give a record a payload and a deadline; the second, even invalid ones. */
void draw_valid_extras(driver *d, const model *m, record *write);
void draw_extras(driver *d, const model *m, record *write);

/* Expects the errors of a record, but for a wrong field count, and converts its fields. */
void expect_record(driver *d, const model *m, record *write);

/* The same record for the library. The second may borrow from the set, and so change its payload.
 */
zset_record record_to_pass(driver *d, const record *write);
zset_record record_to_lend(driver *d, const subject *s, record *write);

/* Expects ZSET_NOT_FOUND, and returns NULL, for an absent member. */
const item *expect_present(driver *d, const model *m, zset_member member);

/* ---- Operations ----------------------------------------------------------------------------- */

typedef void operation(driver *d, subject *s);

operation op_add, op_add_fresh, op_add_many, op_incr, op_remove, op_remove_range, op_remove_every,
    op_pop, op_clear, op_cast_members;
operation op_set_payload, op_cast_payloads, op_set_deadline, op_expire, op_set_own_clock;
operation op_get, op_get_many, op_get_columns, op_rank, op_read, op_read_columns, op_read_ranks,
    op_each, op_sample;
operation op_add_arrays, op_geo_add_many, op_incr_many, op_remove_many, op_rank_many, op_get_reals;
operation op_keep_totals, op_sum;
operation op_find_scores, op_find_lex, op_find_prefix, op_find_extreme, op_find_around, op_slice;
operation op_page, op_page_before, op_mark;
operation op_new, op_copy, op_serialize, op_deserialize, op_save, op_union, op_intersection,
    op_intersection_size, op_difference, op_subset, op_equal;
operation op_geo_add, op_geo_position, op_geo_distance, op_geo_search;

/* Where an empty range starts is the library's choice. */
void require_range(zset_range found, zset_range expected);

/* The rank of what zset_find_min or zset_find_max must name, in a set that is not empty. */
size_t extreme_rank(const model *m, bool highest);

#endif
