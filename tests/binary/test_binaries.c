/* The figures in each kind of binary, against those that its compiler printed. */
#include "binary/fixtures.h"

#include <elf.h>
#include <pthread.h>

static const struct {
    const char *file;
    uint32_t cc;
    const char *arch;
    uint32_t saxpy_regs, stack, spill_stores, spill_loads; /* No stores: spills are unknown. */
    const char *caveat;
} builds[] = {
    {"binaries/cubin/13.0-sm_90.cubin", 0, "sm_90", 10, 64, 132, 112, ""},
    {"binaries/cubin/13.0-rdc.cubin", 0, "sm_90", 10, 64, 132, 112, "not_linked"},
    {"binaries/cubin/12.4-sm_90a.cubin", 0, "sm_90a", 10, 64, 0, 0, ""},
    {"binaries/cubin/12.9-sm_52.cubin", 0, "sm_52", 7, 48, 92, 76, ""},
    {"binaries/fatbin/12.4-lz4.fatbin", 0, "sm_70", 10, 72, 0, 0, ""},
    {"binaries/fatbin/13.0-zstd.fatbin", 80, "sm_80", 10, 72, 144, 124, ""},
    {"binaries/fatbin/13.0-zstd.fatbin", 100, "sm_100f", 10, 56, 92, 104, ""},
    {"binaries/host/rdc.o", 0, "sm_90", 10, 64, 132, 112, "not_linked"},
    {"binaries/host/library.a", 80, "sm_80", 10, 72, 144, 124, ""},
};

START_TEST(every_build_gives_the_compilers_figures)
{
    for (size_t i = 0; i < LCA_COUNT(builds); i++) {
        sample file;
        sample_open(builds[i].file, &file);
        const lca_kernel *kernel = sample_kernel(&file, "saxpy", builds[i].cc);
        ck_assert_str_eq(kernel->arch, builds[i].arch);
        ck_assert_str_eq(sample_caveat(&file), builds[i].caveat);
        ck_assert_uint_eq(kernel->regs, builds[i].saxpy_regs);
        ck_assert_uint_eq(kernel->static_smem + kernel->barriers + kernel->max_block_threads, 0);
        ck_assert(kernel->flags & LCA_KERNEL_SPILLS_KNOWN);

        kernel = sample_kernel(&file, "reverse<float>", builds[i].cc);
        ck_assert_uint_eq(kernel->static_smem, 1024);
        ck_assert_uint_eq(kernel->barriers, 1);
        ck_assert_uint_eq(kernel->max_block_threads, 256);
        ck_assert_uint_eq(sample_kernel(&file, "reverse<double>", builds[i].cc)->static_smem, 2048);
        ck_assert_uint_eq(sample_kernel(&file, "hidden", builds[i].cc)->barriers, 6);

        kernel = sample_kernel(&file, "spiller", builds[i].cc);
        ck_assert_uint_eq(kernel->regs, 32);
        ck_assert_uint_eq(kernel->stack_bytes, builds[i].stack);
        ck_assert_uint_eq(kernel->spill_stores, builds[i].spill_stores);
        ck_assert_uint_eq(kernel->spill_loads, builds[i].spill_loads);
        ck_assert_int_eq(!(kernel->flags & LCA_KERNEL_SPILLS_KNOWN), !builds[i].spill_stores);
        sample_close(&file);
    }
}
END_TEST

START_TEST(launch_attributes_are_read)
{
    sample file;
    sample_open("binaries/cubin/13.0-sm_120a.cubin", &file);
    const lca_kernel *kernel = sample_kernel(&file, "shaped", 0);
    ck_assert_str_eq(kernel->arch, "sm_120a");
    ck_assert_mem_eq(kernel->required_block, ((uint32_t[]){32, 4, 1}), 3 * sizeof(uint32_t));
    ck_assert_str_eq(sample_caveat(&file), "");
    kernel = sample_kernel(&file, "paired", 0);
    ck_assert_mem_eq(kernel->required_cluster, ((uint32_t[]){2, 1, 1}), 3 * sizeof(uint32_t));
    ck_assert_uint_eq(sample_kernel(&file, "ranked", 0)->max_cluster, 4);
    ck_assert_uint_eq(sample_kernel(&file, "counted", 0)->required_cluster[0], 2);
    ck_assert_str_eq(sample_caveat(&file), "grid_counts_clusters");
    sample_close(&file);
}
END_TEST

