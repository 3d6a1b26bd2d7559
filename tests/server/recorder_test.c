#include "server/recorder.h"
#include "tests/protocol/recording_transcript.h"
#include "tests/tools/workbench.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

SCRATCH_SUITE(recorder);

enum { LOG_BYTES = 1024, MESSAGE_BYTES = 1000, NEVER_MS = 1000000 };

static void keep_line(void *log, const char *line) {
    snprintf(log, LOG_BYTES, "%s", line);
}

static recorder *start(recorder_config config, char log[LOG_BYTES]) {
    config.folder = "tapes";
    config.log = log ? keep_line : NULL;
    config.log_context = log;
    recorder *writer;
    cr_assert_eq(recorder_create(&config, &writer), 0);
    return writer;
}

/* Messages that do not compress, a millisecond apart. */
static void append_noise(recorder_tape *tape, uint64_t count) {
    uint64_t words[MESSAGE_BYTES / 8], state = 1;
    for (uint64_t i = 0; i < count; i++) {
        for (size_t w = 0; w < MESSAGE_BYTES / 8; w++)
            words[w] = state = state * 6364136223846793005U + 1442695040888963407U;
        recorder_append(tape, (const char *)words, sizeof words, "{}\n", 3, 5000000 + 1000 * i);
    }
}

static void record_noise(recorder *writer, uint64_t count) {
    recorder_tape *tape = recorder_open(writer);
    append_noise(tape, count);
    recorder_close(tape, "closed");
}

static transcript read_tape(const char *path) {
    parapet_buffer bytes = read_bytes(path);
    transcript read = transcribe(bytes.data, bytes.size, SIZE_MAX);
    parapet_buffer_release(&bytes);
    return read;
}

static uint64_t assert_ended_early(const char *log, const char *reason) {
    transcript read = read_tape(only_file_in("tapes").text);
    cr_assert(read.ending == PARAPET_RECORDING_END && !read.info.complete, "%s", read.info.note);
    assert_has(read.info.note, reason);
    assert_has(log, reason);
    cr_assert(!read.exchanges || read.last_at_us == 1000 * (read.exchanges - 1), "a hole");
    return read.exchanges;
}

static void await_exchanges(uint64_t count) {
    while (shell("ls tapes/*").status != 0 ||
           read_tape(only_file_in("tapes").text).exchanges < count)
        usleep(10000);
}

Test(recorder, a_connection_that_plays_gets_one_private_and_whole_file) {
    recorder *writer = start(recorder_config_default(), NULL);
    record_noise(writer, 0);
    record_noise(writer, 3000);
    recorder_destroy(writer);
    file_path path = only_file_in("tapes");
    transcript read = read_tape(path.text);
    cr_assert(read.ending == PARAPET_RECORDING_END && read.info.complete);
    cr_assert(read.exchanges == 3000 && read.last_at_us == 2999000);
    struct stat file, folder;
    cr_assert(stat(path.text, &file) == 0 && stat("tapes", &folder) == 0);
    cr_assert_eq((file.st_mode | folder.st_mode) & 077, 0);
}

Test(recorder, exchanges_reach_the_disk_while_the_connection_is_open) {
    recorder *writer = start(recorder_config_default(), NULL);
    recorder_tape *tape = recorder_open(writer);
    append_noise(tape, 2);
    await_exchanges(2);
    cr_assert_eq(read_tape(only_file_in("tapes").text).ending, PARAPET_RECORDING_CUT);
    recorder_close(tape, "closed");
    recorder_destroy(writer);
}

static void record_many(void *writer) {
    for (int i = 0; i < 10; i++)
        record_noise(writer, 200);
}

Test(recorder, threads_and_restarts_overwrite_nothing) {
    for (int restart = 0; restart < 2; restart++) {
        recorder *writer = start(recorder_config_default(), NULL);
        uv_thread_t threads[3];
        for (int i = 0; i < 3; i++)
            cr_assert_eq(uv_thread_create(&threads[i], record_many, writer), 0);
        for (int i = 0; i < 3; i++)
            uv_thread_join(&threads[i]);
        recorder_destroy(writer);
    }
    glob_t found;
    cr_assert(glob("tapes/*", 0, NULL, &found) == 0 && found.gl_pathc == 60);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        transcript read = read_tape(found.gl_pathv[i]);
        cr_assert(read.info.complete && read.exchanges == 200);
    }
    globfree(&found);
}

Test(recorder, the_cap_counts_old_files_and_ends_the_recording_with_a_reason) {
    char log[LOG_BYTES] = "";
    recorder_config config = recorder_config_default();
    config.bytes_max = 3500000;
    run_expecting(0, "mkdir tapes && head -c 2000000 /dev/zero >tapes/.old");
    recorder *writer = start(config, log);
    record_noise(writer, 3000);
    recorder_destroy(writer);
    cr_assert_gt(assert_ended_early(log, "size cap"), 0);
    struct stat file;
    cr_assert(stat(only_file_in("tapes").text, &file) == 0 && file.st_size <= 1500000);
}

Test(recorder, what_still_waits_at_the_deadline_ends_the_recording_with_a_reason) {
    char log[LOG_BYTES] = "";
    recorder *writer = start(recorder_config_default(), log);
    recorder_tape *tape = recorder_open(writer);
    append_noise(tape, 2);
    await_exchanges(2);
    recorder_set_deadline(writer, 0);
    append_noise(tape, 1);
    recorder_close(tape, "closed");
    recorder_destroy(writer);
    cr_assert_eq(assert_ended_early(log, "before the disk caught up"), 2);
}

Test(recorder, a_full_folder_gets_no_new_file) {
    char log[LOG_BYTES] = "";
    recorder_config config = recorder_config_default();
    config.bytes_max = 100;
    recorder *writer = start(config, log);
    record_noise(writer, 1);
    recorder_destroy(writer);
    assert_has(log, "unrecorded: the folder is at its size cap");
    cr_assert_eq(rmdir("tapes"), 0);
}

Test(recorder, a_full_disk_ends_the_recording_at_a_whole_frame) {
    char log[LOG_BYTES] = "";
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1500000, RLIM_INFINITY}), 0);
    recorder *writer = start(recorder_config_default(), log);
    record_noise(writer, 3000);
    recorder_destroy(writer);
    cr_assert_gt(assert_ended_early(log, strerror(EFBIG)), 0);
}

Test(recorder, a_disk_that_falls_behind_ends_the_recording_with_no_hole) {
    for (int by_time = 0; by_time < 2; by_time++) {
        char log[LOG_BYTES] = "";
        recorder_config config = recorder_config_default();
        config.flush_ms = NEVER_MS;
        config.queue_bytes_max = by_time ? SIZE_MAX : 100 * MESSAGE_BYTES;
        config.lag_ms_max = by_time ? 45 : NEVER_MS;
        recorder *writer = start(config, log);
        record_noise(writer, 200);
        recorder_destroy(writer);
        uint64_t kept = assert_ended_early(log, "too slow");
        cr_assert(kept > 40 && kept <= 50, "%lu", kept);
        run_expecting(0, "rm -r tapes");
    }
}

Test(recorder, a_folder_that_cannot_be_used_is_refused_at_the_start) {
    write_bytes("file", "", 0);
    recorder_config config = recorder_config_default();
    config.folder = "file";
    recorder *writer;
    cr_assert_eq(recorder_create(&config, &writer), ENOTDIR);
}
