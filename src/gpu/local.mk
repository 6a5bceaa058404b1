portable_sources += \
	src/gpu/architecture.c src/gpu/architecture.h \
	src/gpu/architectures.def \
	src/gpu/budget.c src/gpu/budget.h \
	src/gpu/catalogue.c src/gpu/catalogue.h \
	src/gpu/code.h \
	src/gpu/gpu_name.c src/gpu/gpu_name.h \
	src/gpu/gpus.def \
	src/gpu/inputs.c src/gpu/inputs.h \
	src/gpu/needs.c src/gpu/needs.h \
	src/gpu/mig.c src/gpu/mig.h \
	src/gpu/occupancy.c src/gpu/occupancy.h \
	src/gpu/rules.c src/gpu/rules.h \
	src/gpu/settled.c src/gpu/settled.h \
	src/gpu/target.c src/gpu/target.h \
	src/gpu/timings.def \
	src/gpu/violation.c src/gpu/violation.h \
	src/gpu/warps.c src/gpu/warps.h
