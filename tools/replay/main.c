/* parapet-replay: checks a recording's replies, or answers a file of ticks. */
#include "tools/common/program.h"
#include "tools/replay/explain.h"
#include "tools/replay/player.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

typedef struct settings {
    char *engine, *connect, *token_file, *explain, *room;
    double speed, timeout_s;
    long long message_bytes_max;
} settings;

typedef struct sitting {
    const settings *wanted;
    parapet_terms terms;
    player replay;
    question asked;
    report summary; /* has a root only with --json */
    cJSON *replies;
    int descriptor;
} sitting;

static bool check(const program *self, const settings *wanted, problem *trouble) {
    if (!self->file)
        return FAIL(trouble, "which file? Give a recording, a file of ticks or -, or see --help");
    if (wanted->connect && (wanted->explain || wanted->engine))
        return FAIL(trouble, "--explain and --engine work here, not through --connect");
    if (wanted->room && !wanted->explain)
        return FAIL(trouble, "--room goes with --explain");
    return (wanted->speed == 0 || option_within(trouble, "--speed", wanted->speed, 0.001, 1e9)) &&
           option_within(trouble, "--max-message-bytes", (double)wanted->message_bytes_max, 1,
                         0x1p40);
}

/* Whoever writes ticks to a pipe may be waiting for the replies so far. */
static ssize_t read_input(void *descriptor, void *bytes, size_t size) {
    fflush(stdout);
    ssize_t got;
    do
        got = read(*(int *)descriptor, bytes, size);
    while (got < 0 && errno == EINTR);
    return got;
}

static void show_reply(void *context, span line) {
    sitting *work = context;
    if (!work->summary.root) {
        fwrite(line.text, 1, line.size + 1, stdout);
        if (work->wanted->speed > 0)
            fflush(stdout);
        return;
    }
    if (!work->replies)
        work->replies =
            report_add(&work->summary, work->summary.root, "replies", cJSON_CreateArray());
    char *json = strndup(line.text, line.size);
    report_add(&work->summary, work->replies, NULL, json ? cJSON_CreateRaw(json) : NULL);
    free(json);
}

static bool open_input(sitting *work, const char *path) {
    player *replay = &work->replay;
    bool is_standard = strcmp(path, "-") == 0;
    replay->name = is_standard ? "standard input" : path;
    work->descriptor = is_standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (work->descriptor < 0 || fstat(work->descriptor, &status) != 0)
        return FAIL(replay->trouble, "%s: %s", replay->name, strerror(errno));
    replay->input_bytes = work->wanted->explain ? 0 : (uint64_t)status.st_size;
    replay->input = parapet_recording_create(read_input, &work->descriptor,
                                             work->terms.message.message_bytes_max);
    return replay->input || FAIL_MEMORY(replay->trouble);
}

static bool play_here(sitting *work) {
    parapet_host host = {.terms = work->terms,
                         .engine = engine_named(work->wanted->engine, work->replay.trouble)};
    if (!host.engine)
        return false;
    parapet_session session = parapet_session_open(&host);
    session.hooks.answered = work->wanted->explain ? question_consider : NULL;
    session.context = &work->asked;
    work->replay.session = &session;
    bool played = player_run(&work->replay, &work->terms.message);
    work->replay.session = NULL;
    parapet_session_release(&session);
    parapet_host_release(&host);
    parapet_engine_destroy(host.engine);
    return played &&
           (!work->wanted->explain || question_was_answered(&work->asked, work->replay.trouble));
}

static bool play_through_server(sitting *work) {
    const settings *wanted = work->wanted;
    player *replay = &work->replay;
    endpoint server;
    bool played = endpoint_init(&server, wanted->connect, wanted->token_file, wanted->timeout_s,
                                replay->trouble) &&
                  (replay->socket = endpoint_connect(&server, replay->trouble)) >= 0;
    if (played) {
        replay->server = &server;
        played = player_run(replay, &work->terms.message);
        replay->server = NULL;
        close(replay->socket);
    }
    endpoint_release(&server);
    return played;
}

static void print_for_people(const player *replay, const parapet_recording_info *info,
                             const char *note, double wall_s) {
    printf("%" PRIu64 " ticks checked in %.3f s: %" PRIu64 " differ; largest distance error %g\n",
           replay->ticks, wall_s, replay->differences.count,
           replay->differences.distance_error_max);
    print_first_difference(&replay->differences);
    if (replay->ending == PARAPET_RECORDING_CUT)
        printf("the recording is %s; what came after is lost\n", note);
    else if (!info->complete)
        printf("the recording ended early (%s); play went on unrecorded\n", note);
}

