/* The part of MessagePack in which zset.redis's scripts send entries. One string of it is many
 * times quicker for redis-py to read than an array, and smaller in memory. */
#ifndef ZSET_PYTHON_MSGPACK_H
#define ZSET_PYTHON_MSGPACK_H

#include "binding.h"

/* Reads arrays that follow one another into a list of lists. Strings become bytes, and false, which
 * is a script's word for nothing, None. */
PyObject *unpack_columns(zset_member packed);

#endif
