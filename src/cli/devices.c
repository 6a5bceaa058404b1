/* lcadvise devices: what a GPU has, and what that means for a launch. */
#include "cli/commands.h"

#include <inttypes.h>

#include "base/file.h"
#include "cli/live.h"
#include "formats/device/json_write.h"
#include "formats/device/list.h"
#include "formats/options/number.h"
#include "render/layout.h"

static const command_syntax syntax = {
    .name = "devices",
    .synopsis = "[--device FILE|-] [--index N] [--json]",
    .about = "Describe each GPU of this machine, or of a dump such as deviceQuery's: its\n"
             "facts, and what they mean for a launch. With --json, each line is a device file.\n",
    .closing = "Capture on the cluster, advise on the laptop:\n"
               "  lcadvise devices --json > cluster.json\n"
               "  lcadvise --device cluster.json --regs 32 --smem 4096\n",
    .takes = TAKES_DUMP | TAKES_JSON,
};

static const char *const headings[LCA_SHOWN_FACTS] = {[LCA_FACT_CC] = "General",
                                                      [LCA_FACT_GLOBAL_MEMORY] = "Memory",
                                                      [LCA_FACT_SM_COUNT] = "Multiprocessors",
                                                      [LCA_FACT_THREADS_PER_BLOCK] = "Blocks",
                                                      [LCA_FACT_SM_CLOCK] = "Timing"};

static void write_bytes(uint64_t bytes, lca_text *out)
{
    static const char *const units[] = {"KB", "MB", "GB"};
    lca_text_add(out, "%" PRIu64 " bytes", bytes);
    for (size_t power = LCA_COUNT(units); power; power--)
        if (bytes >> 10 * power) {
            double scaled = (double)bytes / (double)(UINT64_C(1) << 10 * power);
            lca_text_add(out, " (%s %s)", lca_decimal(scaled, 2).text, units[power - 1]);
            return;
        }
}

static void write_value(const lca_gpu *gpu, lca_fact_id id, lca_text *out)
{
    const uint64_t *numbers = gpu->values[id].numbers;
    lca_fact_kind kind = lca_facts[id].kind;
    if (lca_fact_is_text(id))
        lca_text_add(out, "%s", lca_gpu_text(gpu, id));
    else if (kind == LCA_KIND_CC)
        lca_text_add(out, "%" PRIu64 ".%" PRIu64, *numbers / 10, *numbers % 10);
    else if (kind == LCA_KIND_FLAG)
        lca_text_add(out, "%s", *numbers ? "yes" : "no");
    else if (kind == LCA_KIND_BYTES)
        write_bytes(*numbers, out);
    else if (kind == LCA_KIND_KHZ)
        lca_text_add(out, "%s MHz", lca_decimal((double)*numbers / 1000, 1).text);
    else if (kind == LCA_KIND_SIDES)
        lca_text_add(out, "%" PRIu64 " x %" PRIu64 " x %" PRIu64, numbers[0], numbers[1],
                     numbers[2]);
    else
        lca_text_add(out, "%" PRIu64 "%s", *numbers,
                     id == LCA_FACT_BUS_WIDTH   ? " bits"
                     : id == LCA_FACT_BANDWIDTH ? " GB/s"
                                                : "");
}

static void write_facts(const lca_gpu *gpu, const char *teller, lca_text *out)
{
    const char *heading = NULL;
    bool any_filled = false;
    for (lca_fact_id id = LCA_FACT_CC; id < LCA_SHOWN_FACTS; id++) {
        heading = headings[id] ? headings[id] : heading;
        if (!lca_gpu_has(gpu, id) && id != LCA_FACT_SM_COUNT)
            continue;
        if (heading)
            lca_text_add(out, "\n%s\n", heading);
        heading = NULL;
        bool is_filled = gpu->origins[id] == LCA_ORIGIN_ARCHITECTURE;
        any_filled |= is_filled;
        lca_text_add(out, "  %-34s", lca_facts[id].title);
        if (lca_gpu_has(gpu, id))
            write_value(gpu, id, out);
        else
            lca_text_add(out, "not given; advice takes it from --sms");
        lca_text_add(out, "%s\n", is_filled ? " *" : "");
    }
    if (any_filled)
        lca_text_add(out, "\n  * filled from the architecture or the name; the %s gave the rest\n",
                     teller);
}

