command_tests = \
	tests/cli/test_advice.py \
	tests/cli/test_calibrate.py \
	tests/cli/test_check.py \
	tests/cli/test_files.py \
	tests/cli/test_launches.py \
	tests/cli/test_manuals.py \
	tests/cli/test_sarif.py \
	tests/cli/test_speed.py \
	tests/cli/test_surroundings.py \
	tests/cli/test_toolchain.py \
	tests/cli/test_usage.py

EXTRA_DIST += $(command_tests) tests/cli/harness.py

if WITH_IO
TESTS += $(command_tests)

check_PROGRAMS += tests/cli/timed/libcuda.so.1
tests_cli_timed_libcuda_so_1_SOURCES = tests/cli/timed_gpu.c
tests_cli_timed_libcuda_so_1_CFLAGS = $(AM_CFLAGS) -fPIC
tests_cli_timed_libcuda_so_1_LINK = $(CC) $(CFLAGS) -shared -o $@

if HAVE_CHECK
check_PROGRAMS += tests/cli/test_memory
TESTS += tests/cli/test_memory
tests_cli_test_memory_CPPFLAGS = $(TEST_CPPFLAGS)
tests_cli_test_memory_LDADD = $(command_libs) $(CHECK_LIBS)
tests_cli_test_memory_LDFLAGS = $(FAILING_ALLOC_LDFLAGS)
endif
endif
