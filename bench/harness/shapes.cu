// The launches that a sweep tries.
#include "harness.h"

#include <set>

size_t dynamic_smem(const Case &kernel, dim3 block)
{
    size_t rows = kernel.dims == 2 ? block.y + kernel.halo : 1;
    return kernel.smem_per_thread * (block.x + kernel.halo) * rows;
}

Shape covering(const Case &kernel, dim3 size, dim3 block)
{
    dim3 grid((size.x + block.x - 1) / block.x, (size.y + block.y - 1) / block.y,
              (size.z + block.z - 1) / block.z);
    if (kernel.mapping == BLOCK_PER_ROW)
        grid = dim3(size.y);
    return {grid, block, dynamic_smem(kernel, block)};
}

void allow_large_smem(const Case &kernel)
{
    size_t most = dynamic_smem(kernel, dim3(1024));
    if (most > 48 * 1024)
        OK(cudaFuncSetAttribute(kernel.fn, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)most));
}

Recommendation recommend(const Case &kernel)
{
    auto smem = [&](int threads) {
        return dynamic_smem(kernel, kernel.dims == 2 ? dim3(32, threads / 32) : dim3(threads));
    };
    Recommendation r;
    OK(cudaOccupancyMaxPotentialBlockSizeVariableSMem(&r.grid, &r.block, kernel.fn, smem));
    return r;
}

static std::vector<dim3> all_blocks(const Case &kernel, int max_threads)
{
    std::vector<dim3> blocks;
    if (kernel.dims == 1 || kernel.mapping == BLOCK_PER_ROW) {
        for (int threads = 32; threads <= max_threads; threads += 32)
            if (!kernel.pow2 || !(threads & (threads - 1)))
                blocks.push_back(dim3(threads));
        return blocks;
    }
    std::vector<int> xs = {1, 2, 4, 8, 16, 32, 64, 96, 128, 192, 256, 384, 512, 768, 1024};
    std::vector<int> ys = {1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 16, 18, 20, 24, 28, 32, 64, 128};
    std::vector<int> zs = {1};
    if (kernel.dims == 3) {
        xs = {4, 8, 16, 32, 64, 128, 256, 512, 1024};
        ys = {1, 2, 3, 4, 6, 8, 12, 16, 20, 24, 28, 32};
        zs = {1, 2, 4, 8, 16};
    }
    for (int x : xs)
        for (int y : ys)
            for (int z : zs)
                if (x * y * z % 32 == 0 && x * y * z <= max_threads)
                    blocks.push_back(dim3(x, y, z));
    return blocks;
}

// The grids narrower than `cover` that are worth trying for a grid-stride loop.
static void add_narrower_grids(const Case &kernel, Shape cover, int sms, std::vector<Shape> &shapes)
{
    int resident;
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel.fn, cover.block.x,
                                                     cover.smem));
    std::set<int> per_sm = {1, 2, resident / 4, resident / 2, resident * 3 / 4};
    for (int waves = 1; waves <= 128; waves *= 2)
        per_sm.insert(resident * waves);
    for (int blocks : per_sm)
        if (blocks && (unsigned)(blocks * sms) < cover.grid.x)
            shapes.push_back({dim3(blocks * sms), cover.block, cover.smem});
}

std::vector<Shape> all_shapes(const Case &kernel, dim3 size, int sms)
{
    cudaFuncAttributes attributes;
    OK(cudaFuncGetAttributes(&attributes, kernel.fn));
    std::vector<Shape> shapes;
    for (dim3 block : all_blocks(kernel, attributes.maxThreadsPerBlock)) {
        Shape cover = covering(kernel, size, block);
        if (kernel.mapping == GRID_STRIDE && block.x > 256 && block.x % 128)
            continue;
        shapes.push_back(cover);
        if (kernel.mapping == GRID_STRIDE)
            add_narrower_grids(kernel, cover, sms, shapes);
    }
    return shapes;
}
