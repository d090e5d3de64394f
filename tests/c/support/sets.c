#include "support/sets.h"

#include "support/require.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

zset *set_new(zset_options options) {
    options.size = sizeof options;
    zset *set = NULL;
    REQUIRE(zset_new(&options, &set) == ZSET_OK);
    return set;
}

zset_options with_records(zset_options options) {
    options.more_field_count = 2;
    options.more_fields[0] = (zset_field){ZSET_FLOAT_SCORES, !options.descending};
    options.more_fields[1] = (zset_field){ZSET_INTEGER_SCORES, options.descending};
    options.payloads = ZSET_BYTES_PAYLOADS;
    options.ttl = 60;
    options.max_size = 1000;
    return options;
}

zset_member numbered(size_t number) {
    static _Thread_local char text[32];
    return (zset_member){text, (size_t)sprintf(text, "user:%09zu", number)};
}

zset *set_filled(zset_options options, size_t count) {
    zset *set = set_new(options);
    for (size_t i = 0; i < count; i++) {
        unsigned char packed[8];
        size_t first = i / 3;
        zset_score score[ZSET_MAX_FIELDS] = {zset_real((double)first)};
        for (size_t field = 1; field < ZSET_MAX_FIELDS; field++)
            score[field] = zset_integer((int64_t)((i + field) % 2));
        zset_member payload = {"payload", i % 3 == 2 ? 7 : 0};
        double deadline = 1000 + (double)i;
        zset_record record = {
            .member = options.members == ZSET_INTEGER_MEMBERS
                          ? zset_pack_integer((int64_t)i, packed)
                          : numbered(i),
            .score = score,
            .field_count = zset_field_count(set),
            .payload = options.payloads && i % 3 ? &payload : NULL,
            .deadline = options.ttl ? &deadline : NULL,
        };
        REQUIRE(zset_put(set, &record, 0, NULL) == ZSET_OK);
    }
    return set;
}

zset *set_open(const char *path, zset_options options, uint32_t flags) {
    options.size = sizeof options;
    zset *set = NULL;
    REQUIRE_STATUS(zset_open(path, &options, flags, NULL, &set), ZSET_OK);
    return set;
}

zset *set_load(const char *path) {
    zset *set = NULL;
    REQUIRE_STATUS(zset_load(path, NULL, &set), ZSET_OK);
    return set;
}

zset *set_reload(zset *set) {
    blob snapshot = blob_of_set(set);
    zset_free(set);
    REQUIRE(zset_deserialize(snapshot.bytes, snapshot.size, NULL, &set) == ZSET_OK);
    free(snapshot.bytes);
    return set;
}

void set_add(zset *set, zset_member member, double score) {
    REQUIRE(zset_add(set, member, zset_real(score), 0, NULL) == ZSET_OK);
}

zset_status set_try_add(zset *set, zset_member member, double score) {
    zset_options options = {.size = sizeof options};
    zset_get_options(set, &options);
    const zset_score fields[ZSET_MAX_FIELDS] = {zset_real(score)};
    const double never = INFINITY;
    zset_record given = {member, fields, zset_field_count(set), NULL, options.ttl ? &never : NULL};
    return zset_put(set, &given, 0, NULL);
}

zset_entry set_at(const zset *set, size_t rank) {
    zset_entry entry;
    size_t count = 0;
    REQUIRE(zset_read(set, (zset_range){rank, 1}, 0, &entry, 1, &count) == ZSET_OK && count == 1);
    return entry;
}

blob blob_of_set(const zset *set) {
    blob snapshot = {NULL, 0};
    REQUIRE(zset_serialize(set, NULL, 0, &snapshot.size) == ZSET_SHORT_BUFFER);
    snapshot.bytes = must_allocate(snapshot.size);
    REQUIRE(zset_serialize(set, snapshot.bytes, snapshot.size, &snapshot.size) == ZSET_OK);
    return snapshot;
}

blob blob_of_file(const char *path) {
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &status) != 0) FAIL("cannot read %s", path);
    blob contents = {must_allocate((size_t)status.st_size), (size_t)status.st_size};
    REQUIRE(fread(contents.bytes, 1, contents.size, file) == contents.size);
    REQUIRE(fclose(file) == 0);
    return contents;
}

void blob_to_file(blob contents, const char *path) {
    FILE *file = fopen(path, "wb");
    if (!file) FAIL("cannot write %s", path);
    REQUIRE(fwrite(contents.bytes, 1, contents.size, file) == contents.size);
    REQUIRE(fclose(file) == 0);
}

bool file_holds(const char *path, blob contents) {
    blob found = blob_of_file(path);
    bool same = found.size == contents.size && memcmp(found.bytes, contents.bytes, found.size) == 0;
    free(found.bytes);
    return same;
}
