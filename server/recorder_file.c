#include "server/recorder_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    END_RECORD_BYTES = 192, /* kept free under the cap for each open file */
    MEASURE_EVERY_S = 5,
    BUFFER_KEPT_BYTES = 8 * PARAPET_RECORDING_FRAME_BYTES,
};

static const char cap_reached[] = "the folder is at its size cap", no_memory[] = "out of memory";

static void measure(recorder_folder *folder) {
    folder->bytes = 0;
    folder->measured_at = time(NULL);
    rewinddir(folder->directory);
    struct stat status;
    for (const struct dirent *entry; (entry = readdir(folder->directory));)
        if (fstatat(dirfd(folder->directory), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(status.st_mode))
            folder->bytes += (uint64_t)status.st_size;
}

int recorder_folder_open(recorder_folder *folder, const char *path, uint64_t bytes_max) {
    *folder = (recorder_folder){.bytes_max = bytes_max};
    if ((mkdir(path, S_IRWXU) != 0 && errno != EEXIST) || !(folder->directory = opendir(path)) ||
        access(path, W_OK | X_OK) != 0)
        return errno;
    measure(folder);
    folder->compressor = ZSTD_createCCtx();
    return folder->compressor ? 0 : ENOMEM;
}

void recorder_folder_close(recorder_folder *folder) {
    if (folder->directory)
        closedir(folder->directory);
    ZSTD_freeCCtx(folder->compressor);
    parapet_buffer_release(&folder->text);
    parapet_buffer_release(&folder->frames);
}

static bool has_room(recorder_folder *folder, uint64_t bytes) {
    uint64_t wanted = bytes + folder->files_open * END_RECORD_BYTES;
    /* Someone may have cleared out old recordings. */
    if (folder->bytes + wanted > folder->bytes_max &&
        time(NULL) >= folder->measured_at + MEASURE_EVERY_S)
        measure(folder);
    return folder->bytes + wanted <= folder->bytes_max;
}

static const char *create_file(recorder_folder *folder, recorder_file *file) {
    char date[24];
    struct tm parts;
    time_t now = time(NULL);
    strftime(date, sizeof date, "%Y%m%dT%H%M%SZ", gmtime_r(&now, &parts));
    do {
        snprintf(file->name, sizeof file->name, "%s-%06" PRIu64 ".parapet.zst", date,
                 ++folder->files_made);
        file->descriptor = openat(dirfd(folder->directory), file->name,
                                  O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    } while (file->descriptor < 0 && errno == EEXIST);
    file->is_open = file->descriptor >= 0;
    folder->files_open += file->is_open;
    return file->is_open ? NULL : strerror(errno);
}

/* All or nothing: a part of a frame would hide the end record behind it. */
static const char *write_frames(recorder_folder *folder, recorder_file *file) {
    const parapet_buffer *frames = &folder->frames;
    for (size_t done = 0; done < frames->size;) {
        ssize_t written = pwrite(file->descriptor, frames->data + done, frames->size - done,
                                 (off_t)(file->bytes + done));
        if (written < 0) {
            int error = errno;
            return strerror(ftruncate(file->descriptor, (off_t)file->bytes) == 0 ? error : errno);
        }
        done += (size_t)written;
    }
    file->bytes += frames->size;
    folder->bytes += frames->size;
    return NULL;
}

static bool seal(recorder_folder *folder) {
    return parapet_recording_seal(folder->compressor, &folder->text, &folder->frames);
}

static void forget_staged(recorder_folder *folder, recorder_file *file) {
    file->staged = folder->text.size = folder->frames.size = 0;
    if (folder->text.capacity > BUFFER_KEPT_BYTES) {
        parapet_buffer_release(&folder->text);
        parapet_buffer_release(&folder->frames);
    }
}

/* The header has a frame to itself, so that a file which is cut early still says what it is. */
static const char *begin(recorder_folder *folder, recorder_file *file) {
    if (!parapet_recording_put_header(&folder->text, "parapet-server " PARAPET_VERSION,
                                      time(NULL)) ||
        !seal(folder))
        return no_memory;
    if (!has_room(folder, folder->frames.size + END_RECORD_BYTES))
        return cap_reached;
    const char *failure = create_file(folder, file);
    failure = failure ? failure : write_frames(folder, file);
    forget_staged(folder, file);
    return failure;
}

const char *recorder_file_flush(recorder_folder *folder, recorder_file *file) {
    if (!file->staged)
        return NULL;
    const char *failure = !seal(folder)                            ? no_memory
                          : !has_room(folder, folder->frames.size) ? cap_reached
                                                                   : write_frames(folder, file);
    file->exchanges += failure ? 0 : file->staged;
    forget_staged(folder, file);
    return failure;
}

const char *recorder_file_add(recorder_folder *folder, recorder_file *file,
                              parapet_exchange exchange) {
    const char *failure = file->is_open ? NULL : begin(folder, file);
    if (failure)
        return failure;
    exchange.number = file->exchanges + file->staged++;
    if (!parapet_recording_put_exchange(&folder->text, &exchange))
        return no_memory;
    return folder->text.size < PARAPET_RECORDING_FRAME_BYTES ? NULL
                                                             : recorder_file_flush(folder, file);
}

const char *recorder_file_end(recorder_folder *folder, recorder_file *file, bool complete,
                              const char *reason) {
    forget_staged(folder, file);
    if (!file->is_open)
        return NULL;
    const char *failure = NULL;
    if (!file->bytes)
        unlinkat(dirfd(folder->directory), file->name, 0);
    else if (parapet_recording_put_end(&folder->text, file->exchanges, complete, reason) &&
             seal(folder))
        failure = write_frames(folder, file);
    else
        failure = no_memory;
    forget_staged(folder, file);
    if (close(file->descriptor) != 0 && !failure)
        failure = strerror(errno);
    file->is_open = false;
    folder->files_open--;
    return failure;
}
