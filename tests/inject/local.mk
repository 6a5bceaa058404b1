if WITH_IO
check_PROGRAMS += tests/inject/libcuda.so.1 tests/inject/program
tests_inject_libcuda_so_1_SOURCES = $(fake_driver_sources) tests/inject/fake_gpu.c tests/inject/fake_gpu.h
tests_inject_libcuda_so_1_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/tests/runtime/fake \
	-DcuGetProcAddress_v2=fake_basic_address
tests_inject_libcuda_so_1_CFLAGS = $(AM_CFLAGS) -fPIC
tests_inject_libcuda_so_1_LINK = $(CC) $(CFLAGS) -shared -Wl,-soname,libcuda.so.1 -o $@

tests_inject_program_CPPFLAGS = $(tests_inject_libcuda_so_1_CPPFLAGS)
tests_inject_program_DEPENDENCIES = tests/inject/libcuda.so.1
tests_inject_program_LDADD = tests/inject/libcuda.so.1
tests_inject_program_LINK = $(CC) $(CFLAGS) -pthread -o $@
# For its lines, whatever CFLAGS say.
tests_inject_program_CFLAGS = $(AM_CFLAGS) -g

TESTS += tests/inject/test_run.py
endif

if HAVE_CUDA_12_4
check_PROGRAMS += tests/inject/test_declarations
TESTS += tests/inject/test_declarations
tests_inject_test_declarations_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS)
endif

EXTRA_DIST += tests/inject/kernels.cu tests/inject/test_run.py
