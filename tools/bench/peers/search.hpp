// Three usual ways to find nearest targets on one core: a plain loop, a textbook grid and
// nanoflann. They work in float32, and leave out the edge of the range.
#pragma once

#include <algorithm>
#include <cstdint>
#include <nanoflann.hpp>
#include <vector>

struct Entity {
    int64_t id;
    float x, y, range;
};

struct Hit {
    float distance_sq;
    int critter; // -1 for none
};

struct Room {
    std::vector<Entity> towers, critters;
    std::vector<Hit> hits; // a search appends one for each tower

    size_t kdtree_get_point_count() const {
        return critters.size();
    }
    float kdtree_get_pt(size_t i, size_t axis) const {
        return axis ? critters[i].y : critters[i].x;
    }
    template <class Box>
    bool kdtree_get_bbox(Box &) const {
        return false;
    }

    float side() const {
        float greatest = 0;
        for (const Entity &tower : towers)
            greatest = std::max({greatest, tower.x, tower.y});
        return greatest;
    }
};

inline void consider(Hit &best, const Entity &tower, float x, float y, int critter) {
    float dx = x - tower.x, dy = y - tower.y, distance_sq = dx * dx + dy * dy;
    if (distance_sq < best.distance_sq)
        best = {distance_sq, critter};
}

inline void search_loop(Room &room) {
    for (const Entity &tower : room.towers) {
        Hit best = {tower.range * tower.range, -1};
        for (size_t i = 0; i < room.critters.size(); i++)
            consider(best, tower, room.critters[i].x, room.critters[i].y, i);
        room.hits.push_back(best);
    }
}

// Cells are half a range wide.
inline void search_grid(Room &room) {
    struct Point {
        float x, y;
        int critter;
    };
    static std::vector<int> start, cell_of;
    static std::vector<Point> sorted;
    const std::vector<Entity> &critters = room.critters;
    float per_unit = 2 / room.towers[0].range;
    int width = room.side() * per_unit + 1;
    auto cell = [&](float v) { return std::clamp(int(v * per_unit), 0, width - 1); };
    start.assign(width * width + 2, 0);
    cell_of.resize(critters.size());
    sorted.resize(critters.size());
    for (size_t i = 0; i < critters.size(); i++)
        start[(cell_of[i] = cell(critters[i].y) * width + cell(critters[i].x)) + 2]++;
    for (size_t i = 2; i < start.size(); i++)
        start[i] += start[i - 1];
    for (size_t i = 0; i < critters.size(); i++)
        sorted[start[cell_of[i] + 1]++] = {critters[i].x, critters[i].y, int(i)};
    for (const Entity &tower : room.towers) {
        Hit best = {tower.range * tower.range, -1};
        int left = cell(tower.x - tower.range), right = cell(tower.x + tower.range);
        for (int row = cell(tower.y - tower.range); row <= cell(tower.y + tower.range); row++)
            for (int i = start[row * width + left]; i < start[row * width + right + 1]; i++)
                consider(best, tower, sorted[i].x, sorted[i].y, sorted[i].critter);
        room.hits.push_back(best);
    }
}

inline void search_tree(Room &room) {
    using Metric = nanoflann::L2_Simple_Adaptor<float, Room>;
    nanoflann::KDTreeSingleIndexAdaptor<Metric, Room, 2> tree(2, room, {64});
    for (const Entity &tower : room.towers) {
        float at[] = {tower.x, tower.y}, distance_sq;
        uint32_t critter;
        tree.knnSearch(at, 1, &critter, &distance_sq);
        bool in_range = distance_sq <= tower.range * tower.range;
        room.hits.push_back({distance_sq, in_range ? int(critter) : -1});
    }
}
