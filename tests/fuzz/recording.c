/* libFuzzer target: any bytes as parapet-replay's input, with one tower explained on the way. */
#include "tests/tools/replay_in_memory.h"
#include "tools/common/program.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    problem trouble = {0};
    parapet_engine *engine = engine_named("cpu", &trouble);
    report summary = report_begin();
    question asked = {.tick = 11, .tower = "2", .summary = &summary};
    asked.explanations = report_add(&summary, summary.root, "explanations", cJSON_CreateArray());
    if (!engine || !asked.explanations)
        abort();
    replayed result = replay_in_memory(engine, (const char *)data, size, &asked);
    bool fails_without_a_word = !result.played && !problem_found(&result.trouble);
    if (fails_without_a_word || (result.complete && result.ending != PARAPET_RECORDING_END))
        abort();
    cJSON_Delete(summary.root);
    parapet_engine_destroy(engine);
    return 0;
}
