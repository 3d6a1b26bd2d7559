#include "tools/sim/tape.h"

#include "tools/game/units.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_to_write(const tape *recording, problem *trouble) {
    return FAIL(trouble, "%s: %s", recording->path, strerror(errno));
}

static bool write_frame(tape *recording, problem *trouble) {
    parapet_buffer *frames = &recording->frames;
    frames->size = 0;
    if (!parapet_recording_seal(recording->compressor, &recording->text, frames))
        return FAIL_MEMORY(trouble);
    return fwrite(frames->data, 1, frames->size, recording->file) == frames->size ||
           fail_to_write(recording, trouble);
}

bool tape_open(tape *recording, const char *path, problem *trouble) {
    *recording = (tape){.path = path, .compressor = ZSTD_createCCtx()};
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0 ||
        !(recording->file = fdopen(descriptor, "wb"))) {
        fail_to_write(recording, trouble);
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    if (status.st_size > 0)
        return FAIL(trouble, "%s: the file exists, and a recording overwrites nothing", path);
    if (!recording->compressor ||
        !parapet_recording_put_header(&recording->text, "parapet-sim " PARAPET_VERSION, time(NULL)))
        return FAIL_MEMORY(trouble);
    return write_frame(recording, trouble);
}

static bool add_exchange(tape *recording, uint64_t step, problem *trouble) {
    parapet_exchange exchange = {.number = recording->exchanges++,
                                 .at_us = step * 1000000 / STEPS_PER_SECOND,
                                 .message = recording->message.data,
                                 .message_bytes = recording->message.size,
                                 .reply = recording->reply.data,
                                 .reply_bytes = recording->reply.size};
    recording->message.size = recording->reply.size = 0;
    if (!parapet_recording_put_exchange(&recording->text, &exchange))
        return FAIL_MEMORY(trouble);
    return recording->text.size < PARAPET_RECORDING_FRAME_BYTES || write_frame(recording, trouble);
}

bool tape_add_tick(tape *recording, const client_tick *tick, const referee *judge,
                   problem *trouble) {
    if (!client_tick_encode(tick, false, &recording->message) ||
        !referee_write(judge, tick, &recording->reply))
        return FAIL_MEMORY(trouble);
    return add_exchange(recording, tick->tick, trouble);
}

bool tape_add_leave(tape *recording, const client_tick *last, problem *trouble) {
    if (!client_room_encode("leave", last->room, &recording->message) ||
        !client_room_encode("left", last->room, &recording->reply) ||
        !parapet_buffer_append(&recording->reply, "\n", 1))
        return FAIL_MEMORY(trouble);
    return add_exchange(recording, last->tick, trouble);
}

void tape_close(tape *recording, problem *trouble) {
    if (!problem_found(trouble) && (!recording->text.size || write_frame(recording, trouble))) {
        if (parapet_recording_put_end(&recording->text, recording->exchanges, true, "matches over"))
            write_frame(recording, trouble);
        else
            problem_note(trouble, "out of memory");
    }
    if (recording->file && fclose(recording->file) != 0)
        fail_to_write(recording, trouble);
    ZSTD_freeCCtx(recording->compressor);
    parapet_buffer_release(&recording->message);
    parapet_buffer_release(&recording->reply);
    parapet_buffer_release(&recording->text);
    parapet_buffer_release(&recording->frames);
}
