/* What the scanners share: their place in one read's bytes, and how a scan ends. */
#ifndef PARAPET_PROTOCOL_READ_CURSOR_H
#define PARAPET_PROTOCOL_READ_CURSOR_H

typedef struct parapet_cursor {
    const char *at, *end;
} parapet_cursor;

typedef enum parapet_scan {
    PARAPET_SCAN_DONE,    /* the cursor is past the token */
    PARAPET_SCAN_MORE,    /* the bytes ran out: call again with the next ones */
    PARAPET_SCAN_INVALID, /* the cursor is at the first byte that cannot be right */
} parapet_scan;

#endif
