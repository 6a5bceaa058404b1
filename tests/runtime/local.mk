fake_driver_sources = \
	tests/runtime/fake/driver.c tests/runtime/fake/kernels.c tests/runtime/fake/streams.c \
	tests/runtime/fake/fake.h tests/runtime/fake/cuda.h tests/runtime/fake/vector_types.h

# For tests of the command: LD_LIBRARY_PATH=$top_builddir/tests/runtime/fake. Not through libtool, which
# would leave it out under --disable-shared.
check_PROGRAMS += tests/runtime/fake/libcuda.so.1
tests_runtime_fake_libcuda_so_1_SOURCES = $(fake_driver_sources)
tests_runtime_fake_libcuda_so_1_CFLAGS = $(AM_CFLAGS) -fPIC
tests_runtime_fake_libcuda_so_1_LINK = $(CC) $(CFLAGS) -shared -o $@

if HAVE_CHECK
check_LTLIBRARIES += tests/runtime/libfakedriver.la tests/runtime/libfakeruntime.la
tests_runtime_libfakedriver_la_SOURCES = $(fake_driver_sources) tests/runtime/app.h
tests_runtime_libfakeruntime_la_SOURCES = tests/runtime/fake/runtime.c tests/runtime/fake/cuda_runtime_api.h

runtime_test_cppflags = $(TEST_CPPFLAGS) -I$(top_srcdir)/tests/runtime/fake
driver_test_libs = tests/runtime/libfakedriver.la src/libcore.la $(CHECK_LIBS)
runtime_test_libs = tests/runtime/libfakeruntime.la $(driver_test_libs)

check_PROGRAMS += tests/runtime/test_advice
TESTS += tests/runtime/test_advice
tests_runtime_test_advice_CPPFLAGS = $(runtime_test_cppflags)
tests_runtime_test_advice_LDADD = $(runtime_test_libs)

check_PROGRAMS += tests/runtime/test_contexts
TESTS += tests/runtime/test_contexts
tests_runtime_test_contexts_CPPFLAGS = $(runtime_test_cppflags)
tests_runtime_test_contexts_LDADD = $(runtime_test_libs)

check_PROGRAMS += tests/runtime/test_driver
TESTS += tests/runtime/test_driver
tests_runtime_test_driver_CPPFLAGS = $(runtime_test_cppflags)
tests_runtime_test_driver_LDADD = $(driver_test_libs)

check_PROGRAMS += tests/runtime/test_threads
TESTS += tests/runtime/test_threads
tests_runtime_test_threads_CPPFLAGS = $(runtime_test_cppflags)
tests_runtime_test_threads_LDADD = $(runtime_test_libs)

check_PROGRAMS += tests/runtime/test_traits
TESTS += tests/runtime/test_traits
tests_runtime_test_traits_CPPFLAGS = $(runtime_test_cppflags)
tests_runtime_test_traits_LDADD = $(runtime_test_libs)
tests_runtime_test_traits_LDFLAGS = $(FAILING_ALLOC_LDFLAGS)

check_PROGRAMS += tests/runtime/test_tuner
TESTS += tests/runtime/test_tuner
tests_runtime_test_tuner_CPPFLAGS = $(runtime_test_cppflags)
tests_runtime_test_tuner_LDADD = $(runtime_test_libs)
endif

if WITH_IO
if HAVE_CHECK
check_PROGRAMS += tests/runtime/test_own_code
TESTS += tests/runtime/test_own_code
tests_runtime_test_own_code_CPPFLAGS = $(runtime_test_cppflags)
tests_runtime_test_own_code_LDADD = $(runtime_test_libs)
tests_runtime_test_own_code_LDFLAGS = $(FAILING_ALLOC_LDFLAGS)
endif
endif

if WITH_IO
if HAVE_NVCC
check_PROGRAMS += tests/runtime/probe
tests_runtime_probe_LDADD = src/libcore.la
TESTS += tests/runtime/test_libraries.sh
endif
endif

EXTRA_DIST += tests/runtime/toolkit tests/runtime/test_libraries.sh
