# nvcc only compiles, and libtool links. -no-install leaves real programs, not wrapper scripts.
with_lcadvise = src/liblcadvise.la $(CUDA_LIBS) -lstdc++ -lm
example_link_flags = -no-install $(STATIC_LINK_FLAGS)
# Machine code for Hopper, and PTX for every other GPU that nvcc 13 knows.
nvcc_for_hopper = $(NVCC) -I$(top_srcdir)/include $(NVCCFLAGS) -std=c++17 \
	-gencode 'arch=compute_90,code=[sm_90,compute_90]' -gencode arch=compute_75,code=compute_75

examples =
EXTRA_DIST += examples/example.h
noinst_PROGRAMS += $(examples)

if HAVE_NVCC
examples += examples/saxpy examples/reduce examples/stencil examples/softmax examples/c_host \
	examples/graph examples/occupancy_speed examples/lab_transpose
if WITH_IO
examples += examples/transpose examples/solver
endif
endif
if HAVE_CUDA_12_4
examples += examples/cooperative examples/cluster examples/green_context examples/nvrtc
endif

examples_saxpy_SOURCES = examples/saxpy.cu
examples_saxpy_LDADD = $(with_lcadvise)
examples_saxpy_LDFLAGS = $(example_link_flags)

examples_reduce_SOURCES = examples/reduce.cu
examples_reduce_LDADD = $(with_lcadvise)
examples_reduce_LDFLAGS = $(example_link_flags)

examples_stencil_SOURCES = examples/stencil.cu
examples_stencil_LDADD = $(with_lcadvise)
examples_stencil_LDFLAGS = $(example_link_flags)

examples_softmax_SOURCES = examples/softmax.cu
examples_softmax_LDADD = $(with_lcadvise)
examples_softmax_LDFLAGS = $(example_link_flags)

examples_c_host_SOURCES = examples/c_host.c examples/c_host_kernel.cu
examples_c_host_LDADD = $(with_lcadvise)
examples_c_host_LDFLAGS = $(example_link_flags)
examples_c_host_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS)

examples_graph_SOURCES = examples/graph.cu
examples_graph_LDADD = $(with_lcadvise)
examples_graph_LDFLAGS = $(example_link_flags)

examples_occupancy_speed_SOURCES = examples/occupancy_speed.cu
examples_occupancy_speed_LDADD = $(with_lcadvise)
examples_occupancy_speed_LDFLAGS = $(example_link_flags)

examples_lab_transpose_SOURCES = examples/lab_transpose.cu
examples_lab_transpose_LDADD = $(CUDA_LIBS) -lstdc++
examples_lab_transpose_LDFLAGS = $(example_link_flags)

examples_transpose_SOURCES = examples/transpose.cu
examples_transpose_LDADD = $(with_lcadvise)
examples_transpose_LDFLAGS = $(example_link_flags)

examples_solver_SOURCES = examples/solver.cu
examples_solver_LDADD = $(with_lcadvise)
examples_solver_LDFLAGS = $(example_link_flags)

examples_cooperative_SOURCES = examples/cooperative.cu
examples_cooperative_LDADD = $(with_lcadvise)
examples_cooperative_LDFLAGS = $(example_link_flags)

examples_cluster_SOURCES = examples/cluster.cu
examples_cluster_LDADD = $(with_lcadvise)
examples_cluster_LDFLAGS = $(example_link_flags)
examples/cluster.o: examples/cluster.cu
	$(AM_V_GEN)$(nvcc_for_hopper) -c -o $@ $(srcdir)/examples/cluster.cu

examples_green_context_SOURCES = examples/green_context.cu
examples_green_context_LDADD = $(with_lcadvise) $(CUDA_DRIVER_LIBS)
examples_green_context_LDFLAGS = $(example_link_flags)

examples_nvrtc_SOURCES = examples/nvrtc.c
examples_nvrtc_LDADD = src/liblcadvise.la $(NVRTC_LIBS) $(CUDA_DRIVER_LIBS)
examples_nvrtc_LDFLAGS = $(example_link_flags)
examples_nvrtc_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS)

# Automake tracks no headers for .cu files.
example_objects = $(examples:=.o)
$(example_objects): examples/example.h $(pkginclude_HEADERS)
