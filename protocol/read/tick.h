/* From a tick's rows to the columns that the engine takes. */
#ifndef PARAPET_PROTOCOL_READ_TICK_H
#define PARAPET_PROTOCOL_READ_TICK_H

#include "protocol/reader.h"

/* For a tick that has been read without a mistake: checks it whole, and sorts it or leaves that to
 * the caller. */
void parapet_tick_finish(parapet_message *message, const parapet_reader *reader);

#endif
