/* The one test that looks inside. It breaks each invariant in turn, to prove that zset_check, on
 * which all the others lean, can fail; and it reaches the one limit that is too large to fill. */
#define ZSET_TINY
#include "../../libzset/zset.c" // NOLINT(bugprone-suspicious-include)

#undef COUNT_OF /* the suite has its own */
#include "support/suite.h"

static zset *subject;

static void assert_problem(const char *words) {
    const char *problem = "";
    assert_status(zset_check(subject, NULL), ZSET_CORRUPT);
    assert_status(zset_check(subject, &problem), ZSET_CORRUPT);
    if (!strstr(problem, words)) fail_msg("\"%s\" does not say \"%s\"", problem, words);
}

/* Gives a field a wrong value for as long as it takes to check. */
#define ASSERT_CAUGHT(field, wrong, words)                                                         \
    do {                                                                                           \
        __typeof__(field) *place = &(field), right = *place;                                       \
        *place = (wrong);                                                                          \
        assert_problem(words);                                                                     \
        *place = right;                                                                            \
        assert_ok(zset_check(subject, NULL));                                                      \
    } while (0)

static int make_skiplist(void **state) {
    (void)state;
    subject = set_filled((zset_options){0}, 500);
    return 0;
}

static int make_listpack(void **state) {
    (void)state;
    subject = set_filled((zset_options){0}, 10);
    return 0;
}

static int free_subject(void **state) {
    (void)state;
    zset_free(subject);
    return 0;
}

TEST(a_broken_block_is_caught) {
    skiplist *list = &subject->big->list;
    node *first = list->head, *second = skiplist_block(list, first->next);
    ASSERT_CAUGHT(first->previous, second->self, "linked");
    ASSERT_CAUGHT(first->next, first->self, "linked");
    ASSERT_CAUGHT(second->previous, second->self, "linked");
    ASSERT_CAUGHT(list->head, second, "linked");
    ASSERT_CAUGHT(list->tail, second, "tail");
    ASSERT_CAUGHT(list->tail->next, first->self, "tail");
    ASSERT_CAUGHT(first->count, 0, "empty");
    ASSERT_CAUGHT(first->count, BLOCK_CAPACITY + 1, "too full");
    ASSERT_CAUGHT(first->hints[1], 0, "hint");
    ASSERT_CAUGHT(first->records[1], first->records[0], "order");
    ASSERT_CAUGHT(first->records[1], second->records[0], "wrong block");
}

TEST(a_broken_lane_is_caught) {
    skiplist *list = &subject->big->list;
    run *top = as_run(list->top);
    node *child = top->children[1];
    ASSERT_CAUGHT(top->starts[1], top->starts[1] + 1, "span");
    ASSERT_CAUGHT(top->node.hints[0], 1, "hint");
    ASSERT_CAUGHT(top->node.hints[1], 0, "hint");
    ASSERT_CAUGHT(top->node.records[1], list->head->records[0], "wrong entry");
    ASSERT_CAUGHT(child->parent, NULL, "parent");
    ASSERT_CAUGHT(child->slot, 0, "parent");
    ASSERT_CAUGHT(child->lane, top->node.lane, "parent");
    ASSERT_CAUGHT(list->size, list->size + 1, "size");
    ASSERT_CAUGHT(subject->big->size, list->size - 1, "size");
}

TEST(a_broken_dict_is_caught) {
    dict *table = &subject->big->dict;
    zset_member member = numbered(0);
    dict_place found;
    REQUIRE(dict_find(table, member, dict_hash(table, member), &found) != NO_HANDLE);
    uint8_t *tag = &found.bucket->tags[found.slot];
    ASSERT_CAUGHT(*tag, *tag % UINT8_MAX + 1, "does not find");
    ASSERT_CAUGHT(*tag, 0, "miscounts");
    ASSERT_CAUGHT(table->directory, NULL, "differ in size");
    ASSERT_CAUGHT(table->directory[table->mask].depth, 0, "torn");
}

TEST(a_wrong_count_is_caught) {
    pool *records_pool = &subject->big->store.pool, *nodes = &subject->big->list.nodes;
    uint8_t *passed = subject->big->dict.directory->buckets->passed;
    ASSERT_CAUGHT(subject->account.held, subject->account.held + 1, "byte count");
    ASSERT_CAUGHT(records_pool->slabs[1].live, records_pool->slabs[1].live - 1, "slab");
    ASSERT_CAUGHT(records_pool->slab_count, records_pool->slab_count - 1, "slab");
    ASSERT_CAUGHT(nodes->slab_count, nodes->table_size + 1, "slab");
    ASSERT_CAUGHT(nodes->slabs[1].touched, 0, "slab");
    ASSERT_CAUGHT(subject->big->list.blocks.live, 0, "slab");
    while (*passed == STUCK) passed++;
    ASSERT_CAUGHT(*passed, !*passed, "overflow count");
}

TEST(a_broken_listpack_is_caught) {
    listpack *pack = &subject->pack;
    ASSERT_CAUGHT(pack->count, pack->capacity + 1, "overruns");
    ASSERT_CAUGHT(pack->heap_used, pack->heap_size + 1, "overruns");
    ASSERT_CAUGHT(subject->account.held, subject->account.held - 1, "byte count");
    ASSERT_CAUGHT(keys_of(pack)[0], UINT64_MAX, "order");
    ASSERT_CAUGHT(refs_of(pack)[1], refs_of(pack)[1] ^ UINT32_C(1) << 31, "does not find");
}

TEST(a_full_set_refuses_a_new_member_and_takes_a_new_score) {
    uint32_t size = subject->big->size;
    subject->big->size = ZSET_MAX_MEMBERS;
    assert_status(zset_add(subject, zset_text("new"), zset_real(1), 0, NULL), ZSET_FULL);
    assert_ok(zset_add(subject, numbered(0), zset_real(50), 0, NULL));
    subject->big->size = size;
    assert_ok(zset_check(subject, NULL));
}

#define ON(maker, test) cmocka_unit_test_setup_teardown(test, maker, free_subject)

int main(void) {
    const struct CMUnitTest tests[] = {
        ON(make_skiplist, a_broken_block_is_caught),
        ON(make_skiplist, a_broken_lane_is_caught),
        ON(make_skiplist, a_broken_dict_is_caught),
        ON(make_skiplist, a_wrong_count_is_caught),
        ON(make_listpack, a_broken_listpack_is_caught),
        ON(make_skiplist, a_full_set_refuses_a_new_member_and_takes_a_new_score),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
