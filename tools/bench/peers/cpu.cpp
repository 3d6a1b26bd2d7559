// Checks and times the searches of search.hpp.
#include "peer.hpp"
#include "search.hpp"

#include <cmath>

struct Case {
    Room room;
    std::vector<float> right_distance;
};

static Case read_case(const Shape &shape) {
    Case next;
    Room &room = next.room;
    for (auto *column : {&room.towers.x, &room.towers.y, &room.range})
        *column = read_values<float>(shape.towers);
    for (auto *column : {&room.critters.x, &room.critters.y})
        *column = read_values<float>(shape.critters);
    next.right_distance = read_values<float>(shape.towers);
    return next;
}

// Float32 may put a critter on the wrong side of a range's edge, so one tower in 1,000 may differ.
static bool agrees(const std::vector<Case> &cases) {
    size_t towers = 0, agreeing = 0;
    for (const Case &each : cases) {
        for (size_t i = 0; i < each.right_distance.size(); i++, towers++) {
            const Hit &hit = each.room.hits[i];
            float distance = hit.critter < 0 ? -1 : std::sqrt(hit.distance_sq);
            agreeing += std::abs(distance - each.right_distance[i]) <= 1e-4 * std::abs(distance);
        }
    }
    return towers - agreeing <= towers / 1000;
}

int main(int, char **argv) {
    Shape shape = read_values<Shape>(1)[0];
    std::vector<Case> cases;
    for (size_t i = 0; i < size_t(shape.inputs) * shape.rooms; i++)
        cases.push_back(read_case(shape));

    auto race = [&](const char *name, void (*search)(Room &)) {
        auto run = [&](size_t turn) {
            Case *input = &cases[turn % shape.inputs * shape.rooms];
            for (Case *each = input; each < input + shape.rooms; each++) {
                each->room.hits.clear();
                search(each->room);
            }
        };
        for (size_t turn = 0; turn < shape.inputs; turn++)
            run(turn);
        if (!agrees(cases))
            exit(EXIT_FAILURE);
        time_and_print(name, strtod(argv[1], nullptr), run);
    };
    if (double(shape.rooms) * shape.towers * shape.critters < 1e9)
        race("plain loop", search_loop);
    if (grid_fits(cases[0].room))
        race("textbook grid", search_grid);
    race("nanoflann", search_tree);
}
