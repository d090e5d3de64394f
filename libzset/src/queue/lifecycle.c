/* Making, reading, saving and closing a queue. */
#include "../os/random.h"
#include "../util/abi.h"
#include "queue.h"

/* It takes over `jobs`, also when it fails. */
static zset_status wrap_jobs(zset *jobs, zset_queue **queue) {
    zset_queue made = {jobs, .epoch = NAN}, *fresh = NULL;
    zset_status status = random_from_system(&made.last_lease, sizeof made.last_lease);
    if (status == ZSET_OK && !(fresh = scratch_allocate(set_allocator(jobs), 1, sizeof *fresh)))
        status = ZSET_NO_MEMORY;
    if (!fresh) {
        int error = errno;
        zset_close(jobs);
        return fail_as(status, error);
    }
    *fresh = made;
    *queue = fresh;
    return ZSET_OK;
}

static zset_status import_queue_options(const zset_options *given, zset_options *options) {
    TRY(import_options(given, options));
    if (options->ties || options->listpack_entries || options->listpack_value)
        return ZSET_BAD_OPTIONS;
    options->ties = ZSET_ARRIVAL_TIES;
    return options_suit_queue(options) ? ZSET_OK : ZSET_BAD_OPTIONS;
}

zset_status zset_queue_new(const zset_options *options, zset_queue **queue) {
    zset_options known;
    zset *jobs;
    TRY(import_queue_options(options, &known));
    TRY(set_create_for_jobs(&known, &jobs));
    return wrap_jobs(jobs, queue);
}

zset_status zset_queue_open(const char *path, const zset_options *options, uint32_t flags,
                            zset_queue **queue) {
    open_request request = {.flags = flags, .as_jobs = true};
    zset *jobs;
    TRY(allow_flags(flags, ZSET_NO_SYNC | ZSET_GIVEN_MEMBERS | ZSET_GIVEN_PAYLOADS));
    TRY(import_queue_options(options, &request.options));
    TRY(durable_open(path, &request, &jobs));
    return wrap_jobs(jobs, queue);
}

zset_status zset_queue_load(const char *path, const zset_allocator *allocator, zset_queue **queue) {
    zset *jobs;
    TRY(recover_path(path, (recovery_options){allocator, true}, &jobs));
    return wrap_jobs(jobs, queue);
}

zset_status zset_queue_deserialize(const void *data, size_t size, const zset_allocator *allocator,
                                   zset_queue **queue) {
    zset *jobs;
    TRY(recover_bytes((zset_member){data, size}, (recovery_options){allocator, true}, &jobs));
    return wrap_jobs(jobs, queue);
}

zset_status zset_queue_begin_save(zset_queue *queue, const char *path, zset_save_job **job) {
    return zset_begin_save(queue->jobs, path, job);
}

zset_status zset_queue_close(zset_queue *queue) {
    if (!queue) return ZSET_OK;
    zset *jobs = queue->jobs;
    scratch_release(set_allocator(jobs), queue, 1, sizeof *queue);
    return zset_close(jobs);
}

const zset *zset_queue_jobs(const zset_queue *queue) {
    return queue->jobs;
}
