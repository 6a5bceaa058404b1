io_sources += \
	src/formats/launches/format.c src/formats/launches/format.h \
	src/formats/launches/select.c src/formats/launches/select.h
