/* Decides whether a message is accepted and, if so, lets it change its room. */
#ifndef PARAPET_SERVER_ADMISSION_H
#define PARAPET_SERVER_ADMISSION_H

#include "server/session.h"

/* Call for each message, in the order read. An accepted tick is left ready for the engine. A
 * message that is not accepted changes nothing, and its type becomes PARAPET_MESSAGE_REFUSED. */
void parapet_admit(parapet_session *session, parapet_job *job);

#endif
