/* Finds maps, waves and unit tables: a user's own by path, the shipped ones by name. */
#ifndef TOOLS_GAME_ASSETS_H
#define TOOLS_GAME_ASSETS_H

#include "tools/common/problem.h"

#include <limits.h>

typedef enum asset_kind { ASSET_MAP, ASSET_WAVES, ASSET_UNITS } asset_kind;

/* Where the running program's shipped assets are, be it installed or in its build folder. */
void asset_shipped_folder(char folder[PATH_MAX]);

/* The path that `name` means when the file `referrer` gives it, or, if that is NULL, the user. */
void asset_beside(const char *referrer, const char *name, char path[PATH_MAX]);

/* That file if there is one, or else the one of that name in the folder `shipped`. */
bool asset_find(const char *shipped, asset_kind kind, const char *referrer, const char *name,
                char path[PATH_MAX], problem *trouble);

#endif
