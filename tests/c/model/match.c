/* Holds the library to the model. */
#include "model/format.h"
#include "support/heap.h"
#include "support/require.h"
#include "support/sets.h"

#include <inttypes.h>
#include <stdlib.h>

static void require_field(zset_score found, zset_score expected) {
    if (!identical_scores(found, expected))
        FAIL("the score is {%.17g, %" PRId64 "}, not {%.17g, %" PRId64 "}", found.real,
             found.integer, expected.real, expected.integer);
}

void require_entry(const zset_entry *entry, const item *expected) {
    REQUIRE(compare_members(entry->member, expected->member) == 0);
    require_field(entry->score, expected->score.fields[0]);
}

void require_score(const zset_score *fields, const tuple *expected) {
    for (size_t i = 0; i < expected->count; i++) require_field(fields[i], expected->fields[i]);
}

void require_row(const zset_columns *columns, size_t index, const item *expected) {
    if (columns->members) REQUIRE(compare_members(columns->members[index], expected->member) == 0);
    if (columns->scores)
        require_score(columns->scores + index * expected->score.count, &expected->score);
    if (columns->payloads) {
        REQUIRE(!columns->payloads[index].data == !expected->payload.data);
        REQUIRE(compare_members(columns->payloads[index], expected->payload) == 0);
    }
    if (columns->deadlines && columns->deadlines[index] != expected->deadline)
        FAIL("the deadline is %.17g, not %.17g", columns->deadlines[index], expected->deadline);
}

void require_valid(const zset *set) {
    const char *problem = "";
    if (zset_check(set, &problem) != ZSET_OK) FAIL("zset_check: %s", problem);
}

static void require_options(const zset *set, const zset_options *expected) {
    zset_options options = {.size = sizeof options};
    zset_get_options(set, &options);
    REQUIRE(options.scores == expected->scores);
    REQUIRE(options.members == expected->members);
    REQUIRE(options.descending == expected->descending);
    REQUIRE(options.ties == expected->ties);
    REQUIRE(options.listpack_entries == expected->listpack_entries);
    REQUIRE(options.listpack_value == expected->listpack_value);
    REQUIRE(!expected->allocator || options.allocator == expected->allocator);
    REQUIRE(options.ttl == expected->ttl && options.own_clock == expected->own_clock);
    REQUIRE(options.max_size == expected->max_size);
    REQUIRE(options.payloads == expected->payloads);
    REQUIRE(options.more_field_count == expected->more_field_count);
    REQUIRE(zset_field_count(set) == field_count(expected));
    for (size_t i = 1; i < field_count(expected); i++) {
        REQUIRE(field_of(&options, i).scores == field_of(expected, i).scores);
        REQUIRE(field_of(&options, i).descending == field_of(expected, i).descending);
    }
}

void require_match(const zset *set, const model *m) {
    require_valid(set);
    require_options(set, &m->options);
    REQUIRE(strcmp(zset_encoding(set), m->is_skiplist ? "skiplist" : "listpack") == 0);
    REQUIRE(zset_size(set) == m->size);
    REQUIRE(zset_time(set) == m->time);

    enum { ROWS = 100 };
    zset_member members[ROWS], payloads[ROWS];
    zset_score scores[ROWS * ZSET_MAX_FIELDS];
    double deadlines[ROWS];
    zset_columns columns = {members, scores, m->options.payloads ? payloads : NULL,
                            m->options.ttl ? deadlines : NULL};
    for (size_t rank = 0, count = 0; rank < m->size; rank += count) {
        zset_range rest = {rank, ZSET_ALL};
        REQUIRE(zset_read_columns(set, rest, 0, &columns, ROWS, &count) == ZSET_OK && count);
        for (size_t i = 0; i < count; i++) require_row(&columns, i, model_at(m, rank + i, 0));
    }
}

void take_encoding(model *m, const zset *set) {
    m->is_skiplist = strcmp(zset_encoding(set), "skiplist") == 0;
}

void require_written_as_documented(const zset *set, const model *m) {
    blob written = blob_of_set(set), documented = format_write(m);
    REQUIRE(written.size == documented.size);
    REQUIRE(memcmp(written.bytes, documented.bytes, written.size) == 0);
    free(written.bytes);
    free(documented.bytes);
}

void require_read_as_documented(const uint8_t *snapshot, size_t size) {
    heap memory;
    heap_init(&memory);
    model contents;
    zset *set = NULL;
    zset_status expected = format_read(snapshot, size, &contents);
    zset_status status = zset_deserialize(snapshot, size, &memory.allocator, &set);
    REQUIRE_STATUS(status, expected);
    REQUIRE(memory.peak <= format_memory_allowance(size));

    if (status == ZSET_OK) {
        contents.is_queue = false;
        if (format_get(snapshot + AT_SIZE, 8) < size) take_encoding(&contents, set);
        require_match(set, &contents);
        require_written_as_documented(set, &contents);
    }
    zset_free(set);
    model_free(&contents);
    REQUIRE(memory.held == 0);
}

void require_queue_read_as_documented(const uint8_t *snapshot, size_t size) {
    heap memory;
    heap_init(&memory);
    model contents;
    zset_queue *queue = NULL;
    zset_status expected = format_read(snapshot, size, &contents);
    zset_status status = zset_queue_deserialize(snapshot, size, &memory.allocator, &queue);
    /* Of a damaged file that is no queue's, a reader may say either. */
    if (!format_suits_queue(&contents) && (expected == ZSET_OK || status == ZSET_NOT_A_QUEUE))
        expected = ZSET_NOT_A_QUEUE;
    REQUIRE_STATUS(status, expected);
    REQUIRE(memory.peak <= format_memory_allowance(size));

    if (queue) require_jobs(queue, &contents);
    REQUIRE(zset_queue_close(queue) == ZSET_OK && memory.held == 0);
    model_free(&contents);
}

model model_of_snapshot(const zset *set) {
    blob snapshot = blob_of_set(set);
    model contents;
    REQUIRE_STATUS(format_read(snapshot.bytes, snapshot.size, &contents), ZSET_OK);
    free(snapshot.bytes);
    return contents;
}

void require_jobs(const zset_queue *queue, const model *m) {
    const zset *jobs = zset_queue_jobs(queue);
    model listed = *m, saved = model_of_snapshot(jobs);
    take_encoding(&listed, jobs);
    require_match(jobs, &listed);

    bool delivered = false;
    REQUIRE(fingerprint_of(&saved) == fingerprint_of(m));
    for (size_t rank = 0; rank < m->size; rank++) {
        const item *job = model_at(m, rank, 0);
        REQUIRE(model_at(&saved, rank, 0)->lease == job->lease);
        delivered |= job->attempts || job->lease;
    }
    REQUIRE(zset_path(jobs) || saved.is_queue == (delivered || m->options.payloads));
    require_written_as_documented(jobs, &saved);
    model_free(&saved);
}
