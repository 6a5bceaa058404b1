if WITH_IO
check_PROGRAMS += tests/ptx/profile/show_traits
tests_ptx_profile_show_traits_SOURCES = tests/ptx/profile/show_traits.c tests/ptx/profile/describe.h
tests_ptx_profile_show_traits_LDADD = src/libcore.la
TESTS += tests/ptx/profile/test_kernels.py

if HAVE_CHECK
check_PROGRAMS += tests/ptx/profile/test_parse
TESTS += tests/ptx/profile/test_parse
tests_ptx_profile_test_parse_SOURCES = tests/ptx/profile/test_parse.c tests/ptx/profile/describe.h
tests_ptx_profile_test_parse_CPPFLAGS = $(TEST_CPPFLAGS)
tests_ptx_profile_test_parse_LDADD = src/libcore.la $(CHECK_LIBS)
tests_ptx_profile_test_parse_LDFLAGS = $(FAILING_ALLOC_LDFLAGS)
endif
endif

EXTRA_DIST += tests/ptx/profile/test_kernels.py
