/* An inquiry belongs to the thread of the door that it is at, but for `visit` and `is_home`, which
 * stay with the door that it came from. */
#include "server/web/inquiry.h"

#include "server/connection.h"
#include "server/web/frame.h"
#include "server/web/listing.h"
#include "server/web/response.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

enum { LISTED_ROOMS_MAX = 256, TICK_WAIT_MS = 500 };

/* However many watch, frames take one part in this many of a loop's time, in bursts of 1 ms. */
enum { FRAME_SHARE = 25, FRAME_BURST_NS = FRAME_SHARE * 1000000 };

typedef enum inquiry_outcome { TRAVELLING, ANSWERED, NO_SUCH_ROOM, NO_MEMORY } inquiry_outcome;

typedef struct parapet_inquiry {
    parapet_door *home;
    parapet_visit *visit; /* NULL once that has ended */
    bool is_home;

    inquiry_outcome outcome;
    cJSON *listing; /* NULL if it is for a frame */
    parapet_frame_wish wish;
    bool may_wait; /* for a tick */
    parapet_buffer frame;
    uint64_t deadline_ms;
    struct parapet_inquiry *prev, *next;
} parapet_inquiry;

static void destroy(parapet_inquiry *inquiry) {
    cJSON_Delete(inquiry->listing);
    parapet_buffer_release(&inquiry->frame);
    free(inquiry);
}

static void post(parapet_door *door, parapet_inquiry *inquiry) {
    pthread_mutex_lock(&door->desk.mutex);
    DL_APPEND(door->desk.inbox, inquiry);
    pthread_mutex_unlock(&door->desk.mutex);
    uv_async_send(&door->desk.bell);
}

static void send_home(parapet_inquiry *inquiry, inquiry_outcome outcome) {
    inquiry->outcome = outcome;
    post(inquiry->home, inquiry);
}

static void pass_on(parapet_door *door, parapet_inquiry *inquiry) {
    parapet_web *web = door->web;
    parapet_door *next = &web->doors[(size_t)(door - web->doors + 1) % web->door_count];
    if (next != inquiry->home)
        post(next, inquiry);
    else
        send_home(inquiry, inquiry->listing ? ANSWERED : NO_SUCH_ROOM);
}

static parapet_connection *find_connection(const parapet_door *door, uint64_t number) {
    parapet_connection *each = door->loop->connections;
    while (each && (each->account.number != number || !each->link))
        each = each->next;
    return each;
}

/* With no job, for a room that has not ticked in time. Returns the nanoseconds that it took. */
static uint64_t take_frame(parapet_desk *desk, parapet_inquiry *inquiry, const parapet_job *job,
                           const parapet_room_state *room) {
    uint64_t start_ns = parapet_clock_ns();
    bool is_made = job ? parapet_frame_of_tick(&inquiry->frame, job, &inquiry->wish.view)
                       : parapet_frame_of_room(&inquiry->frame, room, &inquiry->wish.view);
    if (desk->rested_ns + FRAME_BURST_NS < start_ns)
        desk->rested_ns = start_ns - FRAME_BURST_NS;
    uint64_t spent_ns = parapet_clock_ns() - start_ns;
    desk->rested_ns += FRAME_SHARE * spent_ns;
    send_home(inquiry, is_made ? ANSWERED : NO_MEMORY);
    return spent_ns;
}

static void on_tick(parapet_connection *connection, const parapet_job *job) {
    parapet_desk *desk = &connection->loop->door->desk;
    const parapet_label *room = &job->message->room;
    parapet_inquiry *inquiry, *next;
    connection->on_tick = NULL;
    DL_FOREACH_SAFE(desk->waiting, inquiry, next) {
        if (inquiry->wish.connection != connection->account.number)
            continue;
        if (memcmp(&inquiry->wish.room, room, parapet_label_key_bytes(room)) != 0 ||
            parapet_clock_ns() < desk->rested_ns) {
            connection->on_tick = on_tick;
            continue;
        }
        DL_DELETE(desk->waiting, inquiry);
        /* The game has its reply first, and the frame's time counts towards no stage. */
        parapet_connection_flush(connection);
        connection->loop->host.clock_ns += take_frame(desk, inquiry, job, NULL);
    }
}

static const parapet_room_state *find_room(const parapet_connection *connection,
                                           const parapet_inquiry *inquiry) {
    return connection ? parapet_rooms_find(&connection->session.rooms, &inquiry->wish.room) : NULL;
}

static void on_patience_out(uv_timer_t *timer) {
    parapet_door *door = timer->data;
    parapet_desk *desk = &door->desk;
    parapet_inquiry *inquiry = desk->waiting;
    if (inquiry && inquiry->deadline_ms <= uv_now(timer->loop)) {
        DL_DELETE(desk->waiting, inquiry);
        const parapet_room_state *room =
            find_room(find_connection(door, inquiry->wish.connection), inquiry);
        if (room)
            take_frame(desk, inquiry, NULL, room);
        else
            send_home(inquiry, NO_SUCH_ROOM);
    }
    if (!desk->waiting)
        return;
    uint64_t now_ms = uv_now(timer->loop), due_ms = desk->waiting->deadline_ms;
    uv_timer_start(timer, on_patience_out, due_ms > now_ms ? due_ms - now_ms : 1, 0);
}

