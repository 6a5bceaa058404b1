teach_scripts = tests/teach/test_exercise.py tests/teach/test_invented.py tests/teach/test_plot.py \
	tests/teach/test_sectors.py
EXTRA_DIST += $(teach_scripts) tests/teach/record_sectors.py

if WITH_IO
TESTS += $(teach_scripts)
endif

if HAVE_CHECK
check_PROGRAMS += tests/teach/test_memory tests/teach/test_warps
TESTS += tests/teach/test_memory tests/teach/test_warps
tests_teach_test_warps_CPPFLAGS = $(TEST_CPPFLAGS)
tests_teach_test_warps_LDADD = src/libcore.la $(CHECK_LIBS)
tests_teach_test_memory_CPPFLAGS = $(TEST_CPPFLAGS)
tests_teach_test_memory_LDADD = src/libreport.la src/libcore.la $(CHECK_LIBS)
tests_teach_test_memory_LDFLAGS = $(FAILING_ALLOC_LDFLAGS)
endif
