/* Reads the tokens of one tower or critter into the list's next row. */
#ifndef PARAPET_PROTOCOL_READ_ENTITY_H
#define PARAPET_PROTOCOL_READ_ENTITY_H

#include "protocol/read/list.h"

/* The depth of an entity's own braces. */
#define PARAPET_ENTITY_DEPTH 2

/* Takes each token between the braces, and then the closing one. */
void parapet_entity_take(parapet_list *list, parapet_message *message, const parapet_token *token);
void parapet_entity_end(parapet_list *list, parapet_message *message);

#endif
