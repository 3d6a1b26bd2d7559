/* Written from the RFCs and not on libwebsockets, so that each checks the other. */
#include "tests/web/visitor.h"

#include <stdlib.h>
#include <strings.h>

uint16_t http_port(process *server) {
    static const char line[] = "listening on http://127.0.0.1:";
    return (uint16_t)strtoul(process_await_output(server, line) + strlen(line), NULL, 10);
}

void http_send(client *visitor, const char *path, const char *headers) {
    char *request;
    int size = asprintf(&request, "GET %s HTTP/1.1\r\n%s%s\r\n", path,
                        strncmp(headers, "Host:", 5) == 0 ? "" : "Host: localhost\r\n", headers);
    cr_assert_gt(size, 0);
    client_send(visitor, request, (size_t)size);
    free(request);
}

static bool read_into_line(client *visitor, size_t offset, size_t size) {
    visitor->line_capacity = offset + size + sizeof "close 65535";
    char *line = realloc(visitor->line, visitor->line_capacity);
    if (!line)
        abort();
    visitor->line = line;
    line[offset + size] = '\0';
    return fread(line + offset, 1, size, visitor->replies) == size;
}

unsigned http_read(client *visitor, size_t *size) {
    const char *line = client_read(visitor);
    if (!line)
        return 0;
    unsigned status = (unsigned)strtoul(line + strlen("HTTP/1.1"), NULL, 10);
    size_t length = 0;
    while ((line = client_read(visitor)) && strcmp(line, "\r\n") != 0)
        if (strncasecmp(line, "content-length:", 15) == 0)
            length = strtoul(line + 15, NULL, 10);
    cr_assert(read_into_line(visitor, 0, length), "the response is cut short");
    if (size)
        *size = length;
    return status;
}

unsigned http_get(client *visitor, const char *path, const char *headers) {
    http_send(visitor, path, headers);
    return http_read(visitor, NULL);
}

unsigned websocket_offer(client *visitor, const char *path, const char *headers) {
    char all[2048];
    snprintf(all, sizeof all,
             "%sUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
             "Sec-WebSocket-Key: cGFyYXBldCB0ZXN0IGtleQ==\r\n",
             headers);
    return http_get(visitor, path, all);
}

client websocket_connect(process *server) {
    client player = client_connect(http_port(server));
    cr_assert_eq(websocket_offer(&player, "/ws", ""), 101);
    return player;
}

void websocket_add_frame(parapet_buffer *out, unsigned kind, const char *bytes, size_t size) {
    static const uint8_t mask[] = {0x5A, 0x01, 0xFE, 0x33};
    int length_bytes = size < 126 ? 0 : size <= UINT16_MAX ? 2 : 8;
    cr_assert(parapet_buffer_reserve(out, size + 14));
    uint8_t *at = (uint8_t *)out->data + out->size;
    *at++ = (uint8_t)kind;
    *at++ = (uint8_t)(0x80 | (length_bytes == 0 ? size : length_bytes == 2 ? 126 : 127));
    while (length_bytes-- > 0)
        *at++ = (uint8_t)(size >> 8 * length_bytes);
    at = mempcpy(at, mask, sizeof mask);
    for (size_t i = 0; i < size; i++)
        *at++ = (uint8_t)bytes[i] ^ mask[i % 4];
    out->size = (size_t)((char *)at - out->data);
}

void websocket_send(client *player, unsigned kind, const char *bytes, size_t size) {
    parapet_buffer frame = {0};
    websocket_add_frame(&frame, kind, bytes, size);
    client_send(player, frame.data, frame.size);
    parapet_buffer_release(&frame);
}

static size_t read_length(FILE *stream) {
    size_t length = (size_t)getc(stream) & 0x7F;
    int more = length == 126 ? 2 : length == 127 ? 8 : 0;
    for (length = more ? 0 : length; more > 0; more--)
        length = length << 8 | (uint8_t)getc(stream);
    return length;
}

const char *websocket_read(client *player) {
    for (size_t size = 0;;) {
        int kind = getc(player->replies);
        size_t length = kind == EOF ? 0 : read_length(player->replies);
        if (kind == EOF || !read_into_line(player, size, length))
            return NULL;
        const uint8_t *payload = (const uint8_t *)player->line + size;
        if (kind == (WS_CLOSE | WS_FINAL)) {
            snprintf(player->line, player->line_capacity, "close %d", payload[0] << 8 | payload[1]);
            return player->line;
        }
        if (kind & WS_CLOSE)
            continue;
        if ((kind & ~WS_FINAL) != (size ? WS_MORE : WS_TEXT))
            cr_assert_fail("a frame of kind %#x after %zu bytes", kind, size);
        size += length;
        if (kind & WS_FINAL)
            return player->line;
    }
}

const char *websocket_ask(client *player, const char *text) {
    websocket_send(player, WS_TEXT | WS_FINAL, text, strlen(text));
    return websocket_read(player);
}
