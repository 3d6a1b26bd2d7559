/* Drives a session as the example in its header does. */
#include "tests/server/support/chat.h"

void chat_open(chat *talk, parapet_terms terms) {
    *talk = (chat){.host.terms = terms};
    parapet_engine_config config = parapet_engine_config_default();
    config.kind = PARAPET_ENGINE_CPU;
    cr_assert_eq(parapet_engine_create(&config, &talk->host.engine), PARAPET_OK);
    talk->session = parapet_session_open(&talk->host);
}

void chat_close(chat *talk) {
    parapet_session_release(&talk->session);
    parapet_host_release(&talk->host);
    parapet_engine_destroy(talk->host.engine);
    parapet_buffer_release(&talk->heard);
}

void chat_listen(chat *talk) {
    parapet_buffer *out = &talk->session.out;
    if (!parapet_buffer_append(&talk->heard, out->data, out->size))
        cr_assert_fail("out of memory");
    text_add(&talk->heard, "%s", "");
    out->size = 0;
}

void chat_feed(chat *talk, const char *bytes, size_t size) {
    for (size_t done = 0; done < size; chat_listen(talk))
        done += parapet_session_feed(&talk->session, bytes + done, size - done);
}

const char *chat_ask(chat *talk, const char *text) {
    talk->heard.size = 0;
    chat_feed(talk, text, strlen(text));
    return talk->heard.data;
}

parapet_buffer replies_to(const parapet_buffer *messages) {
    chat talk;
    chat_open(&talk, parapet_terms_default());
    chat_feed(&talk, messages->data, messages->size);
    parapet_buffer replies = talk.heard;
    talk.heard = (parapet_buffer){0};
    chat_close(&talk);
    return replies;
}
