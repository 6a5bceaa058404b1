portable_sources += \
	src/ptx/prove/arithmetic.c \
	src/ptx/prove/bounds.c \
	src/ptx/prove/execute.c \
	src/ptx/prove/expr.c src/ptx/prove/expr.h \
	src/ptx/prove/formula.h \
	src/ptx/prove/proof.c src/ptx/prove/proof.h \
	src/ptx/prove/prove.c src/ptx/prove/prove.h \
	src/ptx/prove/prover.h \
	src/ptx/prove/races.c src/ptx/prove/sweep.c \
	src/ptx/prove/truths.c \
	src/ptx/prove/walk.c
