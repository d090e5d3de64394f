/* Saves that run beside the program: z:begin_save, and the job that it returns. */
#include "clock.h"
#include "input.h"
#include "options.h"
#include "sweep.h"

#define JOB_METATABLE "zset.job"

static const char job_type_tag;

static int set_begin_save(lua_State *L) {
    const set_box *box = current_set(L);
    check_no_options(L, 3);
    const char *path = check_text(L, 2, "the path");
    check_can_start_thread(L, path);

    job_box *job = push_userdata(L, sizeof *job);
    *job = (job_box){.type_tag = &job_type_tag};
    luaL_getmetatable(L, JOB_METATABLE);
    lua_setmetatable(L, -2);
    job->node = attach_node(L, box->state, path);

    zset_status status = zset_begin_save(check_set(L, 1)->set, path, &job->node->job);
    if (status != ZSET_OK) return retry_or_raise(L, 2, path, status);
    job->node->source = box->node;
    return 1;
}

static tracked_node *check_job(lua_State *L) {
    const job_box *job = lua_touserdata(L, 1);
    if (!job || lua_rawlen(L, 1) != sizeof *job || job->type_tag != &job_type_tag)
        raise_error(L, "expected a save job, not %s (call a method with ':')", luaL_typename(L, 1));
    if (!job->node) raise_error(L, "attempt to use a save job after the module was finalized");
    return job->node;
}

static int job_wait(lua_State *L) {
    tracked_node *node = check_job(L);
    zset_status status = zset_save_wait(node->job);
    node->is_reported = true;
    if (status != ZSET_OK) raise_status(L, node->path, status);
    lua_pushboolean(L, true);
    return 1;
}

static int job_done(lua_State *L) {
    if (zset_save_done(check_job(L)->job)) return job_wait(L);
    lua_pushboolean(L, false);
    return 1;
}

void register_job_type(lua_State *L) {
    static const luaL_Reg methods[] = {{"done", job_done}, {"wait", job_wait}, {0}};
    luaL_newmetatable(L, JOB_METATABLE);
    lua_newtable(L);
    luaL_setfuncs(L, methods, 0);
    lua_setfield(L, -2, "__index");
    lua_pop(L, 1);
}

INTERNAL const luaL_Reg job_set_methods[] = {{"begin_save", set_begin_save}, {0}};
