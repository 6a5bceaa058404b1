io_sources += \
	src/formats/json.h \
	src/formats/kernels.c \
	src/formats/triton.c src/formats/triton.h
