/* The whole Lua binding as one translation unit: compile this file, and link it with libzset. */
#define ZSET_LUA_ONE_UNIT

// NOLINTBEGIN(bugprone-suspicious-include)
#include "algebra.c"
#include "batches.c"
#include "clock.c"
#include "durable.c"
#include "errors.c"
#include "geo.c"
#include "input.c"
#include "iterator.c"
#include "job.c"
#include "leaderboard.c"
#include "lookups.c"
#include "members.c"
#include "memory.c"
#include "options.c"
#include "output.c"
#include "ranges.c"
#include "record.c"
#include "retry.c"
#include "rows.c"
#include "set.c"
#include "settings.c"
#include "snapshot.c"
#include "state.c"
#include "sweep.c"

/* Last, since it lists the others' functions. */
#include "module.c"
// NOLINTEND(bugprone-suspicious-include)
