#include "formats/triton.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/arithmetic.h"
#include "base/decode.h"
#include "base/file.h"
#include "binary/images.h"
#include "formats/json.h"

enum {
    DEEPEST = 4, /* PyTorch keeps a kernel in torchinductor_USER/triton/0/HASH. */
    MOST_ENTRIES = 1000000,
    MOST_WARPS = 1024
};

typedef struct walk {
    lca_kernels *kernels;
    char path[PATH_MAX];
    size_t entries;
    size_t unread_count;
    char first_unread[1024];
} walk;

static bool is_count(const json_t *value, json_int_t least, json_int_t most)
{
    return json_is_integer(value) && json_integer_value(value) >= least &&
           json_integer_value(value) <= most;
}

static lca_status read_launch(const json_t *root, const char *source_name, lca_problem *launch)
{
    const json_t *warps = json_object_get(root, "num_warps");
    const json_t *shared = json_object_get(root, "shared");
    const json_t *blocks = json_object_get(root, "num_ctas");
    if (!warps && !shared)
        return LCA_ERR_NOT_FOUND;
    if (!is_count(warps, 1, MOST_WARPS) || !is_count(shared, 0, INT32_MAX) ||
        (blocks && !is_count(blocks, 1, UINT8_MAX)))
        return LCA_FAIL(LCA_ERR_INPUT,
                        "%s: \"num_warps\", \"shared\" or \"num_ctas\" is missing or no count; "
                        "compile the kernel again",
                        source_name);
    *launch = (lca_problem)LCA_PROBLEM_INIT;
    launch->block[0] = 32 * (uint32_t)json_integer_value(warps);
    launch->block[1] = launch->block[2] = 1;
    launch->dynamic_smem = (uint64_t)json_integer_value(shared);
    launch->cluster = json_integer_value(blocks) > 1 ? (uint32_t)json_integer_value(blocks) : 0;
    if (launch->cluster > 8)
        launch->flags |= LCA_NONPORTABLE_CLUSTER;
    if (json_is_true(json_object_get(root, "launch_cooperative_grid")))
        launch->flags |= LCA_COOPERATIVE;
    return LCA_OK;
}

lca_status lca_triton_launch_parse(const void *bytes, size_t length, const char *source_name,
                                   lca_problem *launch)
{
    lca_text text;
    lca_status status = lca_text_decode(bytes, length, source_name, &text);
    if (status != LCA_OK)
        return status;
    json_error_t error;
    bool lacks_memory = false;
    json_t *root = lca_json_parse(lca_text_string(&text), &error, &lacks_memory);
    status = root ? read_launch(root, source_name, launch)
             : lacks_memory
                 ? LCA_FAIL_MEMORY()
                 : LCA_FAIL(LCA_ERR_INPUT,
                            "%s:%d: this is not valid JSON (%s); compile the kernel again",
                            source_name, error.line, error.text);
    json_decref(root);
    lca_text_free(&text);
    return status;
}

static lca_status add_launched(lca_kernels *kernels, const lca_listed *found, lca_problem launch,
                               const char *unit)
{
    /* Warp specialisation adds warps that older caches leave out of num_warps. */
    if (found->kernel.required_block[0])
        memcpy(launch.block, found->kernel.required_block, sizeof launch.block);
    if (found->kernel.required_cluster[0])
        launch.cluster = 0;
    lca_problem *kept = lca_kernels_allocate(kernels, sizeof *kept);
    const char *kept_unit = lca_kernels_keep(kernels, unit, strlen(unit));
    lca_listed *item = NULL;
    lca_status status =
        kept && kept_unit ? lca_kernels_add(kernels, &found->kernel, &item) : LCA_FAIL_MEMORY();
    if (status == LCA_OK) {
        *kept = launch;
        item->launch = kept;
        item->unit = kept_unit;
    }
    return status;
}

