/* A record of every change to one folder and its files, and what a power cut could make of it.
 *
 * The disk promises no more than POSIX does. A write is safe once its file has been synced, and a
 * name once the folder has. Until then each may be lost, whatever becomes of later ones, and a
 * write may be torn at any byte or leave garbage in a byte that it changes. A rename is atomic. As
 * on Linux, the writes that a failed sync covered stay readable, but no later sync makes them safe.
 */
#ifndef TRACE_H
#define TRACE_H

#include "support/choices.h"
#include "support/sets.h"

enum { MAX_NAME = 48, MAX_FILES = 16, THE_FOLDER = 0 };

typedef struct {
    enum { WROTE, RESIZED, SYNCED, FAILED_TO_SYNC, RENAMED } kind;
    size_t file;   /* a number that is never used again, or THE_FOLDER for a sync */
    size_t offset; /* of a write, or the new size */
    blob data;
    char from[MAX_NAME], to[MAX_NAME]; /* a link has no `from`, and an unlink no `to` */
} disk_event;

void trace_clear(void);

/* It copies the data. */
void trace_append(disk_event event);
size_t trace_length(void);

/* Prints the last few of the first `length` events, to explain a failure. */
void trace_print(size_t length);

/* The files of a folder. */
typedef struct {
    size_t count;
    struct {
        char name[MAX_NAME];
        blob contents;
    } files[MAX_FILES];
} disk_image;

/* What becomes of all that is not safe. */
typedef enum { ALL_LOST, ALL_KEPT, ONLY_NAMES_KEPT, EACH_AT_RANDOM, FATE_COUNT } fate;

/* The folder after a power cut that follows the first `length` events. */
disk_image trace_cut_power(size_t length, fate unsynced, choice_stream *choices);

/* NULL if there is no such file. */
const blob *image_find(const disk_image *image, const char *name);

/* Replaces all that the working folder holds. */
void image_restore(const disk_image *image);
void image_free(disk_image *image);

#endif
