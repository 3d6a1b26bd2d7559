// The server that a skilled team would assemble from existing parts: libuv, simdjson, and whichever
// search suits the room. Nearest target only, integer ids, one tick a line, no checks.
#include "search.hpp"

#include <charconv>
#include <cmath>
#include <csignal>
#include <cstring>
#include <simdjson.h>
#include <string>
#include <uv.h>

struct Connection {
    uv_tcp_t tcp;
    std::vector<char> in;
    size_t used = 0;
};

struct Write {
    uv_write_t request;
    std::string text;
};

struct Tick {
    int64_t number;
    Room room;
    std::vector<int64_t> tower_ids, critter_ids;
};

[[gnu::always_inline]] static inline void read_entity(simdjson::ondemand::object &entity,
                                                      std::vector<int64_t> &ids, Columns &to) {
    ids.push_back(int64_t(entity["id"]));
    to.x.push_back(double(entity["x"]));
    to.y.push_back(double(entity["y"]));
}

static void read_tick(const char *line, size_t size, Tick &tick) {
    static simdjson::ondemand::parser parser;
    auto &[towers, critters, range, hits] = tick.room;
    for (auto *column : {&towers.x, &towers.y, &range, &critters.x, &critters.y})
        column->clear();
    tick.tower_ids.clear(), tick.critter_ids.clear(), hits.clear();
    simdjson::ondemand::document doc =
        parser.iterate(line, size, size + simdjson::SIMDJSON_PADDING);
    tick.number = doc["tick"].get_int64();
    for (simdjson::ondemand::object tower : doc["towers"]) {
        read_entity(tower, tick.tower_ids, towers);
        range.push_back(double(tower["range"]));
    }
    for (simdjson::ondemand::object critter : doc["critters"])
        read_entity(critter, tick.critter_ids, critters);
}

static void search(Room &room) {
    if (room.towers.size() <= 16 || room.critters.size() == 0)
        return search_loop(room);
    room.range[0] < room.side() / 2 && grid_fits(room) ? search_grid(room) : search_tree(room);
}

static void answer(const char *line, size_t size, std::string &out) {
    static Tick tick;
    read_tick(line, size, tick);
    search(tick.room);
    const std::vector<Hit> &hits = tick.room.hits;
    auto put = [&](const char *before, auto value) {
        char digits[32];
        out.append(before).append(digits,
                                  std::to_chars(digits, std::end(digits), value).ptr - digits);
    };
    put("{\"type\":\"targets\",\"tick\":", tick.number);
    out += ",\"assignments\":[";
    for (size_t i = 0; i < hits.size(); i++) {
        if (hits[i].critter < 0)
            continue;
        put("{\"tower\":", tick.tower_ids[i]);
        put(",\"critter\":", tick.critter_ids[hits[i].critter]);
        put(",\"distance\":", std::sqrt(hits[i].distance_sq));
        out += "},";
    }
    if (out.back() == ',')
        out.pop_back();
    out += "]}\n";
}

static void on_alloc(uv_handle_t *handle, size_t, uv_buf_t *buffer) {
    auto *c = static_cast<Connection *>(handle->data);
    constexpr size_t chunk = 256 << 10;
    c->in.resize(std::max(c->in.size(), c->used + chunk + simdjson::SIMDJSON_PADDING));
    *buffer = uv_buf_init(c->in.data() + c->used, chunk);
}

static void on_read(uv_stream_t *stream, ssize_t got, const uv_buf_t *) {
    auto *c = static_cast<Connection *>(stream->data);
    if (got < 0)
        return uv_close((uv_handle_t *)stream,
                        [](uv_handle_t *h) { delete static_cast<Connection *>(h->data); });
    char *line = c->in.data(), *from = line + c->used, *end = from + got;
    std::string out;
    for (char *newline; (newline = (char *)memchr(from, '\n', end - from));
         line = from = newline + 1)
        answer(line, newline - line, out);
    c->used = end - line;
    if (out.empty())
        return;
    memmove(c->in.data(), line, c->used);
    auto *write = new Write{{}, std::move(out)};
    write->request.data = write;
    uv_buf_t buffer = uv_buf_init(write->text.data(), write->text.size());
    uv_write(&write->request, stream, &buffer, 1,
             [](uv_write_t *r, int) { delete static_cast<Write *>(r->data); });
}

static void on_connection(uv_stream_t *listener, int) {
    auto *c = new Connection;
    uv_tcp_init(listener->loop, &c->tcp);
    c->tcp.data = c;
    uv_accept(listener, (uv_stream_t *)&c->tcp);
    uv_tcp_nodelay(&c->tcp, 1);
    uv_read_start((uv_stream_t *)&c->tcp, on_alloc, on_read);
}

int main() {
    signal(SIGPIPE, SIG_IGN);
    uv_tcp_t listener;
    sockaddr_in address;
    int size = sizeof address;
    uv_ip4_addr("127.0.0.1", 0, &address);
    uv_tcp_init(uv_default_loop(), &listener);
    if (uv_tcp_bind(&listener, (sockaddr *)&address, 0) ||
        uv_listen((uv_stream_t *)&listener, 512, on_connection))
        return 1;
    uv_tcp_getsockname(&listener, (sockaddr *)&address, &size);
    printf("listening on tcp://127.0.0.1:%d\n", ntohs(address.sin_port));
    fflush(stdout);
    return uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}
