/* A scene's ticks, encoded beforehand and shared by all clients, who go round it. */
#ifndef TOOLS_BOT_REEL_H
#define TOOLS_BOT_REEL_H

#include "tools/common/reply.h"
#include "tools/scene/scene.h"

enum { REEL_FRAMES_MAX = 16 };

/* One tick for each of the scene's rooms. */
typedef struct reel_frame {
    parapet_buffer opening; /* with the towers, for a client's first frame */
    parapet_buffer ticks;
    parapet_buffer replies; /* if the reel was made with an oracle */
} reel_frame;

typedef struct reel {
    reel_frame frames[REEL_FRAMES_MAX];
    uint32_t frame_count;
} reel;

/* `film` must be zeroed, and is released even if memory runs out. `oracle` may be NULL. */
bool reel_make(reel *film, const scene *shape, uint64_t seed, bool packed, parapet_engine *oracle);
void reel_release(reel *film);

#endif
