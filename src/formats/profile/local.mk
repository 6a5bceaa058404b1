io_sources += \
	src/formats/profile/metrics.c src/formats/profile/metrics.h \
	src/formats/profile/ncu.c src/formats/profile/ncu.h \
	src/formats/profile/record.c src/formats/profile/record.h
