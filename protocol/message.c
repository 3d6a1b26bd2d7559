/* A message's memory. */
#include "protocol/message.h"

#include "protocol/read/parser.h"

#include <stdlib.h>

/* One allocation holds both. */
typedef struct message_and_parser {
    parapet_message message;
    parapet_parser parser;
} message_and_parser;

void parapet_tower_list_release(parapet_tower_list *towers) {
    parapet_table_release(&towers->table);
    *towers = (parapet_tower_list){0};
}

size_t parapet_tower_list_bytes(const parapet_tower_list *towers) {
    return parapet_table_bytes(&towers->table);
}

parapet_message *parapet_message_create(void) {
    message_and_parser *both = calloc(1, sizeof *both);
    if (!both)
        return NULL;
    both->message.parser = &both->parser;
    both->parser.quick = parapet_choose_quick_ways(PARAPET_SIMD_AVX512);
    return &both->message;
}

void parapet_message_destroy(parapet_message *message) {
    if (!message)
        return;
    parapet_tower_list_release(&message->towers);
    parapet_table_release(&message->critters.table);
    parapet_buffer_release(&message->token);
    parapet_buffer_release(&message->ignored);
    parapet_buffer_release(&message->parser->sort_space);
    parapet_buffer_release(&message->parser->towers.segments.known);
    parapet_buffer_release(&message->parser->critters.segments.known);
    free(message);
}

size_t parapet_message_bytes(const parapet_message *message) {
    return sizeof(message_and_parser) + parapet_tower_list_bytes(&message->towers) +
           parapet_table_bytes(&message->critters.table) + message->token.capacity +
           message->ignored.capacity + message->parser->sort_space.capacity +
           message->parser->towers.segments.known.capacity +
           message->parser->critters.segments.known.capacity;
}
