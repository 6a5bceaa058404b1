/* show_traits FILE.ptx [KERNEL] prints the traits of each kernel, or of one.
 * A stride of n is a multiple of a run-time value, and ? is unknown. */
#include <stdio.h>

#include "base/file.h"
#include "describe.h"
#include "ptx/profile/read.h"

static lca_status show(const ptx_module *module, const ptx_function *kernel)
{
    lca_code code;
    lca_status status = lca_ptx_read_code(module, kernel, &code);
    if (status != LCA_OK)
        return status;
    lca_text text = {0};
    describe_code(&text, &code);
    printf("%.*s: %s", (int)kernel->name.length, kernel->name.at, lca_text_string(&text));
    status = lca_text_status(&text);
    lca_text_free(&text);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 3) {
        fputs("usage: show_traits FILE.ptx [KERNEL]\n", stderr);
        return 2;
    }
    lca_file file;
    ptx_module module = {0};
    lca_status status = lca_file_read(argv[1], LCA_LARGEST_BINARY, &file);
    if (status == LCA_OK)
        status = lca_ptx_module_read(file.bytes, file.length, file.name, &module);
    if (status == LCA_OK && argc == 3 && !lca_ptx_function(&module, span_of(argv[2])))
        status = LCA_FAIL(LCA_ERR_NOT_FOUND, "%s has no kernel named %s", file.name, argv[2]);
    for (uint32_t i = 0; status == LCA_OK && i < module.function_count; i++)
        if (module.functions[i].is_kernel &&
            (argc == 2 || span_is(module.functions[i].name, argv[2])))
            status = show(&module, &module.functions[i]);
    if (status != LCA_OK)
        fprintf(stderr, "show_traits: %s\n", lca_error());
    lca_ptx_module_free(&module);
    lca_file_close(&file);
    return status == LCA_OK ? 0 : 2;
}
