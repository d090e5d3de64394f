#include "utf8.h"

/* The size of a code point's one valid encoding, or 0 if it has none. */
static size_t encoded_size(uint32_t code) {
    if (code < 0x800) return code < 0x80 ? 1 : 2;
    if (code < 0x10000) return code >= 0xD800 && code <= 0xDFFF ? 0 : 3;
    return code <= 0x10FFFF ? 4 : 0;
}

/* A lead byte starts with a 1 for each byte of its sequence, and then a 0. The others start with
 * 10, and hold six bits each. */
bool is_utf8(zset_member text) {
    if (is_ascii(text)) return true;
    const unsigned char *at = text.data, *end = at + text.size;
    while (at < end) {
        unsigned lead = *at++;
        if (lead < 0x80) continue;
        size_t size = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
        if (lead < 0xC0 || lead >= 0xF8 || size - 1 > (size_t)(end - at)) return false;
        uint32_t code = lead & 0x7FU >> size;
        for (size_t i = 1; i < size; i++, at++) {
            if ((*at & 0xC0) != 0x80) return false;
            code = code << 6 | (*at & 0x3FU);
        }
        if (encoded_size(code) != size) return false;
    }
    return true;
}

size_t encode_utf8(uint32_t code, unsigned char *bytes) {
    static const unsigned char lead_bits[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t size = encoded_size(code);
    for (size_t i = size; i > 1; code >>= 6) bytes[--i] = 0x80 | (code & 0x3F);
    bytes[0] = (unsigned char)(lead_bits[size] | code);
    return size;
}
