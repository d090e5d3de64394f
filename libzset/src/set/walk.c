#include "walk.h"

INTERNAL bool walk_next(walk *over, chunk *some) {
    const zset *set = over->set;
    zset_entry entries[CHUNK];
    size_t count = some->count = MIN(over->left.count, CHUNK);
    if (!count) return false;
    set_read(set, &(reading){set_mirror(set, over->downward, over->left.first, 1), count,
                             over->downward, set->integers, entries, some->stamps});
    for (size_t i = 0; i < count; i++) {
        some->members[i] = entries[i].member;
        some->keys[i] = key_of_stored(set->integers, entries[i].score);
    }
    over->left = (zset_range){over->left.first + count, over->left.count - count};
    return true;
}

INTERNAL zset_status build_like(const zset *model, size_t least, size_t most, filler fill,
                                const void *source, zset **result) {
    zset_options options = {.size = sizeof options};
    zset *set;

    zset_get_options(model, &options);
    TRY(zset_new(&options, &set));
    set->arrivals = model->arrivals;
    zset_status status = set_fill(set, least, most, fill, source);
    if (status == ZSET_OK)
        *result = set;
    else
        zset_free(set);
    return status;
}
