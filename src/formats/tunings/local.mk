io_sources += \
	src/formats/tunings/file.c src/formats/tunings/file.h \
	src/formats/tunings/format.c src/formats/tunings/format.h \
	src/formats/tunings/store.c
