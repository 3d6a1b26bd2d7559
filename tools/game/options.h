/* The options with which the simulator and the bot choose a level. */
#ifndef TOOLS_GAME_OPTIONS_H
#define TOOLS_GAME_OPTIONS_H

#include <popt.h>

/* Rows of a popt table that fill in a level_choice. */
#define LEVEL_OPTIONS(choice)                                                                      \
    {"map",         0, POPT_ARG_STRING,                                                            \
     &(choice).map, 0, "a Tiled map (.tmj), or classic, crossing or horde",                        \
     "FILE"},                                                                                      \
        {"waves", 0, POPT_ARG_STRING, &(choice).waves, 0, "waves to play in place of the map's",   \
         "FILE"},                                                                                  \
    {                                                                                              \
        "units", 0, POPT_ARG_STRING, &(choice).units, 0, "units to use in place of the waves'",    \
            "FILE"                                                                                 \
    }

#endif
