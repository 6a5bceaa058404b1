/* Programs linked against 0.1 look for these in liblcadvise-io. That library is an ELF filter: it
 * only names them, and the loader takes each from liblcadvise. Nothing is added here. */
lca_demangle = lca_in_liblcadvise;
lca_devices_count = lca_in_liblcadvise;
lca_devices_free = lca_in_liblcadvise;
lca_devices_get = lca_in_liblcadvise;
lca_devices_note = lca_in_liblcadvise;
lca_devices_origin = lca_in_liblcadvise;
lca_devices_parse = lca_in_liblcadvise;
lca_gate_check = lca_in_liblcadvise;
lca_kernels_caveat = lca_in_liblcadvise;
lca_kernels_count = lca_in_liblcadvise;
lca_kernels_free = lca_in_liblcadvise;
lca_kernels_get = lca_in_liblcadvise;
lca_kernels_parse = lca_in_liblcadvise;
lca_kernels_select = lca_in_liblcadvise;
lca_kernels_traits = lca_in_liblcadvise;
lca_kernels_unit = lca_in_liblcadvise;
lca_kernels_warning = lca_in_liblcadvise;
lca_read_own_code = lca_in_liblcadvise;
lca_traits_parse = lca_in_liblcadvise;
lca_tunings_use = lca_in_liblcadvise;
lca_verdict_free = lca_in_liblcadvise;
VERSION {
LCADVISE_IO_0.1 {
global: lca_[!i]*;
local: *;
};
}
