if HAVE_CHECK
check_PROGRAMS += tests/advise/test_advice
TESTS += tests/advise/test_advice
tests_advise_test_advice_CPPFLAGS = $(TEST_CPPFLAGS)
tests_advise_test_advice_LDADD = $(test_libs)
tests_advise_test_advice_LDFLAGS = $(FAILING_ALLOC_LDFLAGS)

check_PROGRAMS += tests/advise/test_legal
TESTS += tests/advise/test_legal
tests_advise_test_legal_CPPFLAGS = $(TEST_CPPFLAGS)
tests_advise_test_legal_LDADD = $(test_libs)

check_PROGRAMS += tests/advise/test_steps
TESTS += tests/advise/test_steps
tests_advise_test_steps_CPPFLAGS = $(TEST_CPPFLAGS)
tests_advise_test_steps_LDADD = $(test_libs)

check_PROGRAMS += tests/advise/test_traits
TESTS += tests/advise/test_traits
tests_advise_test_traits_CPPFLAGS = $(TEST_CPPFLAGS)
tests_advise_test_traits_LDADD = $(test_libs)
endif
