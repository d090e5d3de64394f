/* simd.h on AArch64. */
#include <arm_neon.h>

#define BITS 128
#define TARGET
#include "kernels.h"
#define WIDEST(kernel, ...) kernel##_128(__VA_ARGS__)

/* NEON has no instruction that gathers a bit from each lane, so the lanes are weighted and summed.
 */
INLINE uint64_t bits_of_masks(uint16x8_t low, uint16x8_t high) {
    const uint16x8_t weights = {1, 2, 4, 8, 16, 32, 64, 128};
    return vaddvq_u16((low & weights) | (high & vshlq_n_u16(weights, 8)));
}

INLINE unsigned equal_16x8(const uint8_t *values, uint8_t value) {
    uint8x16_t mask = vceqq_u8(vld1q_u8(values), vdupq_n_u8(value));
    return (unsigned)bits_of_masks(vreinterpretq_u16_u8(vzip1q_u8(mask, mask)),
                                   vreinterpretq_u16_u8(vzip2q_u8(mask, mask)));
}

INLINE uint64_t equal_16x16(const uint16_t *values, uint16_t value) {
    uint16x8_t all = vdupq_n_u16(value);
    return bits_of_masks(vceqq_u16(vld1q_u16(values), all), vceqq_u16(vld1q_u16(values + 8), all));
}

INLINE uint64_t less_16x16(const int16_t *values, int16_t value) {
    int16x8_t all = vdupq_n_s16(value);
    return bits_of_masks(vcltq_s16(vld1q_s16(values), all), vcltq_s16(vld1q_s16(values + 8), all));
}

INLINE uint16x8_t less_8x32(const int32_t *values, int32x4_t all) {
    return vcombine_u16(vmovn_u32(vcltq_s32(vld1q_s32(values), all)),
                        vmovn_u32(vcltq_s32(vld1q_s32(values + 4), all)));
}

INLINE uint64_t less_16x32(const int32_t *values, int32_t value) {
    int32x4_t all = vdupq_n_s32(value);
    return bits_of_masks(less_8x32(values, all), less_8x32(values + 8, all));
}
