/* The JSON beside a Triton kernel's cubin.
 * Seeds: tests/data/profiles/triton
 */
#include "formats/triton.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    lca_problem launch;
    lca_triton_launch_parse(bytes, length, "kernel.json", &launch);
    return 0;
}
