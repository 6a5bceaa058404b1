report_sources += \
	src/formats/options/number.c src/formats/options/number.h \
	src/formats/options/options.c src/formats/options/options.h
