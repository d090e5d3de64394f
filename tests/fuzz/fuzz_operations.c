/* Any sequence of calls, with allocations that fail along the way, gives the model's answers. */
#include "driver/driver.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tape input = tape_of_bytes(data, size);
    size_t combination = tape_below(&input, KIND_COMBINATIONS), ceiling = 4 + tape_byte(&input);
    plan run = draw_plan(&input, combination, ceiling);

    driver *d = driver_new(run, input);
    while (!tape_ended(&d->tape)) {
        heap_fail(&d->heap, FAIL_NEVER, 0);
        if (tape_one_in(&d->tape, 8)) {
            failure how = tape_one_in(&d->tape, 2) ? FAIL_ONCE : FAIL_FROM_THEN_ON;
            heap_fail(&d->heap, how, tape_below(&d->tape, tape_one_in(&d->tape, 4) ? 64 : 4));
        }
        driver_step(d);
    }
    driver_free(d);
    return 0;
}
