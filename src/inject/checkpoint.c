#include "inject/checkpoint.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/array.h"
#include "base/digest.h"
#include "base/os.h"
#include "inject/driver.h"
#include "inject/quiet.h"

/* A pointer may lie just outside its array: at its end, or before it for counting from 1. */
enum { BEFORE_ARRAY = 4096 };
enum { MOST_TRACKED = 4096 };

typedef struct pointee {
    unsigned type; /* 0 if CUDA does not know the address. */
    unsigned is_managed;
    int gpu;
    uint64_t start; /* Of the allocation, or of the range that pieces are mapped into. */
    size_t bytes;
} pointee;

static pointee pointee_of(uint64_t address)
{
    pointee found = {0};
    int asked[] = {LCA_CU_MEMORY_TYPE, LCA_CU_IS_MANAGED, LCA_CU_POINTER_GPU, LCA_CU_RANGE_START,
                   LCA_CU_RANGE_SIZE};
    void *answers[] = {&found.type, &found.is_managed, &found.gpu, &found.start, &found.bytes};
    lca_cu_more.PointerGetAttributes(LCA_COUNT(asked), asked, answers, address);
    return found;
}

static int current_gpu(void)
{
    int gpu = 0;
    lca_cu.CtxGetDevice(&gpu);
    return gpu;
}

static bool is_on_gpu(const pointee *found)
{
    return found->type == LCA_CU_DEVICE_MEMORY && !found->is_managed;
}

static bool add_region(lca_checkpoint *checkpoint, uint64_t address, size_t bytes)
{
    for (size_t i = 0; i < checkpoint->count; i++)
        if (checkpoint->regions[i].address == address && checkpoint->regions[i].bytes == bytes)
            return true;
    if (LCA_GROW(checkpoint->regions, checkpoint->count, checkpoint->capacity) != LCA_OK)
        return false;
    checkpoint->regions[checkpoint->count++] =
        (lca_region_copy){.address = address, .bytes = bytes};
    return true;
}

/* An array may run on through many pieces that are mapped side by side. */
static bool add_allocation(lca_checkpoint *checkpoint, uint64_t address, const pointee *found)
{
    if (!is_on_gpu(found))
        return add_region(checkpoint, found->start, found->bytes);
    uint64_t low = address;
    uint64_t high = address;
    uint64_t piece = 0;
    size_t bytes = 0;
    while (high - found->start < found->bytes &&
           lca_cu_more.MemGetAddressRange(&piece, &bytes, high) == 0 && bytes)
        high = piece + bytes;
    while (low > found->start && lca_cu_more.MemGetAddressRange(&piece, &bytes, low - 1) == 0)
        low = piece;
    return high > address && add_region(checkpoint, low, high - low);
}

/* Some GPUs can write to whatever the process can, which no checkpoint covers. */
static bool reaches_all_of_host(void)
{
    int reaches = 0;
    lca_cu.DeviceGetAttribute(&reaches, LCA_CU_PAGEABLE_ACCESS, current_gpu());
    return reaches;
}

static bool is_host_address(uint64_t address)
{
    unsigned char is_resident = 0;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is only asked about. */
    return mincore((void *)(address & -(uint64_t)getpagesize()), 1, &is_resident) == 0;
}

/* Any aligned word of an argument may be a pointer. */
static bool add_word(lca_checkpoint *checkpoint, uint64_t word)
{
    pointee found = pointee_of(word);
    checkpoint->reaches_host |= found.type && !is_on_gpu(&found);
    if (is_on_gpu(&found) && found.gpu != current_gpu())
        return false;
    if (found.type ? !add_allocation(checkpoint, word, &found)
                   : is_host_address(word) && reaches_all_of_host())
        return false;
    const uint64_t nearby[] = {word - 1, word + BEFORE_ARRAY};
    for (size_t i = 0; i < LCA_COUNT(nearby); i++) {
        found = pointee_of(nearby[i]);
        /* A texture's array may be the neighbour, and no pointer leads into one. */
        if (is_on_gpu(&found) && found.gpu == current_gpu() &&
            lca_cu_more.MemGetAddressRange(&(uint64_t){0}, &(size_t){0}, nearby[i]) == 0 &&
            !add_allocation(checkpoint, nearby[i], &found))
            return false;
    }
    return true;
}

static bool add_arguments(lca_checkpoint *checkpoint, const lca_sighting *seen)
{
    const void *room[MOST_PARAMETERS];
    const void *const *arguments = lca_sighting_arguments(seen, room);
    bool added = arguments != NULL;
    uint64_t word = 0;
    for (size_t i = 0; added && i < seen->watched->parameter_count; i++)
        for (size_t at = 0; added && at + sizeof word <= seen->watched->parameters[i].size;
             at += sizeof word) {
            memcpy(&word, (const char *)arguments[i] + at, sizeof word);
            added = add_word(checkpoint, word);
        }
    return added;
}