static void sum_up(sitting *work) {
    const player *replay = &work->replay;
    const parapet_recording_info *info = parapet_recording_describe(replay->input);
    double wall_s = (double)(uv_hrtime() - replay->start_ns) / 1e9;
    problem note = {0};
    problem_note(&note, "%s", info->note);
    report *summary = &work->summary;
    if (!summary->root) {
        if (info->has_header)
            print_for_people(replay, info, note.text, wall_s);
        return;
    }
    report_count(summary, summary->root, "ticks", replay->ticks);
    report_number(summary, summary->root, "wall_s", wall_s);
    if (info->has_header) {
        report_differences(summary, &replay->differences);
        report_flag(summary, summary->root, "complete", info->complete);
        report_flag(summary, summary->root, "cut_off", replay->ending == PARAPET_RECORDING_CUT);
        report_text(summary, summary->root, "end", note.text);
    } else {
        report_count(summary, summary->root, "errors", replay->errors);
    }
    report_print(summary, replay->trouble);
    summary->root = NULL;
}

static bool prepare(program *self, sitting *work) {
    if (self->json && !(work->summary = report_begin()).root)
        return FAIL_MEMORY(&self->trouble);
    if (!work->wanted->explain) {
        work->replay.show_reply = show_reply;
        return true;
    }
    work->asked.room = work->wanted->room;
    if (self->json) {
        work->asked.summary = &work->summary;
        work->asked.explanations =
            report_add(&work->summary, work->summary.root, "explanations", cJSON_CreateArray());
    }
    return question_read(&work->asked, work->wanted->explain, &self->trouble);
}

static int run(program *self, void *context) {
    const settings *wanted = context;
    sitting work = {.wanted = wanted,
                    .terms = player_terms((uint64_t)wanted->message_bytes_max),
                    .replay = {.speed = wanted->speed, .context = &work, .trouble = &self->trouble},
                    .descriptor = -1};
    bool played = check(self, wanted, &self->trouble) && prepare(self, &work) &&
                  open_input(&work, self->file) &&
                  (wanted->connect ? play_through_server(&work) : play_here(&work));
    if (played)
        sum_up(&work);
    cJSON_Delete(work.summary.root);
    parapet_recording_destroy(work.replay.input);
    if (work.descriptor > STDIN_FILENO)
        close(work.descriptor);
    if (!played)
        return EXIT_UNUSABLE;
    return work.replay.differences.count || work.replay.errors ? EXIT_CHECK_FAILED : EXIT_GOOD;
}

int main(int argc, const char **argv) {
    settings wanted = {.timeout_s = ENDPOINT_TIMEOUT_S,
                       .message_bytes_max = (long long)parapet_limits_default().message_bytes_max};
    struct poptOption options[] = {
        {"engine", 0, POPT_ARG_STRING, &wanted.engine, 0, "auto, cuda or cpu (auto)", "E"},
        {"connect", 0, POPT_ARG_STRING, &wanted.connect, 0, "ask a live server instead",
         "HOST:PORT"},
        {"speed", 0, POPT_ARG_DOUBLE, &wanted.speed, 0,
         "1 keeps the recorded pace; 0 is flat out (0)", "X"},
        {"explain", 0, POPT_ARG_STRING, &wanted.explain, 0, "say why that tower chose as it did",
         "TICK:TOWER"},
        {"room", 0, POPT_ARG_STRING, &wanted.room, 0, "explain only in this room", "NAME"},
        {"max-message-bytes", 0, POPT_ARG_LONGLONG, &wanted.message_bytes_max, 0,
         "the largest message to read (256 MiB)", "N"},
        ENDPOINT_OPTIONS(wanted),
        POPT_TABLEEND};
    program self = {
        .name = "parapet-replay",
        .usage = "FILE [OPTION...]",
        .about = "Plays a recording again and compares every reply. Given a file of "
                 "ticks,\nor - for standard input, it prints their replies.",
        .examples = "  parapet-replay match.parapet.zst --engine cpu\n"
                    "  parapet-replay match.parapet.zst --explain 1200:3\n"
                    "  parapet-replay match.parapet.zst --connect 127.0.0.1:7420 --speed 1\n"
                    "  echo '{\"towers\":[{\"x\":0,\"y\":0}],\"critters\":[{\"x\":3,\"y\":4}]}' | "
                    "parapet-replay -\n",
        .options = options,
        .takes_file = true};
    return program_main(&self, argc, argv, run, &wanted);
}
