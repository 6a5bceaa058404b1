EXTRA_DIST += tests/teach/test_exercise.py tests/teach/test_plot.py

if WITH_IO
TESTS += tests/teach/test_exercise.py tests/teach/test_plot.py
endif

if HAVE_CHECK
check_PROGRAMS += tests/teach/test_memory
TESTS += tests/teach/test_memory
tests_teach_test_memory_CPPFLAGS = $(TEST_CPPFLAGS)
tests_teach_test_memory_LDADD = src/libreport.la src/libcore.la $(CHECK_LIBS)
tests_teach_test_memory_LDFLAGS = $(FAILING_ALLOC_LDFLAGS)
endif