/* One that the compiler found no use for is not there. */
static bool add_variables(lca_checkpoint *checkpoint, const lca_sighting *seen)
{
    const lca_text *names = &seen->watched->variables;
    void *module = NULL;
    bool added = lca_cu.FuncGetModule(&module, seen->function) == 0;
    for (size_t at = 0; added && at < names->length; at += strlen(names->bytes + at) + 1) {
        uint64_t address = 0;
        size_t bytes = 0;
        if (lca_cu_more.ModuleGetGlobal(&address, &bytes, module, names->bytes + at) != 0)
            continue;
        checkpoint->reaches_host |= pointee_of(address).is_managed;
        added = add_region(checkpoint, address, bytes);
    }
    return added;
}

/* ---- All of the program's allocations ---- */

static struct {
    lca_mutex lock;
    uint64_t addresses[MOST_TRACKED];
    size_t count;
    bool has_lost_any;
} tracked = {.lock = LCA_MUTEX_INIT};

/* What has been freed is dropped only when room is needed. */
void lca_checkpoint_track(uint64_t address)
{
    lca_lock(&tracked.lock);
    bool is_full = tracked.count == MOST_TRACKED;
    for (size_t i = tracked.count; !tracked.has_lost_any && i--;)
        if (tracked.addresses[i] == address || (is_full && !pointee_of(tracked.addresses[i]).type))
            tracked.addresses[i] = tracked.addresses[--tracked.count];
    tracked.has_lost_any |= tracked.count == MOST_TRACKED;
    if (!tracked.has_lost_any)
        tracked.addresses[tracked.count++] = address;
    lca_unlock(&tracked.lock);
}

/* Other threads are held back, so none has the lock. */
static bool add_tracked(lca_checkpoint *checkpoint)
{
    bool has_company = lca_host_has_company();
    bool added = !tracked.has_lost_any;
    for (size_t i = 0; added && i < tracked.count; i++) {
        pointee found = pointee_of(tracked.addresses[i]);
        if (is_on_gpu(&found) ? found.gpu == current_gpu() : found.type && !has_company)
            added = add_allocation(checkpoint, tracked.addresses[i], &found);
    }
    return added;
}

/* ---- Saving and restoring ---- */

lca_trial_outcome lca_checkpoint_save(lca_checkpoint *checkpoint, lca_bench *bench,
                                      const lca_sighting *seen)
{
    const lca_proof *proof = &seen->watched->code.proof;
    bool may_write_anywhere = !proof->is_proved || proof->hazards & PROOF_FOLLOWS_POINTERS;
    *checkpoint =
        (lca_checkpoint){.bench = bench, .cached_bytes = seen->watched->device.l2_bytes / 2};
    if (!add_arguments(checkpoint, seen) || !add_variables(checkpoint, seen) ||
        (may_write_anywhere && !add_tracked(checkpoint)))
        return TRIAL_NO_ROOM;
    if (checkpoint->reaches_host && lca_host_has_company())
        return TRIAL_SHARED;
    for (size_t i = 0; i < checkpoint->count; i++) {
        lca_region_copy *region = &checkpoint->regions[i];
        region->digest = lca_bench_digest(bench, region->address, region->bytes);
        if (lca_cu_more.MemAlloc(&region->copy, region->bytes) != 0)
            return TRIAL_NO_ROOM;
        lca_bench_copy(bench, region->copy, region->address, region->bytes);
    }
    lca_bench_finish(bench);
    return bench->error ? TRIAL_NO_ROOM : TRIAL_UNDER_WAY;
}

void lca_checkpoint_free(lca_checkpoint *checkpoint)
{
    for (size_t i = 0; i < checkpoint->count; i++)
        if (checkpoint->regions[i].copy)
            lca_cu_more.MemFree(checkpoint->regions[i].copy);
    free(checkpoint->regions);
}

uint64_t lca_checkpoint_compare(lca_checkpoint *checkpoint)
{
    uint64_t changes = 0;
    for (size_t i = 0; i < checkpoint->count; i++) {
        lca_region_copy *region = &checkpoint->regions[i];
        uint64_t digest = lca_bench_digest(checkpoint->bench, region->address, region->bytes);
        if (digest != region->digest) {
            region->changes = true;
            changes = lca_digest_word(changes + i, digest);
        }
    }
    return changes;
}

void lca_checkpoint_restore(lca_checkpoint *checkpoint)
{
    size_t changed = 0;
    for (size_t i = 0; i < checkpoint->count; i++) {
        const lca_region_copy *region = &checkpoint->regions[i];
        if (region->changes) {
            lca_bench_copy(checkpoint->bench, region->address, region->copy, region->bytes);
            changed += region->bytes;
        }
    }
    /* After a copy half of L2 is clean, and a replay would have less to write back than it has
     * after the program's own kernels. Those leave little of a large array there for the next, so
     * its copy is written instead: its own tail would favour launches that start at that end. */
    for (size_t i = 0; i < checkpoint->count; i++) {
        const lca_region_copy *region = &checkpoint->regions[i];
        if (region->changes)
            lca_bench_rewrite(checkpoint->bench,
                              changed > checkpoint->cached_bytes ? region->copy : region->address,
                              region->bytes);
    }
}
