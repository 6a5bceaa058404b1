portable_sources += \
	src/model/block_cost.c src/model/block_cost.h \
	src/model/constants.def src/model/constants.h \
	src/model/gain.c \
	src/model/geometry.c src/model/geometry.h \
	src/model/lanes.h \
	src/model/model.c src/model/model.h \
	src/model/reason.c \
	src/model/sectors.c src/model/sectors.h \
	src/model/timing.c \
	src/model/typical.c src/model/typical.h \
	src/model/workload.c src/model/workload.h
