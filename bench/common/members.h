/* Shapes of member. Each function writes the member for an id, without a terminator, and returns
 * its length. Different ids have different members. This is also compiled as C++. */
#ifndef BENCH_MEMBERS_H
#define BENCH_MEMBERS_H

#include "measure.h"

enum { PLAYER_SIZE = 14, UUID_SIZE = 36, MAX_MIXED_SIZE = 200, MAX_URL_SIZE = 80 };

/* The lowest `count` digits of `value`. It is several times as fast as snprintf. */
static inline void write_digits(char *out, uint64_t value, unsigned base, size_t count) {
    for (; count--; value /= base) out[count] = "0123456789abcdef"[value % base];
}

/* "player:0000042". From ten million on, the digits overflow into the colon. */
static inline size_t write_player(char *out, uint32_t id) {
    static const char prefix[] = {'p', 'l', 'a', 'y', 'e', 'r', ':'};
    memcpy(out, prefix, sizeof prefix);
    write_digits(out + sizeof prefix, id, 10, PLAYER_SIZE - sizeof prefix);
    out[sizeof prefix - 1] = (char)(':' + id / 10000000);
    return PLAYER_SIZE;
}

/* 32 random hexadecimal digits, in a UUID's groups. */
static inline size_t write_uuid(char *out, uint32_t id) {
    uint64_t high = mix(id), low = mix(~(uint64_t)id);
    write_digits(out, high >> 32, 16, 8);
    write_digits(out + 9, high >> 16, 16, 4);
    write_digits(out + 14, high, 16, 4);
    write_digits(out + 19, low >> 48, 16, 4);
    write_digits(out + 24, low, 16, 12);
    out[8] = out[13] = out[18] = out[23] = '-';
    return UUID_SIZE;
}

/* The id in base 64, lowest digit first, padded to `size` bytes if it is shorter. */
static inline size_t write_padded(char *out, uint32_t id, size_t size) {
    size_t digits = 0;
    do out[digits++] = (char)('0' + id % 64);
    while (id /= 64);
    if (digits >= size) return digits;
    memset(out + digits, '.', size - digits);
    return size;
}

/* Lengths from 1 to 200, equally often, but that few ids fit in the shortest three. */
static inline size_t write_mixed(char *out, uint32_t id) {
    return write_padded(out, id, 1 + id % MAX_MIXED_SIZE);
}

/* About 65 bytes. All share their first 35, and an eighth of them all but the last few. */
static inline size_t write_url(char *out, uint32_t id) {
    static const char *const departments[] = {
        "books",      "clothing",         "electronics", "garden-and-outdoors",
        "home-decor", "home-improvement", "kitchen",     "toys-and-games"};
    char url[MAX_URL_SIZE];
    int size = snprintf(url, sizeof url, "https://shop.example.com/catalogue/%s/products/%lu",
                        departments[mix(id) % COUNT_OF(departments)], (unsigned long)id);
    memcpy(out, url, (size_t)size);
    return (size_t)size;
}

#endif
