/* parapet-bot: puts a server under a scheduled load, and checks and times its replies. */
#include "tools/bot/summary.h"
#include "tools/common/program.h"
#include "tools/game/assets.h"
#include "tools/game/options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { CLIENTS_MAX = 1000000, DEFAULT_DURATION_S = 10, DURATION_S_MAX = 365 * 86400 };

typedef struct settings {
    level_choice choice;
    char *connect, *scene, *token_file;
    int clients, threads, pipeline, packed, verify, once;
    long long seed;
    double rate_hz, duration_s, timeout_s, p99_ms_max;
} settings;

static bool check(settings *wanted, problem *trouble) {
    if (wanted->choice.map && wanted->scene)
        return FAIL(trouble, "give --map or --scene, not both");
    if (!wanted->choice.map && (wanted->once || wanted->choice.waves || wanted->choice.units))
        return FAIL(trouble, "--once, --waves and --units go with --map");
    if (isinf(wanted->duration_s))
        wanted->duration_s = wanted->once ? DURATION_S_MAX : DEFAULT_DURATION_S;
    return option_within(trouble, "--clients", wanted->clients, 1, CLIENTS_MAX) &&
           option_within(trouble, "--threads", wanted->threads, 1, THREADS_MAX) &&
           option_within(trouble, "--pipeline", wanted->pipeline, 1, PIPELINE_MAX) &&
           option_within(trouble, "--seed", (double)wanted->seed, 0,
                         MATCH_SEED_MAX - CLIENTS_MAX) &&
           option_within(trouble, "--duration", wanted->duration_s, 0.001, DURATION_S_MAX) &&
           option_within(trouble, "--max-p99-ms", wanted->p99_ms_max, 0, INFINITY) &&
           (wanted->rate_hz == 0 || option_within(trouble, "--rate", wanted->rate_hz, 0.001, 1e6));
}

static bool plan_scene(plan *load, reel *film, const settings *wanted, problem *trouble) {
    const scene *shape = scene_named(wanted->scene ? wanted->scene : "skirmish");
    if (!shape)
        return FAIL(trouble,
                    "--scene: \"%s\" is not one of: skirmish, lobby, siege, horde, outpost",
                    wanted->scene);
    parapet_engine *oracle = load->verify ? engine_named("cpu", trouble) : NULL;
    if (load->verify && !oracle)
        return false;
    load->film = film;
    load->ticks_per_frame = shape->rooms;
    load->pipeline = wanted->pipeline;
    bool made = reel_make(film, shape, load->seed, load->packed, oracle);
    if (oracle)
        parapet_engine_destroy(oracle);
    return made || FAIL_MEMORY(trouble);
}

/* The room is called after the map, so that a viewer's list makes sense. */
static void name_room(const char *map_file, char *room, size_t size) {
    const char *name = basename(map_file);
    size_t length = 0;
    for (; length + 1 < size && name[length] && name[length] != '.'; length++)
        room[length] = isalnum((unsigned char)name[length]) ? name[length] : '-';
    room[length] = '\0';
}

static int load_server(program *self, const settings *wanted, plan *load, endpoint *server) {
    swarm_result *result = calloc(1, sizeof *result);
    bool passed = result ? swarm_run(load, server, wanted->threads, wanted->duration_s, result,
                                     &self->trouble)
                         : FAIL_MEMORY(&self->trouble);
    if (passed) {
        verdict run = {load, result, server->engine, wanted->p99_ms_max};
        if (self->json)
            verdict_print_json(&run, &self->trouble);
        else
            verdict_print(&run);
        passed = verdict_passes(&run);
    }
    free(result);
    return passed ? EXIT_GOOD : EXIT_CHECK_FAILED;
}

