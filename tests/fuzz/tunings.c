/* Saved tunings: whatever is read can be added to, at its end or written anew, and read again.
 * Seeds: tests/data/tunings
 */
#include <stdlib.h>

#include "formats/tunings/format.h"

static void read_again(lca_text *text, size_t count, const json_t *entry)
{
    lca_tunings again = {0};
    lca_tuning tuning;
    if (lca_tunings_read(text->bytes, text->length, "output", &again) != LCA_OK ||
        json_object_size(again.by_key) != count || !lca_tunings_get(&again, entry, &tuning))
        abort();
    lca_tunings_free(&again);
    lca_text_free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    lca_tunings tunings = {0};
    lca_device device = {.cc = 90, .name = "Test GPU", .sm_count = 132};
    lca_kernel_origin origin = {.name = "relax"};
    lca_tuning_key key = {&device, &origin, 2, "each 4096x1024", 0};
    json_t *entry = lca_tunings_entry(&key, 1, &(lca_tuning){0});
    if (lca_tunings_read(bytes, length, "input", &tunings) == LCA_OK) {
        lca_text text = {0};
        size_t end = lca_tunings_end((const char *)bytes, length);
        lca_tunings_put(&tunings, entry);
        if (end) {
            lca_text_append(&text, (const char *)bytes, end);
            lca_tunings_write_end(entry, &text);
            read_again(&text, json_object_size(tunings.by_key), entry);
        }
        lca_tunings_write(&tunings, &text);
        read_again(&text, tunings.listed, entry);
    }
    json_decref(entry);
    lca_tunings_free(&tunings);
    return 0;
}
