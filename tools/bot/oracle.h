/* The reply that --verify expects. */
#ifndef TOOLS_BOT_ORACLE_H
#define TOOLS_BOT_ORACLE_H

#include "tools/common/referee.h"

/* Appends the line. A small room is answered by the plain loop, which shares no code with the
 * server's engines; a large one by `engine`. False when memory runs out. */
bool oracle_answer(parapet_engine *engine, referee *judge, const client_tick *tick,
                   parapet_buffer *out);

#endif
