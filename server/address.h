/* The address that a port is bound on. */
#ifndef PARAPET_SERVER_ADDRESS_H
#define PARAPET_SERVER_ADDRESS_H

#include <netinet/in.h>
#include <stdbool.h>

#define PARAPET_ADDRESS_TEXT_BYTES (INET6_ADDRSTRLEN + 8)

typedef union parapet_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} parapet_address;

/* Takes a numeric address or a host's name. Returns NULL, or static text that says what
 * is wrong. */
const char *parapet_address_resolve(const char *host, uint16_t port, parapet_address *address);

bool parapet_address_is_loopback(const parapet_address *address);
uint16_t parapet_address_port(const parapet_address *address);
void parapet_address_set_port(parapet_address *address, uint16_t port);

/* As a URL has it: "127.0.0.1:7420" or "[::1]:7420". */
void parapet_address_format(const parapet_address *address, char text[PARAPET_ADDRESS_TEXT_BYTES]);

#endif
