#include "frame.h"

/* Bits left spare around the keys, so that a frame outlasts the entries it was fitted to. Ties
 * need those bits more. */
enum { WIDE_MARGIN = 8, TIED_MARGIN = 1, STAMP_BITS = 2 };

static void fit_prefix(frame *view, const item *entries, unsigned count) {
    const uint8_t *first = entries[0].member.data;
    size_t size = MIN(entries[0].member.size, FRAME_PREFIX);
    for (unsigned i = 1; i < count; i++) {
        size = MIN(size, entries[i].member.size);
        while (!bytes_equal(entries[i].member.data, first, size)) size--;
    }
    member_copy(view->prefix, (zset_member){first, size});
    view->prefix_size = (uint8_t)size;
}

INTERNAL frame frame_fit(bool arrival, const item *entries, unsigned count, bool tied) {
    uint64_t lowest = entries[0].key, range = entries[count - 1].key - lowest, varying = 0;
    for (unsigned i = 1; i < count; i++) {
        varying |= entries[i].key - lowest;
        tied |= entries[i].key == entries[i - 1].key;
    }
    if (!range && !tied) return WIDEST_FRAME;

    unsigned grid = range ? (unsigned)__builtin_ctzll(varying) : 0;
    unsigned margin = !tied || arrival ? WIDE_MARGIN : range ? TIED_MARGIN : 0;
    unsigned covered = MIN(64, bit_length(range) + margin);

    frame view = {.shift = (uint8_t)(covered > 32 ? covered - 32 : 0)};
    if (tied && covered - grid <= 32 - STAMP_BITS) {
        view.shift = (uint8_t)grid;
        view.tie_bits = (uint8_t)(arrival ? STAMP_BITS : 32 - (covered - grid));
        if (!arrival) fit_prefix(&view, entries, count);
    }
    uint64_t spare = (covered == 64 ? UINT64_MAX : low_mask(covered)) - range;
    view.base = lowest - (MIN(spare / 2, lowest) & ~low_mask(view.shift));
    return view;
}

INTERNAL uint64_t frame_odd_window(const frame *view, zset_member member, reach how) {
    size_t size = view->prefix_size;
    zset_member start = {member.data, MIN(member.size, size)};
    int order = member_compare(start, (zset_member){view->prefix, start.size});
    if (order) return order < 0 ? 0 : UINT64_MAX;

    /* The member ends early, or is a prefix to be passed, as if 0xff bytes followed it. */
    if (how != PAST_PREFIX) return 0;
    size_t known = member.size - start.size;
    return member_window(member, size) | (known < 8 ? UINT64_MAX >> 8 * known : 0);
}
