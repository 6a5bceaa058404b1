#include "formats/profile/metrics.h"

#include <string.h>

#include "base/decode.h"

const char *const lca_metric_names[LCA_METRICS][2] = {
    [LCA_METRIC_REGS] = {"Registers Per Thread", "launch__registers_per_thread"},
    [LCA_METRIC_STATIC_SMEM] = {"Static Shared Memory Per Block",
                                "launch__shared_mem_per_block_static"},
    [LCA_METRIC_DYNAMIC_SMEM] = {"Dynamic Shared Memory Per Block",
                                 "launch__shared_mem_per_block_dynamic"},
    [LCA_METRIC_SMEM_CONFIG] = {"Shared Memory Configuration Size",
                                "launch__shared_mem_config_size"},
    [LCA_METRIC_THREADS] = {"Block Size", "launch__block_size"},
    [LCA_METRIC_BLOCKS] = {"Grid Size", "launch__grid_size"},
    [LCA_METRIC_BLOCK_X] = {"", "launch__block_dim_x"},
    [LCA_METRIC_BLOCK_Y] = {"", "launch__block_dim_y"},
    [LCA_METRIC_BLOCK_Z] = {"", "launch__block_dim_z"},
    [LCA_METRIC_GRID_X] = {"", "launch__grid_dim_x"},
    [LCA_METRIC_GRID_Y] = {"", "launch__grid_dim_y"},
    [LCA_METRIC_GRID_Z] = {"", "launch__grid_dim_z"},
    [LCA_METRIC_CLUSTER] = {"Cluster Size", "launch__cluster_size"},
    [LCA_METRIC_SMS] = {"# SMs", "launch__sm_count"},
    [LCA_METRIC_DEVICE_SMS] = {"", "device__attribute_multiprocessor_count"},
    [LCA_METRIC_MAJOR] = {"", "device__attribute_compute_capability_major"},
    [LCA_METRIC_MINOR] = {"", "device__attribute_compute_capability_minor"},
    [LCA_METRIC_SMEM_LIMIT] = {"Block Limit Shared Mem", "launch__occupancy_limit_shared_mem"},
    [LCA_METRIC_BARRIER_LIMIT] = {"Block Limit Barriers", "launch__occupancy_limit_barriers"},
};

lca_metric lca_metric_find(lca_cell name)
{
    lca_metric metric = name.length ? 0 : LCA_METRICS;
    while (metric < LCA_METRICS && !lca_cell_is(name, lca_metric_names[metric][0]) &&
           !lca_cell_is(name, lca_metric_names[metric][1]))
        metric++;
    return metric;
}

static size_t digits_at(const char *at)
{
    return strspn(at, "0123456789");
}

/* Decimals come two or six at a time, so three digits after any sign are thousands. India has
 * groups of two before the last. */
static size_t group_sign_length(const char *at)
{
    size_t sign = strncmp(at, "\xe2\x80\xaf", 3) == 0 || strncmp(at, "\xe2\x80\x99", 3) == 0
                      ? 3
                      : *at && strchr(",.' ", *at);
    size_t digits = sign ? digits_at(at + sign) : 0;
    return digits == 3 || (digits == 2 && *at == ',' && at[3] == ',' && lca_is_digit(at[4])) ? sign
                                                                                             : 0;
}

bool lca_reading_parse(const char **at, lca_cell unit, lca_reading *reading)
{
    /* Its Kbyte is 1000 bytes. */
    uint64_t scale = unit.length < 5 || lca_to_lower(unit.text[1]) != 'b' ? 1
                     : lca_to_lower(*unit.text) == 'k'                    ? 1000
                     : lca_to_lower(*unit.text) == 'm'                    ? 1000000
                                                                          : 1;
    if (!lca_is_digit(**at))
        return false;
    uint64_t value = lca_read_digits(at);
    for (size_t sign; scale == 1 && value < UINT64_C(1) << 50 && (sign = group_sign_length(*at));) {
        *at += sign;
        value *= digits_at(*at) == 2 ? 100 : 1000;
        value += lca_read_digits(at);
    }
    if (value > UINT64_MAX / 2 / scale)
        return false;
    value *= scale;
    uint64_t place = scale;
    if ((**at == '.' || **at == ',') && lca_is_digit((*at)[1]))
        for (++*at; lca_is_digit(**at); ++*at)
            value += (uint64_t)(**at - '0') * (place /= 10);
    /* A spreadsheet drops the last zeros of the two decimals. */
    uint64_t error = (place < scale / 100 ? place : scale / 100) / 2;
    uint64_t least = value > error ? value - error : 0;
    *reading = (lca_reading){value + error, value + error};
    while (reading->value && (reading->value & (reading->value - 1)) >= least)
        reading->value &= reading->value - 1;
    return true;
}
