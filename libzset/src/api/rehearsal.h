/* Finding out what a batch would do, without touching the set.
 *
 * Each of its writes depends on those before it, through flags, repeated members and the cap. So it
 * is run on a scratch set, which has every entry that it could meet. No write depends on a payload,
 * so there an empty one stands for the payload, or the lack of one, that the member has in the set.
 */
#ifndef ZSET_REHEARSAL_H
#define ZSET_REHEARSAL_H

#include "batch.h"

INTERNAL zset_status rehearsal_set(const zset *set, const batch *all, zset **scratch);

/* Runs a valid batch there. If the set has a file, it puts the effects in the journal's record, and
 * `ends` (unless NULL) gets that record's size after each write. `failed` gets the index of an
 * increment that is an error. */
INTERNAL zset_status rehearse(zset *scratch, const zset *set, const batch *all, uint32_t flags,
                              uint64_t *ends, size_t *failed);

#endif
