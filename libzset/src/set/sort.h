/* Sorting records into the order of item.h, in time linear in the bytes that tell them apart. */
#ifndef ZSET_SORT_H
#define ZSET_SORT_H

#include "../entry/records.h"

/* False if memory is short. */
INTERNAL bool sort_records(const records *store, handle *handles, size_t count);

#endif
