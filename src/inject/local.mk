if WITH_IO
# The command has this too.
noinst_LTLIBRARIES += src/librecord.la
src_librecord_la_SOURCES = src/inject/record.c src/inject/record.h

# What `lcadvise run` loads into a program. They are linked as programs are, since libtool would
# leave them out under --disable-shared. The command looks for them beside itself, then here.
injectexecdir = $(bindir)/../libexec/lcadvise
injectexec_PROGRAMS = lcadvise-inject.so lcadvise-audit.so

lcadvise_inject_so_SOURCES = \
	src/inject/alternatives.c src/inject/alternatives.h \
	src/inject/apply.c src/inject/apply.h \
	src/inject/bench.c src/inject/bench.h \
	src/inject/caught.c src/inject/caught.h \
	src/inject/checkpoint.c src/inject/checkpoint.h \
	src/inject/cupti.c src/inject/cupti.h \
	src/inject/driver.c src/inject/driver.h \
	src/inject/inject.c \
	src/inject/kernels.c src/inject/kernels.h \
	src/inject/modules.c src/inject/modules.h \
	src/inject/quiet.c src/inject/quiet.h \
	src/inject/rows.c src/inject/rows.h \
	src/inject/site.c src/inject/site.h \
	src/inject/tracing.c src/inject/tracing.h \
	src/inject/trial.c src/inject/trial.h
lcadvise_inject_so_CFLAGS = $(AM_CFLAGS) -fPIC
lcadvise_inject_so_LDADD = src/librecord.la src/libcore.la
lcadvise_inject_so_LDFLAGS = -Wc,-shared -Wl,-z,nodelete,--as-needed \
	-Wl,--version-script=$(top_srcdir)/src/inject/inject.sym
EXTRA_lcadvise_inject_so_DEPENDENCIES = src/inject/inject.sym

# Without CFLAGS: a sanitizer's library cannot be loaded into an auditor.
lcadvise_audit_so_SOURCES =
audit_sources = src/inject/compilers.c src/inject/caught.c
lcadvise-audit.so$(EXEEXT): $(audit_sources) src/inject/caught.h
	$(AM_V_CCLD)$(CC) $(AM_CPPFLAGS) $(AM_CFLAGS) $(CFLAGS) -fno-sanitize=all -fPIC -shared \
		-fvisibility=hidden -o $@ $(audit_sources:%=$(top_srcdir)/%) -ldl
endif

EXTRA_DIST += src/inject/compilers.c src/inject/inject.sym
