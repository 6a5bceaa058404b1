/* The sectors of memory that one warp touches with one instruction, counted lane by lane.
 * lca_footprint_of() is the same count for ranking, where every warp is taken for a box. */
#ifndef LCA_MODEL_SECTORS_H
#define LCA_MODEL_SECTORS_H

#include "model/workload.h"

/* Thread (x, y, z) touches `width` bytes at x stride[0] + y stride[1] + z stride[2], in
 * an array that begins on a line, as those of cudaMalloc() do. */
typedef struct lca_pattern {
    uint32_t width; /* At most a sector. */
    int64_t stride[3];
    bool is_far[3]; /* The stride only stands for some long one, of whole lines. */
} lca_pattern;

/* That of one of the kernel's accesses, with strides that are parameters settled as the model
 * settles them for these extents. False if its addresses are not known. */
bool lca_pattern_of(const lca_inputs *inputs, const uint64_t extents[3], const lca_access *access,
                    lca_pattern *pattern);

/* Those of the first warp's lanes. */
void lca_pattern_addresses(const lca_pattern *pattern, const uint32_t block[3],
                           int64_t address[LCA_WARP]);

/* The numbers from `first` to `last`. */
typedef struct lca_run {
    int64_t first, last;
} lca_run;

/* In rising order, with a gap between each and the next. */
typedef struct lca_run_list {
    lca_run items[LCA_WARP];
    uint32_t count;
    uint32_t total; /* Of the numbers in them. */
} lca_run_list;

typedef struct lca_touched {
    uint32_t width;            /* Of each lane's element. */
    uint32_t lanes;            /* A bit for each lane that has work... */
    int64_t address[LCA_WARP]; /* ...and its first byte. */
    lca_run_list bytes, sectors, lines;
} lca_touched;

/* For the first warp of a block whose first `inside` threads along each axis have work. */
void lca_touched_by_warp(uint32_t width, const int64_t address[LCA_WARP], const uint32_t block[3],
                         const uint32_t inside[3], lca_touched *touched);

/* Of the bytes that move, the part that the warp asked for. */
static inline double lca_share_used(const lca_touched *touched)
{
    return (double)touched->bytes.total / touched->sectors.total / LCA_SECTOR;
}

/* The number of the sector or line that holds a byte, which may lie before the array. */
static inline int64_t lca_granule_of(int64_t byte, int64_t granule)
{
    return byte / granule - (byte % granule < 0);
}

#endif
