# LCA_CHECK_IO: the libraries that read binaries and JSON, unless --without-io.
AC_DEFUN([LCA_CHECK_IO], [
AC_ARG_WITH([io],
  [AS_HELP_STRING([--without-io], [build only a library that reads no files, and the examples])],
  [], [with_io=yes])
AS_IF([test "$with_io" != no],
  [PKG_CHECK_MODULES([IO], [libelf libzstd liblz4 jansson], [],
    [AC_MSG_ERROR([install the development packages of libelf, libzstd, liblz4 and Jansson, or pass --without-io])])
   dnl Only the command links this, to find the line of a launch.
   PKG_CHECK_MODULES([DW], [libdw], [],
    [AC_MSG_ERROR([install the development package of libdw, or pass --without-io])])])
dnl What a static link of liblcadvise needs. Naming lca_read_own_code draws in the code reader.
LIBRARY_NEEDS=-ldl
STATIC_LINK_FLAGS=
AS_IF([test "$with_io" != no],
  [LIBRARY_NEEDS="$IO_LIBS -lsupc++ -ldl" IO_PACKAGES="libelf libzstd liblz4 jansson"
   STATIC_LINK_FLAGS="-Xlinker --undefined=lca_read_own_code"])
AC_SUBST([LIBRARY_NEEDS])
AC_SUBST([IO_PACKAGES])
AC_SUBST([STATIC_LINK_FLAGS])
AM_CONDITIONAL([WITH_IO], [test "$with_io" != no])
])
