/* A socket's life on the HTTP port: its deadline, and which file each of its events goes to. */
#include "server/address.h"
#include "server/web/inquiry.h"
#include "server/web/routes.h"
#include "server/web/websocket.h"

#include <stdlib.h>
#include <unistd.h>
#include <utlist.h>

static void clear_deadline(parapet_visit *visit) {
    if (!visit->deadline_ms)
        return;
    visit->deadline_ms = 0;
    DL_DELETE(visit->door->visits, visit);
    visit->door->visit_count--;
}

void parapet_visit_dismiss(parapet_visit *visit) {
    clear_deadline(visit);
    lws_set_timeout(visit->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
    /* libwebsockets looks at its timers only after an event of its own. */
    lws_cancel_service(visit->door->context);
}

void parapet_visit_set_reading(parapet_visit *visit, bool is_reading) {
    int change = is_reading ? LWS_RXFLOW_REASON_APPLIES_ENABLE : LWS_RXFLOW_REASON_APPLIES_DISABLE;
    lws_rx_flow_control(visit->wsi,
                        change | LWS_RXFLOW_REASON_USER_BOOL | LWS_RXFLOW_REASON_FLAG_PROCESS_NOW);
}

static void on_deadline(uv_timer_t *timer) {
    parapet_door *door = timer->data;
    uint64_t now_ms = uv_now(timer->loop);
    while (door->visits && door->visits->deadline_ms <= now_ms) {
        door->web->timed_out++;
        parapet_visit_dismiss(door->visits);
    }
    if (door->visits)
        uv_timer_start(timer, on_deadline, door->visits->deadline_ms - now_ms, 0);
}

static void renew_deadline(parapet_visit *visit) {
    parapet_door *door = visit->door;
    uint64_t timeout_ms = door->web->config.timeout_ms;
    clear_deadline(visit);
    if (!door->visits)
        uv_timer_start(&door->timer, on_deadline, timeout_ms, 0);
    visit->deadline_ms = uv_now(&door->loop->uv) + timeout_ms;
    DL_APPEND(door->visits, visit);
    door->visit_count++;
}

/* The quietest goes rather than the newest, or silent sockets could shut out the health check. */
static void make_room(parapet_door *door) {
    parapet_web *web = door->web;
    if (door->visit_count * web->door_count < web->config.connections_max)
        return;
    web->crowded_out++;
    parapet_visit_dismiss(door->visits);
}

static bool came_to_loopback(int socket) {
    parapet_address address;
    socklen_t size = sizeof address;
    return getsockname(socket, &address.any, &size) != 0 || parapet_address_is_loopback(&address);
}

void parapet_web_adopt(parapet_loop *loop, int socket) {
    parapet_door *door = loop->door;
    parapet_visit *visit = calloc(1, sizeof *visit);
    if (!visit) {
        close(socket);
        return;
    }
    make_room(door);
    visit->door = door;
    visit->is_local = came_to_loopback(socket);
    visit->wsi = lws_adopt_socket_vhost(door->vhost, socket);
    if (!visit->wsi) {
        free(visit);
        return;
    }
    lws_set_opaque_user_data(visit->wsi, visit);
    renew_deadline(visit);
}

/* What is answered at once is a few kilobytes, which back up only if the client asks on and on
 * without reading. libwebsockets would then spin on its next request until the deadline. */
static int drop_if_not_reading(parapet_visit *visit, int result) {
    if (lws_send_pipe_choked(visit->wsi))
        parapet_visit_dismiss(visit);
    return result;
}

static void forget(parapet_visit *visit) {
    clear_deadline(visit);
    parapet_inquiry_on_closed(visit);
    parapet_websocket_on_closed(visit);
    lws_set_opaque_user_data(visit->wsi, NULL);
    free(visit);
}

int parapet_visit_on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                           size_t size) {
    (void)user;
    parapet_visit *visit = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    if (!visit)
        return 0;
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        renew_deadline(visit);
        return drop_if_not_reading(visit, parapet_route_request(visit));
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return parapet_inquiry_on_writable(visit);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return drop_if_not_reading(visit, parapet_route_upgrade(visit, in));
    case LWS_CALLBACK_ESTABLISHED:
        clear_deadline(visit);
        return parapet_websocket_on_open(visit);
    case LWS_CALLBACK_RECEIVE:
        return parapet_websocket_on_data(visit, in, size);
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return parapet_websocket_on_writable(visit);
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        /* One that answers the server's own close is not echoed. */
        return visit->is_finished;
    case LWS_CALLBACK_CLOSED:
        parapet_websocket_on_closed(visit);
        return 0;
    case LWS_CALLBACK_WSI_DESTROY:
        forget(visit);
        return 0;
    default:
        return 0;
    }
}
