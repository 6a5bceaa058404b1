# One non-recursive build. Each folder lists its own files in a local.mk.
ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/include -I$(top_srcdir)/src $(IO_CFLAGS) $(DW_CFLAGS)
# No fused multiply-add, so that every machine and the web page rank launches alike.
AM_CFLAGS = -std=c11 -Wall -Wextra -pthread -ffp-contract=off -fno-math-errno

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
pkginclude_HEADERS =
TESTS =
EXTRA_DIST =
CLEANFILES =

# liblcadvise. What is portable needs only libc, so the page has it too; --without-io drops "io".
portable_sources =
portable_io_sources =
system_sources =
io_sources =
# What the command and the page share beyond the library. It is portable.
report_sources =

TEST_CPPFLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS) -I$(top_srcdir)/tests \
	-DTEST_DATA='"$(abs_top_srcdir)/tests/data"'
TEST_EXTENSIONS = .sh .py
SH_LOG_COMPILER = $(SHELL)
PY_LOG_COMPILER = python3
AM_DISTCHECK_CONFIGURE_FLAGS = $(DISTCHECK_CHOICES)
AM_TESTS_ENVIRONMENT = \
	export LCADVISE='$(abs_top_builddir)/lcadvise' NVCC='$(NVCC)' PYTHONDONTWRITEBYTECODE=1 \
	PYTHONPATH='$(abs_top_srcdir)/tests' top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)';

.cu.$(OBJEXT):
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(NVCC) -I$(top_srcdir)/include $(NVCCFLAGS) -c -o $@ $<

include include/local.mk
include src/base/local.mk
include src/gpu/local.mk
include src/ptx/ir/local.mk
include src/ptx/prove/local.mk
include src/ptx/profile/local.mk
include src/binary/local.mk
include src/model/local.mk
include src/advise/local.mk
include src/runtime/local.mk
include src/formats/options/local.mk
include src/formats/device/local.mk
include src/formats/log/local.mk
include src/formats/profile/local.mk
include src/formats/tunings/local.mk
include src/formats/launches/local.mk
include src/formats/local.mk
include src/gate/local.mk
include src/render/local.mk
include src/teach/local.mk
include src/inject/local.mk
include src/cli/local.mk
include src/web/local.mk
include src/local.mk
include packaging/local.mk
include examples/local.mk
include tests/local.mk
include tests/gpu/local.mk
include tests/ptx/prove/local.mk
include tests/ptx/profile/local.mk
include tests/binary/local.mk
include tests/advise/local.mk
include tests/safety/local.mk
include tests/runtime/local.mk
include tests/formats/local.mk
include tests/gate/local.mk
include tests/teach/local.mk
include tests/inject/local.mk
include tests/cli/local.mk
include tests/web/local.mk
include tests/package/local.mk
include tests/hardware/local.mk
include bench/local.mk
include python/local.mk
