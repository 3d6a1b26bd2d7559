/* A response is written at once, and libwebsockets keeps what the socket does not take. */
#include "server/web/response.h"

#include <string.h>

static const struct {
    unsigned status; /* 0 for every response */
    const char *name, *value;
} fixed_headers[] = {
    {0, "cache-control:", "no-store"},
    {0, "x-content-type-options:", "nosniff"},
    {0, "cross-origin-resource-policy:", "same-origin"},
    {0, "content-security-policy:", "default-src 'self'; frame-ancestors 'none'"},
    {HTTP_STATUS_UNAUTHORIZED, "www-authenticate:", "Bearer realm=\"parapet admin\""},
    {HTTP_STATUS_METHOD_NOT_ALLOWED, "allow:", "GET, HEAD"},
};

static bool write_head(parapet_visit *visit, unsigned status, const char *content_type,
                       size_t size) {
    unsigned char *start = visit->door->chunk + LWS_PRE, *at = start;
    unsigned char *end = start + PARAPET_DOOR_CHUNK_BYTES;
    if (lws_add_http_common_headers(visit->wsi, status, content_type, size, &at, end))
        return false;
    for (size_t i = 0; i < sizeof fixed_headers / sizeof *fixed_headers; i++) {
        const char *name = fixed_headers[i].name, *value = fixed_headers[i].value;
        if ((!fixed_headers[i].status || fixed_headers[i].status == status) &&
            lws_add_http_header_by_name(visit->wsi, (const unsigned char *)name,
                                        (const unsigned char *)value, (int)strlen(value), &at, end))
            return false;
    }
    return lws_finalize_write_http_header(visit->wsi, start, &at, end) == 0;
}

bool parapet_respond(parapet_visit *visit, unsigned status, const char *content_type,
                     const void *body, size_t size) {
    /* Under HTTP/1.1, lws_write neither changes a body nor needs room before it. */
    return write_head(visit, status, content_type, size) &&
           (!visit->wants_body || size == 0 ||
            lws_write(visit->wsi, (unsigned char *)body, size, LWS_WRITE_HTTP_FINAL) >= 0);
}

bool parapet_respond_text(parapet_visit *visit, unsigned status, const char *text) {
    return parapet_respond(visit, status, "text/plain; charset=utf-8", text, strlen(text));
}
