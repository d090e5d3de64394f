/* The vectors' calls on arrays of members. */
#include "vectors/run.h"

/* Every `stride`th argument after the set. Integers are passed unpacked, if all are. */
static zset_member_array member_array(vector_run *run, size_t stride) {
    size_t count = (run->step.arguments.count - 1) / stride, integer_count = 0;
    zset_member *members = scratch(run, count, sizeof *members);
    int64_t *integers = scratch(run, count, sizeof *integers);
    for (size_t i = 0; i < count; i++) {
        vector_value *value = argument(run, 1 + i * stride);
        members[i] = as_member(value);
        integers[i] = value->integer;
        integer_count += value->kind == VALUE_INTEGER;
    }
    return count && integer_count == count ? (zset_member_array){count, NULL, integers}
                                           : (zset_member_array){count, members, NULL};
}

static zset_score_array increments(vector_run *run) {
    static const int64_t one = 1;
    const vector_values *by = vector_find_option(&run->step, "by");
    if (!by) return (zset_score_array){1, 1, .integers = &one};
    zset_score *scores = scratch(run, by->count, sizeof(score_fields));
    size_t width = as_fields(by->items, scores);
    for (size_t i = 1; i < by->count; i++)
        require(run, as_fields(&by->items[i], scores + i * width) == width,
                "the increments have as many fields as each other");
    return (zset_score_array){by->count, width, .scores = scores};
}

static zset_status incr_many(vector_run *run) {
    zset_member_array members = member_array(run, 1);
    zset_score_array by = increments(run);
    return zset_incr_many(run->set, &members, &by, deadline_option(run), NULL);
}

static zset_status remove_many(vector_run *run) {
    zset_member_array members = member_array(run, 1);
    size_t removed;
    zset_status status = zset_remove_many(run->set, &members, &removed);
    if (!status) answer_size(run, removed);
    return status;
}

static zset_status ranks(vector_run *run) {
    zset_member_array members = member_array(run, 1);
    int64_t *found = scratch(run, members.count, sizeof *found);
    zset_status status = zset_rank_many(run->set, &members, run->flags, found);
    for (size_t i = 0; !status && i < members.count; i++) {
        if (found[i] == -1)
            answer_word(run, "nil");
        else
            answer_integer(run, found[i]);
    }
    return status;
}

static zset_status geo_add_many(vector_run *run) {
    zset_member_array members = member_array(run, 3);
    double *lons = scratch(run, members.count, sizeof *lons);
    double *lats = scratch(run, members.count, sizeof *lats);
    for (size_t i = 0; i < members.count; i++) {
        lons[i] = argument(run, 3 * i + 2)->real;
        lats[i] = argument(run, 3 * i + 3)->real;
    }
    zset_batch_result result;
    zset_status status =
        zset_geo_add_many(run->set, &members, lons, lats, NULL, run->flags, &result);
    if (status) return status;
    answer_size(run, result.added);
    answer_size(run, result.updated);
    return ZSET_OK;
}

const vector_call vector_array_calls[] = {
    {"incr_many", incr_many},
    {"remove_many", remove_many},
    {"ranks", ranks},
    {"geo_add_many", geo_add_many},
    {NULL, NULL},
};
