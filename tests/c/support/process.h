/* A working folder for each test, and child processes. */
#ifndef PROCESS_H
#define PROCESS_H

#include <stddef.h>

/* cmocka's setup and teardown. Leaving removes the folder, and requires that no file stayed open.
 */
int enter_folder(void **state);
int leave_folder(void **state);

/* Removes everything in the folder that was entered. */
void empty_folder(void);

/* Visits the path of each file there with that suffix, and returns how many there are. */
size_t visit_files(const char *folder, const char *suffix, void (*visit)(const char *path));

size_t count_entries(const char *folder);
size_t size_of_file(const char *path);

#if !defined(_WIN32) && !defined(__wasm__)
/* Returns the wait status of a child process that exits with what `action` returns. */
int in_child(int (*action)(size_t), size_t argument);
#endif

#endif
