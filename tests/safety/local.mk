safety_tests = tests/safety/test_cases.py tests/safety/test_hints.py tests/safety/test_launches.py

EXTRA_DIST += \
	$(safety_tests) tests/safety/cases.py \
	tests/safety/hints.cu tests/safety/idioms.cu tests/safety/kernels.cu

if WITH_IO
TESTS += $(safety_tests)
endif
