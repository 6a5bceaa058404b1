io_sources += \
	src/formats/json.h \
	src/formats/kernels.c
