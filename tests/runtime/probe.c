/* probe LIBRARY KERNEL loads a library, and prints the block size that the kernel's PTX fixes
 * (or "none" without PTX) and the digest of its code for an sm_90 GPU. The library gives the
 * kernel's address in kernel_stub, since nvcc hides kernels. */
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "runtime/own_code.h"

int main(int argc, char **argv)
{
    void *library = argc == 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
    const void *const *stub = library ? dlsym(library, "kernel_stub") : NULL;
    if (!stub || chdir("/") != 0) {
        fprintf(stderr, "usage: probe LIBRARY KERNEL: %s\n", argc == 3 ? dlerror() : "");
        return 2;
    }
    lca_kernel_origin origin = {*stub, argv[2], 90, 90};
    lca_code code;
    uint64_t digest = 0;
    if (lca_own_code_read(&origin, &code) == LCA_OK)
        printf("%u", (unsigned)code.traits.required_block[0]);
    else
        printf("none");
    lca_status status = lca_own_code_digest(&origin, &digest);
    printf(" %016" PRIx64 "\n", digest);
    return status != LCA_OK;
}
