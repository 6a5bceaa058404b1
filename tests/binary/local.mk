EXTRA_DIST += tests/binary/fixtures.h

if WITH_IO
if HAVE_CHECK
check_PROGRAMS += tests/binary/test_binaries
TESTS += tests/binary/test_binaries
tests_binary_test_binaries_CPPFLAGS = $(TEST_CPPFLAGS)
tests_binary_test_binaries_LDADD = $(test_libs)

check_PROGRAMS += tests/binary/test_damage
TESTS += tests/binary/test_damage
tests_binary_test_damage_CPPFLAGS = $(TEST_CPPFLAGS)
tests_binary_test_damage_LDADD = $(test_libs)
tests_binary_test_damage_LDFLAGS = $(FAILING_ALLOC_LDFLAGS)

check_PROGRAMS += tests/binary/test_select
TESTS += tests/binary/test_select
tests_binary_test_select_CPPFLAGS = $(TEST_CPPFLAGS)
tests_binary_test_select_LDADD = $(test_libs)
endif
endif
