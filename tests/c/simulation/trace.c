#include "simulation/trace.h"

#include "support/process.h"

#include <stdlib.h>

typedef struct {
    disk_event event;
    size_t safe_from; /* the length of the trace that ends with its sync, or SIZE_MAX */
    bool abandoned;   /* by a failed sync */
} traced_event;

static traced_event *trace;
static size_t length_so_far, capacity;

void trace_clear(void) {
    while (length_so_far) free(trace[--length_so_far].event.data.bytes);
}

size_t trace_length(void) {
    return length_so_far;
}

void trace_print(size_t length) {
    static const char *const kinds[] = {"wrote", "resized", "synced", "failed to sync", "renamed"};
    for (size_t i = length > 40 ? length - 40 : 0; i < length; i++) {
        const disk_event *event = &trace[i].event;
        fprintf(stderr, "%zu: %s file %zu, at %zu, %zu bytes %s %s\n", i + 1, kinds[event->kind],
                event->file, event->offset, event->data.size, event->from, event->to);
    }
}

static void cover_earlier_events(const disk_event *sync) {
    for (traced_event *earlier = trace; earlier < trace + length_so_far; earlier++) {
        size_t owner = earlier->event.kind == RENAMED ? THE_FOLDER : earlier->event.file;
        if (owner != sync->file || earlier->safe_from != SIZE_MAX || earlier->abandoned) continue;
        if (sync->kind == SYNCED)
            earlier->safe_from = length_so_far;
        else
            earlier->abandoned = earlier->event.kind == WROTE;
    }
}

void trace_append(disk_event event) {
    if (length_so_far == capacity) {
        capacity = 2 * capacity + 64;
        traced_event *grown = realloc(trace, capacity * sizeof *trace);
        REQUIRE(grown);
        trace = grown;
    }
    if (event.data.bytes) event.data.bytes = must_copy(event.data.bytes, event.data.size);
    trace[length_so_far++] = (traced_event){event, SIZE_MAX, false};
    if (event.kind == SYNCED || event.kind == FAILED_TO_SYNC) cover_earlier_events(&event);
}

/* ---- Power cuts ----------------------------------------------------------------------------- */

typedef struct {
    size_t length;
    fate unsynced;
    choice_stream *choices;
} power_cut;

static bool is_safe(const power_cut *cut, const traced_event *traced) {
    return traced->safe_from <= cut->length;
}

static bool survives(const power_cut *cut, const traced_event *traced) {
    if (is_safe(cut, traced)) return true;
    if (cut->unsynced == EACH_AT_RANDOM) return !choose_one_in(cut->choices, 3);
    if (cut->unsynced == ONLY_NAMES_KEPT) return traced->event.kind == RENAMED;
    return cut->unsynced == ALL_KEPT;
}

/* `bytes` has room, and holds zeros past the size. */
static void write_range(blob *file, const disk_event *write, size_t start, size_t end) {
    memcpy(file->bytes + write->offset + start, write->data.bytes + start, end - start);
    if (file->size < write->offset + end) file->size = write->offset + end;
}

static void write_with_garbage(blob *file, const disk_event *write, size_t at,
                               choice_stream *choices) {
    uint8_t *spoiled = &file->bytes[write->offset + at], old = *spoiled;
    write_range(file, write, 0, write->data.size);
    if (*spoiled != old) *spoiled = choose_byte(choices);
}

static void write_torn(blob *file, const disk_event *write, choice_stream *choices) {
    size_t size = write->data.size, tear = choose_below(choices, size);
    switch (choose_below(choices, 3)) {
    case 0: write_range(file, write, 0, tear); break;
    case 1: write_range(file, write, tear, size); break;
    default: write_with_garbage(file, write, tear, choices);
    }
}

static blob contents_after(const power_cut *cut, size_t file) {
    size_t room = 0;
    for (size_t i = 0; i < cut->length; i++) {
        const disk_event *event = &trace[i].event;
        if (event->file == file && event->offset + event->data.size > room)
            room = event->offset + event->data.size;
    }
    blob contents = {must_allocate(room), 0};
    for (const traced_event *traced = trace; traced < trace + cut->length; traced++) {
        const disk_event *event = &traced->event;
        if (event->file != file || event->kind > RESIZED || !survives(cut, traced)) continue;
        if (event->kind == RESIZED) {
            contents.size = event->offset;
            memset(contents.bytes + contents.size, 0, room - contents.size);
        } else if (!is_safe(cut, traced) && cut->unsynced == EACH_AT_RANDOM &&
                   choose_one_in(cut->choices, 3)) {
            write_torn(&contents, event, cut->choices);
        } else {
            write_range(&contents, event, 0, event->data.size);
        }
    }
    return contents;
}

typedef struct {
    size_t count;
    const disk_event *namings[MAX_FILES]; /* the event that gave each name its file */
} listing;

static void remove_name(listing *folder, const char *name) {
    for (size_t i = folder->count; i--;)
        if (strcmp(folder->namings[i]->to, name) == 0)
            folder->namings[i] = folder->namings[--folder->count];
}

disk_image trace_cut_power(size_t length, fate unsynced, choice_stream *choices) {
    const power_cut cut = {length, unsynced, choices};
    listing folder = {0};
    for (const traced_event *traced = trace; traced < trace + length; traced++) {
        const disk_event *event = &traced->event;
        if (event->kind != RENAMED || !survives(&cut, traced)) continue;
        remove_name(&folder, event->from);
        remove_name(&folder, event->to);
        REQUIRE(folder.count < MAX_FILES);
        if (*event->to) folder.namings[folder.count++] = event;
    }
    disk_image image = {.count = folder.count};
    for (size_t i = 0; i < folder.count; i++) {
        memcpy(image.files[i].name, folder.namings[i]->to, MAX_NAME);
        image.files[i].contents = contents_after(&cut, folder.namings[i]->file);
    }
    return image;
}

/* ---- Images --------------------------------------------------------------------------------- */

const blob *image_find(const disk_image *image, const char *name) {
    for (size_t i = 0; i < image->count; i++)
        if (strcmp(image->files[i].name, name) == 0) return &image->files[i].contents;
    return NULL;
}

void image_restore(const disk_image *image) {
    empty_folder();
    for (size_t i = 0; i < image->count; i++)
        blob_to_file(image->files[i].contents, image->files[i].name);
}

void image_free(disk_image *image) {
    while (image->count) free(image->files[--image->count].contents.bytes);
}
