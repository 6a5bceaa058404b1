/* Listing the kernels of every container in an index. */
#ifndef LCA_BINARY_CONTAINERS_H
#define LCA_BINARY_CONTAINERS_H

#include "binary/images.h"
#include "binary/list.h"

/* Appends them in the file's order. Most of the time goes into unpacking, so a large file is
 * shared among a few threads, which have ended when this returns. */
lca_status lca_containers_read(lca_images *images, lca_kernels *kernels);

#endif
