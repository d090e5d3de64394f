/* Writes to many members that happen together, or not at all.
 *
 * Adding an entry can fail and removing one cannot. So each new entry is first added beside the old
 * one, and the end removes either all the old entries or all the new. Until then a member may be in
 * the set twice, and nothing else may use the set. An entry that keeps its rank, as after most
 * small increments, is simply overwritten, since writing it back cannot fail either. */
#ifndef ZSET_TRANSACTION_H
#define ZSET_TRANSACTION_H

#include "staging.h"
#include "watch.h"

typedef struct {
    zset *set;
    set_watch *watch; /* or NULL */
    staging added, replaced, overwritten;
    int64_t growth;
    bool reorders, was_outgrown;
} transaction;

/* For up to `most` puts. Call transaction_end either way. */
INTERNAL zset_status transaction_begin(transaction *all, zset *set, size_t most);

/* Once for each member, which must stay where it is. The rest is as for set_put. */
INTERNAL zset_status transaction_put(transaction *all, const lookup *found, const item *entry,
                                     const zset_member *payload);

/* Keeps the puts if `status` is ZSET_OK, and returns it. The set may then be over its cap. */
INTERNAL zset_status transaction_end(transaction *all, zset_status status);

#endif
