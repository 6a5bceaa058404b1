portable_io_sources += \
	src/binary/code.h \
	src/binary/demangle.c \
	src/binary/list.c src/binary/list.h \
	src/binary/names.c src/binary/names.h \
	src/binary/ptx.c src/binary/ptx.h \
	src/binary/select.c src/binary/select.h \
	src/binary/select_device.c \
	src/binary/select_name.c \
	src/binary/traits.c

io_sources += \
	src/binary/bytes.h \
	src/binary/containers.c src/binary/containers.h \
	src/binary/cubin.c src/binary/cubin.h \
	src/binary/elf.c src/binary/elf.h \
	src/binary/fatbin.c src/binary/fatbin.h \
	src/binary/find.c src/binary/find.h \
	src/binary/images.c src/binary/images.h \
	src/binary/info.c src/binary/info.h \
	src/binary/lines.c src/binary/lines.h \
	src/binary/unpack.c
