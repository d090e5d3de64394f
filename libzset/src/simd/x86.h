/* simd.h on x86-64: SSE2 always, and AVX2 and AVX-512 where the processor has them. */
#include <emmintrin.h>

#define BITS 128
#define TARGET
#include "kernels.h"

/* VBMI2 marks the processors that run 512-bit code without lowering their clock. */
#define UP_TO_128(kernel, ...) kernel##_128(__VA_ARGS__)
#define UP_TO_256(kernel, ...)                                                                     \
    (LIKELY(__builtin_cpu_supports("avx2")) ? kernel##_256(__VA_ARGS__)                            \
                                            : UP_TO_128(kernel, __VA_ARGS__))
#define UP_TO_512(kernel, ...)                                                                     \
    (__builtin_cpu_supports("avx512vbmi2") ? kernel##_512(__VA_ARGS__)                             \
                                           : UP_TO_256(kernel, __VA_ARGS__))
#define WIDEST WITH_BITS(UP_TO, ZSET_VECTOR_BITS)

#if ZSET_VECTOR_BITS >= 256
#define BITS 256
#define TARGET __attribute__((target("avx2")))
#include "kernels.h"
#endif

#if ZSET_VECTOR_BITS >= 512
#define BITS 512
#define TARGET __attribute__((target("avx512f,avx512bw")))
#include "kernels.h"
#endif

INLINE __m128i vector_at(const void *values, int index) {
    return _mm_loadu_si128((const __m128i *)values + index);
}

INLINE uint64_t bits_of_masks(__m128i low, __m128i high) {
    return (uint32_t)_mm_movemask_epi8(_mm_packs_epi16(low, high));
}

INLINE unsigned equal_16x8(const uint8_t *values, uint8_t value) {
    __m128i all = _mm_set1_epi8((char)value);
    return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(vector_at(values, 0), all));
}

INLINE uint64_t equal_16x16(const uint16_t *values, uint16_t value) {
    __m128i all = _mm_set1_epi16((int16_t)value);
    return bits_of_masks(_mm_cmpeq_epi16(vector_at(values, 0), all),
                         _mm_cmpeq_epi16(vector_at(values, 1), all));
}

INLINE uint64_t less_16x16(const int16_t *values, int16_t value) {
    __m128i all = _mm_set1_epi16(value);
    return bits_of_masks(_mm_cmpgt_epi16(all, vector_at(values, 0)),
                         _mm_cmpgt_epi16(all, vector_at(values, 1)));
}

INLINE __m128i less_8x32(const int32_t *values, __m128i all) {
    return _mm_packs_epi32(_mm_cmpgt_epi32(all, vector_at(values, 0)),
                           _mm_cmpgt_epi32(all, vector_at(values, 1)));
}

INLINE uint64_t less_16x32(const int32_t *values, int32_t value) {
    __m128i all = _mm_set1_epi32(value);
    return bits_of_masks(less_8x32(values, all), less_8x32(values + 8, all));
}
