// A peer's side of the exchange that tools/bench/peers.h describes.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

struct Shape {
    uint32_t inputs, rooms, towers, critters;
};

template <class T>
std::vector<T> read_values(size_t count) {
    std::vector<T> values(count);
    if (fread(values.data(), sizeof(T), count, stdin) != count)
        exit(EXIT_FAILURE);
    return values;
}

template <class Run>
void time_and_print(const char *name, double seconds, Run run) {
    using Clock = std::chrono::steady_clock;
    std::vector<double> samples_us;
    for (double spent_us = 0; samples_us.size() < 5 || spent_us < seconds * 1e6;) {
        auto start = Clock::now();
        run(samples_us.size());
        samples_us.push_back(
            std::chrono::duration<double, std::micro>(Clock::now() - start).count());
        spent_us += samples_us.back();
    }
    std::sort(samples_us.begin(), samples_us.end());
    size_t count = samples_us.size();
    printf("%f %f %s\n", samples_us[count / 2], samples_us[count * 99 / 100], name);
}
