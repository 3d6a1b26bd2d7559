#include "tools/bench/peers.h"

#include "tools/bench/child.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool write_workload(FILE *file, const workload *work) {
    const scene *shape = &work->shape;
    uint32_t header[] = {work->inputs, shape->rooms, shape->towers, shape->critters};
    fwrite(header, sizeof header, 1, file);
    for (size_t i = 0; i < (size_t)work->inputs * shape->rooms; i++) {
        const parapet_room *room = &work->rooms[i];
        fwrite(room->towers.x, sizeof(float), shape->towers, file);
        fwrite(room->towers.y, sizeof(float), shape->towers, file);
        fwrite(room->towers.range, sizeof(float), shape->towers, file);
        fwrite(room->critters.x, sizeof(float), shape->critters, file);
        fwrite(room->critters.y, sizeof(float), shape->critters, file);
        for (const parapet_hit *hit = room->hits; hit < room->hits + shape->towers; hit++)
            fwrite(hit->critter == PARAPET_NO_CRITTER ? &(float){-1} : &hit->distance,
                   sizeof(float), 1, file);
    }
    return !ferror(file) && fseek(file, 0, SEEK_SET) == 0;
}

static void read_figures(const table *results, FILE *output, const char *column, double *best_us) {
    for (char line[128], *rest; fgets(line, sizeof line, output);) {
        line[strcspn(line, "\n")] = '\0';
        timing taken = {.median_us = strtod(line, &rest)};
        taken.p99_us = strtod(rest, &rest);
        if (*rest != ' ')
            continue;
        table_put_timing(results, rest + 1, column, taken);
        *best_us = fmin(*best_us, taken.median_us);
    }
}

bool peer_run(const table *results, const char *program, const workload *work, double *best_us) {
    bench *owner = results->owner;
    if (!owner->with_peers || !child_exists(owner, program))
        return true;
    char seconds[32];
    snprintf(seconds, sizeof seconds, "%g", owner->seconds);
    child peer;
    FILE *file = tmpfile();
    bool good = (file && write_workload(file, work)) ||
                FAIL(owner->trouble, "a temporary file: %s", strerror(errno));
    good = good && child_start(&peer, owner, (const char *[]){program, seconds, NULL}, file, false);
    if (good) {
        read_figures(results, peer.output, work->shape.name, best_us);
        good =
            child_finish(&peer) || FAIL_ANSWER(owner, "%s failed on %s", program, work->shape.name);
    }
    if (file)
        fclose(file);
    return good;
}
