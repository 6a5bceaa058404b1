/* Writing a device as JSON, in the form of a device file. */
#ifndef LCA_FORMATS_DEVICE_JSON_WRITE_H
#define LCA_FORMATS_DEVICE_JSON_WRITE_H

#include "base/json_writer.h"
#include "formats/device/facts.h"

/* The members that hold its limits, into an object that the caller has opened. */
void lca_write_device_members(const lca_device *device, lca_text *out);

/* One line of a device file: every fact, with the keys of those that the architecture filled. */
void lca_write_device_file(const lca_gpu *gpu, lca_text *out);

#endif
