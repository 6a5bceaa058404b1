# Raise these as libtool's manual says. The first minus the last is the soname, and stays 0.
library_version = 1:0:1

# The command and the tests link these directly: no wrapper script, and less to load at start-up.
noinst_LTLIBRARIES += src/libcore.la
src_libcore_la_SOURCES = $(portable_sources) $(system_sources)
src_libcore_la_LIBADD = $(LIBRARY_NEEDS)
src_libreport_la_SOURCES = $(report_sources)

lib_LTLIBRARIES += src/liblcadvise.la
src_liblcadvise_la_SOURCES =
src_liblcadvise_la_LIBADD = src/libcore.la
src_liblcadvise_la_LDFLAGS = -version-info $(library_version) -Wl,-z,defs \
	-Wl,--version-script=$(top_srcdir)/src/liblcadvise.sym
library_scripts = src/liblcadvise.sym src/liblcadvise-io.sym src/liblcadvise-io.ld
# libtool fixes the install folder when it links, and the .pc file changes when that folder does.
EXTRA_src_liblcadvise_la_DEPENDENCIES = $(library_scripts) packaging/lcadvise.pc
EXTRA_DIST += $(library_scripts)

if WITH_IO
noinst_LTLIBRARIES += src/libreport.la
src_libcore_la_SOURCES += $(portable_io_sources) $(io_sources)
src_liblcadvise_la_LDFLAGS += -Wl,--version-script=$(top_srcdir)/src/liblcadvise-io.sym

lib_LTLIBRARIES += src/liblcadvise-io.la
src_liblcadvise_io_la_SOURCES = src/liblcadvise-io.c
src_liblcadvise_io_la_LIBADD = src/liblcadvise.la
src_liblcadvise_io_la_LDFLAGS = -version-info $(library_version) \
	-Wl,--filter=liblcadvise.so.0,$(top_srcdir)/src/liblcadvise-io.ld
EXTRA_src_liblcadvise_io_la_DEPENDENCIES = $(library_scripts)
else
check_LTLIBRARIES += src/libreport.la
endif
