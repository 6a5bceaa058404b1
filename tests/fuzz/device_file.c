/* Device files and dumps: what is read can be advised, and saving it changes nothing.
 * Seeds: tests/data/devices
 */
#include <stdlib.h>
#include <string.h>

#include "formats/device/json_write.h"
#include "formats/device/list.h"

static void save_and_read(const lca_gpu *gpu)
{
    lca_text saved = {0};
    lca_write_device_file(gpu, &saved);
    lca_devices *again = NULL;
    if (lca_devices_parse(saved.bytes, saved.length, "saved", &again) != LCA_OK ||
        memcmp(lca_devices_get(again, 0), &gpu->device, sizeof gpu->device) != 0)
        abort();
    lca_devices_free(again);
    lca_text_free(&saved);
}

static void advise(const lca_device *device)
{
    lca_kernel kernel = LCA_KERNEL_INIT;
    kernel.regs = 32;
    lca_problem problem = lca_each(100000);
    problem.flags = device->cc ? 0 : LCA_TEXTBOOK;
    lca_advice *advice = NULL;
    lca_advise(device, &kernel, &problem, 1, &advice);
    lca_advice_free(advice);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    lca_devices *devices = NULL;
    if (lca_devices_parse(bytes, length, "file", &devices) == LCA_OK) {
        save_and_read(&devices->gpus[0]);
        advise(lca_devices_get(devices, 0));
    }
    lca_devices_free(devices);
    return 0;
}
