portable_io_sources += \
	src/formats/device/columns.c src/formats/device/columns.h \
	src/formats/device/dump.c src/formats/device/dump.h \
	src/formats/device/facts.c src/formats/device/facts.h \
	src/formats/device/json_write.c src/formats/device/json_write.h \
	src/formats/device/labels.c src/formats/device/labels.h \
	src/formats/device/list.c src/formats/device/list.h \
	src/formats/device/listing.c src/formats/device/listing.h \
	src/formats/device/noise.c src/formats/device/noise.h \
	src/formats/device/roster.c src/formats/device/roster.h \
	src/formats/device/scan.c src/formats/device/scan.h \
	src/formats/device/section.c src/formats/device/section.h \
	src/formats/device/statement.h \
	src/formats/device/values.c src/formats/device/values.h

io_sources += src/formats/device/json_read.c src/formats/device/json_read.h src/formats/device/parse.c
