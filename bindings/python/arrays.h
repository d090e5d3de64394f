/* What other files use of the calls on arrays. A function that returns false has raised. */
#ifndef ZSET_PYTHON_ARRAYS_H
#define ZSET_PYTHON_ARRAYS_H

#include "array_input.h"

/* Converts members and scores that have been read, for a write. */
bool convert_entries(const module_state *state, const set_shape *shape, member_column *members,
                     score_column *scores);

/* Adds them to a set that no other code can reach. */
bool fill_from_arrays(zset *set, const member_column *members, const score_column *scores);

#endif
