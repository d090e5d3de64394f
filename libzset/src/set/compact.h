/* Giving memory back as a big set shrinks. Removals leave survivors scattered over its slabs, so
 * once a shelf is seven-eighths empty, each removal clears one slab by moving its few records or
 * nodes into the gaps in the others. That needs no memory, and on average moves one for each
 * removed. */
#ifndef ZSET_COMPACT_H
#define ZSET_COMPACT_H

#include "../dict/dict.h"
#include "../skiplist/skiplist.h"

INTERNAL void compact_records(records *store, dict *table, skiplist *list);
INTERNAL void compact_nodes(skiplist *list);

#endif
