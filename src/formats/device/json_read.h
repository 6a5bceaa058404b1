/* Reading a device file: one JSON object for each device. */
#ifndef LCA_FORMATS_DEVICE_JSON_READ_H
#define LCA_FORMATS_DEVICE_JSON_READ_H

#include "base/text.h"
#include "formats/device/facts.h"

/* Whether decoded text starts as JSON does. "[INFO] ..." and Python's {'name': ...} do not. */
bool lca_is_json(const char *text);

/* Adds the devices of each JSON value in the text. */
lca_status lca_device_file_read(const lca_text *text, const char *source, lca_devices *devices);

#endif