static int plan_and_load(program *self, const settings *wanted, endpoint *server) {
    char room[48], shipped[PATH_MAX];
    plan load = {.room = room,
                 .clients = wanted->clients,
                 .ticks_per_frame = 1,
                 .pipeline = 1,
                 .seed = wanted->seed,
                 .rate_hz = wanted->rate_hz,
                 .packed = wanted->packed,
                 .verify = wanted->verify,
                 .once = wanted->once,
                 .timeout_ns = (uint64_t)(wanted->timeout_s * 1e9)};
    reel film = {0};
    level *stage = NULL;
    if (wanted->choice.map) {
        asset_shipped_folder(shipped);
        name_room(wanted->choice.map, room, sizeof room);
        load.stage = stage = level_load(shipped, &wanted->choice, &self->trouble);
        if (stage)
            matches_fit(stage, load.clients, &self->trouble);
    } else {
        plan_scene(&load, &film, wanted, &self->trouble);
    }
    int status =
        problem_found(&self->trouble) ? EXIT_UNUSABLE : load_server(self, wanted, &load, server);
    reel_release(&film);
    level_destroy(stage);
    return status;
}

static int run(program *self, void *context) {
    settings *wanted = context;
    endpoint server = {0};
    bool usable = check(wanted, &self->trouble) &&
                  endpoint_init(&server, wanted->connect ? wanted->connect : ENDPOINT_DEFAULT,
                                wanted->token_file, wanted->timeout_s, &self->trouble);
    int status = usable ? plan_and_load(self, wanted, &server) : EXIT_UNUSABLE;
    endpoint_release(&server);
    return status;
}

int main(int argc, const char **argv) {
    settings wanted = {.clients = 1,
                       .threads = 1,
                       .pipeline = 16,
                       .seed = 1,
                       .rate_hz = 60,
                       .duration_s = INFINITY,
                       .timeout_s = ENDPOINT_TIMEOUT_S,
                       .p99_ms_max = INFINITY};
    struct poptOption options[] = {
        {"connect", 0, POPT_ARG_STRING, &wanted.connect, 0, "the server (" ENDPOINT_DEFAULT ")",
         "HOST:PORT"},
        {"clients", 0, POPT_ARG_INT, &wanted.clients, 0, "connections (1)", "N"},
        {"rate", 0, POPT_ARG_DOUBLE, &wanted.rate_hz, 0,
         "each room's ticks a second; 0 is as many as the server takes (60)", "HZ"},
        {"duration", 0, POPT_ARG_DOUBLE, &wanted.duration_s, 0, "how long to send (10)", "SECONDS"},
        {"scene", 0, POPT_ARG_STRING, &wanted.scene, 0,
         "skirmish, lobby, siege, horde or outpost (skirmish)", "NAME"},
        LEVEL_OPTIONS(wanted.choice),
        {"once", 0, POPT_ARG_NONE, &wanted.once, 0, "play one match a client, to its end", NULL},
        {"seed", 0, POPT_ARG_LONGLONG, &wanted.seed, 0, "of the scene, or the first match (1)",
         "N"},
        {"packed", 0, POPT_ARG_NONE, &wanted.packed, 0, "send critters as packed columns", NULL},
        {"verify", 0, POPT_ARG_NONE, &wanted.verify, 0, "check every answer", NULL},
        {"max-p99-ms", 0, POPT_ARG_DOUBLE, &wanted.p99_ms_max, 0,
         "fail if the p99 latency is over this", "X"},
        {"threads", 0, POPT_ARG_INT, &wanted.threads, 0, "to share the clients among (1)", "N"},
        {"pipeline", 0, POPT_ARG_INT, &wanted.pipeline, 0, "a scene's unanswered ticks a room (16)",
         "N"},
        ENDPOINT_OPTIONS(wanted),
        POPT_TABLEEND};
    program self = {
        .name = "parapet-bot",
        .usage = "[--map FILE | --scene NAME] [OPTION...]",
        .about = "Loads a Parapet server on a schedule, and times its replies from when "
                 "they\nwere due.",
        .examples = "  parapet-bot --map classic --clients 100 --verify\n"
                    "  parapet-bot --scene skirmish --clients 4096 --threads 4 --max-p99-ms 5\n"
                    "  parapet-bot --scene horde --packed --rate 0 --pipeline 1\n",
        .options = options};
    return program_main(&self, argc, argv, run, &wanted);
}
