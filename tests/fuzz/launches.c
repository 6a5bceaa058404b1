/* Launch files: whatever is read can be written, and read again.
 * Seeds: tests/data/run
 */
#include <stdlib.h>

#include "formats/launches/format.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    lca_launches launches = {0};
    lca_launches again = {0};
    lca_text text = {0};
    if (lca_launches_parse(bytes, length, "input", &launches) == LCA_OK &&
        (lca_launches_write(launches.items, launches.count, &text) != LCA_OK ||
         lca_launches_parse(text.bytes, text.length, "output", &again) != LCA_OK ||
         again.count != launches.count))
        abort();
    lca_launches_free(&again);
    lca_launches_free(&launches);
    lca_text_free(&text);
    return 0;
}
