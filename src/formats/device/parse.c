#include "base/decode.h"
#include "formats/device/dump.h"
#include "formats/device/json_read.h"
#include "formats/device/list.h"

lca_status lca_devices_parse(const void *bytes, size_t length, const char *source,
                             lca_devices **devices)
{
    lca_text text;
    lca_status status = lca_devices_check_input(bytes, length, &source, devices);
    if (status != LCA_OK || (status = lca_text_decode(bytes, length, source, &text)) != LCA_OK)
        return status;
    if (!lca_is_json(text.bytes))
        status = lca_dump_parse(bytes, length, source, devices);
    else if ((status = lca_devices_new(devices)) == LCA_OK)
        status = lca_devices_settle(devices, lca_device_file_read(&text, source, *devices));
    lca_text_free(&text);
    return status;
}
