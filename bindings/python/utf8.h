/* UTF-8, for text that is not to become a str. None of this needs the GIL. */
#ifndef ZSET_PYTHON_UTF8_H
#define ZSET_PYTHON_UTF8_H

#include <stdbool.h>
#include <zset.h>

static inline bool is_ascii(zset_member text) {
    const unsigned char *bytes = text.data;
    uint64_t seen = 0, word;
    if (text.size < sizeof word) {
        for (size_t at = 0; at < text.size; at++) seen |= bytes[at];
    } else {
        size_t last = text.size - sizeof word;
        memcpy(&seen, bytes + last, sizeof word);
        for (size_t at = 0; at < last; at += sizeof word) {
            memcpy(&word, bytes + at, sizeof word);
            seen |= word;
        }
    }
    return !(seen & 0x8080808080808080);
}

/* Whether Python's strict decoder takes it. */
bool is_utf8(zset_member text);

/* Writes up to 4 bytes, and returns how many: 0 for a surrogate, or for what is no code point. */
size_t encode_utf8(uint32_t code, unsigned char *bytes);

#endif
