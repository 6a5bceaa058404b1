/* Nsight Compute's text and CSV, and the gate on the launches that they record.
 * Seeds: tests/data/profiles/ncu
 */
#include "binary.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    read_binary(bytes, length);
    return 0;
}
