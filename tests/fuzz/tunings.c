/* Saved tunings: whatever is read can be added to, written, and read again.
 * Seeds: tests/data/tunings
 */
#include <stdlib.h>

#include "formats/tunings/format.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    json_t *entries = NULL;
    if (lca_tunings_read(bytes, length, "input", &entries) != LCA_OK)
        return 0;
    lca_device device = {.cc = 90, .name = "Test GPU", .sm_count = 132};
    lca_kernel_origin origin = {.name = "relax"};
    json_t *key = lca_tunings_key(&(lca_tuning_key){&device, &origin, 2, "each 4096x1024", 0}, 1);
    lca_tuning tuning = {0};
    lca_tunings_get(entries, key, &tuning);
    lca_text text = {0};
    json_t *again = NULL;
    if (lca_tunings_put(entries, key, &tuning) != LCA_OK ||
        lca_tunings_write(entries, &text) != LCA_OK ||
        lca_tunings_read(text.bytes, text.length, "output", &again) != LCA_OK ||
        json_array_size(again) != json_array_size(entries) || !lca_tunings_get(again, key, &tuning))
        abort();
    json_decref(again);
    json_decref(key);
    json_decref(entries);
    lca_text_free(&text);
    return 0;
}
