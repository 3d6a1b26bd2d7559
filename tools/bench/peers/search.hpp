// Three usual ways to find nearest targets on one core: a plain loop, a textbook grid and
// nanoflann. They work in float32, and leave out the edge of the range. They get columns, as
// Parapet does: with a struct for each critter, they would read three times the bytes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <nanoflann.hpp>
#include <vector>

struct Columns {
    std::vector<float> x, y;

    size_t size() const {
        return x.size();
    }
};

struct Hit {
    float distance_sq;
    int critter; // -1 for none
};

struct Room {
    Columns towers, critters;
    std::vector<float> range;
    std::vector<Hit> hits; // a search appends one for each tower

    size_t kdtree_get_point_count() const {
        return critters.size();
    }
    float kdtree_get_pt(size_t i, size_t axis) const {
        return (axis ? critters.y : critters.x)[i];
    }
    template <class Box>
    bool kdtree_get_bbox(Box &) const {
        return false;
    }

    float side() const {
        float greatest = 0;
        for (size_t i = 0; i < towers.size(); i++)
            greatest = std::max({greatest, towers.x[i], towers.y[i]});
        return greatest;
    }
};

// One tower's search.
struct Hunt {
    float x, y, range;
    Hit best;

    Hunt(const Room &room, size_t tower)
        : x(room.towers.x[tower]), y(room.towers.y[tower]),
          range(room.range[tower]), best{range * range, -1} {}

    void consider(float critter_x, float critter_y, int critter) {
        float dx = critter_x - x, dy = critter_y - y, distance_sq = dx * dx + dy * dy;
        if (distance_sq < best.distance_sq)
            best = {distance_sq, critter};
    }
};

inline void search_loop(Room &room) {
    for (size_t tower = 0; tower < room.towers.size(); tower++) {
        Hunt hunt(room, tower);
        for (size_t i = 0; i < room.critters.size(); i++)
            hunt.consider(room.critters.x[i], room.critters.y[i], i);
        room.hits.push_back(hunt.best);
    }
}

inline bool grid_fits(const Room &room) {
    float cells_across = 2 * room.side() / room.range[0];
    return cells_across > 1 && cells_across < 8192;
}

// Cells are half a range wide. A quarter or an eighth is slower on most scenes.
inline void search_grid(Room &room) {
    struct Point {
        float x, y;
        int critter;
    };
    static std::vector<int> start, cell_of;
    static std::vector<Point> sorted;
    const Columns &critters = room.critters;
    float per_unit = 2 / room.range[0];
    int width = room.side() * per_unit + 1;
    auto cell = [=](float v) { return std::clamp(int(v * per_unit), 0, width - 1); };
    start.assign(width * width + 2, 0);
    cell_of.resize(critters.size());
    sorted.resize(critters.size());
    for (size_t i = 0; i < critters.size(); i++)
        cell_of[i] = cell(critters.y[i]) * width + cell(critters.x[i]);
    for (int own : cell_of)
        start[own + 2]++;
    for (size_t i = 2; i < start.size(); i++)
        start[i] += start[i - 1];
    for (size_t i = 0; i < critters.size(); i++)
        sorted[start[cell_of[i] + 1]++] = {critters.x[i], critters.y[i], int(i)};
    for (size_t tower = 0; tower < room.towers.size(); tower++) {
        Hunt hunt(room, tower);
        int left = cell(hunt.x - hunt.range), right = cell(hunt.x + hunt.range);
        for (int row = cell(hunt.y - hunt.range); row <= cell(hunt.y + hunt.range); row++)
            for (int i = start[row * width + left]; i < start[row * width + right + 1]; i++)
                hunt.consider(sorted[i].x, sorted[i].y, sorted[i].critter);
        room.hits.push_back(hunt.best);
    }
}

inline void search_tree(Room &room) {
    using Metric = nanoflann::L2_Simple_Adaptor<float, Room>;
    nanoflann::KDTreeSingleIndexAdaptor<Metric, Room, 2> tree(2, room, {64});
    for (size_t tower = 0; tower < room.towers.size(); tower++) {
        Hunt hunt(room, tower);
        float at[] = {hunt.x, hunt.y}, distance_sq;
        uint32_t critter;
        tree.knnSearch(at, 1, &critter, &distance_sq);
        bool in_range = distance_sq <= hunt.best.distance_sq;
        room.hits.push_back({distance_sq, in_range ? int(critter) : -1});
    }
}
