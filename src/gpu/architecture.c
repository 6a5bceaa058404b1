#include "gpu/architecture.h"

#include "base/sized.h"

#define ARCHITECTURE(cc, family, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, ...)                 \
    {family, cc, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, {__VA_ARGS__}},

static const lca_architecture architectures[] = {
#include "gpu/architectures.def"
};

const lca_architecture *lca_architecture_near(uint32_t cc)
{
    size_t row = LCA_COUNT(architectures) - 1;
    while (row && architectures[row].cc > cc)
        row--;
    return &architectures[row];
}

const lca_architecture *lca_architecture_at(size_t index)
{
    return index < LCA_COUNT(architectures) ? &architectures[index] : NULL;
}

static void fill(uint32_t *limit, uint32_t value)
{
    if (!*limit)
        *limit = value;
}

void lca_architecture_fill(lca_device *device)
{
    if (!device->cc)
        return;
    const lca_architecture *row = lca_architecture_near(device->cc);
    uint32_t block_threads = row->cc < 20 ? 512 : 1024;
    fill(&device->max_threads_per_block, block_threads);
    fill(&device->max_block[0], block_threads);
    fill(&device->max_block[1], block_threads);
    fill(&device->max_block[2], 64);
    fill(&device->max_grid[0], row->max_grid_x);
    fill(&device->max_grid[1], 65535);
    fill(&device->max_grid[2], row->cc < 20 ? 1 : 65535);
    fill(&device->max_threads_per_sm, row->max_threads_per_sm);
    fill(&device->max_blocks_per_sm, row->max_blocks_per_sm);
    fill(&device->regs_per_sm, row->regs_per_sm);
    fill(&device->regs_per_block, row->regs_per_block);
    fill(&device->max_regs_per_thread, row->max_regs_per_thread);
    fill(&device->reg_alloc_unit, row->reg_alloc_unit);
    fill(&device->warp_alloc_granularity, row->warp_alloc_granularity);
    fill(&device->smem_per_sm, row->smem_per_sm);
    fill(&device->smem_per_block, row->smem_per_block);
    fill(&device->smem_per_block_optin, row->smem_per_block_optin > row->smem_per_block
                                            ? row->smem_per_block_optin
                                            : device->smem_per_block);
    fill(&device->smem_reserved_per_block, row->smem_reserved_per_block);
    fill(&device->smem_alloc_unit, row->smem_alloc_unit);
    /* These two change from chip to chip, so a neighbour's would be a guess. */
    if (row->cc == device->cc) {
        fill(&device->barriers_per_sm, row->barriers_per_sm);
        fill(&device->cores_per_sm, row->cores_per_sm);
    }
}

void lca_architecture_fill_timing(lca_device *device)
{
    static const struct {
        uint16_t cc, mhz, starts, l1_kb, fp64, special, alu, shared, l1, l2, dram;
    } rows[] = {
#define TIMING(...) {__VA_ARGS__},
#include "gpu/timings.def"
    };
    size_t row = LCA_COUNT(rows) - 1;
    while (row && rows[row].cc > (device->cc ? device->cc : 90))
        row--;
    fill(&device->sm_clock_mhz, rows[row].mhz);
    fill(&device->block_starts_per_us, rows[row].starts);
    fill(&device->l1_bytes, rows[row].l1_kb * 1024U);
    fill(&device->fp64_lanes, rows[row].fp64);
    fill(&device->special_lanes, rows[row].special);
    fill(&device->alu_cycles, rows[row].alu);
    fill(&device->shared_cycles, rows[row].shared);
    fill(&device->l1_cycles, rows[row].l1);
    fill(&device->l2_cycles, rows[row].l2);
    fill(&device->dram_cycles, rows[row].dram);
}

lca_status lca_device_complete(lca_device *device)
{
    lca_device ours;
    lca_status status = LCA_IMPORT(lca_device, &ours, device);
    if (status != LCA_OK)
        return status;
    lca_architecture_fill(&ours);
    return LCA_EXPORT(lca_device, device, &ours);
}
