EXTRA_DIST += tests/gate/fixtures.h

if WITH_IO
if HAVE_CHECK
check_PROGRAMS += tests/gate/test_baseline
TESTS += tests/gate/test_baseline
tests_gate_test_baseline_CPPFLAGS = $(TEST_CPPFLAGS)
tests_gate_test_baseline_LDADD = $(test_libs)
tests_gate_test_baseline_LDFLAGS = $(FAILING_ALLOC_LDFLAGS)

check_PROGRAMS += tests/gate/test_gate
TESTS += tests/gate/test_gate
tests_gate_test_gate_CPPFLAGS = $(TEST_CPPFLAGS)
tests_gate_test_gate_LDADD = $(test_libs)
endif
endif