static lca_status read_kernel(walk *in, size_t stem_length)
{
    char path[PATH_MAX + sizeof ".json"];
    snprintf(path, sizeof path, "%.*s.json", (int)stem_length, in->path);
    lca_file file;
    lca_problem launch;
    lca_status status = lca_file_read(path, LCA_MIB, &file);
    if (status == LCA_OK)
        status = lca_triton_launch_parse(file.bytes, file.length, path, &launch);
    lca_file_close(&file);
    if (status == LCA_ERR_NOT_FOUND)
        return LCA_FAIL(LCA_ERR_INPUT,
                        "%s: Triton's JSON is not beside it; name the cubin itself, with "
                        "--dynamic-smem",
                        in->path);
    lca_kernels *found = NULL;
    if (status == LCA_OK && (status = lca_file_read(in->path, LCA_LARGEST_IMAGE, &file)) == LCA_OK)
        status = lca_kernels_parse(file.bytes, file.length, in->path, &found);
    for (size_t i = 0; status == LCA_OK && i < found->count; i++)
        status = add_launched(in->kernels, &found->items[i], launch,
                              in->path + strlen(in->kernels->source_name) + 1);
    lca_kernels_free(found);
    lca_file_close(&file);
    return status;
}

/* One damaged entry, as a killed compiler leaves, need not hide the rest. */
static lca_status leave_out(walk *in, lca_status status)
{
    if (status == LCA_OK || status == LCA_ERR_MEMORY)
        return status;
    if (!in->unread_count++)
        snprintf(in->first_unread, sizeof in->first_unread, "%s", lca_error());
    return LCA_OK;
}

static int is_shown(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* Unlike alphasort(), this does not follow the locale. */
static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static lca_status read_path(walk *in, size_t length, unsigned depth)
{
    size_t stem = length - lca_least(length, strlen(".cubin"));
    if (depth && strcmp(in->path + stem, ".cubin") == 0)
        return leave_out(in, read_kernel(in, stem));
    struct dirent **entries = NULL;
    int count = depth <= DEEPEST ? scandir(in->path, &entries, is_shown, by_name) : 0;
    if (count < 0 && errno == ENOMEM)
        return LCA_FAIL_MEMORY();
    if (count < 0 && errno != ENOTDIR)
        return leave_out(in, LCA_FAIL(LCA_ERR_SYSTEM,
                                      "%s: cannot list it; check the path and its permissions",
                                      in->path));
    lca_status status = LCA_OK;
    for (int i = 0; i < count; i++) {
        size_t longer = length + (size_t)snprintf(in->path + length, PATH_MAX - length, "/%s",
                                                  entries[i]->d_name);
        if (status == LCA_OK && (++in->entries > MOST_ENTRIES || longer >= PATH_MAX))
            status = LCA_FAIL(LCA_ERR_INPUT,
                              "%s: too many files or too long a path; name a folder within it",
                              in->kernels->source_name);
        if (status == LCA_OK)
            status = read_path(in, longer, depth + 1);
        free(entries[i]);
    }
    free(entries);
    return status;
}

lca_status lca_triton_cache_read(const char *folder, lca_kernels **kernels)
{
    walk in = {0};
    snprintf(in.path, sizeof in.path, "%s", folder);
    lca_status status = lca_kernels_new(in.path, &in.kernels);
    if (status == LCA_OK)
        status = read_path(&in, strlen(in.path), 0);
    if (status == LCA_OK && in.unread_count)
        status =
            lca_kernels_warn(in.kernels, "unread_code", "%zu of the cubins %s left out: %s",
                             in.unread_count, in.unread_count == 1 ? "is" : "are", in.first_unread);
    if (status == LCA_OK && !in.kernels->count)
        status = in.unread_count
                     ? LCA_FAIL(LCA_ERR_INPUT, "%s", in.first_unread)
                     : LCA_FAIL(LCA_ERR_INPUT,
                                "%s: this directory is no Triton cache, which has a JSON beside "
                                "each cubin; name a file inside it",
                                folder);
    if (status != LCA_OK)
        lca_kernels_free(in.kernels);
    *kernels = status == LCA_OK ? in.kernels : NULL;
    return status;
}
