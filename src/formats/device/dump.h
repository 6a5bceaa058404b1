/* Reading device dumps. Needs no library but libc, so that the web page has it too. */
#ifndef LCA_FORMATS_DEVICE_DUMP_H
#define LCA_FORMATS_DEVICE_DUMP_H

#include <lcadvise/io/devices.h>

/* lca_devices_parse() for text alone. A device file's keys are labels too, as in "cc: 8.6" or
 * "max_block: 1024, 1024, 64", and text that uses no other labels needs no compute capability. */
lca_status lca_dump_parse(const void *bytes, size_t length, const char *source,
                          lca_devices **devices);

#endif
