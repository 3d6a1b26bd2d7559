/* The library's words: statuses, engine names and the version. */
#include "gpu/parapet.h"

#include <string.h>

const char *parapet_status_text(parapet_status status) {
    switch (status) {
    case PARAPET_OK:
        return "no error";
    case PARAPET_INVALID_ARGUMENT:
        return "invalid argument";
    case PARAPET_OUT_OF_MEMORY:
        return "out of memory";
    case PARAPET_NO_GPU:
        return "no usable GPU";
    case PARAPET_GPU_FAULT:
        return "the GPU failed";
    }
    return "unknown status";
}

const char *parapet_version(void) {
    return PARAPET_VERSION;
}

bool parapet_engine_kind_from_name(const char *name, parapet_engine_kind *kind) {
    static const char *const names[] = {[PARAPET_ENGINE_AUTO] = "auto",
                                        [PARAPET_ENGINE_CUDA] = "cuda",
                                        [PARAPET_ENGINE_CPU] = "cpu"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (strcmp(name, names[i]) == 0) {
            *kind = (parapet_engine_kind)i;
            return true;
        }
    }
    return false;
}
