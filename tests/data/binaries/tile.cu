// A tile kernel, for CUDA 13.3 and later.
#include <cuda_tile.h>

namespace ct = cuda::tiles;

__tile_global__ void copy_tile(int *in, int *out)
{
    auto at = int(ct::bid().x) * 256 + ct::iota<ct::tile<int, ct::shape<256>>>();
    ct::store(out + at, ct::load(in + at));
}
