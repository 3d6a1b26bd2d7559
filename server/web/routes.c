/* A request is read, checked against its route's audience, and served. */
#include "server/web/routes.h"

#include "server/web/access.h"
#include "server/web/assets.h"
#include "server/web/inquiry.h"
#include "server/web/listing.h"
#include "server/web/metrics.h"
#include "server/web/response.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { ARGUMENT_BYTES = 2 * sizeof(parapet_label) + 32 };

typedef struct request {
    parapet_visit *visit;
    const char *path;
    bool is_get_or_head, has_body, is_upgrade, asks_for_websocket;
    char host[320], origin[336], authorization[PARAPET_TOKEN_BYTES_MAX + 32];
} request;

/* The first three are what libwebsockets wants to hear about an upgrade. */
typedef enum outcome { FAILED = -1, UPGRADED, ANSWERED, DEFERRED } outcome;

typedef enum audience { ANYONE, PLAYERS, ADMINS } audience;

typedef struct route {
    const char *path;
    audience audience;
    outcome (*serve)(const request *asked);
} route;

static outcome say(const request *asked, unsigned status, const char *text) {
    return parapet_respond_text(asked->visit, status, text) ? ANSWERED : FAILED;
}

static outcome refuse(const request *asked, unsigned status, const char *text) {
    asked->visit->door->web->refused++;
    return say(asked, status, text);
}

static outcome serve_health(const request *asked) {
    if (asked->visit->door->loop->is_stopping)
        return say(asked, HTTP_STATUS_SERVICE_UNAVAILABLE, "shutting down\n");
    return say(asked, HTTP_STATUS_OK, "ok\n");
}

static outcome serve_metrics(const request *asked) {
    size_t size;
    char *text = parapet_metrics_print(asked->visit->door, &size);
    bool is_sent = text && parapet_respond(asked->visit, HTTP_STATUS_OK,
                                           "text/plain; version=0.0.4; charset=utf-8", text, size);
    free(text);
    return is_sent ? ANSWERED : FAILED;
}

static outcome serve_game(const request *asked) {
    if (asked->asks_for_websocket)
        return UPGRADED;
    return say(asked, HTTP_STATUS_BAD_REQUEST, "games connect here with a WebSocket\n");
}

static outcome inquire(const request *asked, const parapet_frame_wish *wish) {
    if (asked->is_upgrade)
        return say(asked, HTTP_STATUS_BAD_REQUEST, "ask for this without an Upgrade header\n");
    return parapet_inquire(asked->visit, wish) ? DEFERRED : FAILED;
}

static outcome serve_rooms(const request *asked) {
    return inquire(asked, NULL);
}

/* Six numbers with commas between; those that are missing leave that side open. */
static parapet_box read_view(const char *text) {
    parapet_box view;
    for (int i = 0; i < 6; i++) {
        char *end;
        float value = strtof(text, &end);
        float *side = i < 3 ? &view.least[i] : &view.most[i - 3];
        *side = end != text ? value : i < 3 ? -INFINITY : INFINITY;
        text = end + (*end == ',');
    }
    return view;
}

/* Empty if the query lacks it. `name` ends in its equals sign. */
static const char *argument(const request *asked, const char *name, char text[ARGUMENT_BYTES]) {
    const char *value = lws_get_urlarg_by_name(asked->visit->wsi, name, text, ARGUMENT_BYTES);
    return value ? value : "";
}

static outcome serve_frame(const request *asked) {
    char text[ARGUMENT_BYTES];
    parapet_frame_wish wish;
    wish.connection = strtoull(argument(asked, "connection=", text), NULL, 10);
    wish.view = read_view(argument(asked, "view=", text));
    if (!wish.connection || !parapet_room_key_read(argument(asked, "key=", text), &wish.room))
        return say(asked, HTTP_STATUS_BAD_REQUEST,
                   "expected the connection and key of a room that /rooms lists\n");
    return inquire(asked, &wish);
}

/* The page holds no data, so anyone may load it; it then asks for the token. */
static outcome serve_asset(const request *asked) {
    for (const parapet_asset *asset = parapet_assets; asset->path; asset++)
        if (strcmp(asset->path, asked->path) == 0)
            return parapet_respond(asked->visit, HTTP_STATUS_OK, asset->content_type, asset->bytes,
                                   asset->size)
                       ? ANSWERED
                       : FAILED;
    return say(asked, HTTP_STATUS_NOT_FOUND,
               "not found; there are /, /ws, /healthz and /metrics\n");
}

