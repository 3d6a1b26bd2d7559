/* IPv4 and IPv6 alike. */
#include "server/address.h"

#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <uv.h>

const char *parapet_address_resolve(const char *host, uint16_t port, parapet_address *address) {
    char service[8];
    snprintf(service, sizeof service, "%u", port);
    struct addrinfo *found;
    int status = getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status != 0)
        return gai_strerror(status);
    memcpy(address, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    return NULL;
}

bool parapet_address_is_loopback(const parapet_address *address) {
    if (address->any.sa_family == AF_INET)
        return ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    const struct in6_addr *v6 = &address->v6.sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(v6) ||
           (IN6_IS_ADDR_V4MAPPED(v6) && v6->s6_addr[12] == IN_LOOPBACKNET);
}

uint16_t parapet_address_port(const parapet_address *address) {
    return ntohs(address->any.sa_family == AF_INET ? address->v4.sin_port : address->v6.sin6_port);
}

void parapet_address_set_port(parapet_address *address, uint16_t port) {
    *(address->any.sa_family == AF_INET ? &address->v4.sin_port : &address->v6.sin6_port) =
        htons(port);
}

void parapet_address_format(const parapet_address *address, char text[PARAPET_ADDRESS_TEXT_BYTES]) {
    char host[INET6_ADDRSTRLEN];
    bool is_v4 = address->any.sa_family == AF_INET;
    if (is_v4)
        uv_ip4_name(&address->v4, host, sizeof host);
    else
        uv_ip6_name(&address->v6, host, sizeof host);
    snprintf(text, PARAPET_ADDRESS_TEXT_BYTES, is_v4 ? "%s:%u" : "[%s]:%u", host,
             parapet_address_port(address));
}
