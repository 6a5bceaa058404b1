# What the suites share. A suite's folder is named for the folder of src/ that it tests.
EXTRA_DIST += \
	tests/data tests/fuzz \
	tests/docs.py tests/failing_alloc.h tests/fixtures.h tests/layers.py tests/suite.h tests/support.py

test_libs = src/libcore.la $(CHECK_LIBS)

if WITH_IO
TESTS += tests/docs.py tests/layers.py
endif
