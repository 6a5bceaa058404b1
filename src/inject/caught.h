/* PTX that was caught on its way into a compiler or linker, kept in the run's folder under a digest
 * of the image that came out. Both of the libraries that enter a program use this. */
#ifndef LCA_INJECT_CAUGHT_H
#define LCA_INJECT_CAUGHT_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

/* The environment variable that names the run's folder. */
#define LCA_RUN_FOLDER "LCADVISE_RUN_FOLDER"

typedef struct lca_caught_path {
    char text[PATH_MAX];
} lca_caught_path;

/* The driver is never told an image's length, so a cubin's is worked out from its header.
 * 0 if it is no cubin. */
uint64_t lca_cubin_digest(const void *cubin);

/* The file that holds the PTX of the image with this digest: modules, each ended by a NUL. */
lca_caught_path lca_caught_path_of(uint64_t digest);

/* Each adds a module to what `work`, such as a link, has taken in. A failure leaves code unread. */
void lca_caught_add(const void *work, const void *ptx, size_t length);
void lca_caught_add_file(const void *work, const char *path);

/* What `work` took in now belongs to the image with this digest; 0 drops it. */
void lca_caught_finish(const void *work, uint64_t digest);

#endif
