# These need an installation or more compilers than the build does, so .ci/run runs them.
EXTRA_DIST += \
	tests/package/abi.py tests/package/abi.txt \
	tests/package/app/CMakeLists.txt tests/package/app/app.cu tests/package/app/app.mk \
	tests/package/app/core.c tests/package/app/reader.c \
	tests/package/app/configure.ac tests/package/app/found.mk.in \
	tests/package/gated/CMakeLists.txt tests/package/gated/tiles.cu \
	tests/package/headers.sh \
	tests/package/installed.sh

.PHONY: check-abi record-abi
check-abi: $(lib_LTLIBRARIES)
	python3 $(top_srcdir)/tests/package/abi.py src/.libs
record-abi: $(lib_LTLIBRARIES)
	python3 $(top_srcdir)/tests/package/abi.py src/.libs --record