START_TEST(cubins_and_ptx_say_how_a_kernel_is_launched)
{
    static const char *const files[] = {"binaries/cubin/13.0-launches.cubin",
                                        "binaries/launches.ptx"};
    static const struct {
        const char *name;
        uint32_t flags;
    } kernels[] = {{"tensor", LCA_KERNEL_TENSOR_MEMORY},
                   {"any_cluster", LCA_KERNEL_NEEDS_CLUSTER},
                   {"fixed_cluster", 0},
                   {"counted", LCA_KERNEL_GRID_OF_CLUSTERS}};
    sample file;
    for (size_t i = 0; i < LCA_COUNT(files); i++) {
        sample_open(files[i], &file);
        for (size_t k = 0; k < LCA_COUNT(kernels); k++)
            ck_assert_uint_eq(sample_kernel(&file, kernels[k].name, 0)->flags &
                                  ~LCA_KERNEL_SPILLS_KNOWN,
                              kernels[k].flags);
        sample_close(&file);
    }
    sample_open("binaries/host/tile.o", &file);
    const lca_kernel *tile = sample_kernel(&file, "copy_tile", 90);
    ck_assert(tile->flags & LCA_KERNEL_TILE);
    ck_assert_uint_eq(tile->required_block[0], 128);
    sample_close(&file);
}
END_TEST

START_TEST(dynamic_shared_memory_is_missed_only_where_it_is_used)
{
    sample file;
    sample_open("binaries/cubin/13.0-staged.cubin", &file);
    sample_kernel(&file, "staged", 0);
    ck_assert_str_eq(sample_caveat(&file), "dynamic_smem_missing");
    sample_kernel(&file, "plain", 0);
    ck_assert_str_eq(sample_caveat(&file), "");
    sample_close(&file);
}
END_TEST

START_TEST(tegra_and_other_gpus_share_ptx_but_no_cubins)
{
    sample file;
    sample_open("binaries/cubin/13.0-sm_87.cubin", &file);
    ASSERT_OK(sample_select(&file, NULL, 87));
    ck_assert_int_eq(sample_select(&file, NULL, 89), LCA_ERR_LAUNCH);
    sample_close(&file);
    sample_open("binaries/fatbin/13.0-zstd.fatbin", &file);
    ck_assert_str_eq(sample_kernel(&file, "saxpy", 87)->arch, "compute_80");
    ck_assert_str_eq(sample_kernel(&file, "saxpy", 101)->arch, "compute_80");
    sample_close(&file);
}
END_TEST

/* Rewrites a cubin as one with over 65,279 sections has it: symbols name their sections through a
 * second table. */
static void move_section_indices(sample *file)
{
    Elf64_Ehdr *header = (Elf64_Ehdr *)file->bytes;
    Elf64_Shdr *sections = (Elf64_Shdr *)(file->bytes + (file->length + 7) / 8 * 8);
    memcpy(sections, file->bytes + header->e_shoff, header->e_shnum * sizeof *sections);
    uint32_t table = 0;
    while (sections[table].sh_type != SHT_SYMTAB)
        table++;
    Elf64_Sym *symbols = (Elf64_Sym *)(file->bytes + sections[table].sh_offset);
    size_t count = sections[table].sh_size / sizeof *symbols;
    uint32_t *indices = (uint32_t *)(sections + header->e_shnum + 1);
    for (size_t i = 0; i < count; i++) {
        indices[i] = symbols[i].st_shndx;
        symbols[i].st_shndx = indices[i] ? SHN_XINDEX : SHN_UNDEF;
    }
    sections[header->e_shnum++] = (Elf64_Shdr){.sh_type = SHT_SYMTAB_SHNDX,
                                               .sh_offset = (size_t)((char *)indices - file->bytes),
                                               .sh_size = count * sizeof *indices,
                                               .sh_link = table,
                                               .sh_entsize = sizeof *indices};
    header->e_shoff = (size_t)((char *)sections - file->bytes);
    file->length = (size_t)((char *)(indices + count) - file->bytes);
}

