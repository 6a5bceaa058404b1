portable_sources += \
	src/ptx/ir/arena.c src/ptx/ir/arena.h \
	src/ptx/ir/lexer.c src/ptx/ir/lexer.h \
	src/ptx/ir/module.c src/ptx/ir/module.h
