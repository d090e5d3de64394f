/* The whole library as one translation unit: compile this file, with include/ on the path. */
#define ZSET_ONE_UNIT

/* POSIX with 64-bit file sizes, whatever -std the host compiles with. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#endif
#define _CRT_RAND_S

// NOLINTBEGIN(bugprone-suspicious-include)
#include "src/algebra.c"
#include "src/alloc.c"
#include "src/bigset.c"
#include "src/bigset_remove.c"
#include "src/checksum.c"
#include "src/compact.c"
#include "src/cursor.c"
#include "src/dict.c"
#include "src/file.c"
#include "src/file_replace.c"
#include "src/find.c"
#include "src/frame.c"
#include "src/geo.c"
#include "src/geo_area.c"
#include "src/geo_hits.c"
#include "src/geo_search.c"
#include "src/lifecycle.c"
#include "src/listpack.c"
#include "src/node_hints.c"
#include "src/node_shape.c"
#include "src/pool.c"
#include "src/random.c"
#include "src/read.c"
#include "src/records.c"
#include "src/sample.c"
#include "src/score.c"
#include "src/set.c"
#include "src/skiplist.c"
#include "src/skiplist_check.c"
#include "src/snapshot_read.c"
#include "src/snapshot_write.c"
#include "src/sort.c"
#include "src/status.c"
#include "src/walk.c"
#include "src/write.c"
// NOLINTEND(bugprone-suspicious-include)