START_TEST(sections_past_the_symbol_tables_reach_are_found)
{
    static const char *const files[] = {"binaries/cubin/13.0-sm_90.cubin",
                                        "binaries/cubin/13.0-rdc.cubin"};
    for (size_t i = 0; i < LCA_COUNT(files); i++) {
        sample file;
        sample_read(files[i], &file);
        move_section_indices(&file);
        ASSERT_OK(lca_kernels_parse(file.bytes, file.length, NULL, &file.kernels));
        const lca_kernel *kernel = sample_kernel(&file, "reverse<float>", 0);
        ck_assert_uint_eq(kernel->max_block_threads, 256);
        ck_assert_uint_eq(kernel->static_smem, 1024);
        sample_close(&file);
    }
}
END_TEST

START_TEST(a_local_array_is_no_spill)
{
    sample file;
    sample_open("binaries/cubin/13.0-sm_120a.cubin", &file);
    const lca_kernel *kernel = sample_kernel(&file, "hidden", 0);
    ck_assert_uint_eq(kernel->stack_bytes, 64);
    ck_assert_uint_eq(kernel->spill_stores + kernel->spill_loads, 0);
    ck_assert(kernel->flags & LCA_KERNEL_SPILLS_KNOWN);
    sample_close(&file);
}
END_TEST

START_TEST(namesakes_in_an_archive_stay_apart)
{
    sample file;
    sample_open("binaries/host/library.a", &file);
    ASSERT_OK(sample_select(&file, "hidden", 0));
    ck_assert_uint_eq(lca_kernels_count(file.selected), 2);
    ck_assert_str_eq(lca_kernels_unit(file.selected, 0), "kernels.o");
    ck_assert_uint_eq(lca_kernels_get(file.selected, 0)->regs, 8);
    ck_assert_str_eq(lca_kernels_unit(file.selected, 1), "other-with-a-long-name.o");
    ck_assert_uint_eq(lca_kernels_get(file.selected, 1)->regs, 14);
    ck_assert_ptr_null(lca_kernels_get(file.selected, 2));
    sample_close(&file);
}
END_TEST

static void assert_is_the_ptx(sample *file)
{
    const lca_kernel *kernel = sample_kernel(file, "reverse<double>", 120);
    ck_assert_str_eq(kernel->arch, "compute_80");
    ck_assert_str_eq(sample_caveat(file), "regs_unknown");
    ck_assert_uint_eq(kernel->regs, 0);
    ck_assert_uint_eq(kernel->static_smem, 2048);
    ck_assert_uint_eq(kernel->max_block_threads, 256);
    ck_assert_int_eq(sample_select(file, NULL, 75), LCA_ERR_LAUNCH);
    lca_traits traits = LCA_TRAITS_INIT;
    sample_kernel(file, "saxpy", 0);
    ASSERT_OK(lca_kernels_traits(file->selected, 0, &traits));
    ck_assert_uint_eq(traits.mapping, LCA_MAPPING_EACH);
    sample_close(file);
}

START_TEST(ptx_is_a_source_in_a_fatbin_or_as_text)
{
    sample fatbin;
    sample_open("binaries/fatbin/13.0-ptx.fatbin", &fatbin);
    assert_is_the_ptx(&fatbin);

    const char *text = memmem(fatbin.bytes, fatbin.length, ".version", strlen(".version"));
    sample plain;
    sample_of_text(text, &plain);
    assert_is_the_ptx(&plain);

    sample wide = {.bytes = "\xff\xfe", .length = 2};
    for (; *text; text++, wide.length += 2)
        wide.bytes[wide.length] = *text;
    ASSERT_OK(lca_kernels_parse(wide.bytes, wide.length, NULL, &wide.kernels));
    assert_is_the_ptx(&wide);
}
END_TEST

