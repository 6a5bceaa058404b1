/* Dumps, through the text reader.
 * Seeds: tests/data/devices
 */
#include "formats/device/dump.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    lca_devices *devices = NULL;
    lca_dump_parse(bytes, length, "dump", &devices);
    lca_devices_free(devices);
    return 0;
}
