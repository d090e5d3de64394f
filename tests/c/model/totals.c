/* Sums, added up afresh. */
#include "model/model.h"

#include <float.h>
#include <math.h>

#define SCALE 0x1p64 /* sums of terms divided by this cannot overflow */

field_sum model_sum(const model *m, zset_range range, uint32_t flags, size_t field) {
    range = model_clamp(m, range);
    int64_t integer = 0, wraps = 0;
    double sum = 0, magnitude = 0, scaled_sum = 0, scaled_magnitude = 0;
    bool above = false, below = false;
    for (size_t i = 0; i < range.count; i++) {
        zset_score term = model_at(m, range.first + i, flags)->score.fields[field];
        if (__builtin_add_overflow(integer, term.integer, &integer))
            wraps += term.integer > 0 ? 1 : -1;
        above |= term.real == INFINITY;
        below |= term.real == -INFINITY;
        sum += term.real;
        magnitude += fabs(term.real);
        scaled_sum += term.real / SCALE;
        scaled_magnitude += fabs(term.real) / SCALE;
    }
    if (above || below)
        return (field_sum){.value.real = !below ? INFINITY : !above ? -INFINITY : 0};

    /* Each addition, in either order, is off by at most half an epsilon of the magnitude. */
    double slack = (double)range.count * DBL_EPSILON;
    if (isinf(magnitude * (1 + slack)))
        return (field_sum){.value.real = scaled_sum * SCALE,
                           .may_overflow = true,
                           .tolerance = scaled_magnitude * slack * SCALE};
    return (field_sum){
        .value = {sum, integer}, .overflows = wraps != 0, .tolerance = magnitude * slack};
}