static const route *find_route(const char *path) {
    static const route routes[] = {
        {"/healthz", ANYONE, serve_health}, {"/metrics", ADMINS, serve_metrics},
        {"/ws", PLAYERS, serve_game},       {"/rooms", ADMINS, serve_rooms},
        {"/frame", ADMINS, serve_frame},    {NULL, ANYONE, serve_asset},
    };
    const route *found = routes;
    while (found->path && strcmp(found->path, path) != 0)
        found++;
    return found;
}

static outcome serve_to_admin(const request *asked, const route *found) {
    const parapet_door *door = asked->visit->door;
    const char *token = door->web->config.admin_token;
    if (!token && door->loop->commons->terms.token)
        return refuse(asked, HTTP_STATUS_FORBIDDEN,
                      "this shows other people's data, and is shut while the server has a game "
                      "token but no admin token: start it with PARAPET_ADMIN_TOKEN set\n");
    if (token && !parapet_is_bearer_of(token, asked->authorization))
        return refuse(asked, HTTP_STATUS_UNAUTHORIZED,
                      "this needs the admin token, as \"Authorization: Bearer TOKEN\"\n");
    return found->serve(asked);
}

static outcome serve(const request *asked) {
    const char *origins = asked->visit->door->web->config.origins;
    const route *found = find_route(asked->path);
    if (!asked->is_get_or_head || asked->has_body) {
        /* Closing spares reading a body, on which libwebsockets can loop for ever. */
        say(asked, asked->is_get_or_head ? HTTP_STATUS_BAD_REQUEST : HTTP_STATUS_METHOD_NOT_ALLOWED,
            "only GET and HEAD are served, and with no body\n");
        return FAILED;
    }
    if (found->audience == ANYONE)
        return found->serve(asked);
    if (asked->visit->is_local && !parapet_host_is_allowed(origins, asked->host))
        return refuse(asked, HTTP_STATUS_FORBIDDEN,
                      "on loopback the Host must be localhost, a loopback address, or the host of "
                      "an origin that --allow-origin names\n");
    if (!parapet_origin_is_allowed(origins, asked->origin, asked->host))
        return refuse(asked, HTTP_STATUS_FORBIDDEN,
                      "this page is from another origin, which --allow-origin does not name\n");
    return found->audience == ADMINS ? serve_to_admin(asked, found) : found->serve(asked);
}

/* One that is too long must not pass for one that is absent. */
static void copy_header(struct lws *wsi, enum lws_token_indexes which, char *value, int capacity) {
    if (lws_hdr_copy(wsi, value, capacity, which) < 0)
        lws_strncpy(value, "?", (size_t)capacity);
}

static bool has_body(struct lws *wsi) {
    char length[8];
    copy_header(wsi, WSI_TOKEN_HTTP_CONTENT_LENGTH, length, sizeof length);
    return (*length && strcmp(length, "0") != 0) ||
           lws_hdr_total_length(wsi, WSI_TOKEN_HTTP_TRANSFER_ENCODING) > 0;
}

static request read_request(parapet_visit *visit) {
    request asked = {.visit = visit, .has_body = has_body(visit->wsi)};
    char *path = NULL;
    int path_size, method = lws_http_get_uri_and_method(visit->wsi, &path, &path_size);
    asked.path = path ? path : "";
    asked.is_get_or_head = method == LWSHUMETH_GET || method == LWSHUMETH_HEAD;
    visit->wants_body = method != LWSHUMETH_HEAD;
    copy_header(visit->wsi, WSI_TOKEN_HOST, asked.host, sizeof asked.host);
    copy_header(visit->wsi, WSI_TOKEN_ORIGIN, asked.origin, sizeof asked.origin);
    copy_header(visit->wsi, WSI_TOKEN_HTTP_AUTHORIZATION, asked.authorization,
                sizeof asked.authorization);
    return asked;
}

int parapet_route_request(parapet_visit *visit) {
    request asked = read_request(visit);
    outcome result = serve(&asked);
    return result == FAILED || (result == ANSWERED && lws_http_transaction_completed(visit->wsi))
               ? -1
               : 0;
}

/* Java's client and `curl --http2` offer HTTP/2 this way, and are answered in HTTP/1.1. */
int parapet_route_upgrade(parapet_visit *visit, const char *protocol) {
    request asked = read_request(visit);
    asked.is_upgrade = true;
    asked.asks_for_websocket = strcasecmp(protocol, "websocket") == 0;
    return serve(&asked);
}
