/* The states that a durable set has been in, and which of them a crash may bring back. Times are
 * lengths of the trace. */
#ifndef HISTORY_H
#define HISTORY_H

#include "simulation/trace.h"

#define BOARD "board.zset"

/* Fingerprints that no set has. */
enum { NO_FILE = 0, UNREADABLE = 1 };

typedef struct {
    uint64_t fingerprint;
    size_t begun_at;  /* when the call that led to it began */
    size_t synced_at; /* when it was acknowledged as safe from a power cut, or SIZE_MAX */
} past_state;

typedef struct {
    past_state states[512];
    size_t count;
    size_t written; /* the earliest state that a crash of the process may bring back */

    /* What a refused write would have led to, which only a power cut before it returned may leave.
     * Here `synced_at` is when it returned. */
    past_state refused;
} history;

void history_add(history *past, uint64_t fingerprint, size_t begun_at);
uint64_t history_latest(const history *past);

/* Acknowledges the latest state, as written or as synced too. */
void history_acknowledge(history *past, bool synced);

/* Whether the file may hold this now. */
bool history_allows(const history *past, uint64_t fingerprint);

/* Cuts the power after each event of the trace, with each fate, and opens what is left. Returns how
 * many cuts left no state that was allowed; with `strict`, the first of those aborts. */
size_t history_count_losses(const history *past, size_t first_cut, choice_stream *choices,
                            bool strict);

#endif
