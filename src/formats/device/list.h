/* The list that dumps, device files and the live query all add their GPUs to. */
#ifndef LCA_FORMATS_DEVICE_LIST_H
#define LCA_FORMATS_DEVICE_LIST_H

#include "base/error.h"
#include "formats/device/facts.h"

enum { LCA_MOST_DEVICES = 4096, LCA_MOST_DEVICE_NOTES = 8 };

struct lca_devices {
    lca_gpu *gpus;
    size_t count;
    size_t capacity;
    lca_note notes[LCA_MOST_DEVICE_NOTES];
    char messages[LCA_MOST_DEVICE_NOTES][512];
    size_t note_count;
};

lca_status lca_devices_new(lca_devices **devices);

/* Frees the list and sets it to NULL, unless `status` is LCA_OK. Returns `status`. */
lca_status lca_devices_settle(lca_devices **devices, lca_status status);

/* Checks the arguments of a parse and the input's size. *source gets a default. */
lca_status lca_devices_check_input(const void *bytes, size_t length, const char **source,
                                   lca_devices **devices);

/* Adds a copy, with the bandwidth worked out and missing limits filled from the architecture. */
lca_status lca_devices_add(lca_devices *devices, const lca_gpu *gpu, const char *source);

/* Whether a GPU needs no answer of its own unless it is asked for: it is only listed, and an
 * earlier one is just like it, or the input goes on to describe another. */
bool lca_devices_is_redundant(const lca_devices *devices, size_t index);

/* `code` is a literal. Repeats, and notes past LCA_MOST_DEVICE_NOTES, are dropped. */
void lca_devices_remark(lca_devices *devices, const char *code, const char *format, ...)
    LCA_PRINTF(3, 4);

/* LCA_ERR_VERSION if a device file's version is newer than ours. */
lca_status lca_device_file_check_version(uint64_t version, const char *source);

#endif
