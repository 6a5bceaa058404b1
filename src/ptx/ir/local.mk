portable_sources += \
	src/ptx/ir/arena.c src/ptx/ir/arena.h \
	src/ptx/ir/decode.c src/ptx/ir/decoder.h \
	src/ptx/ir/flow.c src/ptx/ir/flow.h \
	src/ptx/ir/instructions.h \
	src/ptx/ir/lexer.c src/ptx/ir/lexer.h \
	src/ptx/ir/module.c src/ptx/ir/module.h \
	src/ptx/ir/opcodes.c \
	src/ptx/ir/operands.c \
	src/ptx/ir/parsed.c src/ptx/ir/parsed.h \
	src/ptx/ir/ssa.c src/ptx/ir/ssa.h
