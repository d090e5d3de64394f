/* Any sequence of calls, with allocations that fail along the way, returns the model's answers. */
#include "driver/driver.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    choice_stream input = choices_of_bytes(data, size);
    unsigned features = (unsigned)choose_below(&input, FEATURE_COMBINATIONS);
    size_t ceiling = 4 + choose_byte(&input);
    plan run = draw_plan_with(&input, features, ceiling);

    driver *d = driver_new(run, input);
    while (!choices_ended(&d->choices)) {
        heap_fail(&d->heap, FAIL_NEVER, 0);
        if (choose_one_in(&d->choices, 8)) {
            failure how = choose_one_in(&d->choices, 2) ? FAIL_ONCE : FAIL_FROM_THEN_ON;
            heap_fail(&d->heap, how,
                      choose_below(&d->choices, choose_one_in(&d->choices, 4) ? 64 : 4));
        }
        driver_step(d);
    }
    driver_free(d);
    return 0;
}
