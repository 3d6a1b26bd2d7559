/* The list of origins is one string, with a space after each. */
#include "server/web/access.h"

#include "server/terms.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>
#include <strings.h>

typedef struct span {
    const char *start;
    size_t size;
} span;

static span whole(const char *text) {
    return (span){text, strlen(text)};
}

static bool are_alike(span a, span b) {
    return a.size == b.size && strncasecmp(a.start, b.start, a.size) == 0;
}

static span without_suffix(span text, const char *suffix) {
    span end = whole(suffix);
    if (text.size > end.size && are_alike((span){text.start + text.size - end.size, end.size}, end))
        text.size -= end.size;
    return text;
}

/* Empty at the end of the list. */
static span next_word(const char **list) {
    if (!*list)
        return whole("");
    const char *start = *list + strspn(*list, ", ");
    *list = start + strcspn(start, ", ");
    return (span){start, (size_t)(*list - start)};
}

/* What follows the scheme: empty if there is no scheme. */
static span authority_of(span origin) {
    const char *mark = memmem(origin.start, origin.size, "://", 3);
    if (!mark || mark == origin.start)
        return whole("");
    return (span){mark + 3, origin.size - (size_t)(mark + 3 - origin.start)};
}

static span without_port(span authority) {
    size_t size = authority.size;
    while (size > 0 && isdigit((unsigned char)authority.start[size - 1]))
        size--;
    if (size > 0 && authority.start[size - 1] == ':')
        authority.size = size - 1;
    return authority;
}

static span as_browsers_spell(span origin) {
    origin = without_suffix(origin, "/");
    if (strncasecmp(origin.start, "https:", 6) == 0)
        return without_suffix(origin, ":443");
    return strncasecmp(origin.start, "http:", 5) == 0 ? without_suffix(origin, ":80") : origin;
}

static bool is_origin(span origin) {
    span authority = authority_of(origin);
    return are_alike(origin, whole("*")) || are_alike(origin, whole("null")) ||
           (authority.size > 0 && strcspn(authority.start, "/?#*@") >= authority.size);
}

const char *parapet_origins_add(parapet_buffer *origins, const char *text) {
    span word = next_word(&text);
    do {
        span origin = as_browsers_spell(word);
        if (!is_origin(origin))
            return "expected a scheme and a host with no path, such as https://example.com or "
                   "http://localhost:8080, or null, or *";
        if (!parapet_buffer_append(origins, origin.start, origin.size) ||
            !parapet_buffer_append(origins, " ", sizeof " "))
            return "out of memory";
        origins->size--;
    } while ((word = next_word(&text)).size > 0);
    return NULL;
}

bool parapet_origin_is_allowed(const char *origins, const char *origin, const char *host) {
    if (!*origin || (*host && are_alike(authority_of(whole(origin)), whole(host))))
        return true;
    for (span allowed; (allowed = next_word(&origins)).size > 0;)
        if (are_alike(allowed, whole(origin)) || are_alike(allowed, whole("*")))
            return true;
    return false;
}

static bool is_loopback_name(span name) {
    char text[INET_ADDRSTRLEN] = "";
    if (name.size < sizeof text)
        memcpy(text, name.start, name.size);
    struct in_addr address;
    if (inet_pton(AF_INET, text, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return strcasecmp(text, "localhost") == 0 || strcmp(text, "[::1]") == 0;
}

bool parapet_host_is_allowed(const char *origins, const char *host) {
    span name = without_port(whole(host));
    if (!*host || is_loopback_name(name))
        return true;
    for (span allowed; name.size > 0 && (allowed = next_word(&origins)).size > 0;)
        if (are_alike(without_port(authority_of(allowed)), name))
            return true;
    return false;
}

bool parapet_is_bearer_of(const char *token, const char *authorization) {
    static const char scheme[] = "Bearer ";
    if (strncasecmp(authorization, scheme, strlen(scheme)) != 0)
        return false;
    const char *offered = authorization + strlen(scheme);
    offered += strspn(offered, " ");
    return parapet_token_matches(token, offered, strlen(offered));
}
