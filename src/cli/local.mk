if WITH_IO
src_libcli_la_SOURCES = \
	src/cli/advice_table.c src/cli/advice_table.h \
	src/cli/advise.c \
	src/cli/answers.c src/cli/answers.h \
	src/cli/arguments.c \
	src/cli/calibrate.c \
	src/cli/check.c \
	src/cli/check_sarif.c src/cli/check_sarif.h \
	src/cli/commands.h \
	src/cli/devices.c \
	src/cli/exercise.c \
	src/cli/gpus.c \
	src/cli/live.c src/cli/live.h \
	src/cli/option_list.c src/cli/option_list.h \
	src/cli/output.c \
	src/cli/page.c \
	src/cli/plot.c \
	src/cli/probes.c src/cli/probes.h \
	src/cli/run.c \
	src/cli/run_program.c src/cli/run_program.h \
	src/cli/run_report.c src/cli/run_report.h \
	src/cli/run_sites.c src/cli/run_sites.h \
	src/cli/run_text.c \
	src/cli/ptxas.c src/cli/ptxas.h \
	src/cli/save.c src/cli/save.h \
	src/cli/sources.c src/cli/sources.h

# All but main(), so that tests can call a command with allocations failing.
noinst_LTLIBRARIES += src/libcli.la
command_libs = src/libcli.la src/librecord.la src/libreport.la src/libcore.la $(DW_LIBS)

bin_PROGRAMS += lcadvise
lcadvise_SOURCES = src/cli/main.c
lcadvise_LDADD = $(command_libs)
endif
