/* The recorder's disk side: the folder, its cap and its files. One thread uses it all. */
#ifndef PARAPET_SERVER_RECORDER_FILE_H
#define PARAPET_SERVER_RECORDER_FILE_H

#include "protocol/recording.h"

#include <dirent.h>

typedef struct recorder_folder {
    DIR *directory;
    uint64_t bytes, bytes_max;
    uint64_t files_open, files_made;
    time_t measured_at;
    ZSTD_CCtx *compressor;
    parapet_buffer text, frames;
} recorder_folder;

/* All zeros is a file that is yet to be made. */
typedef struct recorder_file {
    bool is_open;
    int descriptor;
    uint64_t bytes, exchanges; /* safely written */
    uint64_t staged;           /* exchanges in the folder's text */
    char name[64];
} recorder_file;

/* Returns 0 or an errno value. The folder is closed either way. */
int recorder_folder_open(recorder_folder *folder, const char *path, uint64_t bytes_max);
void recorder_folder_close(recorder_folder *folder);

/* These return NULL, or why the recording must end. They number the exchanges. Flush or end a file
 * before adding to another. */
const char *recorder_file_add(recorder_folder *folder, recorder_file *file,
                              parapet_exchange exchange);
const char *recorder_file_flush(recorder_folder *folder, recorder_file *file);

/* Writes the end record and closes the file, if it was ever made. */
const char *recorder_file_end(recorder_folder *folder, recorder_file *file, bool complete,
                              const char *reason);

#endif
