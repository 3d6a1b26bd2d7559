/* What the parts of parapet-bench share. Each part measures one thing and prints its tables. */
#ifndef TOOLS_BENCH_BENCH_H
#define TOOLS_BENCH_BENCH_H

#include "tools/common/report.h"
#include "tools/scene/scene.h"

typedef struct bench {
    scene shapes[SCENE_COUNT];
    size_t shape_count;
    double seconds; /* for each figure */
    uint64_t seed;
    const char *folder; /* of this program and the server */
    bool json, has_gpu, with_peers;
    bool wrong_answer; /* whether that was the trouble */
    report summary;
    problem *trouble;
} bench;

/* All return false once there is trouble. */
bool bench_scenes(bench *self); /* the engines and their peers, columns to hits */
bool bench_rules(bench *self);  /* what the other rules and hard layouts cost */
bool bench_stages(bench *self); /* where a tick's time goes */
bool bench_server(bench *self); /* the whole server and its peer, over loopback */

/* Where the build puts a peer, from `folder`. */
#define PEER(name) "tools/bench/peers/peer-" name

#define FAIL_ANSWER(self, ...) ((self)->wrong_answer = true, FAIL((self)->trouble, __VA_ARGS__))

#endif