/* How many blocks of each size fit, and what each may use without lowering that number. */
static lca_status write_budgets(const lca_device *device, lca_text *out)
{
    lca_text cells = {0};
    lca_text_add(&cells, "  Block\tPer SM\tAt once\tOccupancy\tRegs/thread\tShared bytes\n");
    lca_kernel kernel = LCA_KERNEL_INIT;
    lca_problem problem = LCA_PROBLEM_INIT;
    lca_status status = LCA_OK;
    for (uint32_t threads = 32; status == LCA_OK && threads <= 1024; threads *= 2) {
        problem.block[0] = threads;
        lca_occupancy fit = LCA_OCCUPANCY_INIT;
        lca_budget budget = LCA_BUDGET_INIT;
        status = lca_occupancy_compute(device, &kernel, &problem, &fit);
        if (status != LCA_OK || !fit.blocks_per_sm ||
            lca_budget_compute(device, &kernel, &problem, fit.blocks_per_sm, &budget) != LCA_OK)
            continue;
        lca_text_add(&cells, "  %u\t%u\t", threads, fit.blocks_per_sm);
        if (device->sm_count)
            lca_text_add(&cells, "%" PRIu64, (uint64_t)fit.blocks_per_sm * device->sm_count);
        lca_text_add(&cells, "\t%s\t%u\t%" PRIu64 "\n", lca_percent(fit.fraction, 0).text,
                     budget.max_regs, budget.max_dynamic_smem);
    }
    lca_text_add(
        out, "\n  Blocks of each size that are resident, and the most that each may then use:\n");
    lca_write_table(&cells, "rrrrrr", out);
    return status;
}

static void write_at_once(const char *what, uint32_t per_sm, uint32_t sm_count, lca_text *out)
{
    if (per_sm && sm_count)
        lca_text_add(out, "  %-34s%" PRIu64 " (%s x %u)\n", what, (uint64_t)per_sm * sm_count,
                     lca_counted(sm_count, "SM").text, per_sm);
    else if (per_sm)
        lca_text_add(out, "  %-34s%u on each SM\n", what, per_sm);
}

static lca_status write_meaning(const lca_device *device, lca_text *out)
{
    lca_text_add(out, "\nFor a launch\n");
    write_at_once("Threads resident at once", device->max_threads_per_sm, device->sm_count, out);
    write_at_once("Blocks resident at once, at most", device->max_blocks_per_sm, device->sm_count,
                  out);
    if (device->cc)
        return write_budgets(device, out);
    lca_text_add(out, "  With no architecture, only the limits above bind: use --textbook.\n");
    return LCA_OK;
}

static lca_status write_devices(const command_arguments *arguments, const lca_devices *devices,
                                lca_text *out)
{
    uint64_t first = 0;
    size_t end = devices->count;
    lca_status status = LCA_OK;
    if (arguments->index) {
        status = lca_number_read("index", arguments->index, (lca_range){.most = end - 1}, &first);
        end = (size_t)first + 1;
    }
    for (size_t i = 0; status == LCA_OK && i < devices->note_count; i++)
        complain("warning: %s", devices->notes[i].message);
    for (size_t i = first; status == LCA_OK && i < end; i++) {
        const lca_gpu *gpu = &devices->gpus[i];
        if (arguments->json) {
            lca_write_device_file(gpu, out);
            continue;
        }
        lca_text_add(out, "%sDevice %zu%s%s\n", out->length ? "\n" : "", i,
                     gpu->device.name[0] ? ": " : "", gpu->device.name);
        write_facts(gpu, arguments->device_path ? "input" : "driver", out);
        status = write_meaning(&gpu->device, out);
    }
    return status;
}

static lca_status write_file(const command_arguments *arguments, const char *path, lca_text *out)
{
    lca_devices *devices = NULL;
    lca_file file;
    lca_status status = lca_file_read(path, LCA_DEVICES_MAX_BYTES, &file);
    if (status == LCA_OK)
        status = lca_devices_parse(file.bytes, file.length, file.name, &devices);
    if (status == LCA_OK)
        status = write_devices(arguments, devices, out);
    lca_devices_free(devices);
    lca_file_close(&file);
    return status;
}

static lca_status write_live(const command_arguments *arguments, lca_text *out)
{
    lca_devices *devices = NULL;
    lca_status status = live_devices(&devices);
    if (status == LCA_ERR_CUDA)
        return LCA_FAIL(status, "%s; read a dump with --device FILE, or see lcadvise gpus",
                        lca_error());
    if (status == LCA_OK)
        status = write_devices(arguments, devices, out);
    lca_devices_free(devices);
    return status;
}

int command_devices(int argc, char **argv)
{
    command_arguments arguments;
    int exit_status = STATUS_DONE;
    if (!read_arguments(&syntax, argc, argv, &arguments, &exit_status))
        return exit_status;
    lca_text out = {0};
    lca_status status = arguments.named_device_count ? LCA_OK : write_live(&arguments, &out);
    for (size_t i = 0; status == LCA_OK && i < arguments.named_device_count; i++)
        status = write_file(&arguments, arguments.named_devices[i].text, &out);
    if (status == LCA_OK)
        return print_text(&out, STATUS_DONE);
    lca_text_free(&out);
    return complain_of_error();
}
