/* Build logs.
 * Seeds: tests/data/logs
 */
#include "formats/log/log.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    lca_kernels *kernels = NULL;
    if (lca_kernels_new("log", &kernels) == LCA_OK)
        lca_log_read(bytes, length, NULL, kernels);
    lca_kernels_free(kernels);
    return 0;
}
