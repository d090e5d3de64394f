/* The flags that make a set keep totals, which the first time is a write. */
#ifndef ZSET_PYTHON_TOTALS_H
#define ZSET_PYTHON_TOTALS_H

#include "errors.h"

enum { NEED_TOTALS = ZSET_DENSE | ZSET_WEIGHTED };

static inline set_access access_for(uint32_t flags) {
    return flags & NEED_TOTALS ? WRITE_ACCESS : READ_ACCESS;
}

/* Has a guarded set keep totals if the flags need them. */
static inline bool prepare_totals(set_object *self, uint32_t flags) {
    if (LIKELY(!(flags & NEED_TOTALS))) return true;
    return succeeded(flags & ZSET_SHARED ? ZSET_CLASHING_RANKS : zset_keep_totals(self->set));
}

#endif
