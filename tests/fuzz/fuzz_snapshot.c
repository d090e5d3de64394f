/* Any bytes are read as the documented format says: as they are, and again with their size and
 * checksums repaired, since no mutation would otherwise get past those. */
#include "model/format.h"
#include "support/entropy.h"
#include "support/require.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    entropy_seed(0);
    require_read_as_documented(data, size);
    if (size < EMPTY_SNAPSHOT_SIZE) return 0;

    uint8_t *repaired = must_copy(data, size);
    format_seal_header(repaired);
    require_read_as_documented(repaired, size);
    format_seal(repaired, size);
    require_read_as_documented(repaired, size);
    free(repaired);
    return 0;
}
