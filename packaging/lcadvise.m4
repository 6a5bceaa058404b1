# lcadvise.m4 serial 1
#
# LCADVISE_FIND([LEAST-VERSION], [IF-FOUND], [IF-NOT-FOUND])
#
# Sets LCADVISE_CFLAGS and LCADVISE_LIBS for the library, and LCADVISE to the command, or to
# nothing if that is not installed. Adds --with-lcadvise=PREFIX and --without-lcadvise.
# By default, configure stops if the library is not found. Needs pkg.m4.
AC_DEFUN([LCADVISE_FIND], [
AC_REQUIRE([PKG_PROG_PKG_CONFIG])
AC_ARG_WITH([lcadvise],
  [AS_HELP_STRING([--with-lcadvise=PREFIX], [where lcadvise is installed])],
  [], [with_lcadvise=yes])
AC_ARG_VAR([LCADVISE], [the lcadvise command])
lcadvise_found=no
lcadvise_saved_path=$PKG_CONFIG_PATH
AS_CASE([$with_lcadvise], [yes | no], [],
  [export PKG_CONFIG_PATH="$with_lcadvise/lib/pkgconfig:$with_lcadvise/lib64/pkgconfig:$PKG_CONFIG_PATH"])
AS_IF([test "$with_lcadvise" != no],
  [PKG_CHECK_MODULES([LCADVISE], [lcadvise[]m4_ifnblank([$1], [ >= $1])], [lcadvise_found=yes], [:])])
AS_IF([test $lcadvise_found = yes],
  [lcadvise_bindir=`$PKG_CONFIG --variable=bindir lcadvise`
   AC_PATH_PROG([LCADVISE], [lcadvise], [], [$lcadvise_bindir$PATH_SEPARATOR$PATH])])
PKG_CONFIG_PATH=$lcadvise_saved_path
AS_IF([test $lcadvise_found = yes], [$2], [m4_default([$3],
  [AC_MSG_ERROR([lcadvise[]m4_ifnblank([$1], [ $1 or later]) was not found; install it, or pass --with-lcadvise=PREFIX])])])
])
