/* simd.h on AArch64. NEON has no instruction that gathers a bit from each lane, so the lanes are
 * weighted and summed. */
#include <arm_neon.h>

#define LANE_BITS(mask) vaddvq_u32((uint32x4_t)(mask) & (uint32x4_t){1, 2, 4, 8})

#define BITS 128
#define TARGET
#define LANES_AT_LEAST(a, b) LANE_BITS((a) >= (b))
#define LANES_EQUAL(a, b) LANE_BITS((a) == (b))
#include "kernels.h"

#define WIDEST(kernel, ...) kernel##_128(__VA_ARGS__)

INLINE unsigned match_16_bytes(const void *bytes, uint8_t value) {
    const uint8x16_t weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t bits = vceqq_u8(vld1q_u8(bytes), vdupq_n_u8(value)) & weights;
    return vaddv_u8(vget_low_u8(bits)) | (unsigned)vaddv_u8(vget_high_u8(bits)) << 8;
}
