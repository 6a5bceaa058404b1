EXTRA_DIST += tests/formats/samples.h tests/formats/real_gpu.sh tests/formats/test_command.py \
	tests/formats/test_profiles.py

if WITH_IO
if HAVE_CHECK
check_PROGRAMS += tests/formats/test_devices
TESTS += tests/formats/test_devices
tests_formats_test_devices_CPPFLAGS = $(TEST_CPPFLAGS)
tests_formats_test_devices_LDADD = $(test_libs)
tests_formats_test_devices_LDFLAGS = $(FAILING_ALLOC_LDFLAGS)

check_PROGRAMS += tests/formats/test_logs
TESTS += tests/formats/test_logs
tests_formats_test_logs_CPPFLAGS = $(TEST_CPPFLAGS)
tests_formats_test_logs_LDADD = $(test_libs)
tests_formats_test_logs_LDFLAGS = $(FAILING_ALLOC_LDFLAGS)

check_PROGRAMS += tests/formats/test_tunings
TESTS += tests/formats/test_tunings
tests_formats_test_tunings_CPPFLAGS = $(runtime_test_cppflags)
tests_formats_test_tunings_LDADD = $(runtime_test_libs)
tests_formats_test_tunings_LDFLAGS = $(FAILING_ALLOC_LDFLAGS)
endif
endif

if WITH_IO
TESTS += tests/formats/test_command.py tests/formats/test_profiles.py
if HAVE_NVCC
check_PROGRAMS += tests/formats/runtime_properties
TESTS += tests/formats/real_gpu.sh
tests_formats_runtime_properties_CPPFLAGS = $(CUDA_CPPFLAGS)
tests_formats_runtime_properties_LDADD = $(CUDA_LIBS)
endif
endif
