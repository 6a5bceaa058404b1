if WITH_IO
check_PROGRAMS += tests/ptx/prove/ask
tests_ptx_prove_ask_SOURCES = tests/ptx/prove/ask.c
tests_ptx_prove_ask_LDADD = src/libcore.la
TESTS += \
	tests/ptx/prove/test_compiled.py tests/ptx/prove/test_generated.py \
	tests/ptx/prove/test_written.py
endif

EXTRA_DIST += \
	tests/ptx/prove/asking.py tests/ptx/prove/grammar.py tests/ptx/prove/launch.cu \
	tests/ptx/prove/record.py tests/ptx/prove/test_compiled.py \
	tests/ptx/prove/test_generated.py tests/ptx/prove/test_written.py tests/ptx/prove/trials.py
