// Times the searches of search.hpp. The rooms are in their own format before the clock starts.
#include "peer.hpp"
#include "search.hpp"

#include <cmath>

struct Case {
    Room room;
    std::vector<float> right_distance;
};

static Case read_case(const Shape &shape) {
    Case next;
    auto towers = read_values<float>(3 * shape.towers),
         critters = read_values<float>(2 * shape.critters);
    for (uint32_t i = 0; i < shape.towers; i++)
        next.room.towers.push_back(
            {i, towers[i], towers[shape.towers + i], towers[2 * shape.towers + i]});
    for (uint32_t i = 0; i < shape.critters; i++)
        next.room.critters.push_back({i, critters[i], critters[shape.critters + i], 0});
    next.right_distance = read_values<float>(shape.towers);
    return next;
}

// Float32 may put a critter on the wrong side of a range's edge, so one tower in 1,000 may differ.
static bool agrees(const Case *cases, const Shape &shape) {
    size_t differing = 0;
    for (const Case *each = cases; each < cases + shape.rooms; each++) {
        for (uint32_t i = 0; i < shape.towers; i++) {
            const Hit &hit = each->room.hits[i];
            float distance = hit.critter < 0 ? -1 : std::sqrt(hit.distance_sq);
            differing += std::abs(distance - each->right_distance[i]) > 1e-4 * std::abs(distance);
        }
    }
    return differing <= size_t(shape.rooms) * shape.towers / 1000;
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
        run(0);
        if (!agrees(cases.data(), shape))
            exit(EXIT_FAILURE);
        time_and_print(name, strtod(argv[1], nullptr), run);
    };
    float cells_across = 2 * cases[0].room.side() / cases[0].room.towers[0].range;
    if (double(shape.rooms) * shape.towers * shape.critters < 1e9)
        race("plain loop", search_loop);
    if (cells_across > 1 && cells_across < 8192)
        race("textbook grid", search_grid);
    race("nanoflann", search_tree);
}
