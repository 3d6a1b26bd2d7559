/* Embeds the targeting engine:  cc example.c $(pkg-config --cflags --libs parapet) */
#include <parapet.h>

#include <stdio.h>

int main(void) {
    parapet_engine_config config = parapet_engine_config_default();
    parapet_engine *engine;
    parapet_status status = parapet_engine_create(&config, &engine);
    if (status != PARAPET_OK) {
        fprintf(stderr, "%s\n", parapet_status_text(status));
        return 1;
    }

    const float tower_x[] = {0, 50}, tower_y[] = {0, 50}, range[] = {10, 10};
    const float critter_x[] = {9, 3}, critter_y[] = {9, 4};
    parapet_hit hits[2];
    parapet_room room = {
        .towers = {.count = 2, .x = tower_x, .y = tower_y, .range = range},
        .critters = {.count = 2, .x = critter_x, .y = critter_y},
        .hits_per_tower = 1,
        .hits = hits,
    };
    status = parapet_target(engine, &room, 1);
    for (uint32_t tower = 0; status == PARAPET_OK && tower < room.towers.count; tower++) {
        if (hits[tower].critter != PARAPET_NO_CRITTER)
            printf("tower %u shoots critter %u at %g\n", tower, hits[tower].critter,
                   hits[tower].distance);
    }
    parapet_engine_destroy(engine);
    return status != PARAPET_OK;
}
