portable_sources += \
	src/base/arithmetic.h \
	src/base/array.h \
	src/base/decode.c src/base/decode.h \
	src/base/digest.h \
	src/base/error.c src/base/error.h \
	src/base/json_writer.c src/base/json_writer.h \
	src/base/printable.h \
	src/base/sized.h \
	src/base/text.c src/base/text.h

portable_io_sources += src/base/cells.c src/base/cells.h

system_sources += \
	src/base/file.c src/base/file.h \
	src/base/identity.h \
	src/base/os.c src/base/os.h
