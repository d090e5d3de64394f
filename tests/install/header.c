/* The header stands alone, can be included twice, and links from C and from C++. */
#include <zset.h>

#include <zset.h> // NOLINT(readability-duplicate-include)

int main(void) {
    return strcmp(zset_version(), ZSET_VERSION) != 0;
}
