AC_PREREQ([2.69])
AC_INIT([lcadvise], [0.2.0])
AC_CONFIG_SRCDIR([include/lcadvise/lcadvise.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Werror])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
LT_INIT([pic-only])
dnl Only the file readers and the test suites need pkg-config, so its absence is no error here.
m4_pattern_forbid([^PKG_PROG_], [install pkg-config, whose macros autoreconf needs])
PKG_PROG_PKG_CONFIG([0.25], [:])

LCA_CHECK_IO
LCA_CHECK_CUDA
PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

dnl For test programs that include tests/failing_alloc.h.
AC_SUBST([FAILING_ALLOC_LDFLAGS],
  [[-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free,--wrap=aligned_alloc,--wrap=strdup,--wrap=strndup]])

DISTCHECK_CHOICES="--with-io=$with_io --with-cuda=$have_cuda"
AS_IF([test -n "$NVCC"], [DISTCHECK_CHOICES="$DISTCHECK_CHOICES NVCC='$NVCC'"])
AC_SUBST([DISTCHECK_CHOICES])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([lcadvise $PACKAGE_VERSION is configured:
  File readers and the command     $with_io
  CUDA examples and tests          ${NVCC:-no}
  Check test suites                $have_check])
