/* The vectors' calls on payloads, deadlines and the clock. */
#include "vectors/run.h"

static zset_status get_columns(vector_run *run, zset_columns columns) {
    zset_member member = as_member(argument(run, 1));
    uint8_t found;
    zset_status status = zset_get_columns(run->set, &member, 1, &columns, &found);
    return status || found ? status : ZSET_NOT_FOUND;
}

static zset_status get_payload(vector_run *run) {
    zset_member payload;
    zset_status status = get_columns(run, (zset_columns){.payloads = &payload});
    if (!status) answer_payload(run, payload);
    return or_nil(run, status);
}

static zset_status set_payload(vector_run *run) {
    zset_member payload = as_member(argument(run, 2));
    return zset_set_payload(run->set, as_member(argument(run, 1)),
                            is_nil(argument(run, 2)) ? NULL : &payload);
}

static zset_status get_ttl(vector_run *run) {
    double deadline;
    zset_status status = get_columns(run, (zset_columns){.deadlines = &deadline});
    if (!status) answer_real(run, deadline - zset_time(run->set));
    return or_nil(run, status);
}

static zset_status set_ttl(vector_run *run) {
    return zset_set_deadline(run->set, as_member(argument(run, 1)),
                             deadline_after(run, argument(run, 2)));
}

static zset_status set_clock(vector_run *run) {
    run->clock = argument(run, 0)->real;
    return ZSET_OK;
}

const vector_call vector_record_calls[] = {
    {"get_payload", get_payload}, {"set_payload", set_payload}, {"get_ttl", get_ttl},
    {"set_ttl", set_ttl},         {"clock", set_clock},         {NULL, NULL},
};
