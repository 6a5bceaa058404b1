/** GPUs from a pasted dump or a device file. Include <lcadvise/io.h>. */
#ifndef LCADVISE_IO_DEVICES_H
#define LCADVISE_IO_DEVICES_H

#include <lcadvise/lcadvise.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The largest dump or device file that is read, in bytes. */
#define LCA_DEVICES_MAX_BYTES ((size_t)16 << 20)

typedef struct lca_devices lca_devices;

/** Read the output of nvidia-smi, deviceQuery, a framework or a program like them, or
 *  a JSON device file.
 *  @param bytes  need no terminator, and are not kept.
 *  @param source names the input in messages; may be NULL.
 *  @return LCA_OK with at least one device. LCA_ERR_INPUT for a failed run, another maker's GPU
 *          or text with no GPU in it, LCA_ERR_VERSION for a newer file; *devices is then NULL. */
lca_status lca_devices_parse(const void *bytes, size_t length, const char *source,
                             lca_devices **devices);

size_t lca_devices_count(const lca_devices *devices);

/** A device, with what the input left out filled from its architecture and name.
 *  It belongs to the list.
 *  @return NULL past the last. */
const lca_device *lca_devices_get_v2(const lca_devices *devices, size_t index);

/** Programs built against 0.1 call the function itself, whose struct_size leaves out the timing. */
const lca_device *lca_devices_get(const lca_devices *devices, size_t index);
#define lca_devices_get(devices, index) lca_devices_get_v2(devices, index)

typedef enum lca_origin {
    LCA_ORIGIN_UNKNOWN = 0,
    LCA_ORIGIN_STATED = 1,      /**< The input gave it, or the figures that it follows from. */
    LCA_ORIGIN_ARCHITECTURE = 2 /**< The architecture, or the GPU's name, filled it. */
} lca_origin;

/** Where a value came from. @p key is a key of the device file, such as "smem_per_sm". */
lca_origin lca_devices_origin(const lca_devices *devices, size_t index, const char *key);

/** What was doubted or left out in reading, such as a number cut short. NULL past the last. */
const lca_note *lca_devices_note(const lca_devices *devices, size_t note_index);

/** Accepts NULL. */
void lca_devices_free(lca_devices *devices);

#ifdef __cplusplus
}
#endif

#endif
