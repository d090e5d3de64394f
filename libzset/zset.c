/* The whole library as one translation unit: compile this file, with include/ on the path. */
#define ZSET_ONE_UNIT

/* POSIX and Linux's extensions, with 64-bit file sizes, whatever -std the host compiles with. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#endif
#define _CRT_RAND_S

// NOLINTBEGIN(bugprone-suspicious-include)
#include "src/api/algebra.c"
#include "src/api/batch.c"
#include "src/api/columns.c"
#include "src/api/cursor.c"
#include "src/api/find.c"
#include "src/api/lifecycle.c"
#include "src/api/read.c"
#include "src/api/records.c"
#include "src/api/sample.c"
#include "src/api/selection.c"
#include "src/api/status.c"
#include "src/api/weighted.c"
#include "src/api/write.c"
#include "src/block/block.c"
#include "src/block/scan.c"
#include "src/block/table.c"
#include "src/dict/check.c"
#include "src/dict/dict.c"
#include "src/dict/resize.c"
#include "src/entry/abbrev.c"
#include "src/entry/score.c"
#include "src/entry/summary.c"
#include "src/geo/bbox.c"
#include "src/geo/cover.c"
#include "src/geo/grid.c"
#include "src/geo/hits.c"
#include "src/geo/place.c"
#include "src/geo/polygon.c"
#include "src/geo/search.c"
#include "src/geo/shape.c"
#include "src/listpack/listpack.c"
#include "src/os/file.c"
#include "src/os/file_replace.c"
#include "src/os/permissions.c"
#include "src/os/random.c"
#include "src/os/temporary.c"
#include "src/set/builder.c"
#include "src/set/read.c"
#include "src/set/set.c"
#include "src/set/sort.c"
#include "src/set/staging.c"
#include "src/set/storage.c"
#include "src/set/totals.c"
#include "src/set/walk.c"
#include "src/set/write.c"
#include "src/skiplist/check.c"
#include "src/skiplist/lanes.c"
#include "src/skiplist/leaf.c"
#include "src/skiplist/remove.c"
#include "src/skiplist/search.c"
#include "src/skiplist/skiplist.c"
#include "src/skiplist/summaries.c"
#include "src/skiplist/write.c"
#include "src/snapshot/read.c"
#include "src/snapshot/sections.c"
#include "src/snapshot/write.c"
#include "src/util/alloc.c"
#include "src/util/checksum.c"
#include "src/util/pool.c"
// NOLINTEND(bugprone-suspicious-include)
