system_sources += \
	src/runtime/api.c \
	src/runtime/call.c src/runtime/call.h \
	src/runtime/confirm.c src/runtime/confirm.h \
	src/runtime/context.c src/runtime/context.h \
	src/runtime/entry.c src/runtime/entry.h \
	src/runtime/gpu.c src/runtime/gpu.h \
	src/runtime/hooks.h \
	src/runtime/known_code.c src/runtime/known_code.h \
	src/runtime/loaded.c src/runtime/loaded.h \
	src/runtime/tournament.c src/runtime/tournament.h \
	src/runtime/saved.c src/runtime/saved.h \
	src/runtime/session.c src/runtime/session.h \
	src/runtime/shared.c src/runtime/shared.h \
	src/runtime/stopwatch.c src/runtime/stopwatch.h \
	src/runtime/table.c src/runtime/table.h \
	src/runtime/tuner.c src/runtime/tuner.h

io_sources += \
	src/runtime/own_code.c src/runtime/own_code.h \
	src/runtime/own_file.c src/runtime/own_file.h
