/* What the userdata of a set or of a save job owns, and sweep.c frees. */
#ifndef ZSET_LUA_SWEEP_H
#define ZSET_LUA_SWEEP_H

#include "binding.h"

struct tracked_node {
    tracked_node *next;
    bool marked;

    /* A set's */
    zset *set;
    uint64_t reviewed_revision;

    /* A job's */
    zset_save_job *job;
    tracked_node *source; /* its set's node, until a sweep sees that the job is done */
    bool is_reported;     /* the program has been told how the save ended */
    char path[];          /* empty for a set */
};

/* A save job as a Lua value. */
typedef struct {
    userdata_header header;
    const void *type_tag;
    tracked_node *node; /* NULL once lua_close has finalized the module */
} job_box;

/* Gives the userdata on top of the stack a node that owns nothing yet. It can run finalizers. */
INTERNAL tracked_node *attach_node(lua_State *L, module_state *state, const char *path);

#endif
