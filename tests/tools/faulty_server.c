#include "tests/tools/faulty_server.h"

#include "server/session.h"
#include "tools/common/program.h"

#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

typedef struct conversation {
    faulty_server *server;
    int link;
    unsigned replies;
    bool is_silent;
} conversation;

static void say(const conversation *talk, const char *text, size_t size) {
    if (!talk->is_silent)
        send(talk->link, text, size, MSG_NOSIGNAL);
}

static void pass_on(conversation *talk, char *line, size_t size) {
    static const char refusal[] =
        "{\"type\":\"error\",\"code\":\"overloaded\",\"message\":\"busy\",\"fatal\":false}\n";
    char *critter = memmem(line, size, "\"critter\":", 10);
    if (critter && talk->replies++ == talk->server->replies_before) {
        fault kind = talk->server->kind;
        char *last_digit = critter + strcspn(critter, ",") - 1;
        *last_digit ^= kind == FAULT_WRONG_ANSWER;
        talk->is_silent = kind == FAULT_SILENCE;
        if (kind == FAULT_STALL)
            uv_sleep(STALL_MS);
        if (kind == FAULT_HANG_UP)
            shutdown(talk->link, SHUT_RDWR);
        if (kind == FAULT_ERROR) {
            say(talk, refusal, strlen(refusal));
            return;
        }
    }
    say(talk, line, size);
}

static void serve(void *server) {
    conversation talk = {.server = server};
    talk.link = accept(talk.server->listener, NULL, NULL);
    problem trouble = {0};
    parapet_host host = {.terms = parapet_terms_default(), .engine = engine_named("cpu", &trouble)};
    parapet_session session = parapet_session_open(&host);
    char bytes[1 << 16];
    for (ssize_t size; (size = recv(talk.link, bytes, sizeof bytes, 0)) > 0;)
        for (size_t done = 0; done < (size_t)size; session.out.size = 0) {
            done += parapet_session_feed(&session, bytes + done, (size_t)size - done);
            for (size_t at = 0, length; at < session.out.size; at += length) {
                char *line = session.out.data + at;
                length = (size_t)((char *)rawmemchr(line, '\n') + 1 - line);
                pass_on(&talk, line, length);
            }
        }
    parapet_session_release(&session);
    parapet_host_release(&host);
    parapet_engine_destroy(host.engine);
    close(talk.link);
}

void faulty_server_start(faulty_server *server) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    server->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert(server->listener >= 0 && !bind(server->listener, (struct sockaddr *)&address, size) &&
              !listen(server->listener, 1) &&
              !getsockname(server->listener, (struct sockaddr *)&address, &size));
    server->port = ntohs(address.sin_port);
    cr_assert_eq(uv_thread_create(&server->thread, serve, server), 0);
}

void faulty_server_finish(faulty_server *server) {
    uv_thread_join(&server->thread);
    close(server->listener);
}
