report_sources += \
	src/formats/options/access.c src/formats/options/access.h \
	src/formats/options/number.c src/formats/options/number.h \
	src/formats/options/options.c src/formats/options/options.h
