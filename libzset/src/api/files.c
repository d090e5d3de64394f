/* Snapshots, saves and durable sets. */
#include "../durable/durable.h"
#include "../util/abi.h"

zset_status zset_serialize(const zset *set, void *buffer, size_t capacity, size_t *size) {
    return snapshot_serialize(set, buffer, capacity, size);
}

zset_status zset_deserialize(const void *data, size_t size, const zset_allocator *allocator,
                             zset **set) {
    return recover_bytes((zset_member){data, size}, (recovery_options){allocator, false}, set);
}

zset_status zset_load(const char *path, const zset_allocator *allocator, zset **set) {
    return recover_path(path, (recovery_options){allocator, false}, set);
}

static zset_status produce_snapshot(int file, void *set) {
    return snapshot_write(file, set);
}

zset_status zset_save(const zset *set, const char *path) {
    if (set->is_watched && worker_owns_path(worker_of(set), path)) {
        zset_save_job *job;
        TRY(worker_begin_save(set, path, &job));
        zset_status status = zset_save_wait(job);
        zset_save_release(job);
        return status;
    }
    if (set->is_watched) worker_wait(worker_of(set));
    return file_replace(path, produce_snapshot, (void *)set);
}

zset_status zset_begin_save(zset *set, const char *path, zset_save_job **job) {
    if (!set->is_watched) TRY(worker_attach(set, NULL));
    return worker_begin_save(set, path, job);
}

zset_status zset_open(const char *path, const zset_options *options, uint32_t flags,
                      const double *now, zset **set) {
    open_request request = {.flags = flags, .now = now};
    TRY(import_options(options, &request.options));
    return durable_open(path, &request, set);
}

zset_status zset_sync(const zset *set) {
    if (!set->has_file) return ZSET_OK;
    TRY(journal_sync(journal_of(set)));
    worker_compact_if_due(worker_of(set)); /* as it may be after an expiry */
    return ZSET_OK;
}

zset_status zset_close(zset *set) {
    if (!set) return ZSET_OK;
    zset_status status = set->is_watched ? watched_close(set) : ZSET_OK;
    int error = errno;
    set_free(set);
    return fail_as(status, error);
}

const char *zset_path(const zset *set) {
    return set->has_file ? journal_of(set)->path : NULL;
}
