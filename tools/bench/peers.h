/* Other people's ways to find nearest targets. Each is a program of its own, so that none is linked
 * into the product; one that has not been built is left out.
 *
 * A peer gets the seconds for a figure as its argument, and a workload on its standard input:
 * inputs, rooms, towers and critters as uint32, then for each room of each input the float32
 * columns tower x, y, range, critter x, y, and the right distances (-1 for no target). It checks
 * itself, prints a line "MEDIAN_US P99_US NAME" for each method, and exits non-zero if one was
 * wrong. */
#ifndef TOOLS_BENCH_PEERS_H
#define TOOLS_BENCH_PEERS_H

#include "tools/bench/table.h"
#include "tools/bench/workload.h"

/* Adds a row for each of the peer's methods. `best_us` is lowered to the quickest of them. The
 * workload's hits are right. */
bool peer_run(const table *results, const char *program, const workload *work, double *best_us);

#endif
