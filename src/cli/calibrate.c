/* lcadvise calibrate: a device file with the timing that this machine's GPU shows. */
#include "cli/commands.h"

#include "cli/live.h"
#include "cli/probes.h"
#include "cli/save.h"
#include "formats/device/json_write.h"
#include "formats/device/list.h"
#include "formats/options/number.h"

enum { INDEX, OUTPUT };

static const lca_option own_options[] = {
    [INDEX] = {"index", "N", "which GPU to measure; the first is 0"},
    [OUTPUT] = {"output", "FILE", "write it here instead of to standard output"},
};

static const command_syntax syntax = {
    .name = "calibrate",
    .synopsis = "[--index N] [-o FILE]",
    .about = "Measure the clock, latencies, lanes, L1 size and block start rate of this\n"
             "machine's GPU, and write a device file with them. Advice for that file uses\n"
             "them in place of its architecture's. It takes seconds, and needs an idle GPU.\n",
    .closing = "Example:\n"
               "  lcadvise calibrate -o gpu.json\n"
               "  lcadvise devices --device gpu.json\n"
               "  lcadvise --device gpu.json --regs 32 --size 1e6\n",
    .takes = TAKES_JSON,
    .options = own_options,
    .option_count = LCA_COUNT(own_options),
};

static lca_status calibrate(lca_devices *devices, const char *index, lca_text *out)
{
    uint64_t ordinal = 0;
    lca_status status = LCA_OK;
    if (index)
        status = lca_number_read("index", index, (lca_range){.most = devices->count - 1}, &ordinal);
    lca_gpu *gpu = &devices->gpus[status == LCA_OK ? ordinal : 0];
    if (status == LCA_OK)
        status = probe_timing((int)ordinal, &gpu->device);
    if (status != LCA_OK)
        return status;
    lca_gpu_take_fields(gpu, &gpu->device, LCA_ORIGIN_STATED);
    lca_write_device_file(gpu, out);
    return LCA_OK;
}

int command_calibrate(int argc, char **argv)
{
    command_arguments arguments;
    int exit_status = STATUS_DONE;
    if (!read_arguments(&syntax, argc, argv, &arguments, &exit_status))
        return exit_status;
    lca_text out = {0};
    lca_devices *devices = NULL;
    lca_status status = live_devices(&devices);
    if (status == LCA_ERR_CUDA)
        return complain("%s; run this on the machine that has the GPU", lca_error());
    if (status == LCA_OK)
        status = calibrate(devices, arguments.own[INDEX], &out);
    lca_devices_free(devices);
    if (status == LCA_OK)
        return save_text(arguments.own[OUTPUT], &out, STATUS_DONE);
    lca_text_free(&out);
    return complain_of_error();
}
