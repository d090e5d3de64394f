/* Sums, added up afresh. */
#include "model/model.h"

#include <float.h>
#include <math.h>

field_sum model_sum(const model *m, zset_range range, uint32_t flags, size_t field) {
    range = model_clamp(m, range);
    int64_t integer = 0, wraps = 0;
    double finite = 0, magnitude = 0;
    bool above = false, below = false;
    for (size_t i = 0; i < range.count; i++) {
        zset_score term = model_at(m, range.first + i, flags)->score.fields[field];
        if (__builtin_add_overflow(integer, term.integer, &integer))
            wraps += term.integer > 0 ? 1 : -1;
        above |= term.real == INFINITY;
        below |= term.real == -INFINITY;
        finite += term.real;
        magnitude += fabs(term.real);
    }
    if (above || below)
        return (field_sum){.value.real = !below ? INFINITY : !above ? -INFINITY : 0};

    /* Each addition, in either order, is off by at most half an epsilon of the magnitude. */
    double slack = (double)range.count * DBL_EPSILON;
    return (field_sum){.value = {finite, integer},
                       .overflows = wraps != 0,
                       .may_overflow = isinf(magnitude * (1 + slack)),
                       .tolerance = magnitude * slack};
}
