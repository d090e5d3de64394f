/* Times Redis's own sorted set with no network and no protocol: loaded as a module, this
 * calls the functions that redis-server exports. Written against Redis 8.8.
 *
 *     cc -O2 -shared -fPIC bench/workload/redis.c -o workload.so
 *     N=10000 redis-server --port 0 --unixsocket socket --loadmodule ./workload.so */
#include "workload.h"

typedef struct node {
    double score;
    struct node *backward;
    struct {
        struct node *forward;
        unsigned long span;
    } level[];
} node;
typedef struct {
    void *dict, *list;
} sorted_set;
typedef struct {
    unsigned long header;
    sorted_set *ptr;
} object;
typedef struct {
    double min, max;
    int min_open, max_open;
} score_range;

object *createZsetObject(void);
void decrRefCount(object *);
int zsetAdd(object *, double, const char *, int, int *, double *);
int zsetScore(object *, const char *, double *);
int zsetDel(object *, const char *);
long zsetRank(object *, const char *, int, double *);
node *zslGetElementByRank(void *, unsigned long);
node *zslNthInRange(void *, score_range *, long, unsigned long *);
const char *zslGetNodeElement(const node *);

/* Redis's strings carry their own length. */
#define UNUSED __attribute__((unused))

static void *set_new(void) {
    return createZsetObject();
}
static void set_free(void *set) {
    decrRefCount(set);
}
static void set_add(void *set, const char *member, UNUSED size_t size, double score) {
    int out;
    zsetAdd(set, score, member, 0, &out, NULL);
}
static void set_incr(void *set, const char *member, UNUSED size_t size, double by) {
    int out;
    zsetAdd(set, by, member, 1, &out, NULL);
}
static double set_score(void *set, const char *member, UNUSED size_t size) {
    double score;
    zsetScore(set, member, &score);
    return score;
}
static long set_rank(void *set, const char *member, UNUSED size_t size) {
    return zsetRank(set, member, 0, NULL);
}
static void set_remove(void *set, const char *member, UNUSED size_t size) {
    zsetDel(set, member);
}

static double read_nodes(node *x, size_t count) {
    double sum = 0;
    for (; x && count--; x = x->level[0].forward)
        sum += x->score + zslGetNodeElement(x)[summed_byte];
    return sum;
}
static double set_read_from_rank(void *set, size_t rank, size_t count) {
    return read_nodes(zslGetElementByRank(((object *)set)->ptr->list, rank + 1), count);
}
static double set_read_from_score(void *set, double from, size_t count) {
    score_range range = {from, 1.0 / 0.0, 0, 0};
    return read_nodes(zslNthInRange(((object *)set)->ptr->list, &range, 0, NULL), count);
}
static double set_pop_min(void *set) {
    node *first = (*(node **)((object *)set)->ptr->list)->level[0].forward;
    double score = first->score;
    zsetDel(set, zslGetNodeElement(first));
    return score;
}

int RedisModule_OnLoad(UNUSED void *context, UNUSED void **argv, UNUSED int argc) {
    run_workload();
    _exit(0);
}
