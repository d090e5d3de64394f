#include "checksum.h"

#define PRIME_1 UINT64_C(0x9e3779b185ebca87)
#define PRIME_2 UINT64_C(0xc2b2ae3d27d4eb4f)
#define PRIME_3 UINT64_C(0x165667b19e3779f9)
#define PRIME_4 UINT64_C(0x85ebca77c2b2ae63)
#define PRIME_5 UINT64_C(0x27d4eb2f165667c5)

INLINE uint64_t rotate(uint64_t word, unsigned bits) {
    return word << bits | word >> (64 - bits);
}

INLINE uint64_t absorb(uint64_t lane, uint64_t word) {
    return rotate(lane + word * PRIME_2, 31) * PRIME_1;
}

INTERNAL checksum checksum_start(void) {
    return (checksum){{PRIME_1 + PRIME_2, PRIME_2, 0, -PRIME_1}, 0};
}

INTERNAL void checksum_add(checksum *state, const uint8_t *bytes, size_t size) {
    checksum sum = *state;
    for (size_t at = 0; at < size; at += CHECKSUM_STRIPE)
        for (size_t i = 0; i < 4; i++)
            sum.lanes[i] = absorb(sum.lanes[i], load64(bytes + at + 8 * i));
    sum.size += size;
    *state = sum;
}

static uint64_t join_lanes(const uint64_t lanes[4]) {
    uint64_t sum =
        rotate(lanes[0], 1) + rotate(lanes[1], 7) + rotate(lanes[2], 12) + rotate(lanes[3], 18);
    for (size_t i = 0; i < 4; i++) sum = (sum ^ absorb(0, lanes[i])) * PRIME_1 + PRIME_4;
    return sum;
}

INTERNAL uint64_t checksum_finish(checksum state, const uint8_t *bytes, size_t size) {
    size_t left = size % CHECKSUM_STRIPE;
    checksum_add(&state, bytes, size - left);
    bytes += size - left;

    uint64_t sum = (state.size ? join_lanes(state.lanes) : PRIME_5) + state.size + left;
    for (; left >= 8; bytes += 8, left -= 8)
        sum = rotate(sum ^ absorb(0, load64(bytes)), 27) * PRIME_1 + PRIME_4;
    for (; left >= 4; bytes += 4, left -= 4)
        sum = rotate(sum ^ load32(bytes) * PRIME_1, 23) * PRIME_2 + PRIME_3;
    for (; left > 0; bytes++, left--) sum = rotate(sum ^ *bytes * PRIME_5, 11) * PRIME_1;

    sum = (sum ^ sum >> 33) * PRIME_2;
    sum = (sum ^ sum >> 29) * PRIME_3;
    return sum ^ sum >> 32;
}
