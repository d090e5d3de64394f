/* What a set that comes from a file must pass. */
#ifndef ZSET_PYTHON_SNAPSHOT_H
#define ZSET_PYTHON_SNAPSHOT_H

#include "binding.h"

/* C and Lua put any bytes in a string; here each member and payload must make a str, or this raises
 * and returns false. Other threads run meanwhile, so none may have the set yet. */
bool check_utf8(const zset *set);

#endif
