/* Sorting staged rows into the order of item.h, in time linear in the bytes that tell them apart.
 */
#ifndef ZSET_SORT_H
#define ZSET_SORT_H

#include "staging.h"

/* False if memory is short. */
INTERNAL bool sort_staged(staging *stage);

/* The same, given room for as many rows. False, with the keys spoilt, if two rows are equal. */
INTERNAL bool sort_staged_with(staging *stage, staged *spare);

#endif
