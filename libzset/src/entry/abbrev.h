/* Abbreviated keys, as in PostgreSQL's sort: 16 or 32 bits that stand for an entry within one node.
 *
 * A node's codec maps entries to abbreviations, and never reverses their order. So unequal
 * abbreviations decide a comparison, and only equal ones need the entries. Any codec is right for
 * any entry; one that is fitted to the node's entries makes equal abbreviations rare.
 *
 *     abbreviation = [ (key - base) >> shift | tie_bits of the tiebreak, after a common prefix ]
 *
 * An example: a leaf of an integer set, with (70, "user:0412"), (71, "user:0500"),
 * (71, "user:0861") and (72, "user:0977").
 *
 *   - Its keys span 2, which takes 2 bits, and one more is left spare for keys that come later.
 *     Those 3 bits cover 68 to 75, so `base` is 68 and `shift` is 0. That leaves 13 tie bits.
 *   - Its members share the prefix "user:0". The bytes after it are all from '0' to '9', so each is
 *     taken as a digit of 4 bits, counting from '0'.
 *   - For (71, "user:05834"), the key gives 71 - 68 = 011, and "5834" starts 0101 1000 0011 0. That
 *     makes 0110 1011 0000 0110, from which 2^15 is taken, since vectors compare signed numbers.
 *   - (71, "admin") sorts before the prefix, so its tie bits are all zeros. (71, "user:05x") has a
 *     byte past the digits, so from there on its tie bits are all ones. (90, anything) is past the
 *     keys that are covered, and gets the highest abbreviation.
 *
 * Tie bits may follow the key's bits only if those lose nothing. Round scores make that so: their
 * keys lie on a grid, 2^shift apart. A key off the grid gets all ones for tie bits, which puts it
 * past the grid point below it. */
#ifndef ZSET_ABBREV_H
#define ZSET_ABBREV_H

#include "item.h"

enum { MAX_PREFIX_SIZE = IF_TINY(12, 215) };

/* The node stores the prefix's bytes. */
typedef struct {
    uint64_t base;
    uint8_t shift;
    uint8_t tie_bits; /* the fields below are 0 if this is */
    uint8_t prefix_size;
    uint8_t zero_byte;   /* the byte that is the digit 0 */
    uint8_t unused_bits; /* of each byte: a digit has the other 8 to 4 */
} abbrev_codec;

/* A codec of `bits` for `count` items in order, at least one. The prefix is the start of the first
 * one's tiebreak. `tied` says that their keys will be met again, even if they do not repeat here.
 */
INTERNAL abbrev_codec abbrev_fit(entry_layout layout, const item *items, unsigned count,
                                 unsigned bits, bool tied);

/* What follows the prefix in a tiebreak, left-aligned, with ones after its end if `pad`. */
ALWAYS_INLINE uint64_t abbrev_tie_word(const abbrev_codec *codec, const uint8_t *prefix,
                                       zset_member tiebreak, bool pad);

INLINE int32_t abbreviate(const abbrev_codec *codec, const uint8_t *prefix, unsigned bits,
                          entry_layout layout, const search_key *gap) {
    const uint64_t highest = low_mask(bits);
    uint64_t offset = gap->at.key - codec->base, steps = offset >> codec->shift;
    uint64_t abbrev = MIN(steps, highest);
    if (UNLIKELY(gap->at.key < codec->base)) {
        abbrev = 0;
    } else if (codec->tie_bits) {
        uint64_t word = -(uint64_t)(steps << codec->shift != offset);
        if (gap->kind != BEFORE_KEY)
            word |= abbrev_tie_word(codec, prefix, item_tiebreak(layout, &gap->at),
                                    gap->kind == AFTER_PREFIX && !layout.tie_size);
        abbrev = MIN(abbrev << codec->tie_bits | word >> (64 - codec->tie_bits), highest);
    }
    return (int32_t)((int64_t)abbrev - ((int64_t)1 << (bits - 1)));
}

#endif
