/* Short ways to make sets and snapshots. Each aborts if the library returns an error. */
#ifndef SETS_H
#define SETS_H

#include <stdbool.h>
#include <zset.h>

/* `options.size` may be left out. */
zset *set_new(zset_options options);

/* `options`, with three fields of mixed kinds and directions, payloads, a ttl and a cap of 1,000.
 */
zset_options with_records(zset_options options);

/* 14 bytes that order by `number`, valid until this thread's next call. */
zset_member numbered(size_t number);

/* Adds `count` members of the set's kind, numbered from 0, whose scores tie in threes. If the
 * set has them, later fields alternate, deadlines count from 1000, and payloads go from none to
 * short. */
zset *set_filled(zset_options options, size_t count);

/* zset_open, with `options.size` filled in. */
zset *set_open(const char *path, zset_options options, uint32_t flags);
zset *set_load(const char *path);

/* Frees `set`, and returns what its snapshot loads as. */
zset *set_reload(zset *set);

void set_add(zset *set, zset_member member, double score);

/* Suits any set: the later fields are 0, and the member never expires. */
zset_status set_try_add(zset *set, zset_member member, double score);

zset_entry set_at(const zset *set, size_t rank);

/* Bytes to pass to free. */
typedef struct {
    uint8_t *bytes;
    size_t size;
} blob;

blob blob_of_set(const zset *set);
blob blob_of_file(const char *path);
void blob_to_file(blob contents, const char *path);

/* Whether the file holds just these bytes. */
bool file_holds(const char *path, blob contents);

#endif