static void look_for_room(parapet_door *door, parapet_inquiry *inquiry) {
    parapet_connection *connection = find_connection(door, inquiry->wish.connection);
    const parapet_room_state *room = find_room(connection, inquiry);
    if (!room) {
        pass_on(door, inquiry);
        return;
    }
    if (!inquiry->may_wait) {
        take_frame(&door->desk, inquiry, NULL, room);
        return;
    }
    connection->on_tick = on_tick;
    inquiry->deadline_ms = uv_now(&door->loop->uv) + TICK_WAIT_MS;
    if (!door->desk.waiting)
        uv_timer_start(&door->desk.patience, on_patience_out, TICK_WAIT_MS, 0);
    DL_APPEND(door->desk.waiting, inquiry);
}

static void come_home(parapet_inquiry *inquiry) {
    inquiry->is_home = true;
    if (!inquiry->visit) {
        destroy(inquiry);
        return;
    }
    parapet_visit_set_reading(inquiry->visit, true);
    lws_callback_on_writable(inquiry->visit->wsi);
}

static void attend_to(parapet_door *door, parapet_inquiry *inquiry) {
    unsigned rooms_max = LISTED_ROOMS_MAX / door->web->door_count;
    if (inquiry->outcome != TRAVELLING)
        come_home(inquiry);
    else if (!inquiry->listing)
        look_for_room(door, inquiry);
    else if (parapet_listing_add(inquiry->listing, door->loop, rooms_max))
        pass_on(door, inquiry);
    else
        send_home(inquiry, NO_MEMORY);
}

static void on_bell(uv_async_t *bell) {
    parapet_door *door = bell->data;
    pthread_mutex_lock(&door->desk.mutex);
    parapet_inquiry *arrived = door->desk.inbox, *inquiry, *next;
    door->desk.inbox = NULL;
    pthread_mutex_unlock(&door->desk.mutex);
    DL_FOREACH_SAFE(arrived, inquiry, next) {
        attend_to(door, inquiry);
    }
}

static bool has_input_to_serve(const parapet_door *door) {
    return lws_service_adjust_timeout(door->context, 1, 0) == 0;
}

/* libwebsockets spins on a request that follows an unanswered one, unless told not to read. False
 * if this request had itself been kept waiting, for then it spins all the same. */
static bool hold_further_requests(parapet_visit *visit) {
    bool had_input = has_input_to_serve(visit->door);
    parapet_visit_set_reading(visit, false);
    return had_input == has_input_to_serve(visit->door);
}

bool parapet_inquire(parapet_visit *visit, const parapet_frame_wish *wish) {
    parapet_door *door = visit->door;
    parapet_inquiry *inquiry = calloc(1, sizeof *inquiry);
    if (!inquiry || (!wish && !(inquiry->listing = parapet_listing_create(door->loop->commons)))) {
        free(inquiry);
        return false;
    }
    if (wish)
        inquiry->wish = *wish;
    inquiry->home = door;
    inquiry->visit = visit;
    visit->inquiry = inquiry;
    inquiry->may_wait = hold_further_requests(visit);
    attend_to(door, inquiry);
    return true;
}

static bool send_answer(parapet_visit *visit, const parapet_inquiry *inquiry) {
    if (inquiry->outcome == NO_SUCH_ROOM)
        return parapet_respond_text(visit, HTTP_STATUS_NOT_FOUND, "there is no such room now\n");
    if (inquiry->outcome == NO_MEMORY)
        return parapet_respond_text(visit, HTTP_STATUS_SERVICE_UNAVAILABLE, "out of memory\n");
    if (!inquiry->listing)
        return parapet_respond(visit, HTTP_STATUS_OK, "application/octet-stream",
                               inquiry->frame.data, inquiry->frame.size);
    char *text = cJSON_PrintUnformatted(inquiry->listing);
    bool is_sent =
        text && parapet_respond(visit, HTTP_STATUS_OK, "application/json", text, strlen(text));
    cJSON_free(text);
    return is_sent;
}

int parapet_inquiry_on_writable(parapet_visit *visit) {
    parapet_inquiry *inquiry = visit->inquiry;
    if (!inquiry || !inquiry->is_home)
        return 0;
    visit->inquiry = NULL;
    bool is_sent = send_answer(visit, inquiry);
    destroy(inquiry);
    return !is_sent || lws_http_transaction_completed(visit->wsi) ? -1 : 0;
}

void parapet_inquiry_on_closed(parapet_visit *visit) {
    if (visit->inquiry && visit->inquiry->is_home)
        destroy(visit->inquiry);
    else if (visit->inquiry)
        visit->inquiry->visit = NULL;
    visit->inquiry = NULL;
}

bool parapet_desk_open(parapet_door *door) {
    parapet_desk *desk = &door->desk;
    desk->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    desk->patience.data = desk->bell.data = door;
    uv_timer_init(&door->loop->uv, &desk->patience);
    return uv_async_init(&door->loop->uv, &desk->bell, on_bell) == 0;
}

void parapet_desk_close(parapet_door *door) {
    parapet_desk *desk = &door->desk;
    parapet_inquiry *inquiry, *next;
    DL_CONCAT(desk->inbox, desk->waiting);
    DL_FOREACH_SAFE(desk->inbox, inquiry, next) {
        if (inquiry->visit)
            inquiry->visit->inquiry = NULL;
        destroy(inquiry);
    }
    desk->inbox = desk->waiting = NULL;
    uv_close((uv_handle_t *)&desk->patience, NULL);
    if (desk->bell.loop)
        uv_close((uv_handle_t *)&desk->bell, NULL);
}
