#include "render/launch_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/arithmetic.h"
#include "gpu/rules.h"
#include "render/layout.h"

/* Where the parameter list at the end of a demangled name begins, or else its end. */
static size_t length_without_parameters(const char *name)
{
    size_t length = strlen(name);
    size_t depth = 0;
    for (size_t i = length; i-- > 1 && name[length - 1] == ')';) {
        depth += name[i] == ')';
        if (name[i] == '(' && --depth == 0)
            return i;
    }
    return length;
}

/* The name by which source code calls the kernel. */
static void write_callee(const lca_advice *advice, const lca_text_style *style, lca_text *out)
{
    static const char anonymous[] = "(anonymous namespace)::";
    const char *given = style->kernel_name ? style->kernel_name : advice->kernel->name;
    lca_text name = {0};
    lca_write_printable(given ? given : "kernel", &name);
    const char *at = lca_text_string(&name);
    const char *end = at + length_without_parameters(at);
    while (at < end)
        if (strncmp(at, anonymous, sizeof anonymous - 1) == 0)
            at += sizeof anonymous - 1;
        else
            lca_text_append(out, at++, 1);
    out->failed |= name.failed;
    lca_text_free(&name);
}

/* `name` stands in for sides that are not known. */
static lca_digits dim3_of(const uint32_t sides[3], const char *name)
{
    lca_digits code;
    if (!sides[0])
        snprintf(code.text, sizeof code.text, "%s", name);
    else if (sides[2] > 1)
        snprintf(code.text, sizeof code.text, "dim3(%u, %u, %u)", sides[0], sides[1], sides[2]);
    else if (sides[1] > 1)
        snprintf(code.text, sizeof code.text, "dim3(%u, %u)", sides[0], sides[1]);
    else
        snprintf(code.text, sizeof code.text, "%u", sides[0]);
    return code;
}

lca_choice lca_as_pasted(const lca_advice *advice, const lca_choice *choice)
{
    const lca_problem *problem = advice->problem;
    const lca_traits *traits = advice->kernel->traits;
    bool must_cover = problem->mapping == LCA_MAPPING_ROWS ||
                      problem->mapping == LCA_MAPPING_WARPS ||
                      (traits && traits->mapping == LCA_MAPPING_EACH);
    lca_choice pasted = *choice;
    if (must_cover && !problem->dims && !problem->grid[0])
        memset(pasted.grid, 0, sizeof pasted.grid);
    return pasted;
}

static void write_grid_and_block(const lca_choice *choice, lca_text *out)
{
    lca_text_add(out, "%s, %s", dim3_of(choice->grid, "grid").text,
                 dim3_of(choice->block, "block").text);
}

void lca_write_chevrons(const lca_advice *advice, const lca_choice *choice, lca_text *out)
{
    lca_choice pasted = lca_as_pasted(advice, choice);
    lca_text_add(out, "<<<");
    write_grid_and_block(&pasted, out);
    if (choice->dynamic_smem)
        lca_text_add(out, ", %" PRIu64, choice->dynamic_smem);
    lca_text_add(out, ">>>");
}

static void write_attribute(const char *callee, const char *attribute, uint64_t value,
                            lca_text *out)
{
    lca_text_add(out, "cudaFuncSetAttribute(%s, cudaFuncAttribute%s, %" PRIu64 ");\n", callee,
                 attribute, value);
}

static void write_cluster_launch(const lca_choice *choice, bool cooperative, const char *callee,
                                 lca_text *out)
{
    lca_text_add(out,
                 "cudaLaunchAttribute attributes[%d] = {};\n"
                 "attributes[0].id = cudaLaunchAttributeClusterDimension;\n"
                 "attributes[0].val.clusterDim = {%u, %u, %u};\n",
                 1 + cooperative, choice->cluster[0], choice->cluster[1], choice->cluster[2]);
    if (cooperative)
        lca_text_add(out, "attributes[1].id = cudaLaunchAttributeCooperative;\n"
                          "attributes[1].val.cooperative = 1;\n");
    lca_text_add(out, "cudaLaunchConfig_t config = {");
    write_grid_and_block(choice, out);
    lca_text_add(out, ", %" PRIu64 ", 0, attributes, %d};\ncudaLaunchKernelEx(&config, %s, ...);\n",
                 choice->dynamic_smem, 1 + cooperative, callee);
}

void lca_write_launch(const lca_advice *advice, const lca_text_style *style, lca_text *out)
{
    const lca_choice pasted = lca_as_pasted(advice, advice->choices[0]);
    const lca_choice *choice = &pasted;
    lca_text name = {0};
    write_callee(advice, style, &name);
    const char *callee = lca_text_string(&name);
    uint64_t cluster = lca_volume(choice->cluster);
    bool cooperative = advice->problem->flags & LCA_COOPERATIVE;

    if (choice->needs_opt_in)
        write_attribute(callee, "MaxDynamicSharedMemorySize", choice->dynamic_smem, out);
    if (advice->kernel->flags & LCA_KERNEL_CARVEOUT)
        write_attribute(callee, "PreferredSharedMemoryCarveout", advice->kernel->carveout_percent,
                        out);
    if (cluster > LCA_PORTABLE_CLUSTER)
        write_attribute(callee, "NonPortableClusterSizeAllowed", 1, out);

    if (cluster && !advice->kernel->required_cluster[0]) {
        write_cluster_launch(choice, cooperative, callee, out);
    } else if (cooperative) {
        lca_text_add(out, "void *args[] = {...};\ncudaLaunchCooperativeKernel((void *)%s, ",
                     callee);
        write_grid_and_block(choice, out);
        lca_text_add(out, ", args, %" PRIu64 ");\n", choice->dynamic_smem);
    } else {
        lca_text_add(out, "%s", callee);
        lca_write_chevrons(advice, choice, out);
        lca_text_add(out, "(...);\n");
    }
    out->failed |= name.failed;
    lca_text_free(&name);
}

lca_digits lca_launch_bounds(const uint32_t block[3], uint32_t blocks_per_sm)
{
    lca_digits code;
    snprintf(code.text, sizeof code.text, "__launch_bounds__(%u, %u)",
             block[0] * (block[1] ? block[1] : 1) * (block[2] ? block[2] : 1), blocks_per_sm);
    return code;
}
