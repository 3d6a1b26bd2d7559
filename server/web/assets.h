/* The files of assets/viewer/, which embed.py builds into the program. */
#ifndef PARAPET_SERVER_WEB_ASSETS_H
#define PARAPET_SERVER_WEB_ASSETS_H

#include <stddef.h>

typedef struct parapet_asset {
    const char *path, *content_type;
    const unsigned char *bytes;
    size_t size;
} parapet_asset;

/* Ends with one whose path is NULL. */
extern const parapet_asset parapet_assets[];

#endif
