#include "tools/sim/batch.h"

#include "tools/common/progress.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct seat {
    match *game; /* NULL once it is over */
    referee judge;
    client_tick tick;
    char room[32];
} seat;

typedef struct table {
    batch *share;
    seat *seats;
    parapet_room *rooms;
    uint32_t playing;
    parapet_buffer assignments;
} table;

static bool seat_players(table *play) {
    const batch *share = play->share;
    for (uint32_t i = 0; i < share->count; i++) {
        seat *place = &play->seats[i];
        snprintf(place->room, sizeof place->room, "seed-%" PRIu64, share->first_seed + i);
        place->tick.room = place->room;
        place->game = match_create(share->stage, share->first_seed + i);
        if (!place->game)
            return FAIL_MEMORY(&play->share->trouble);
    }
    return true;
}

static void clear_seat(seat *place) {
    match_destroy(place->game);
    place->game = NULL;
    referee_release(&place->judge);
}

static bool gather(table *play) {
    batch *share = play->share;
    play->playing = 0;
    for (uint32_t i = 0; i < share->count; i++) {
        seat *place = &play->seats[i];
        if (!place->game)
            continue;
        if (match_advance(place->game, &place->tick)) {
            if (!referee_pose(&place->judge, &place->tick))
                return FAIL_MEMORY(&share->trouble);
            play->rooms[play->playing++] = place->judge.room;
            continue;
        }
        share->scores[i] = *match_result(place->game);
        clear_seat(place);
        if (share->recording && !tape_add_leave(share->recording, &place->tick, &share->trouble))
            return false;
    }
    return play->playing > 0;
}

static bool target(table *play) {
    parapet_status status = parapet_target(play->share->engine, play->rooms, play->playing);
    return status == PARAPET_OK ||
           FAIL(&play->share->trouble, "the engine failed: %s", parapet_status_text(status));
}

static bool fire(table *play) {
    batch *share = play->share;
    for (seat *place = play->seats; place < play->seats + share->count; place++) {
        if (!place->game)
            continue;
        if (!referee_settle(&place->judge, &place->tick) ||
            !referee_list(&place->judge, &place->tick, &play->assignments))
            return FAIL_MEMORY(&share->trouble);
        if (share->recording &&
            !tape_add_tick(share->recording, &place->tick, &place->judge, &share->trouble))
            return false;
        if (!match_fire(place->game, &play->assignments))
            return FAIL(&share->trouble, "the engine gave an impossible answer");
    }
    return true;
}

void batch_play(void *share) {
    table play = {.share = share};
    uint32_t count = play.share->count;
    play.seats = calloc(count, sizeof *play.seats);
    play.rooms = calloc(count, sizeof *play.rooms);
    progress bar = progress_begin();
    bar.wanted &= play.share->shows_progress;
    double steps_expected = level_steps_expected(play.share->stage);
    if (play.seats && play.rooms ? seat_players(&play) : FAIL_MEMORY(&play.share->trouble))
        for (uint64_t step = 0; gather(&play) && target(&play) && fire(&play); step++)
            progress_show(&bar, (double)step / steps_expected, step, "steps");
    progress_clear(&bar);
    for (uint32_t i = 0; play.seats && i < count; i++)
        clear_seat(&play.seats[i]);
    free(play.seats);
    free(play.rooms);
    parapet_buffer_release(&play.assignments);
}
