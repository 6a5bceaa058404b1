gpu_tests =
gpu_test_headers = tests/hardware/gpu_test.h tests/hardware/resident.h
EXTRA_DIST += $(gpu_test_headers) tests/hardware/run.py tests/hardware/test_examples.py
EXTRA_DIST += tests/hardware/test_run.py tests/hardware/watched
check_PROGRAMS += $(gpu_tests)
TESTS += tests/hardware/test_examples.py
AM_TESTS_ENVIRONMENT += export GPU_EXAMPLES='$(examples)' GPU_TESTS='$(gpu_tests)';

if HAVE_NVCC
gpu_tests += tests/hardware/properties
TESTS += tests/hardware/run.py
endif
if WITH_IO
TESTS += tests/hardware/test_run.py
endif
if HAVE_CUDA_12_4
gpu_tests += tests/hardware/runtime tests/hardware/driver tests/hardware/soak
endif

tests_hardware_properties_SOURCES = tests/hardware/properties.cu
tests_hardware_properties_LDADD = $(with_lcadvise)
tests_hardware_properties_LDFLAGS = $(example_link_flags)

tests_hardware_runtime_SOURCES = tests/hardware/runtime.cu
tests_hardware_runtime_LDADD = $(with_lcadvise)
tests_hardware_runtime_LDFLAGS = $(example_link_flags)

tests_hardware_driver_SOURCES = tests/hardware/driver.cu
tests_hardware_driver_LDADD = $(with_lcadvise) $(CUDA_DRIVER_LIBS)
tests_hardware_driver_LDFLAGS = $(example_link_flags)

tests_hardware_soak_SOURCES = tests/hardware/soak.cu
tests_hardware_soak_LDADD = $(with_lcadvise)
tests_hardware_soak_LDFLAGS = $(example_link_flags)

tests/hardware/runtime.o: tests/hardware/runtime.cu
tests/hardware/driver.o: tests/hardware/driver.cu
tests/hardware/soak.o: tests/hardware/soak.cu
tests/hardware/runtime.o tests/hardware/driver.o tests/hardware/soak.o: $(gpu_test_headers) $(pkginclude_HEADERS)
	$(AM_V_GEN)$(nvcc_for_hopper) -c -o $@ $(srcdir)/$(@:.o=.cu)

# Everything that needs a GPU. Unlike `make check`, it fails without one.
.PHONY: check-gpu
check-gpu: all $(gpu_tests)
if HAVE_NVCC
	@$(AM_TESTS_ENVIRONMENT) python3 $(srcdir)/tests/hardware/run.py
if WITH_IO
	@$(AM_TESTS_ENVIRONMENT) python3 $(srcdir)/tests/hardware/test_run.py
endif
else
	@echo "check-gpu needs nvcc; run configure again with it on PATH" >&2; exit 1
endif
