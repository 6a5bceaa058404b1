#include "web/paste.h"

#include <string.h>

#include "binary/ptx.h"
#include "formats/log/log.h"
#include "ptx/ir/module.h"

/* A kernel's code is read when it is asked about, so the list keeps the text as its one image. */
static lca_status read_ptx(const char *text, size_t length, lca_kernels *kernels)
{
    char *kept = lca_kernels_allocate(kernels, length);
    lca_image *image = lca_kernels_allocate(kernels, sizeof *image);
    lca_images *images = lca_kernels_allocate(kernels, sizeof *images);
    if (!kept || !image || !images)
        return LCA_FAIL_MEMORY();
    memcpy(kept, text, length);
    *image = (lca_image){
        .target.is_ptx = true, .packed = kept, .packed_length = length, .length = length};
    *images = (lca_images){.items = image, .count = 1, .container_count = 1};
    kernels->images = images;
    lca_status status = lca_kernels_enable_traits(kernels);
    return status == LCA_OK ? lca_ptx_kernels_read(kept, length, image, kernels) : status;
}

lca_status paste_read_kernels(const char *text, lca_kernels **kernels)
{
    size_t length = strlen(text);
    lca_status status = lca_kernels_new("the paste", kernels);
    if (status == LCA_OK)
        status = lca_ptx_detect(text, length) ? read_ptx(text, length, *kernels)
                                              : lca_log_read(text, length, "the paste", *kernels);
    if (status == LCA_OK && !lca_kernels_count(*kernels))
        status = LCA_FAIL(LCA_ERR_INPUT, "the paste names no kernel; paste the whole file that "
                                         "nvcc -ptx writes, or all that nvcc -Xptxas -v prints");
    if (status != LCA_OK) {
        lca_kernels_free(*kernels);
        *kernels = NULL;
    }
    return status;
}
