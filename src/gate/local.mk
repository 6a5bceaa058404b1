io_sources += \
	src/gate/baseline.c src/gate/baseline.h \
	src/gate/cliff.c src/gate/cliff.h \
	src/gate/findings.c src/gate/findings.h \
	src/gate/gate.c \
	src/gate/matches.c src/gate/matches.h \
	src/gate/rules.c src/gate/rules.h \
	src/gate/waivers.c src/gate/waivers.h
