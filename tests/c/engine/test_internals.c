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

static int make_summarized(void **state) {
    (void)state;
    zset_options options = {.size = sizeof options, .ttl = 10};
    assert_ok(zset_new(&options, &subject));
    assert_ok(zset_expire(subject, 0, ZSET_ALL, NULL));
    assert_ok(zset_keep_totals(subject));
    for (int i = 0; i < 500; i++)
        assert_ok(zset_add(subject, numbered(i), zset_real(i % 7 * 0.5), 0, NULL));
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

TEST(a_broken_leaf_is_caught) {
    skiplist *list = subject->list;
    leaf *first = list->head, *second = leaf_of(skiplist_neighbour(&first->block, false));
    ASSERT_CAUGHT(list->head, second, "head");
    ASSERT_CAUGHT(list->tail, second, "tail");
    ASSERT_CAUGHT(first->block.count, 0, "empty");
    ASSERT_CAUGHT(first->block.count, ROW + 1, "too full");
    ASSERT_CAUGHT(first->block.live, first->block.live - 1, "miscounts its bytes");
    ASSERT_CAUGHT(first->block.end, first->block.size + 1, "overruns");
    ASSERT_CAUGHT(first->block.holes, first->block.holes + 1, "overlap");
    ASSERT_CAUGHT(first->abbrevs[1], (int16_t)(first->abbrevs[1] ^ 1), "abbreviation");
    ASSERT_CAUGHT(first->offsets[1], first->offsets[0], "order");
    ASSERT_CAUGHT(first->node.id, second->node.id, "does not name");
    ASSERT_CAUGHT(list->dict.table.live, list->dict.table.live + 1, "miscounts its leaves");
}

TEST(a_broken_lane_is_caught) {
    skiplist *list = subject->list;
    run *top = as_run(list->top);
    node *child = top->children[1];
    ASSERT_CAUGHT(top->prefix_counts[1], top->prefix_counts[1] + 1, "span");
    ASSERT_CAUGHT(list->pops.from_head, 1, "span");
    ASSERT_CAUGHT(top->separators[0], top->separators[0] ^ INT32_MIN, "separator");
    ASSERT_CAUGHT(top->separators[ROW - 1], 0, "separator");
    ASSERT_CAUGHT(top->node.count, RUN_CAPACITY + 1, "too full");
    ASSERT_CAUGHT(child->parent, NULL, "parent");
    ASSERT_CAUGHT(child->slot, 0, "parent");
    ASSERT_CAUGHT(child->lane, top->node.lane, "parent");
    ASSERT_CAUGHT(list->size, list->size + 1, "size");
}

TEST(a_broken_dict_is_caught) {
    dict *members = &subject->list->dict;
    lookup first;
    set_find(subject, numbered(0), &first);
    dict_slot found = first.match.slot;
    REQUIRE(found.in);
    uint8_t *tag = &found.in->tags[found.slot];
    segment *part = members->directory->part;
    ASSERT_CAUGHT(*tag, *tag % UINT8_MAX + 1, "does not find");
    ASSERT_CAUGHT(part->count, part->count + 1, "miscounts its entries");
    ASSERT_CAUGHT(part->suffix, 1, "directory");
}

TEST(a_wrong_count_is_caught) {
    size_classes *classes = subject->pool.classes;
    slab *leaves = classes->each[class_index(leaf_size(subject->list->head))].top;
    ASSERT_CAUGHT(subject->pool.memory.held, subject->pool.memory.held + 1, "bytes held");
    ASSERT_CAUGHT(leaves->size, leaves->size + 1, "bytes held");
    ASSERT_CAUGHT(leaves->used, leaves->used - 1, "slabs miscount");
    ASSERT_CAUGHT(classes->live_bytes, classes->live_bytes + 1, "slabs miscount");
    ASSERT_CAUGHT(classes->free_bytes, classes->free_bytes + 1, "slabs miscount");
    ASSERT_CAUGHT(subject->long_values, 1, "long values");

    /* Too high a count only slows searches, so nothing else would show it. */
    uint8_t *overflow = subject->list->dict.directory->part->buckets->overflows;
    while (*overflow) overflow++;
    ASSERT_CAUGHT(*overflow, 1, "overflow count");
}

TEST(a_wrong_summary_is_caught) {
    summary_word(*rows)[ROW] = as_run(subject->list->top)->summaries;
    ASSERT_CAUGHT(rows[EARLIEST][1].real, 1e9, "summary");
    ASSERT_CAUGHT(rows[DISTINCT][1].integer, rows[DISTINCT][1].integer + 1, "summary");
    ASSERT_CAUGHT(rows[SUM_LOW][1].integer, rows[SUM_LOW][1].integer + 1, "summary");
    ASSERT_CAUGHT(subject->records->earliest, 1e9, "deadline");
    ASSERT_CAUGHT(subject->records->max_size, 1, "cap");
}

TEST(a_broken_listpack_is_caught) {
    block *pack = subject->pack;
    ASSERT_CAUGHT(pack->count, pack->columns + 1, "too full");
    ASSERT_CAUGHT(pack->end, pack->size + 1, "overruns");
    ASSERT_CAUGHT(subject->pool.memory.held, subject->pool.memory.held - 1, "bytes held");
    ASSERT_CAUGHT(block_entry(pack, 0)[7], UINT8_MAX, "order");
    ASSERT_CAUGHT(block_digests(pack)[1], block_digests(pack)[1] ^ 1, "does not find");
}

TEST(a_full_set_refuses_a_new_member_and_takes_a_new_score) {
    uint32_t size = subject->list->size;
    subject->list->size = ZSET_MAX_MEMBERS;
    assert_status(zset_add(subject, zset_text("new"), zset_real(1), 0, NULL), ZSET_FULL);
    assert_ok(zset_add(subject, numbered(0), zset_real(50), 0, NULL));
    subject->list->size = size;
    assert_ok(zset_check(subject, NULL));
}

/* A leaf of the largest size has room for the longest prefix, which entries may take instead. */
TEST(a_leaf_that_is_fuller_than_a_new_one_survives_repacking) {
    size_t overfull = 0;
    for (size_t size = 0; size < 32; size++) {
        zset *set = set_new((zset_options){.payloads = ZSET_BYTES_PAYLOADS,
                                           .more_field_count = ZSET_MAX_FIELDS - 1,
                                           .listpack_entries = ZSET_LIMIT_ZERO});
        for (size_t i = 0; i < 200; i++) {
            zset_score score[ZSET_MAX_FIELDS] = {zset_real((double)i)};
            zset_member payload = {(char[32]){0}, (size + i % 2) % 32};
            assert_ok(zset_put(
                set, &(zset_record){numbered(i), score, ZSET_MAX_FIELDS, &payload, NULL}, 0, NULL));
            if (set->list->tail->block.live <= MAX_LEAF_BYTES) continue;
            overfull++;
            leaf_repack(set->list, set->list->tail);
        }
        assert_ok(zset_check(set, NULL));
        zset_free(set);
    }
    assert_true(overfull > 0);
}

TEST(a_handle_holds_the_highest_id_and_offset) {
    bucket one = {0};
    handle highest = handle_of(MAX_IDS - 1, MAX_LEAF_SIZE - 1);
    assert_true((uint64_t)MAX_IDS * 16 > ZSET_MAX_MEMBERS);
    for (unsigned slot = 0; slot < BUCKET_SLOTS; slot++)
        slot_set_handle((dict_slot){&one, slot}, highest - slot);
    for (unsigned slot = 0; slot < BUCKET_SLOTS; slot++)
        assert_int_equal(slot_handle((dict_slot){&one, slot}), highest - slot);
}

/* Worked by hand in abbrev.h. */
TEST(the_example_of_an_abbreviated_key_is_right) {
    const entry_layout plain = {0};
    const item ends[] = {{key_of_integer(70), NULL, zset_text("user:0412")},
                         {key_of_integer(71), NULL, zset_text("user:0500")},
                         {key_of_integer(71), NULL, zset_text("user:0861")},
                         {key_of_integer(72), NULL, zset_text("user:0977")}};
    static const struct {
        int64_t score;
        const char *member;
        int32_t bits;
    } cases[] = {{71, "user:05834", 0x6b06},
                 {71, "admin", 0x6000},
                 {71, "user:05x", 0x6bff},
                 {90, "", 0xffff}};
    abbrev_codec codec = abbrev_fit(plain, ends, COUNT_OF(ends), LEAF_BITS, false);
    assert_int_equal(codec.base, key_of_integer(68));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        item entry = {key_of_integer(cases[i].score), NULL, zset_text(cases[i].member)};
        search_key gap = gap_before(entry);
        assert_int_equal(abbreviate(&codec, ends->member.data, LEAF_BITS, plain, &gap) + 0x8000,
                         cases[i].bits);
    }
}

#define ON(maker, test) cmocka_unit_test_setup_teardown(test, maker, free_subject)

int main(void) {
    const struct CMUnitTest tests[] = {
        ON(make_skiplist, a_broken_leaf_is_caught),
        ON(make_skiplist, a_broken_lane_is_caught),
        ON(make_skiplist, a_broken_dict_is_caught),
        ON(make_skiplist, a_wrong_count_is_caught),
        ON(make_summarized, a_wrong_summary_is_caught),
        ON(make_listpack, a_broken_listpack_is_caught),
        ON(make_skiplist, a_full_set_refuses_a_new_member_and_takes_a_new_score),
        cmocka_unit_test(a_leaf_that_is_fuller_than_a_new_one_survives_repacking),
        cmocka_unit_test(a_handle_holds_the_highest_id_and_offset),
        cmocka_unit_test(the_example_of_an_abbreviated_key_is_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
