/* PTX: its outline, and every kernel's traits, which the core must accept.
 * Seeds: tests/data/ptx
 */
#include <stdlib.h>

#include "gpu/inputs.h"
#include "ptx/ir/module.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    ptx_module module;
    lca_status status = lca_ptx_module_read((const char *)bytes, length, "input", &module);
    for (uint32_t i = 0; status == LCA_OK && i < module.function_count; i++) {
        ptx_usage usage;
        lca_traits traits;
        lca_traits accepted;
        lca_ptx_usage(&module, &module.functions[i], &usage);
        if (lca_ptx_traits(&module, &module.functions[i], &traits) == LCA_OK &&
            lca_traits_import(&accepted, &traits) != LCA_OK)
            abort();
    }
    lca_ptx_module_free(&module);
    return 0;
}