static void *count_elementwise(void *kernels)
{
    size_t *count = calloc(1, sizeof *count);
    for (size_t i = 0; count && i < lca_kernels_count(kernels); i++) {
        lca_traits traits = LCA_TRAITS_INIT;
        *count += lca_kernels_traits(kernels, i, &traits) == LCA_OK &&
                  strcmp(lca_kernels_get(kernels, i)->name, "saxpy") == 0 &&
                  traits.mapping == LCA_MAPPING_EACH;
    }
    return count;
}

START_TEST(every_cubin_borrows_the_ptx_beside_it_from_any_thread)
{
    sample file;
    sample_open("binaries/fatbin/13.0-zstd.fatbin", &file);
    pthread_t threads[4];
    for (size_t i = 0; i < LCA_COUNT(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, count_elementwise, file.kernels), 0);
    for (size_t i = 0; i < LCA_COUNT(threads); i++) {
        void *count = NULL;
        pthread_join(threads[i], &count);
        ck_assert_uint_eq(*(size_t *)count, 4);
        free(count);
    }
    sample_close(&file);
}
END_TEST

START_TEST(with_no_ptx_there_are_no_traits)
{
    sample file;
    lca_traits traits = LCA_TRAITS_INIT;
    sample_open("binaries/host/library.a", &file);
    ck_assert_int_eq(lca_kernels_traits(file.kernels, 0, &traits), LCA_ERR_NOT_FOUND);
    ASSERT_CONTAINS(lca_error(), "no PTX");
    ck_assert_int_eq(lca_kernels_traits(file.kernels, 99, &traits), LCA_ERR_ARGUMENT);
    sample_close(&file);
}
END_TEST

START_TEST(a_large_file_keeps_its_order_and_reports_damage)
{
    enum { COPIES = 400, FIRST_PAYLOAD = 16 + 64 };
    sample one;
    sample_open("binaries/fatbin/13.0-zstd.fatbin", &one);
    size_t count = lca_kernels_count(one.kernels);
    char *bytes = malloc(COPIES * one.length);
    for (size_t i = 0; i < COPIES; i++)
        memcpy(bytes + i * one.length, one.bytes, one.length);

    lca_kernels *all = NULL;
    ASSERT_OK(lca_kernels_parse(bytes, COPIES * one.length, NULL, &all));
    ck_assert_uint_eq(lca_kernels_count(all), COPIES * count);
    size_t in_place = 0;
    for (size_t i = 0; i < COPIES * count; i++) {
        const lca_kernel *expected = lca_kernels_get(one.kernels, i % count);
        in_place += strcmp(lca_kernels_get(all, i)->name, expected->name) == 0 &&
                    strcmp(lca_kernels_get(all, i)->arch, expected->arch) == 0;
    }
    ck_assert_uint_eq(in_place, COPIES * count);
    lca_kernels_free(all);

    bytes[COPIES / 2 * one.length + FIRST_PAYLOAD] = 0;
    ck_assert_int_eq(lca_kernels_parse(bytes, COPIES * one.length, "big", &all), LCA_ERR_INPUT);
    ASSERT_CONTAINS(lca_error(), "big: its compressed code is damaged");
    free(bytes);
    sample_close(&one);
}
END_TEST

RUN_TESTS("binaries", a_large_file_keeps_its_order_and_reports_damage,
          every_build_gives_the_compilers_figures, launch_attributes_are_read,
          cubins_and_ptx_say_how_a_kernel_is_launched,
          dynamic_shared_memory_is_missed_only_where_it_is_used,
          tegra_and_other_gpus_share_ptx_but_no_cubins,
          sections_past_the_symbol_tables_reach_are_found, a_local_array_is_no_spill,
          namesakes_in_an_archive_stay_apart, ptx_is_a_source_in_a_fatbin_or_as_text,
          every_cubin_borrows_the_ptx_beside_it_from_any_thread, with_no_ptx_there_are_no_traits)
