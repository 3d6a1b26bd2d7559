/* A viewer's question about rooms. Only a room's own thread may look at it, so the question travels
 * from door to door, and then back to the one whose visitor asked.
 *
 * A frame is made only when one is asked for. So a room that nobody watches costs nothing, and a
 * slow viewer sees fewer ticks without holding any up. */
#ifndef PARAPET_SERVER_WEB_INQUIRY_H
#define PARAPET_SERVER_WEB_INQUIRY_H

#include "server/web/door.h"
#include "server/web/sample.h"

typedef struct parapet_frame_wish {
    uint64_t connection;
    parapet_label room;
    parapet_box view;
} parapet_frame_wish;

/* Before the door's loop runs. False if that fails; it must be closed all the same. */
bool parapet_desk_open(parapet_door *door);

/* Drops the inquiries that are at this door. No loop may run from the first call to the last. */
void parapet_desk_close(parapet_door *door);

/* Asks for the room's next frame, or with no wish for the listing. The visit is made writable when
 * the answer is there. False when memory runs out. */
bool parapet_inquire(parapet_visit *visit, const parapet_frame_wish *wish);

/* Sends the answer if it is there. The result is for libwebsockets. */
int parapet_inquiry_on_writable(parapet_visit *visit);

/* The visit has ended. Does nothing if it had no inquiry. */
void parapet_inquiry_on_closed(parapet_visit *visit);

#endif
