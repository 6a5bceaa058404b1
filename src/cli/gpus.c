/* lcadvise gpus: the catalogue. */
#include "cli/commands.h"

#include <string.h>

#include "formats/device/json_write.h"
#include "render/layout.h"

static const command_syntax syntax = {
    .name = "gpus",
    .synopsis = "[TEXT] [--json]",
    .about = "List the GPUs that --gpu knows, or those whose name or architecture has TEXT.\n"
             "--gpu also takes any architecture, such as sm_86 or 8.6.\n",
    .takes = TAKES_JSON,
    .max_words = 1,
};

static void add_json_row(const lca_device *device, const char *alias, lca_text *out)
{
    lca_json_open(out, NULL, '{');
    lca_write_device_members(device, out);
    lca_json_string(out, "alias", alias);
    lca_text_add(out, "}\n");
}

int command_gpus(int argc, char **argv)
{
    command_arguments arguments;
    int status = STATUS_DONE;
    if (!read_arguments(&syntax, argc, argv, &arguments, &status))
        return status;
    const char *wanted = arguments.word_count ? arguments.words[0] : "";

    lca_text out = {0};
    lca_text cells = {0};
    lca_text_add(&cells, "--gpu\tName\tCC\tArch\tSMs\tThreads/SM\tSmem/SM\n");
    lca_device device = LCA_DEVICE_INIT;
    const char *alias = NULL;
    size_t matches = 0;
    for (size_t i = 0; lca_device_at(i, &device, &alias) == LCA_OK; i++) {
        lca_text names = {0};
        lca_text_add(&names, "%s\t%s\t%u.%u\tsm_%u", alias, device.name, device.cc / 10,
                     device.cc % 10, device.cc);
        if (strcasestr(lca_text_string(&names), wanted)) {
            matches++;
            lca_text_add(&cells, "%s\t%u\t%u\t%uK\n", lca_text_string(&names), device.sm_count,
                         device.max_threads_per_sm, device.smem_per_sm / 1024);
            if (arguments.json)
                add_json_row(&device, alias, &out);
        }
        out.failed |= names.failed;
        lca_text_free(&names);
    }
    if (!arguments.json && matches)
        lca_write_table(&cells, "llrlrrr", &out);
    lca_text_free(&cells);
    if (!matches && !out.failed)
        return complain("no GPU has '%.40s' in its name; lcadvise gpus lists them all", wanted);
    return print_text(&out, STATUS_DONE);
}
