#include "simulation/history.h"

#include "model/format.h"
#include "support/process.h"

#include <inttypes.h>
#include <stdlib.h>

void history_add(history *past, uint64_t fingerprint, size_t begun_at) {
    if (past->count && fingerprint == history_latest(past)) return;
    REQUIRE(past->count < COUNT_OF(past->states));
    past->states[past->count++] = (past_state){fingerprint, begun_at, SIZE_MAX};
}

uint64_t history_latest(const history *past) {
    return past->states[past->count - 1].fingerprint;
}

void history_acknowledge(history *past, bool synced) {
    past->written = past->count - 1;
    past_state *latest = &past->states[past->written];
    if (synced && latest->synced_at == SIZE_MAX) latest->synced_at = trace_length();
}

bool history_allows(const history *past, uint64_t fingerprint) {
    for (size_t i = past->written; i < past->count; i++)
        if (past->states[i].fingerprint == fingerprint) return true;
    return false;
}

static bool allows_after_cut(const history *past, size_t cut, uint64_t fingerprint) {
    const past_state *refused = &past->refused;
    if (fingerprint == refused->fingerprint && refused->begun_at <= cut && cut < refused->synced_at)
        return true;
    for (size_t i = past->count; i--;) {
        const past_state *state = &past->states[i];
        if (state->begun_at <= cut && state->fingerprint == fingerprint) return true;
        if (state->synced_at <= cut) break;
    }
    return false;
}

/* ---- Recovery ------------------------------------------------------------------------------- */

static void require_opens_as(model *documented) {
    zset *set = NULL;
    zset_queue *queue = NULL;
    zset_options options = {.size = sizeof options, .own_clock = documented->options.own_clock};
    if (documented->is_queue) {
        REQUIRE_STATUS(zset_queue_open(BOARD, NULL, 0, &queue), ZSET_OK);
        require_jobs(queue, documented);
        REQUIRE_STATUS(zset_queue_close(queue), ZSET_OK);
    } else {
        REQUIRE_STATUS(zset_open(BOARD, &options, 0, NULL, &set), ZSET_OK);
        take_encoding(documented, set);
        require_match(set, documented);
        REQUIRE_STATUS(zset_close(set), ZSET_OK);
    }
}

/* The documented format says what the image holds, and the library must agree. */
static uint64_t recover(const disk_image *image) {
    const blob *file = image_find(image, BOARD);
    uint64_t fingerprint = NO_FILE;
    image_restore(image);
    if (file && file->size) {
        model documented;
        zset_status status = format_read(file->bytes, file->size, &documented);
        if (status == ZSET_OK) require_opens_as(&documented);
        fingerprint = status == ZSET_OK ? fingerprint_of(&documented) : UNREADABLE;
        model_free(&documented);
    } else {
        REQUIRE_STATUS(zset_close(set_open(BOARD, (zset_options){0}, 0)), ZSET_OK);
    }
    REQUIRE(fingerprint == UNREADABLE || count_entries(".") == 1);
    return fingerprint;
}

/* What recovery depends on: the file's bytes, and whether there is litter. */
static uint64_t key_of(const disk_image *image) {
    const blob *file = image_find(image, BOARD);
    return (file ? format_checksum(file->bytes, file->size) : 1) + image->count;
}

static void report_loss(const history *past, size_t cut, uint64_t found) {
    trace_print(cut);
    for (const past_state *state = past->states; state < past->states + past->count; state++)
        fprintf(stderr, "state %" PRIx64 " was begun at %zu and synced at %zd\n",
                state->fingerprint, state->begun_at, state->synced_at);
    FAIL("the file holds state %" PRIx64 "%s", found,
         found == UNREADABLE ? ", which is damage" : "");
}

size_t history_count_losses(const history *past, size_t first_cut, choice_stream *choices,
                            bool strict) {
    struct {
        uint64_t key, fingerprint;
    } recovered[256] = {0}, *known;
    size_t losses = 0, described = strlen(current_conditions);
    for (size_t cut = first_cut; cut <= trace_length(); cut++) {
        for (fate unsynced = 0; unsynced < FATE_COUNT; unsynced++) {
            snprintf(current_conditions + described, sizeof current_conditions - described,
                     ", power cut at event %zu of %zu, fate %d", cut, trace_length(), unsynced);
            disk_image image = trace_cut_power(cut, unsynced, choices);
            uint64_t key = key_of(&image);
            known = &recovered[key % COUNT_OF(recovered)];
            if (known->key != key) known->fingerprint = recover(&image);
            known->key = key;
            image_free(&image);

            if (allows_after_cut(past, cut, known->fingerprint)) continue;
            if (strict) report_loss(past, cut, known->fingerprint);
            losses++;
        }
    }
    current_conditions[described] = '\0';
    return losses;
}
