/* What the fuzzers of binaries do with an input: all that the command would. */
#ifndef LCA_TESTS_FUZZ_BINARY_H
#define LCA_TESTS_FUZZ_BINARY_H

#include <stdlib.h>
#include <string.h>

#include <lcadvise/io.h>

#include "binary/lines.h"

/* Whatever was read must make a baseline that can be read back, and that an update leaves alone. */
static inline void update_twice(lca_gate gate, const lca_kernels *kernels)
{
    lca_verdict *first = NULL;
    lca_verdict *second = NULL;
    gate.flags |= LCA_GATE_UPDATE;
    if (lca_gate_check(&gate, &kernels, 1, &first) == LCA_OK && first->baseline) {
        gate.baseline = first->baseline;
        gate.baseline_length = strlen(first->baseline);
        if (lca_gate_check(&gate, &kernels, 1, &second) != LCA_OK ||
            strcmp(first->baseline, second->baseline) != 0)
            abort();
    }
    lca_verdict_free(second);
    lca_verdict_free(first);
}

static inline void read_binary(const uint8_t *bytes, size_t length)
{
    lca_kernels *kernels = NULL;
    if (lca_kernels_parse(bytes, length, "input", &kernels) != LCA_OK)
        return;
    lca_device device = LCA_DEVICE_INIT;
    device.cc = 90;
    lca_kernels *selected = NULL;
    lca_traits traits = LCA_TRAITS_INIT;
    if (lca_kernels_select(kernels, "reverse<float>", &device, &selected) == LCA_OK)
        lca_kernels_traits(selected, 0, &traits);
    lca_kernels_free(selected);
    lca_line_finder lines = {0};
    for (size_t i = 0; i < lca_kernels_count(kernels); i++) {
        lca_text path = {0};
        uint32_t line = 0;
        lca_line_find(&lines, &kernels->items[i], &path, &line);
        lca_text_free(&path);
        char *readable = NULL;
        lca_demangle(lca_kernels_get(kernels, i)->name, &readable);
        free(readable);
    }
    lca_line_finder_free(&lines);
    update_twice((lca_gate)LCA_GATE_INIT, kernels);
    lca_kernels_free(kernels);
}

#endif
