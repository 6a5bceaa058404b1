/* ask FILE.ptx puts questions to the proofs of kernels that take two pointers and four ints.
 * A line of input is a kernel's name, the ints, and any number of grids and blocks. The first three
 * ints are also the size. A line of output has, with tabs between them:
 *   - the name, what was proved, and the reason;
 *   - for each launch, the first one that is proved to do the same work;
 *   - the launches that are proved to cover the size. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/file.h"
#include "ptx/prove/prove.h"

enum { NUMBERS = 4, MAX_LAUNCHES = 256 };

static void describe(const lca_proof *proof, const lca_bounds *bounds)
{
    static const char *const rules[] = {"unused", "exact", "counted", "bounded",
                                        "stride", "rows",  "blocks",  "single"};
    static const char *const hazards[] = {"prints", "signals", "float-order", "surfaces",
                                          "pointers"};
    if (!proof->is_proved)
        fputs("unproved", stdout);
    for (uint32_t axis = 0; axis < proof->dims; axis++) {
        printf("%s%s", axis ? " " : "", rules[proof->axes[axis].rule]);
        if (proof->axes[axis].rule == AXIS_BOUNDED && bounds->threads[axis] != PROOF_NO_BOUND)
            printf("<%" PRIu64, bounds->threads[axis]);
        if (proof->axes[axis].per_thread > 1)
            printf("*%" PRIu32, proof->axes[axis].per_thread);
    }
    printf("%s%s%s", proof->axes[1].rule == AXIS_SINGLE ? " flat" : "",
           proof->needs_whole_warps ? " warps" : "", proof->is_warp_per_row ? " warp-rows" : "");
    for (size_t i = 0; i < LCA_COUNT(hazards); i++)
        if (proof->hazards >> i & 1)
            printf(" %s", hazards[i]);
}

static size_t read_launches(char *text, lca_sides *launches)
{
    size_t count = 0;
    for (; count < MAX_LAUNCHES && *text == ' '; count++)
        for (int i = 0; i < 2 * AXES; i++)
            (i < AXES ? launches[count].grid : launches[count].block)[i % AXES] =
                (uint32_t)strtoul(text, &text, 10);
    return count;
}

static void answer(const lca_proof *proof, char *question)
{
    const uint64_t pointer = 1 << 20;
    const void *arguments[2 + NUMBERS] = {&pointer, &pointer};
    uint64_t size[NUMBERS];
    for (int i = 0; i < NUMBERS; i++) {
        size[i] = strtoull(question, &question, 10);
        arguments[2 + i] = &size[i];
    }
    lca_sides launches[MAX_LAUNCHES];
    size_t count = read_launches(question, launches);
    const lca_bounds bounds = lca_proof_bounds(proof, arguments, LCA_COUNT(arguments));
    const lca_cover cover = lca_proof_cover(proof);
    describe(proof, &bounds);
    printf("\t%s\t", proof->reason);
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (first < i && !lca_proof_same_work(proof, &bounds, &launches[first], &launches[i]))
            first++;
        printf("%zu ", first);
    }
    putchar('\t');
    for (size_t i = 0; i < count; i++)
        if (lca_proof_covers(&cover, proof->mapping, size, &launches[i]))
            printf("%zu ", i);
    putchar('\n');
}

static lca_status ask(const ptx_module *module, char *line)
{
    const ptx_span name = {line, strcspn(line, " ")};
    const ptx_function *kernel = lca_ptx_function(module, name);
    if (!kernel)
        return LCA_FAIL(LCA_ERR_NOT_FOUND, "no kernel for the question %s", line);
    ptx_arena arena = {0};
    ptx_parsed parsed;
    lca_proof proof;
    lca_ptx_parse(&arena, module, kernel, &parsed);
    lca_status status = arena.failed ? LCA_FAIL_MEMORY() : lca_ptx_prove(&parsed, &proof);
    if (status == LCA_OK) {
        printf("%.*s\t", (int)name.length, name.at);
        answer(&proof, line + name.length);
    }
    lca_arena_free(&arena);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: ask FILE.ptx < QUESTIONS\n", stderr);
        return 2;
    }
    lca_file file;
    ptx_module module = {0};
    char *line = NULL;
    size_t capacity = 0;
    lca_status status = lca_file_read(argv[1], LCA_LARGEST_BINARY, &file);
    if (status == LCA_OK)
        status = lca_ptx_module_read(file.bytes, file.length, file.name, &module);
    while (status == LCA_OK && getline(&line, &capacity, stdin) > 0)
        status = ask(&module, line);
    if (status != LCA_OK)
        fprintf(stderr, "ask: %s\n", lca_error());
    free(line);
    lca_ptx_module_free(&module);
    lca_file_close(&file);
    return status == LCA_OK ? 0 : 2;
}
