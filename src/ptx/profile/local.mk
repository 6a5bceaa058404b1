portable_sources += \
	src/ptx/profile/accesses.c \
	src/ptx/profile/analysis.h \
	src/ptx/profile/asserts.c \
	src/ptx/profile/cost.c \
	src/ptx/profile/evaluate.c \
	src/ptx/profile/forms.c \
	src/ptx/profile/guards.c \
	src/ptx/profile/guesses.c \
	src/ptx/profile/loops.c \
	src/ptx/profile/machine.c src/ptx/profile/machine.h \
	src/ptx/profile/mapping.c \
	src/ptx/profile/operations.c \
	src/ptx/profile/rates.c \
	src/ptx/profile/read.h \
	src/ptx/profile/regions.c \
	src/ptx/profile/results.c \
	src/ptx/profile/semantics.c \
	src/ptx/profile/shared.c \
	src/ptx/profile/sides.c \
	src/ptx/profile/teams.c \
	src/ptx/profile/traits.c \
	src/ptx/profile/values.c src/ptx/profile/values.h \
	src/ptx/profile/waits.c \
	src/ptx/profile/weights.c \
	src/ptx/profile/witnesses.c
