/* Tiled's JSON map format, as far as a match needs it. */
#ifndef TOOLS_GAME_TILED_H
#define TOOLS_GAME_TILED_H

#include "tools/game/map.h"

/* Adds the paths and slots that the file draws. */
bool tiled_read(map *loaded, const char *file, problem *trouble);

#endif
