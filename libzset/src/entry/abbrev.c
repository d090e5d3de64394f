#include "abbrev.h"

#define EACH_BYTE UINT64_C(0x0101010101010101)

enum { MIN_DIGIT_BITS = 4, MIN_TIE_BITS = 2 };

static size_t common_prefix_size(entry_layout layout, const item *items, unsigned count) {
    zset_member first = item_tiebreak(layout, &items[0]);
    size_t size = MIN(first.size, MAX_PREFIX_SIZE);
    /* From the far end, which differs soonest. */
    for (unsigned i = count; --i > 0;) {
        zset_member other = item_tiebreak(layout, &items[i]);
        size = MIN(size, other.size);
        if (bytes_equal(other.data, first.data, size)) continue;
        size = 0;
        while (((const uint8_t *)other.data)[size] == ((const uint8_t *)first.data)[size]) size++;
    }
    return size;
}

/* Finds the range of the bytes that the tie bits can reach. */
static void fit_digits(abbrev_codec *codec, entry_layout layout, const item *items,
                       unsigned count) {
    size_t end = codec->prefix_size + (codec->tie_bits + 3U) / MIN_DIGIT_BITS;
    uint8_t lowest = UINT8_MAX, highest = 0;
    for (unsigned i = 0; i < count; i += 3) {
        zset_member tiebreak = item_tiebreak(layout, &items[i]);
        for (size_t at = codec->prefix_size; at < MIN(end, tiebreak.size); at++) {
            lowest = MIN(lowest, ((const uint8_t *)tiebreak.data)[at]);
            highest = MAX(highest, ((const uint8_t *)tiebreak.data)[at]);
        }
    }
    lowest &= (uint8_t)~low_mask(MIN_DIGIT_BITS);
    if (lowest > highest) return;
    codec->unused_bits = (uint8_t)(8 - MAX(bit_length(highest - lowest), MIN_DIGIT_BITS));
    if (codec->unused_bits) codec->zero_byte = lowest;
}

INTERNAL abbrev_codec abbrev_fit(entry_layout layout, const item *items, unsigned count,
                                 unsigned bits, bool tied) {
    uint64_t lowest = items[0].key, range = items[count - 1].key - lowest, varying = 0;
    for (unsigned i = 1; i < count; i++) {
        varying |= items[i].key - lowest;
        tied |= items[i].key == items[i - 1].key;
    }
    if (!range && !tied) return (abbrev_codec){.shift = (uint8_t)(64 - bits)};

    /* Spare bits let a codec outlast the entries that it was fitted to, but ties need them more. */
    unsigned grid = range ? (unsigned)__builtin_ctzll(varying) : 0;
    unsigned covered = MIN(64, bit_length(range) + (range != 0));
    abbrev_codec codec = {0};
    if (tied && covered - grid + MIN_TIE_BITS <= bits) {
        codec.shift = (uint8_t)grid;
        codec.tie_bits = (uint8_t)(bits - (covered - grid));
        codec.prefix_size = (uint8_t)common_prefix_size(layout, items, count);
        /* 32 bits have room for whole bytes, which are quicker. */
        if (bits <= 16) fit_digits(&codec, layout, items, count);
    } else {
        covered = MIN(64, bit_length(range) + (bits > 16 ? 8 : 2));
        codec.shift = (uint8_t)(MAX(covered, bits) - bits);
    }
    /* The entries' keys go in the middle of those that are covered. */
    uint64_t room = (covered == 64 ? UINT64_MAX : low_mask(covered)) - range;
    codec.base = lowest - (MIN(room / 2, lowest) & ~low_mask(codec.shift));
    return codec;
}

/* Packs 8 bytes into digits with no gaps between them, left-aligned. */
INLINE uint64_t pack_digits(const abbrev_codec *codec, uint64_t word) {
    const unsigned gap = codec->unused_bits;
    const uint64_t zeros = codec->zero_byte * EACH_BYTE, digits = (0xffU >> gap) * EACH_BYTE;
    if (word < zeros) return 0;
    word -= zeros;

    /* A byte that is too high leaves a bit set above its digit. So does one that is too low, after
     * borrowing from the digit before it. All ones from the first such bit keep the order. */
    word = (word | UINT64_MAX >> __builtin_clzll((word & ~digits) | 1) >> 1) & digits;

    word = (word & 0x00ff00ff00ff00ff) | (word & 0xff00ff00ff00ff00) >> gap;
    word = (word & 0x0000ffff0000ffff) | (word & 0xffff0000ffff0000) >> 2 * gap;
    word = (word & 0x00000000ffffffff) | (word & 0xffffffff00000000) >> 4 * gap;
    return word << 8 * gap;
}

NOINLINE uint64_t word_without_prefix(const uint8_t *prefix, size_t size, zset_member tiebreak,
                                      bool pad) {
    size = MIN(size, tiebreak.size);
    int order = member_compare((zset_member){tiebreak.data, size}, (zset_member){prefix, size});
    return order > 0 || (order == 0 && pad) ? UINT64_MAX : 0;
}

ALWAYS_INLINE uint64_t abbrev_tie_word(const abbrev_codec *codec, const uint8_t *prefix,
                                       zset_member tiebreak, bool pad) {
    size_t size = codec->prefix_size;
    if (UNLIKELY(tiebreak.size < size || !bytes_equal(tiebreak.data, prefix, size)))
        return word_without_prefix(prefix, size, tiebreak, pad);
    uint64_t word = member_window(tiebreak, size);
    if (pad && tiebreak.size - size < 8) word |= UINT64_MAX >> 8 * (tiebreak.size - size);
    return codec->unused_bits ? pack_digits(codec, word) : word;
}
