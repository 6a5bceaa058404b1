portable_io_sources += \
	src/formats/log/failure.c src/formats/log/failure.h \
	src/formats/log/figures.c src/formats/log/figures.h \
	src/formats/log/log.c src/formats/log/log.h \
	src/formats/log/message.h src/formats/log/messages.c src/formats/log/messages.h \
	src/formats/log/pairs.c
