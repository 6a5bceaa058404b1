EXTRA_DIST += tests/gpu/newest_oracle.sh

if HAVE_CHECK
check_PROGRAMS += tests/gpu/test_catalogue
TESTS += tests/gpu/test_catalogue
tests_gpu_test_catalogue_CPPFLAGS = $(TEST_CPPFLAGS)
tests_gpu_test_catalogue_LDADD = $(test_libs)

check_PROGRAMS += tests/gpu/test_occupancy
TESTS += tests/gpu/test_occupancy
tests_gpu_test_occupancy_CPPFLAGS = $(TEST_CPPFLAGS)
tests_gpu_test_occupancy_LDADD = $(test_libs)
endif

if HAVE_CHECK
if HAVE_NVCC
check_PROGRAMS += tests/gpu/test_oracle
TESTS += tests/gpu/test_oracle
tests_gpu_test_oracle_CPPFLAGS = $(TEST_CPPFLAGS) $(CUDA_CPPFLAGS)
tests_gpu_test_oracle_LDADD = $(test_libs)
endif
endif
