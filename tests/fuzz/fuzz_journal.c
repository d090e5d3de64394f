/* Any bytes are read as the documented format says, both as a durable set's file and as a queue's:
 * as they are, and again with the checksums of their snapshot and their records repaired. */
#include "model/journal.h"
#include "support/entropy.h"
#include "support/require.h"

#include <stdlib.h>

static void read_both_ways(const uint8_t *data, size_t size) {
    require_read_as_documented(data, size);
    require_queue_read_as_documented(data, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    entropy_seed(0);
    read_both_ways(data, size);
    if (size < EMPTY_SNAPSHOT_SIZE) return 0;

    uint8_t *repaired = must_copy(data, size);
    uint64_t end = format_get(data + AT_SIZE, 8);
    format_seal(repaired, end >= EMPTY_SNAPSHOT_SIZE && end <= size ? (size_t)end : size);
    journal_mend(repaired, size);
    read_both_ways(repaired, size);
    free(repaired);
    return 0;
}
