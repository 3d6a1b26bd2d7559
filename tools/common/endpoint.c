#include "tools/common/endpoint.h"

#include "server/token.h"
#include "tools/common/program.h"

#include <cJSON.h>

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static bool resolve(endpoint *server, problem *trouble) {
    const char *start = server->address + (strncmp(server->address, "tcp://", 6) == 0 ? 6 : 0);
    const char *colon = strrchr(start, ':');
    char *rest = NULL;
    long port = colon ? strtol(colon + 1, &rest, 10) : 0;
    if (port < 1 || port > UINT16_MAX || *rest || colon == start || strstr(start, "://"))
        return FAIL(trouble, "--connect %s: expected HOST:PORT, such as " ENDPOINT_DEFAULT,
                    server->address);
    int brackets = *start == '[' && colon[-1] == ']';
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", (int)(colon - start) - 2 * brackets, start + brackets);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int error = getaddrinfo(host, colon + 1, &hints, &server->candidates);
    return !error || FAIL(trouble, "--connect %s: %s", server->address, gai_strerror(error));
}

static bool compose_hello(endpoint *server, const char *token_file, problem *trouble) {
    char token[PARAPET_TOKEN_BYTES_MAX + 1];
    const char *complaint = parapet_token_load(token_file, "PARAPET_TOKEN", token);
    if (complaint)
        return FAIL(trouble, "%s: %s", token_file ? token_file : "PARAPET_TOKEN", complaint);
    cJSON *hello = cJSON_CreateObject();
    if (cJSON_AddStringToObject(hello, "type", "hello") &&
        (!*token || cJSON_AddStringToObject(hello, "token", token)))
        server->hello = cJSON_PrintUnformatted(hello);
    cJSON_Delete(hello);
    return server->hello || FAIL_MEMORY(trouble);
}

bool endpoint_init(endpoint *server, const char *address, const char *token_file, double timeout_s,
                   problem *trouble) {
    *server = (endpoint){.address = address, .timeout_s = timeout_s};
    return option_within(trouble, "--timeout", timeout_s, 0.001, 86400) &&
           resolve(server, trouble) && compose_hello(server, token_file, trouble);
}

void endpoint_release(endpoint *server) {
    if (server->candidates)
        freeaddrinfo(server->candidates);
    cJSON_free(server->hello);
}

static bool fail_with(const endpoint *server, int error, problem *trouble) {
    if (error == EAGAIN || error == EINPROGRESS)
        return FAIL(trouble, "%s: no answer within %g s (--timeout)", server->address,
                    server->timeout_s);
    return FAIL(trouble, "%s: %s%s", server->address,
                error ? strerror(error) : "the server closed the connection",
                error == ECONNREFUSED ? "; is parapet-server running there?"
                : error == EMFILE     ? "; raise the hard limit that ulimit -Hn shows"
                                      : "");
}

static int open_socket(const endpoint *server, problem *trouble) {
    long timeout_us = (long)(server->timeout_s * 1e6);
    struct timeval timeout = {timeout_us / 1000000, timeout_us % 1000000};
    int error = 0, on = 1;
    for (const struct addrinfo *at = server->candidates; at; at = at->ai_next) {
        int link = socket(at->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (link >= 0 && !setsockopt(link, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout) &&
            !setsockopt(link, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) &&
            !setsockopt(link, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) &&
            !connect(link, at->ai_addr, at->ai_addrlen))
            return link;
        error = errno;
        if (link >= 0)
            close(link);
    }
    fail_with(server, error, trouble);
    return -1;
}

static bool send_all(int socket, span message) {
    for (size_t done = 0; done < message.size;) {
        ssize_t sent = send(socket, message.text + done, message.size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

bool endpoint_exchange(const endpoint *server, int socket, span message, parapet_buffer *line,
                       problem *trouble) {
    /* A server that hangs up in mid-message has left its reason to be read. */
    if (!send_all(socket, message) && errno == EAGAIN)
        return fail_with(server, EAGAIN, trouble);
    for (line->size = 0; line->size < REPLY_BYTES_MAX;) {
        if (!parapet_buffer_reserve(line, 4096))
            return FAIL_MEMORY(trouble);
        char *fresh = line->data + line->size;
        ssize_t got = recv(socket, fresh, line->capacity - line->size, 0);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return fail_with(server, got ? errno : 0, trouble);
        const char *newline = memchr(fresh, '\n', (size_t)got);
        line->size += newline ? (size_t)(newline + 1 - fresh) : (size_t)got;
        if (newline)
            return true;
    }
    return FAIL(trouble, "%s: a reply has no end", server->address);
}

static bool accept_welcome(endpoint *server, span line, problem *trouble) {
    problem refusal = {0};
    if (reply_is_error(line, &refusal))
        return FAIL(trouble, "%s: %s%s", server->address, refusal.text,
                    strstr(refusal.text, "unauthorized")
                        ? "; give the server's token in PARAPET_TOKEN or with --token-file"
                        : "");
    reply welcome;
    reply_read(line, &welcome);
    span name = welcome.engine.size > 2 ? (span){welcome.engine.text + 1, welcome.engine.size - 2}
                                        : (span){0};
    snprintf(server->engine, sizeof server->engine, "%.*s", SPAN(name));
    make_printable(server->engine);
    return true;
}

int endpoint_connect(endpoint *server, problem *trouble) {
    int link = open_socket(server, trouble);
    if (link < 0)
        return -1;
    parapet_buffer line = {0};
    bool welcomed = endpoint_exchange(server, link, (span){server->hello, strlen(server->hello)},
                                      &line, trouble) &&
                    accept_welcome(server, span_of(&line), trouble);
    parapet_buffer_release(&line);
    if (!welcomed)
        close(link);
    return welcomed ? link : -1;
}
