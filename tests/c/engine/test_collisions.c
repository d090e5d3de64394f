/* Families of members that all collide in a well-known unkeyed hash. A dict that used it would
 * take some 10^11 comparisons, which ctest's timeout ends. */
#include "model/format.h"
#include "support/suite.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BITS = 19, COUNT = 1 << BITS, MAX_SIZE = 8 * (BITS + 1) };

typedef size_t (*family)(uint32_t index, uint8_t *bytes);
typedef uint64_t (*hash_function)(const uint8_t *bytes, size_t size);

static void add_and_find(family write_member, hash_function hash) {
    uint8_t bytes[MAX_SIZE] = {0};
    uint64_t collision = hash(bytes, write_member(0, bytes));
    zset *set = set_new((zset_options){0});
    for (uint32_t i = 0; i < COUNT; i++) {
        zset_member member = {bytes, write_member(i, bytes)};
        assert_int_equal(hash(bytes, member.size), collision);
        set_add(set, member, i);
    }
    assert_int_equal(zset_size(set), COUNT);
    for (uint32_t i = 0; i < COUNT; i += 7) {
        zset_score score;
        assert_ok(zset_get(set, (zset_member){bytes, write_member(i, bytes)}, &score));
        assert_true(score.real == i);
    }
    zset_free(set);
}

/* ---- Polynomials: 33 is Bernstein's multiplier, 31 is Java's -------------------------------- */

static uint8_t multiplier;

static uint64_t polynomial(const uint8_t *bytes, size_t size) {
    uint64_t hash = 0;
    for (size_t i = 0; i < size; i++) hash = hash * multiplier + bytes[i];
    return hash;
}

static size_t write_equal_pairs(uint32_t index, uint8_t *bytes) {
    for (size_t bit = 0; bit < BITS; bit++) {
        bytes[2 * bit] = 'A' + (index >> bit & 1);
        bytes[2 * bit + 1] = 'a' - (index >> bit & 1) * multiplier;
    }
    return 2 * (size_t)BITS;
}

TEST(polynomial_hashes) {
    for (multiplier = 31; multiplier <= 33; multiplier += 2)
        add_and_find(write_equal_pairs, polynomial);
}

/* ---- CRC-32C, which processors have an instruction for -------------------------------------- */

#define CASTAGNOLI UINT64_C(0x105ec76f1)

static uint64_t crc32c(const uint8_t *bytes, size_t size) {
    uint64_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++) crc = (crc ^ (crc & 1) * CASTAGNOLI) >> 1;
    }
    return crc;
}

static size_t write_multiple_of_the_polynomial(uint32_t index, uint8_t *bytes) {
    uint64_t product = 0;
    for (int bit = 0; bit < BITS; bit++) product ^= (index >> bit & 1) * CASTAGNOLI << bit;
    format_put(bytes, 8, product);
    return 8;
}

TEST(crc) {
    add_and_find(write_multiple_of_the_polynomial, crc32c);
}

/* ---- MurmurHash64A, libstdc++'s: flips of the top bit cancel in pairs, whatever the seed ---- */

#define MURMUR UINT64_C(0xc6a4a7935bd1e995)
#define MURMUR_INVERSE UINT64_C(0x5f7a0ea7e59b19bd)

static uint64_t mix(uint64_t word, uint64_t factor) {
    word *= factor;
    return (word ^ word >> 47) * factor;
}

static uint64_t murmur_state(const uint8_t *bytes, size_t size) {
    uint64_t hash = size * MURMUR;
    for (size_t i = 0; i < size; i += 8)
        hash = (hash ^ mix(format_get(bytes + i, 8), MURMUR)) * MURMUR;
    return hash;
}

static size_t write_even_flips(uint32_t index, uint8_t *bytes) {
    uint64_t flips = index | (uint32_t)__builtin_parity(index) << BITS;
    for (size_t i = 0; i <= BITS; i++)
        format_put(bytes + 8 * i, 8, mix(flips >> i << 63, MURMUR_INVERSE));
    return MAX_SIZE;
}

TEST(murmur) {
    add_and_find(write_even_flips, murmur_state);
}

/* ---- XXH3: a word that equals its constant multiplies the next one by zero ------------------ */

static uint64_t xxh3(const uint8_t *bytes, size_t size) {
    return XXH3_64bits(bytes, size);
}

static size_t write_zeroing_word(uint32_t index, uint8_t *bytes) {
    memcpy(bytes, XXH3_kSecret, 8);
    format_put(bytes + 8, 8, index);
    return 32;
}

TEST(multiply_and_fold) {
    add_and_find(write_zeroing_word, xxh3);
}

/* ---- Hashes that read only the two ends of a member ----------------------------------------- */

static uint64_t ends(const uint8_t *bytes, size_t size) {
    return XXH64(bytes, 32, XXH64(bytes + size - 32, 32, size));
}

static size_t write_middle(uint32_t index, uint8_t *bytes) {
    format_put(bytes + 40, 4, index);
    return 80;
}

TEST(sampling_hashes) {
    add_and_find(write_middle, ends);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(polynomial_hashes),
        cmocka_unit_test(crc),
        cmocka_unit_test(murmur),
        cmocka_unit_test(multiply_and_fold),
        cmocka_unit_test(sampling_hashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
