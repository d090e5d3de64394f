/* simd.h on x86-64: SSE2 always, AVX2 and AVX-512 where the processor has them. */
#include <immintrin.h>

#define BITS 128
#define TARGET
#define LANES_AT_LEAST(a, b) _mm_movemask_ps((__m128)((a) >= (b)))
#define LANES_EQUAL(a, b) _mm_movemask_ps((__m128)((a) == (b)))
#include "kernels.h"

#define BITS 256
#define TARGET __attribute__((target("avx2,bmi")))
#define LANES_AT_LEAST(a, b) _mm256_movemask_ps((__m256)((a) >= (b)))
#define LANES_EQUAL(a, b) _mm256_movemask_ps((__m256)((a) == (b)))
#include "kernels.h"

#define BITS 512
#define TARGET __attribute__((target("avx512f,avx512bw,bmi")))
#define LANES_AT_LEAST(a, b) _mm512_cmpge_epu32_mask((__m512i)(a), (__m512i)(b))
#define LANES_EQUAL(a, b) _mm512_cmpeq_epu32_mask((__m512i)(a), (__m512i)(b))
#include "kernels.h"

/* VBMI2 marks the processors that run 512-bit code without lowering their clock. */
#define HAS_512 (ZSET_VECTOR_BITS >= 512 && __builtin_cpu_supports("avx512vbmi2"))
#define HAS_256                                                                                    \
    (ZSET_VECTOR_BITS >= 256 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi"))
#define WIDEST(kernel, ...)                                                                        \
    (LIKELY(HAS_512) ? kernel##_512(__VA_ARGS__)                                                   \
     : HAS_256       ? kernel##_256(__VA_ARGS__)                                                   \
                     : kernel##_128(__VA_ARGS__))

INLINE unsigned match_16_bytes(const void *bytes, uint8_t value) {
    __m128i equal = _mm_cmpeq_epi8(_mm_loadu_si128(bytes), _mm_set1_epi8((char)value));
    return (unsigned)_mm_movemask_epi8(equal);
}
